// Every command, for the command line and the palette.

import { ATTACH } from "../commands/attach.ts";
import type { Command, CommandSet } from "../commands/command.ts";
import { DAEMON } from "../commands/daemon.ts";
import { events, INSPECT } from "../commands/inspect.ts";
import { launch } from "../commands/launch.ts";
import { LIFECYCLE } from "../commands/lifecycle.ts";
import { OPERATIONS } from "../commands/operations.ts";
import { PLACES } from "../commands/places.ts";
import { PROMPTING } from "../commands/prompting.ts";
import { SERVICES } from "../commands/services.ts";
import { SETUP } from "../commands/setup.ts";
import { ATTENTION } from "../features/attention/commands.ts";
import { BACKLOG } from "../features/backlog/commands/index.ts";
import { BUDGETS } from "../features/budgets/commands.ts";
import { CONVERSATIONS } from "../features/conversations/commands/index.ts";
import { DEVICES } from "../features/devices/commands.ts";
import { HARNESSES } from "../features/harnesses/commands/index.ts";
import { logs } from "../features/harnesses/commands/logs.ts";
import { HOSTS } from "../features/hosts/commands.ts";
import { LANDING } from "../features/landing/commands/index.ts";
import { ORCHESTRATION } from "../features/orchestration/commands/index.ts";
import { QUOTA } from "../features/quota/commands/index.ts";
import { REGISTRY } from "../features/registry/commands/index.ts";
import { RUNS } from "../features/runs/commands/index.ts";
import { SLEEP } from "../features/sleep/commands.ts";
import { USAGE } from "../features/usage/commands/index.ts";
import { WORKTREES } from "../features/worktrees/commands/index.ts";

const AGENTS: CommandSet = {
  commands: [launch, ...ATTACH, ...INSPECT, logs, events, ...PROMPTING, ...LIFECYCLE],
  groups: { agent: "Inspect, prompt, wait for and answer agents" },
};

/** In the order of the help. */
export const SETS: readonly CommandSet[] = [
  AGENTS,
  ATTENTION,
  QUOTA,
  SLEEP,
  BUDGETS,
  CONVERSATIONS,
  REGISTRY,
  OPERATIONS,
  PLACES,
  HARNESSES,
  SERVICES,
  ORCHESTRATION,
  RUNS,
  BACKLOG,
  WORKTREES,
  LANDING,
  USAGE,
  HOSTS,
  DEVICES,
  DAEMON,
  SETUP,
];

export const COMMANDS: readonly Command[] = SETS.flatMap(({ commands }) => commands);
