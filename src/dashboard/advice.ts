// The daemon words its advice for a shell. Here it is put in keys, for everything that the dashboard says.
import type { Binding } from "../config/keys/binding.ts";
import type { Keymap } from "../config/keys/keymap.ts";
import { keyLabel } from "../config/keys/names.ts";
import type { Agent } from "../protocol/views.ts";

/** The action that does what a command does, on the row that the command names. The rest are in the palette. */
const ON_A_ROW: Readonly<Record<string, string>> = {
  attach: "attach",
  start: "start",
  stop: "stop",
  restart: "restart",
  logs: "logs",
  "agent wake": "start",
  "agent forget": "forget",
  "agent dismiss": "dismiss",
  "agent mute": "mute",
  "agent answer": "request",
  "agent prompt": "prompt",
  "agent interrupt": "interrupt",
  "agent rename": "rename",
  "agent fork": "fork",
  "agent handoff": "hand_off",
  "agent read": "watch",
  "harness remove": "forget",
  "worktree diff": "changes",
  "worktree merge": "merge",
  "worktree merge --send-conflicts": "send_conflicts",
  "worktree finish": "finish",
  "worktree remove": "remove_worktree",
  "worktree pr": "pull_request",
};
const ON_NO_ROW: Readonly<Record<string, string>> = {
  launch: "launch",
  "daemon start": "reconnect",
  "history list": "history",
  "profile list": "profiles",
  "run list": "runs",
  "run get": "runs",
  "run diff": "runs",
  "run cancel": "runs",
};

/** Advice is quoted, or ends its line after a colon. What an agent asks is in brackets, and stays as it is. */
const ADVICE =
  /(\b[Rr]un |\bSee )?"radar ([a-z][^"]*)"(?! in a shell)|(?<=(?<!wants to run): )radar ([a-z][^"]*?)(?=$|\.? [A-Z][a-z])/g;
const FLAG = /\b([Pp]ass|Add|with) (--[a-z-]+(?: [^\s,]*[^\s,.])??)(?=[.,]|$| (?:to|if) )/g;
/** Flags that a field or a key of the dashboard stands for. */
const REWORDED: readonly [RegExp, (key: (action: string) => string | null) => string][] = [
  [/name another with --cwd/, () => "choose another"],
  [/pass --base (\S*[^\s.])/, () => "put $1 in Base"],
  [/Add --worktree/, () => "Give the copy a worktree"],
  [/(?:Pass its own flag|Pass one in its own arguments), after --/, () => "Put it in Arguments"],
  [/Give them with --text/, (key) => `Give them with ${key("prompt") ?? "a reply"}`],
  [/ for --text/, () => " for words"],
  [/^--text goes/, () => "A reply goes"],
  [/(?<=turn to end(?:, or pass --force)?): radar agent wait \S+$/, () => "."],
  [/ See "radar ls"\./, () => ""],
];

function keyOf({ tree }: Keymap, name: string | undefined): string | null {
  const [key] = (tree as readonly Binding[]).find(({ action }) => action === name)?.keys ?? [];
  // A bare sign would be read as punctuation.
  return key === undefined ? null : /^[.,!]$/.test(key) ? `"${key}"` : keyLabel(key);
}

function keyForCommand(keymap: Keymap, line: string, said: string): string | null {
  const words = line.split(" ");
  const flags = words.filter((word) => word.startsWith("--"));
  for (const count of [2, 1]) {
    const command = [...words.slice(0, count), ...flags].join(" ");
    const [onRow, name] = [keyOf(keymap, ON_A_ROW[command]), words[count]];
    if (!onRow) continue;
    if (!name || name === "NAME") return onRow;
    return `${onRow} on ${said.startsWith(`${name} `) ? "its row" : name}`;
  }
  return keyOf(keymap, ON_NO_ROW[[...words.slice(0, 2), ...flags].join(" ")] ?? ON_NO_ROW[words[0] ?? ""]);
}

/** Only the first line is Radar's own: an agent's output may follow it. */
export function inKeys(keymap: Keymap, text: string): string {
  if (!/radar |--/.test(text)) return text;
  const [first = "", ...rest] = text.split("\n");
  const palette = `in the palette (${keyOf(keymap, "palette") ?? "no key"})`;
  const reworded = REWORDED.reduce(
    (said, [pattern, words]) =>
      said.replace(
        pattern,
        words((action) => keyOf(keymap, action)),
      ),
    first,
  );
  const isQuoting = (said: string, at: number): boolean => said.lastIndexOf("(", at) > said.lastIndexOf(")", at);
  const advised = reworded
    .replace(FLAG, (whole, verb, flag, at, said) => (isQuoting(said, at) ? whole : `${verb} ${flag} ${palette}`))
    .replace(ADVICE, (whole, verb = "", quoted, bare, at, said) => {
      if (isQuoting(said, at)) return whole;
      const key = keyForCommand(keymap, quoted ?? bare, said);
      const way = key ?? `"${quoted ?? bare}" ${palette}`;
      if (bare) return `${key ? "press " : ""}${way}.`;
      return `${key && verb ? (/^[A-Z]/.test(verb) ? "Press " : "press ") : verb}${way}`;
    });
  return [advised, ...rest].join("\n");
}

/** An agent's detail. Unless Radar itself holds the agent or starts it, the words are the agent's, and stay. */
export function detailInKeys(keymap: Keymap, { detail, reason, dialog, supervision, pid }: Agent): string | null {
  const isRadars = !dialog && (reason === "budget" || reason === "wake" || (!!supervision && pid === null));
  return detail && isRadars ? inKeys(keymap, detail) : detail;
}
