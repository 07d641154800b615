// Agents change their payloads between versions, so each field is read on its own and may be missing.

export function field(value: unknown, ...path: (string | number)[]): unknown {
  return path.reduce<unknown>((inner, key) => (inner as Record<string | number, unknown> | null)?.[key], value);
}

export function textAt(value: unknown, ...path: (string | number)[]): string | null {
  const found = field(value, ...path);
  return typeof found === "string" && found !== "" ? found : null;
}

export const numberAt = (record: unknown, key: string): number =>
  typeof field(record, key) === "number" ? Number(field(record, key)) : 0;

/** Milliseconds since 1970, or 0 for anything that a date cannot hold. */
export function epochAt(record: unknown, key: string): number {
  const ms = numberAt(record, key);
  return Number.isNaN(new Date(ms).getTime()) ? 0 : ms;
}

const MAX_NESTING = 100;

const nestsPast = (value: unknown, levels: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => nestsPast(inner, levels - 1)));

/** The value, or words in its place if it is so deep that `JSON.stringify` could overflow the stack. */
export const unlessTooDeep = (value: unknown): unknown =>
  nestsPast(value, MAX_NESTING) ? `[nested over ${MAX_NESTING} levels deep]` : value;

/** NaN if there is no date. */
export const timeAt = (record: unknown, key: string): number => Date.parse(textAt(record, key) ?? "");

export function listAt(value: unknown, ...path: (string | number)[]): unknown[] {
  const found = field(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** The text of a message whose content is a string or a list of parts. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  return listAt(content)
    .map((part) => textAt(part, "text") ?? "")
    .join("");
}

const SUBJECT_KEYS = ["command", "cmd", "file_path", "filePath", "path", "pattern", "url", "query", "description"];

/** `Bash: npm test`, from a tool's name and input. */
export function describeTool(name: string | null, input: unknown): string | null {
  const subject = SUBJECT_KEYS.map((key) => textAt(input, key)).find(Boolean);
  return name && subject ? `${name}: ${subject.slice(0, 500)}${subject.length > 500 ? "…" : ""}` : name;
}

/** The `message` inside an API's JSON error, or the text as it is. */
export function errorMessage(text: string | null): string | null {
  return /"message":\s*"((?:[^"\\]|\\.)+)"/.exec(text?.slice(0, 4000) ?? "")?.[1] ?? text;
}
