import type { EventEmitter } from "node:events";

/** Resolves once `holds`, asked now and with each `changed` event, or on abort, or when the time is up. */
export function until(
  emitter: EventEmitter,
  holds: (changed?: unknown) => boolean,
  signal?: AbortSignal,
  withinMs = Number.POSITIVE_INFINITY,
): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      emitter.off("changed", check);
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const check = (changed?: unknown): void => void ((signal?.aborted || holds(changed)) && finish());
    const timer = Number.isFinite(withinMs) ? setTimeout(finish, withinMs) : undefined;
    emitter.on("changed", check);
    signal?.addEventListener("abort", finish);
    check();
  });
}
