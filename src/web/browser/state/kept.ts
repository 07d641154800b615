// What the user has typed and not sent. It outlives a reload.
import { type Signal, signal } from "@preact/signals";

const signals = new Map<string, Signal<unknown>>();

/** Storage can be full or forbidden. What was typed then lasts as long as the page. */
function withStorage<T>(act: (storage: Storage) => T): T | undefined {
  try {
    return act(localStorage);
  } catch {
    return undefined;
  }
}

/** One signal for each key. Setting it to `empty` itself removes what is stored. */
export function kept<T>(key: string, empty: T): Signal<T> {
  const known = signals.get(key);
  if (known) return known as Signal<T>;
  const made = signal<T>(withStorage((storage) => JSON.parse(storage.getItem(key) ?? "null")) ?? empty);
  made.subscribe((value) =>
    withStorage((storage) => (value === empty ? storage.removeItem(key) : storage.setItem(key, JSON.stringify(value)))),
  );
  signals.set(key, made);
  return made;
}

/** Puts text that was not delivered back into its box, before whatever has been typed there since. */
export const givenBack = (text: string, typed: string): string =>
  typed.includes(text) ? typed : [text, typed].filter(Boolean).join("\n\n");

export function forgetAllKept(): void {
  signals.clear();
  withStorage((storage) => storage.clear());
}
