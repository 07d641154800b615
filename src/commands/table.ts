import type { Command } from "./command.ts";
import { DAEMON } from "./daemon.ts";
import { enrol } from "./enrol.ts";
import { GOING } from "./going.ts";
import { INSPECT } from "./inspect.ts";
import { launch } from "./launch.ts";
import { LIFECYCLE } from "./lifecycle.ts";
import { OPERATIONS } from "./operations.ts";
import { PLACES } from "./places.ts";
import { PROMPTING } from "./prompting.ts";
import { SETUP } from "./setup.ts";

/** Every command, for every way in. */
export const COMMANDS: readonly Command[] = [
  launch,
  ...GOING,
  ...INSPECT,
  ...PROMPTING,
  ...LIFECYCLE,
  enrol,
  ...OPERATIONS,
  ...PLACES,
  ...DAEMON,
  ...SETUP,
];

/** What the first word of a two-word command stands for. */
export const GROUPS: Readonly<Record<string, string>> = {
  agent: "Inspect, prompt, wait for and answer agents",
  op: "Operations, queued prompts among them",
  workspace: "Workspaces: the sessions of tmux",
  pane: "Panes, with or without an agent",
  daemon: "The daemon; with no command, run it in the foreground",
  server: "The tmux servers",
  integration: "Hooks for agents started by hand",
};
