/** A failure that Radar expected: a stable code for scripts, and one line that names the cause and the way out. */
export class RadarError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.name = "RadarError";
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a RadarError or of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}
