import { ATTENTION } from "../features/attention/commands.ts";
import { HARNESS_COMMANDS, HARNESS_GROUPS } from "../features/harnesses/commands/index.ts";
import { HOST_COMMANDS } from "../features/hosts/commands.ts";
import { ORCHESTRATION_COMMANDS, ORCHESTRATION_GROUPS } from "../features/orchestration/commands/index.ts";
import { enrol } from "../features/registry/commands/enrol.ts";
import { RUN_COMMANDS, RUN_GROUPS } from "../features/runs/commands/index.ts";
import { WORKTREE_COMMANDS, WORKTREE_GROUPS } from "../features/worktrees/commands/index.ts";
import type { Command } from "./command.ts";
import { DAEMON } from "./daemon.ts";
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
  ...ATTENTION,
  enrol,
  ...OPERATIONS,
  ...PLACES,
  ...HARNESS_COMMANDS,
  ...ORCHESTRATION_COMMANDS,
  ...RUN_COMMANDS,
  ...WORKTREE_COMMANDS,
  ...HOST_COMMANDS,
  ...DAEMON,
  ...SETUP,
];

/** What the first word of a two-word command stands for. */
export const GROUPS: Readonly<Record<string, string>> = {
  agent: "Inspect, prompt, wait for and answer agents",
  op: "Operations, queued prompts among them",
  workspace: "Workspaces: the sessions of tmux",
  pane: "Panes, with or without an agent",
  host: "Other machines, whose agents join this fleet",
  daemon: "The daemon; with no command, run it in the foreground",
  server: "The tmux servers",
  integration: "Hooks for agents started by hand",
  ...HARNESS_GROUPS,
  ...ORCHESTRATION_GROUPS,
  ...RUN_GROUPS,
  ...WORKTREE_GROUPS,
};
