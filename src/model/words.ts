// How facts are put to the user.
import { type Showable, type ShownState, shownState } from "./state.ts";

/** Each state has a shape of its own, so that none is told by colour alone. */
export const MARKS: Record<ShownState, string> = {
  starting: "◇",
  working: "⣷",
  blocked: "◐",
  waiting: "◷",
  settling: "◌",
  done: "✓",
  failed: "✖",
  idle: "·",
  lost: "×",
  exited: "⊘",
  unknown: "?",
};

interface Stated extends Showable {
  exit?: { code: number | null; signal: number | null } | null;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The state, with whatever tells more than the state alone: `blocked: permission`, `exited: status 1`. */
export function stateWords(stated: Stated): string {
  const { state, reason, exit } = stated;
  if (shownState(stated) === "failed") return "failed";
  if (reason) return `${state}: ${reason}`;
  if (state !== "exited" || !exit) return state;
  if (exit.signal) return `exited: signal ${exit.signal}`;
  return exit.code ? `exited: status ${exit.code}` : state;
}

/** `api is blocked: permission`, `api has failed`. */
export function stateSentence(name: string, stated: Stated): string {
  return `${name} ${shownState(stated) === "failed" ? "has" : "is"} ${stateWords(stated)}`;
}

export function withTilde(path: string, home: string): string {
  return home.length > 1 && (path === home || path.startsWith(`${home}/`)) ? `~${path.slice(home.length)}` : path;
}

export function withoutTilde(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? home + path.slice(1) : path;
}

/** Splits a typed line as a shell would: by spaces, outside quotes. A `~` that is not quoted becomes `home`. */
export function wordsOf(text: string, home: string): string[] {
  return [...text.matchAll(/(--[\w-]+=)?(?:"([^"]*)"|'([^']*)')|\S+/g)].map(([word, flag = "", double, single]) =>
    (double ?? single) === undefined ? withoutTilde(word, home) : flag + (double ?? single),
  );
}

const SECOND_MS = 1000;
const UNITS = [
  ["d", 86_400 * SECOND_MS],
  ["h", 3600 * SECOND_MS],
  ["m", 60 * SECOND_MS],
  ["s", SECOND_MS],
] as const;

export function unitOf(elapsedMs: number): (typeof UNITS)[number] {
  return UNITS.find(([, ms]) => elapsedMs >= ms) ?? UNITS[3];
}

/** `31s`, `14m`, `2h`, `3d`. */
export function age(elapsedMs: number): string {
  const [unit, unitMs] = unitOf(elapsedMs);
  return `${Math.floor(Math.max(0, elapsedMs) / unitMs)}${unit}`;
}

/** The parts that are there, a zero among them. */
export const joined = (...parts: unknown[]): string => parts.filter((part) => part || part === 0).join(" · ");

/** The start of a text as one line of at most `most` characters, which says if it is cut. */
export function oneLine(text: string, most: number): string {
  const line = text
    .slice(0, 8 * most)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length > most ? `${line.slice(0, most - 1).replace(/\p{Cs}$/u, "")}…` : line;
}

export function listing(items: readonly string[], most = 10, count = items.length): string {
  const shown = items.slice(0, most);
  return shown.join(", ") + (count > shown.length ? ` and ${count - shown.length} more` : "");
}

/** Outside text that a prompt quotes: a terminal would take its control characters as keys. */
export function quotable(text: string): string {
  return text
    .replace(/\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))/g, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\t\n]/gu, "");
}

/** What stopping an agent means for its workers. Null if none is running. */
export function workersFate(workers: readonly { name: string; running: boolean }[] = []): string | null {
  const names = workers.filter(({ running }) => running).map(({ name }) => name);
  if (names.length === 0) return null;
  const who = names.length === 1 ? `Its worker ${names[0]} keeps` : `Its workers ${names.join(", ")} keep`;
  return `${who} running, and any results wait until it is started again.`;
}
