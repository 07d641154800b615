// Every key binding. The hint line and the help are drawn from this table, so they name the keys in force.

export interface Binding<Action extends string = string> {
  action: Action;
  keys: readonly string[];
  /** Its line in the help. */
  help?: string;
  /** Its words on the hint line. Where the line is short, the hints of later bindings go first. */
  hint?: string;
}

const GLOBAL = [
  { action: "quit", keys: ["ctrl-c"] },
  { action: "suspend", keys: ["ctrl-z"] },
] as const satisfies Binding[];

const MOVING = [
  { action: "nextUrgent", keys: ["n"], help: "Next agent that needs you", hint: "next" },
  { action: "previousUrgent", keys: ["N"], help: "Previous that needs you" },
  { action: "down", keys: ["j", "down"], help: "Down" },
  { action: "up", keys: ["k", "up"], help: "Up" },
  { action: "pageDown", keys: ["pagedown"], help: "Down a page" },
  { action: "pageUp", keys: ["pageup"], help: "Up a page" },
  { action: "first", keys: ["g", "home"], help: "First agent" },
  { action: "last", keys: ["G", "end"], help: "Last agent" },
] as const satisfies Binding[];

const TREE = [
  { action: "open", keys: ["enter"], help: "Open; Ctrl-q comes back", hint: "open" },
  { action: "attach", keys: ["o"], help: "Attach in this terminal" },
  ...MOVING,
  { action: "launch", keys: ["L"], help: "Launch an agent", hint: "launch" },
  { action: "recover", keys: ["R"], help: "Bring back crashed agents", hint: "bring back" },
  { action: "start", keys: ["S"], help: "Start an ended agent", hint: "start" },
  { action: "dismiss", keys: ["m"], help: "Mark as seen", hint: "seen" },
  { action: "stop", keys: ["x"], help: "Stop", hint: "stop" },
  { action: "restart", keys: ["r"], help: "Restart", hint: "restart" },
  { action: "forget", keys: ["D"], help: "Forget an ended agent", hint: "forget" },
  { action: "clear", keys: ["escape"], help: "Clear messages" },
  { action: "help", keys: ["?"], help: "This help", hint: "help" },
  { action: "quit", keys: ["q"], help: "Quit; agents keep running", hint: "quit" },
] as const satisfies Binding[];

const SWITCHER = [
  { action: "open", keys: ["enter"], hint: "switch" },
  ...MOVING,
  { action: "quit", keys: ["escape", "q"], hint: "close" },
] as const satisfies Binding[];

const CONFIRM = [
  { action: "press", keys: ["enter"], hint: "press" },
  { action: "swap", keys: ["tab", "shift-tab", "left", "right", "h", "l"], hint: "other button" },
  { action: "close", keys: ["escape", "q"], hint: "cancel" },
] as const satisfies Binding[];

const LAUNCH = [
  { action: "submit", keys: ["enter"], hint: "launch" },
  { action: "down", keys: ["down", "ctrl-n"], hint: "choose" },
  { action: "up", keys: ["up", "ctrl-p"] },
  { action: "swap", keys: ["tab", "shift-tab"], hint: "other field" },
  { action: "close", keys: ["escape"], hint: "cancel" },
] as const satisfies Binding[];

const HELP = [
  { action: "down", keys: ["j", "down"], hint: "scroll" },
  { action: "up", keys: ["k", "up"] },
  { action: "close", keys: ["escape", "q", "?", "enter"], hint: "close" },
] as const satisfies Binding[];

const DEFAULTS = { global: GLOBAL, tree: TREE, switcher: SWITCHER, confirm: CONFIRM, launch: LAUNCH, help: HELP };

/** Whatever holds the keyboard. `global` is consulted first, everywhere. */
export type Context = keyof typeof DEFAULTS;
export type ActionIn<C extends Context> = (typeof DEFAULTS)[C][number]["action"];
export type Keymap = { readonly [C in Context]: readonly Binding<ActionIn<C>>[] };

export const DEFAULT_KEYMAP: Keymap = DEFAULTS;

export function actionFor<Action extends string>(
  bindings: readonly Binding<Action>[],
  key: string,
): Action | undefined {
  return bindings.find((binding) => binding.keys.includes(key))?.action;
}

const KEY_LABELS: Record<string, string> = {
  enter: "↵",
  escape: "Esc",
  up: "↑",
  down: "↓",
  left: "←",
  right: "→",
  pageup: "PgUp",
  pagedown: "PgDn",
};

export function keyLabel(key: string): string {
  return KEY_LABELS[key] ?? (key.length > 1 ? key.charAt(0).toUpperCase() + key.slice(1) : key);
}

/** The key to name when telling the user how to do something from the tree. */
export function keyFor(keymap: Keymap, action: ActionIn<"tree">): string {
  return keyLabel(keymap.tree.find((binding) => binding.action === action)?.keys[0] ?? "(no key)");
}
