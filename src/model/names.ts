import { RadarError } from "./errors.ts";

const MAX_NAME = 64;
const MAX_LABEL = 128;
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]*$/u;

/** Returns the name in the one form under which it is stored and compared. */
export function checkName(given: string): string {
  const name = given.normalize("NFC");
  if (NAME.test(name) && [...name].length <= MAX_NAME) return name;
  throw new RadarError(
    "bad_name",
    `${JSON.stringify(given.slice(0, 80))} cannot name an agent. A name starts with a letter or digit, may also contain _ . -, and has a length of at most ${MAX_NAME}.`,
  );
}

export function checkWorkspaceName(name: string): string {
  if (name.trim() !== "" && !/\p{Cc}/u.test(name) && [...name].length <= MAX_LABEL) return name;
  throw new RadarError("bad_name", `A workspace name has 1 to ${MAX_LABEL} characters, and no control characters.`);
}

/** `claude`, then `claude-2`, `claude-3`, from any text at all. */
export function freeName(hint: string, isTaken: (name: string) => boolean): string {
  const cleaned = hint
    .normalize("NFC")
    .replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, "-")
    .replace(/^[^\p{L}\p{N}]+/u, "");
  return numbered([...cleaned].slice(0, MAX_NAME - 8).join("") || "agent", isTaken);
}

export function numbered(base: string, isTaken: (name: string) => boolean): string {
  let name = base;
  for (let number = 2; isTaken(name); number++) name = `${base}-${number}`;
  return name;
}

function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replace = (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replace, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** ` Did you mean "x"?` for a near miss, else nothing. */
export function suggestion(given: string, known: Iterable<string>): string {
  const wanted = given.toLowerCase().slice(0, MAX_LABEL);
  let best: { name: string; cost: number } | undefined;
  for (const name of known) {
    const lower = name.toLowerCase();
    const cost = Math.min(distance(wanted, lower), wanted.length > 1 && lower.startsWith(wanted) ? 2 : MAX_LABEL);
    if (cost <= 2 && cost < (best?.cost ?? MAX_LABEL)) best = { name, cost };
  }
  return best ? ` Did you mean "${best.name}"?` : "";
}

/** `listCommand` is named when nothing known is close. */
export function noSuch(noun: string, given: string, known: Iterable<string>, listCommand: string): RadarError {
  const hint = suggestion(given, known) || ` See "${listCommand}".`;
  return new RadarError("not_found", `There is no ${noun} ${JSON.stringify(given.slice(0, 80))}.${hint}`);
}

/** Whether an agent still has the name that `freeName` made of its kind. */
export function hasDefaultName({ name, kind }: { name: string; kind: string }): boolean {
  return name.replace(/-\d+$/, "") === kind;
}

/** A name that git takes as one part of a ref, and any file system as a folder. */
export function refPart(name: string): string {
  const plain = [...name.replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, "-")].slice(0, 56).join("");
  return plain.replace(/\.(?=\.|$|lock$)/g, "-").replace(/^[.-]+/, "") || "work";
}
