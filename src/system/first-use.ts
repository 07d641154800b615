export interface FirstUse<T> {
  (): Promise<T>;
  /** Undefined until it is first used, and again after a failure. */
  begun?: Promise<T> | undefined;
}

/** Keeps what `make` gives, but never a failure: a moment without descriptors must not last as long as the daemon. */
export function onFirstUse<T>(make: () => Promise<T>): FirstUse<T> {
  const use: FirstUse<T> = () =>
    (use.begun ??= make().catch((error) => {
      use.begun = undefined;
      throw error;
    }));
  return use;
}
