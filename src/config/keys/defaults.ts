// The default keys. Hints, help, the ribbon and the manual are made from these, so they name the keys in force.

import { type Binding, bind, type FeatureKeys, type Remapping } from "./binding.ts";

const MOVING = [
  bind("down", "j,down", "Down"),
  bind("up", "k,up", "Up"),
  bind("page_down", "pagedown", "Down a page"),
  bind("page_up", "pageup", "Up a page"),
  bind("first", "g,home", "To the top"),
  bind("last", "G,end", "To the end"),
];

const SCROLLING = [bind("down", "j,down", "Down", "scroll"), ...MOVING.slice(1)];
const HOPPING = [bind("previous", "[", "Hop to the previous"), bind("next", "]", "Hop to the next")];

const URGENT = [
  bind("next_urgent", "n", "Next that needs you", "next"),
  bind("previous_urgent", "N", "Previous that needs you"),
];

const CHOOSING = ([1, 2, 3, 4, 5, 6, 7, 8, 9] as const).map((digit) =>
  bind(`choice_${digit}`, String(digit), `Choose answer ${digit}`, digit === 1 ? "answer" : undefined),
);
const SEND_TICKED = bind("send_ticked", "s", "Send the ticked answers", "send");
const NEW_LINE = bind("new_line", "ctrl-j,alt-enter,shift-enter", "New line", "new line");

const HELP = bind("help", "?", "Help", "help");
const PALETTE = bind("palette", ":,ctrl-k", "Command palette");
const CANCEL = bind("close", "escape", "Cancel", "cancel");

const CORE_KEYS = {
  global: [bind("quit", "ctrl-c", "Quit"), bind("suspend", "ctrl-z", "Suspend")],
  tree: [
    bind("open", "enter", "Open: focus, else attach", "open"),
    bind("attach", "o", "Attach here"),
    bind("watch", "O", "Attach read-only"),
    bind("focus", "f", "Focus in your tmux client"),
    ...URGENT,
    bind("next_working", "w", "Next that is working"),
    bind("previous_working", "W", "Previous that is working"),
    ...MOVING,
    bind("toggle_fold", "space", "Fold or unfold"),
    bind("fold", "left", "Fold, or go to the parent"),
    bind("unfold", "right", "Unfold"),
    ...CHOOSING,
    bind("request", ".", "Read the whole request"),
    bind("prompt", "i", "Reply, or send a prompt", "prompt"),
    bind("interrupt", "!", "Interrupt its turn"),
    { ...bind("rename", "", "Rename"), keys: [",", "f2"] },
    bind("inbox", "I", "Inbox", "inbox"),
    bind("logs", "l", "Scrollback or logs"),
    bind("launch", "L", "Launch an agent", "launch"),
    bind("add_shell", "a", "Add a shell"),
    bind("add_workspace", "A", "Add a workspace"),
    bind("start", "S", "Start"),
    bind("recover", "R", "Bring back crashed agents"),
    bind("stop", "x", "Stop, or close the pane"),
    bind("close_tab", "X", "Close the tab"),
    bind("restart", "r", "Restart"),
    bind("forget", "D", "Forget or delete"),
    bind("dismiss", "m", "Mark as seen"),
    bind("mute", "M", "Mute or unmute"),
    bind("mark", "v", "Mark, to act on several"),
    bind("filter", "/", "Filter", "filter"),
    bind("pane_view", "p", "Agents, running, all panes", "view"),
    bind("order", "s", "Order: source, state, name"),
    bind("finished", "e", "Show finished sessions"),
    bind("tasks", "b", "Show background tasks"),
    bind("details", "d", "Show the details"),
    bind("other_panel", "tab,shift-tab", "To the details"),
    bind("next_page", "]", "Next page"),
    bind("previous_page", "[", "Previous page"),
    bind("clear_outcomes", "c", "Clear the outcomes"),
    bind("clear", "escape", "Clear filter, marks, notes"),
    bind("reconnect", "ctrl-r", "Start the daemon again"),
    { ...PALETTE, hint: "commands" },
    HELP,
    bind("quit", "q", "Quit; agents keep running", "quit"),
  ],
  details: [
    bind("next_page", "right", "Next page", "page"),
    bind("previous_page", "left", "Previous page"),
    ...SCROLLING,
    bind("next_block", "space", "Next block", "block"),
    bind("toggle_block", "enter", "Open or close the block", "open"),
    bind("table", "t", "Move in the process table"),
    bind("back", "escape,tab,shift-tab", "Back to the tree", "tree"),
  ],
  filter: [
    bind("keep", "enter", "Keep the filter", "keep"),
    bind("down", "down,ctrl-n", "Down"),
    bind("up", "up,ctrl-p", "Up"),
    bind("clear", "escape", "Clear the filter", "clear"),
  ],
  attached: [
    bind("leader", "ctrl-b,ctrl-\\", "Leader; twice sends it on"),
    bind("back", "ctrl-q,leader d", "Back to the dashboard"),
    bind("next_urgent", "ctrl-]", "Next that needs you"),
    bind("previous", "leader h", "Hop to the previous"),
    bind("next", "leader l", "Hop to the next"),
    bind("scrollback", "leader [", "Scrollback"),
    bind("palette", "leader :", "Command palette"),
    bind("help", "leader ?", "Help"),
  ],
  read_only: [
    bind("back", "escape escape", "Back to the dashboard"),
    ...HOPPING,
    bind("scrollback", "pageup", "Scrollback"),
    PALETTE,
    HELP,
  ],
  scrollback: [
    bind("search", "/", "Search", "search"),
    bind("next_match", "n", "Next match, further back", "older"),
    bind("previous_match", "N", "Previous match", "newer"),
    bind("select", "v", "Select lines, starting anew from the cursor", "select"),
    bind("other_end", "o", "To the other end of the selection", "other end"),
    bind("copy", "y,enter", "Copy the selection, or else the page", "copy"),
    ...SCROLLING,
    ...HOPPING,
    PALETTE,
    HELP,
    bind("close", "q,escape", "Back to live", "close"),
  ],
  inbox: [
    ...CHOOSING,
    SEND_TICKED,
    bind("whole", "v", "Read the whole request"),
    bind("reply", "i", "Answer in words, or prompt", "reply"),
    bind("open", "enter,o", "Attach", "attach"),
    bind("dismiss", "m,d", "Dismiss until it changes", "dismiss"),
    bind("snooze", "z", "Snooze", "snooze"),
    bind("mute", "M", "Mute this agent", "mute"),
    bind("start", "S", "Start a lost agent"),
    ...MOVING.slice(0, 2),
    PALETTE,
    HELP,
    bind("close", "escape,q,I", "Close", "close"),
  ],
  request: [
    ...CHOOSING,
    SEND_TICKED,
    bind("reply", "i", "Answer in words", "reply"),
    bind("open", "o", "Attach", "attach"),
    ...SCROLLING,
    bind("close", "escape,q,enter", "Close", "close"),
  ],
  prompt: [
    bind("send", "enter", "Send", "send"),
    NEW_LINE,
    bind("up", "up,ctrl-p", "Line above, or older prompt", "history"),
    bind("down", "down,ctrl-n", "Line below, or newer prompt"),
    bind("editor", "ctrl-g", "Edit in $EDITOR", "editor"),
    bind("withdraw", "ctrl-x", "Withdraw the last queued", "withdraw"),
    bind("close", "escape", "Close, keeping the text", "close"),
  ],
  picker: [
    bind("choose", "enter", "Choose", "choose"),
    bind("down", "down,ctrl-n", "Down", "move"),
    bind("up", "up,ctrl-p", "Up"),
    bind("more", "tab", "Choose, with its options", "options"),
    CANCEL,
  ],
  launch: [
    bind("submit", "enter", "Launch", "launch"),
    bind("swap", "tab", "Next field, or complete the directory", "next field"),
    bind("previous_field", "shift-tab", "Previous field"),
    bind("down", "down,ctrl-n", "Down", "choose"),
    bind("up", "up,ctrl-p", "Up"),
    NEW_LINE,
    bind("editor", "ctrl-g", "Edit the task in $EDITOR", "editor"),
    bind("close", "escape", "Close, keeping the task", "close"),
  ],
  form: [
    bind("submit", "enter", "Submit", "submit"),
    bind("next_field", "tab,down", "Next field", "next field"),
    bind("previous_field", "shift-tab,up", "Previous field"),
    bind("editor", "ctrl-g", "Edit in $EDITOR", "editor"),
    CANCEL,
  ],
  confirm: [
    bind("press", "enter", "Press the button", "press"),
    bind("swap", "tab,shift-tab,left,right,up,down,h,l", "Other button", "other button"),
    bind("close", "escape,q", "Cancel", "cancel"),
  ],
  reader: [...SCROLLING, bind("close", "escape,q,?,enter", "Close", "close")],
  switcher: [
    bind("open", "enter", "Switch", "switch"),
    ...URGENT,
    ...MOVING,
    bind("filter", "/", "Filter", "filter"),
    bind("quit", "escape,q", "Close", "close"),
  ],
};

/** Each feature's keys.ts adds its own type here, which makes its contexts and actions known. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled by declaration merging
export interface KeysByFeature {}

type Tables = typeof CORE_KEYS | KeysByFeature[keyof KeysByFeature]["bindings"];
type ContextOf<T> = T extends unknown ? keyof T : never;
type ActionOf<T, C> = T extends unknown ? Extract<T[C & keyof T], Binding[]>[number]["action"] : never;

/** Whatever holds the keyboard. `global` is consulted first, everywhere but in an attached agent. */
export type KeyContext = ContextOf<Tables>;
export type ActionIn<C extends KeyContext> = ActionOf<Tables, C>;

export const DEFAULT_KEYS = CORE_KEYS as { [C in KeyContext]: Binding<ActionIn<C>>[] };
export const CONTEXTS = Object.keys(CORE_KEYS) as KeyContext[];

/** Defaults that people may well have bound already. They give way to the user's own keys, and that is no clash. */
export const YIELDING: Readonly<Record<string, string>> = {
  tree: "1 2 3 4 5 6 7 8 9 . ! , f2 % h * ctrl-f F $ t = Q U",
  scrollback: "v o y enter",
  inbox: "s v w c h",
  launch: "shift-tab ctrl-j alt-enter shift-enter ctrl-g",
  switcher: "t",
  changes: "v n N z F r u e ctrl-g / f > < escape ? U",
  conversation: "n N / y Y z { } < > o",
};

export const PRESETS = {
  radar: {},
  harness: {
    tree: {
      attach: ["enter"],
      open: ["o"],
      start: ["s"],
      order: ["S"],
      next_urgent: ["u"],
      previous_urgent: ["U"],
      pane_view: ["P"],
      finished: ["C"],
    },
    attached: {
      back: ["leader d", "escape escape", "ctrl-q"],
      previous: ["[", "leader h"],
      next: ["]", "leader l"],
      scrollback: ["leader [", "pageup"],
      palette: ["ctrl-k", "leader :"],
    },
  },
} satisfies Record<string, Remapping>;

/** Call it before any settings are read, which would otherwise have a feature's actions for unknown. */
export function addKeys({ bindings, before = "filter", presets = {} }: FeatureKeys): void {
  const tables: Record<string, Binding[]> = DEFAULT_KEYS;
  for (const [context, added] of Object.entries(bindings)) {
    const known = tables[context] ?? [];
    if (known.length === 0) CONTEXTS.push(context as KeyContext);
    const at = known.findIndex(({ action }) => action === before);
    tables[context] = known.toSpliced(at < 0 ? known.length : at, 0, ...added);
  }
  for (const [name, preset] of Object.entries<Remapping>(PRESETS))
    for (const [context, keys] of Object.entries(presets[name] ?? {}))
      preset[context] = { ...preset[context], ...keys };
}
