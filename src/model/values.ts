// Small helpers for plain values.

/** An object of JSON, or a table of TOML. */
export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/** Null if it throws. */
export function attempt<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** Null if it is not JSON. */
export const parseJson = (text: string): unknown => attempt(() => JSON.parse(text));

/** Remembers what it has read. */
export function oncePerKey<T>(read: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, read(key));
    return known.get(key) as T;
  };
}

/** The item `step` places on, going round at the ends. */
export function after<T>(items: readonly T[], item: T, step = 1): T {
  return items.at((items.indexOf(item) + step) % items.length) ?? item;
}
