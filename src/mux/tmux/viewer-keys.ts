// A viewer's key tables. Whatever they do not bind goes to the agent.
import { INTENTS, type Intent, isHop, statusOfIntent } from "../../model/hop.ts";
import type { ViewerKeys } from "../viewers.ts";
import { tmuxKey } from "./keys.ts";
import { HOLDER, RELAY } from "./names.ts";
import { type Command, script } from "./syntax.ts";

export const KEY_TABLE = "radar";
export const BARE_KEY_TABLE = "radar-bare";
/** Keys that come while a client is on its way out were meant for the dashboard, and must not reach the agent. */
const LEAVING_TABLE = "radar-leaving";
const MAX_PAIR_TABLES = 64;
/** A hop that a stalled daemon made any later would swap the agent under the user's typing. */
const INTENT_LIFETIME_MS = 3000;
/** How long a first key that is no leader waits for its second. */
const PAIR_SECONDS = "0.35";
/** A bound character that another follows this soon is part of a paste, which tmux 3.3 cannot tell from typing. */
const PASTE_SECONDS = "0.02";

/** A control client hears when the holder's window is renamed, and that takes no process. */
const tell = (intent: Intent): Command => [
  "run",
  "-C",
  `rename-window -t =${HOLDER}:^ 'intent ${intent} #{session_name} #{client_activity}'`,
];

export function intentIn(notification: string, now = Date.now()): { intent: Intent; viewer: string } | null {
  const [, word, viewer, second] = /^%window-renamed @\d+ intent (\w+) (\w+)(?: (\d+))?$/.exec(notification) ?? [];
  if (second && now > Number(second) * 1000 + INTENT_LIFETIME_MS) return null;
  const intent = INTENTS.find((known) => known === word);
  return intent && viewer ? { intent, viewer } : null;
}

/** Going back needs no daemon, so it works while that is down. */
function actionOf(intent: Intent): Command {
  if (isHop(intent)) return tell(intent);
  const status = statusOfIntent(intent);
  const deaf = ["switch-client", "-T", LEAVING_TABLE];
  const borrowed =
    intent === "back"
      ? [["run", "-C", "switch-client -t #{@radar_back}"]]
      : [deaf, unlessFollowed(LEAVING_TABLE, PAIR_SECONDS), tell(intent)];
  return ["if", "-F", "#{@radar_back}", script(borrowed), script([deaf, ["detach-client", "-E", `exit ${status}`]])];
}

const bind = (table: string, key: string, ...commands: Command[]): Command => [
  "bind",
  "-T",
  table,
  "--",
  key,
  script(commands),
];
const send = (key: string): Command => ["send-keys", "--", tmuxKey(key)];

/** To empty a table that does not exist is an error, even a quiet one. */
const emptied = (table: string): Command[] => [bind(table, "Any", ["send-keys"]), ["unbind", "-a", "-T", table]];

/** Leaves the table and runs `commands`, if the client is still in it by then. */
function unlessFollowed(table: string, seconds: string, ...commands: Command[]): Command {
  const then = script([["switch-client", "-T", KEY_TABLE], ...commands]);
  return ["run", "-b", "-d", seconds, "-C", script([["if", "-F", `#{==:#{client_key_table},${table}}`, then]])];
}

// tmux hands Shift+Enter on only to a program that asked in xterm's way. Agents ask in Kitty's, or not at all.
const SHIFT_ENTER = [..."\x1b[13;2u"].map((character) => character.charCodeAt(0).toString(16));

const characters = (first: number, count: number): string[] =>
  Array.from({ length: count }, (_, index) => String.fromCharCode(first + index));
const COMMON_KEYS = [
  ...characters(0x21, 94),
  ...characters(0x61, 26).map((letter) => `C-${letter}`),
  ..."Space Enter Tab BTab BSpace Escape Up Down Left Right Home End PPage NPage IC DC".split(" "),
];

const when = (format: string, then: Command, otherwise?: Command): Command => [
  ...["if", "-F", format, script([then])],
  ...(otherwise ? [script([otherwise])] : []),
];

/**
 * The mouse is the program's if it asks for it. Otherwise the wheel opens the scrollback, or becomes the keys that scroll
 * an alternate screen: never arrows for an agent, which would recall old prompts.
 */
function mouseBindings(): Command[] {
  const unlessTaken = (own: Command): Command =>
    when("#{||:#{mouse_any_flag},#{pane_in_mode}}", ["send-keys", "-M"], own);
  // A relay is another tmux's client, which is always on the alternate screen.
  const isAlternate = `#{&&:#{alternate_on},#{!=:#{window_name},${RELAY}}}`;
  const keys = (page: string, arrow: string): Command =>
    when("#{@radar_agent}", ["send-keys", page], ["send-keys", "-N", "3", arrow]);
  // A borrowed client may have no dashboard to go back to.
  const back = when("#{@radar_back}", ["copy-mode", "-e"], actionOf("wheel"));
  return [
    bind(KEY_TABLE, "WheelUpPane", unlessTaken(when(isAlternate, keys("PPage", "Up"), back))),
    bind(KEY_TABLE, "WheelDownPane", unlessTaken(when(isAlternate, keys("NPage", "Down")))),
    bind(KEY_TABLE, "MouseDrag1Pane", unlessTaken(["copy-mode", "-M"])),
  ];
}

export function keyTables({ leaders, bindings: wanted }: ViewerKeys, version: string): Command[] {
  const isTyped = (key: string): boolean => key === "space" || [...key].length === 1;
  // In tmux 3.2 a binding for `Any` cannot pass its key on. So the common keys are bound one by one, and no character
  // is held back, since whatever followed it in a paste could be lost.
  const losesAny = /^3\.2a?$/.test(version);
  const bindings = wanted.filter(({ keys: [first = ""] }) => !(losesAny && isTyped(first)));
  const direct = bindings.filter(({ keys: [first = "", second] }) => !second && !isTyped(first));
  const bindDirect = (table: string): Command[] =>
    direct.map(({ keys: [key = ""], intent }) => bind(table, tmuxKey(key), actionOf(intent)));
  const held = [...new Set(bindings.filter((one) => !direct.includes(one)).map(({ keys: [first = ""] }) => first))];
  const tableOf = (index: number): string => `${KEY_TABLE}-${index}`;

  const pairs = held.slice(0, MAX_PAIR_TABLES).flatMap((first, index): Command[] => {
    const table = tableOf(index);
    const own = bindings.filter(({ keys }) => keys[0] === first);
    const alone = own.find(({ keys }) => keys.length === 1);
    const timer = alone
      ? [unlessFollowed(table, PASTE_SECONDS, actionOf(alone.intent))]
      : leaders.includes(first)
        ? []
        : [unlessFollowed(table, PAIR_SECONDS, send(first))];
    return [
      ...emptied(table),
      bind(KEY_TABLE, tmuxKey(first), ["switch-client", "-T", table], ...timer),
      bind(table, "Any", send(first), ["send-keys"]),
      ...(losesAny ? COMMON_KEYS.map((key) => bind(table, key, send(first), ["send-keys", "--", key])) : []),
      ...bindDirect(table),
      ...(leaders.includes(first) ? [bind(table, tmuxKey(first), send(first))] : []),
      ...own.flatMap(({ keys: [, second], intent }) =>
        second ? [bind(table, tmuxKey(second), actionOf(intent))] : [],
      ),
      // A key that follows Esc at once reads as one Alt key.
      ...own.flatMap(({ keys: [, second], intent }) =>
        first === "escape" && second === "escape" ? [bind(KEY_TABLE, "M-Escape", actionOf(intent))] : [],
      ),
    ];
  });
  const shiftEnter = [
    "if",
    "-F",
    "#{@radar_agent}",
    script([["send-keys", "-H", ...SHIFT_ENTER]]),
    "send-keys S-Enter",
  ];
  return [
    ...emptied(KEY_TABLE),
    bind(LEAVING_TABLE, "Any", ["switch-client", "-T", LEAVING_TABLE]),
    ...[KEY_TABLE, BARE_KEY_TABLE].map((table) => bind(table, "S-Enter", shiftEnter)),
    ...bindDirect(KEY_TABLE),
    ...mouseBindings(),
    ...pairs,
  ];
}
