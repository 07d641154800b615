import { EMPTY_FLEET } from "../../client/fleet.ts";
import { keymapOf } from "../../config/keys/keymap.ts";
import type { Loaded } from "../../config/load.ts";
import { field } from "../../terminal/field.ts";
import type { Dashboard } from "../state.ts";
import { themeOf } from "../style/theme.ts";

export function settingsOf(
  { config, problems }: Loaded,
  display: Dashboard["display"],
): Pick<Dashboard, "config" | "problems" | "keymap" | "theme"> {
  return { config, problems, keymap: keymapOf(config.keys).keymap, theme: themeOf(config, display) };
}

export type Surroundings = Pick<
  Dashboard,
  "features" | "options" | "size" | "home" | "cwd" | "caller" | "display" | "now"
>;

export function initialState(surroundings: Surroundings, settings: Loaded): Dashboard {
  return {
    ...surroundings,
    ...settingsOf(settings, surroundings.display),
    commands: null,
    cleared: [],
    source: { status: "connecting" },
    ...EMPTY_FLEET,
    answers: new Map(),
    stale: new Map(),
    tree: {
      order: "source",
      paneView: "agents",
      finished: false,
      tasksIn: { agents: false, running: true, all: true },
      filter: field(""),
      folded: new Set(),
      foldedInFilter: new Set(),
    },
    roots: [],
    rows: [],
    built: { from: [], tree: null, nodes: [] },
    columnWidths: { name: 0 },
    selected: null,
    jumpedTo: null,
    awaited: null,
    scroll: 0,
    scrolledAway: false,
    marked: new Set(),
    focus: "tree",
    details: { shown: true, page: "Screen", scrolls: {}, open: new Set(), block: null, kept: {} },
    overlays: [],
    message: null,
    outcomes: [],
    serial: 0,
    viewing: null,
    ignoreKeysUntil: 0,
    visited: null,
    slots: {},
    saved: {},
  };
}
