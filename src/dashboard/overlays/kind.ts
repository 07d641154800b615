import type { KeyContext } from "../../config/keys/defaults.ts";
import type { Dashboard, OverlayKind } from "../state.ts";

export interface Handle<T> {
  open(state: Dashboard, data: T): Dashboard;
  /** For what opens by itself: it waits beneath whatever has the keyboard. */
  openBeneath(state: Dashboard, data: T): Dashboard;
  /** The topmost of its kind, if one is open. */
  read(state: Dashboard, which?: (data: T) => boolean): T | undefined;
  /** Does nothing if it has been closed meanwhile. */
  change(state: Dashboard, change: Partial<T>, which?: (data: T) => boolean): Dashboard;
  close(state: Dashboard): Dashboard;
}

export function overlay<T, C extends KeyContext>(definition: OverlayKind<T, C>): Handle<T> {
  const kind = definition as unknown as OverlayKind;
  const indexIn = ({ overlays }: Dashboard, which = (_data: T) => true): number =>
    overlays.findLastIndex((one) => one.kind === kind && which(one.data as T));
  const read: Handle<T>["read"] = (state, which) => state.overlays[indexIn(state, which)]?.data as T | undefined;
  return {
    read,
    open: (state, data) => ({ ...state, overlays: [...state.overlays, { kind, data }] }),
    openBeneath: (state, data) => ({ ...state, overlays: [{ kind, data }, ...state.overlays] }),
    change(state, change, which) {
      const at = indexIn(state, which);
      return at < 0
        ? state
        : { ...state, overlays: state.overlays.with(at, { kind, data: { ...read(state, which), ...change } }) };
    },
    close: (state) =>
      indexIn(state) < 0 ? state : { ...state, overlays: state.overlays.toSpliced(indexIn(state), 1) },
  };
}

export type Movement = "down" | "up" | "page_down" | "page_up" | "first" | "last";

/** Where a movement leads from `at`, between 0 and `last`. Null for any other action. */
export function moved(action: string, at: number, page: number, last: number): number | null {
  const to: Record<Movement, number> = {
    down: at + 1,
    up: at - 1,
    page_down: at + page,
    page_up: at - page,
    first: 0,
    last,
  };
  return Object.hasOwn(to, action) ? Math.max(0, Math.min(last, to[action as Movement])) : null;
}
