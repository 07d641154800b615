// Code that the dashboard loads when it is first needed, so that it costs nothing until then.
import { showError } from "./requests.ts";
import { type Dashboard, type Step, slot } from "./state.ts";

export interface OnDemand<T> {
  loaded(state: Dashboard): T | undefined;
  /** Goes on with the code, now or once it has loaded. Input waits meanwhile. */
  use(state: Dashboard, next: (state: Dashboard, code: T) => Step): Step;
  /** Begins to load it. Null once that has begun. */
  fetch(state: Dashboard): Step | null;
}

export function onDemand<T>(name: string, load: () => Promise<T>): OnDemand<T> {
  const kept = slot<{ code?: T } | null>(`code of ${name}`, null);
  const loaded: OnDemand<T>["loaded"] = (state) => kept.get(state)?.code;
  const use: OnDemand<T>["use"] = (state, next) => {
    const code = loaded(state);
    if (code) return next(state, code);
    const onDone = (later: Dashboard, arrived: T): Step => next(kept.set(later, { code: arrived }), arrived);
    return [kept.set(state, {}), { type: "load", load, onDone, onFailed: showError }];
  };
  return { loaded, use, fetch: (state) => (kept.get(state) ? null : use(state, (later) => [later])) };
}
