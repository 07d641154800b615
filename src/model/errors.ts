import type { ErrorCode } from "./error-codes.ts";

/** A failure that Radar expected: a stable code for scripts, and one line that names the cause and the way out. */
export class RadarError extends Error {
  /** Any string to whoever reads it, since it may come from a newer Radar. */
  readonly code: string;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.name = "RadarError";
    this.code = code;
  }
}

/** An error that was raised elsewhere: by the system, in a stored reply, or by another Radar, which may be newer. */
export const relayedError = (code: string | undefined, message: string): RadarError =>
  new RadarError((code ?? "internal") as ErrorCode, message);

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a RadarError or of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}
