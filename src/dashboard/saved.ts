// What outlives the dashboard, such as unsent text. `io/keeper.ts` writes it, and reads what other dashboards wrote.
import { type Dashboard, slot } from "./state.ts";

export interface Saved<T> {
  get(state: Dashboard, key: string): T | undefined;
  /** Undefined removes it. */
  set(state: Dashboard, key: string, value: T | undefined): Dashboard;
  all(state: Dashboard): [key: string, value: T][];
}

export function saved<T>(name: string): Saved<T> {
  const prefix = `${name} `;
  return {
    get: (state, key) => state.saved[prefix + key] as T | undefined,
    set(state, key, value) {
      const { [prefix + key]: old, ...others } = state.saved;
      if (old === value) return state;
      return { ...state, saved: value === undefined ? others : { ...others, [prefix + key]: value } };
    },
    all: (state) =>
      Object.entries(state.saved).flatMap(([key, value]) =>
        key.startsWith(prefix) ? [[key.slice(prefix.length), value as T]] : [],
      ),
  };
}

/** Set while it cannot be written, so that quitting asks first. */
export const SAVING_FAILED = slot("saving failed", false);
