// What outlives the dashboard, such as unsent text. `io/keeper.ts` writes it, and reads what other dashboards wrote.
import { type Dashboard, slot } from "./state.ts";

export interface Saved<T> {
  get(state: Dashboard, key: string): T | undefined;
  /** Undefined removes it. */
  set(state: Dashboard, key: string, value: T | undefined): Dashboard;
  all(state: Dashboard): [key: string, value: T][];
}

export const isText = (value: unknown): value is string => typeof value === "string";
export const isTexts = (value: unknown): value is Record<string, string> =>
  typeof value === "object" && value !== null && Object.values(value).every(isText);

/** A file may be damaged, or another version's. What `isValid` refuses reads as absent. */
export function saved<T>(name: string, isValid: (value: unknown) => value is T): Saved<T> {
  const prefix = `${name}: `;
  return {
    get(state, key) {
      const value = state.saved[prefix + key];
      return isValid(value) ? value : undefined;
    },
    set(state, key, value) {
      const { [prefix + key]: old, ...others } = state.saved;
      if (old === value) return state;
      return { ...state, saved: value === undefined ? others : { ...others, [prefix + key]: value } };
    },
    all: (state) =>
      Object.entries(state.saved).flatMap(([key, value]) =>
        key.startsWith(prefix) && isValid(value) ? [[key.slice(prefix.length), value]] : [],
      ),
  };
}

/** Set while it cannot be written, so that quitting asks first. */
export const SAVING_FAILED = slot("saving failed", false);
