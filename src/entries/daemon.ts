// The daemon, and its features. Each comes after those whose services it uses.

import { runDaemon } from "../daemon/run.ts";
import { createAttention } from "../features/attention/daemon/index.ts";
import { createPins } from "../features/attention/daemon/pins.ts";
import { createBacklog } from "../features/backlog/daemon/index.ts";
import { createBudgets } from "../features/budgets/daemon/index.ts";
import { CONVERSATION_FEATURES } from "../features/conversations/daemon/index.ts";
import { createDevices } from "../features/devices/daemon/index.ts";
import { createHarnesses } from "../features/harnesses/daemon/index.ts";
import { createHosts } from "../features/hosts/daemon/index.ts";
import { createLanding } from "../features/landing/daemon/index.ts";
import { createOrchestration } from "../features/orchestration/daemon/index.ts";
import { createQuota } from "../features/quota/daemon/index.ts";
import { createRegistry } from "../features/registry/daemon/index.ts";
import { createRuns } from "../features/runs/daemon/index.ts";
import { createSleep } from "../features/sleep/daemon/index.ts";
import { createUsage } from "../features/usage/daemon/index.ts";
import { createWorktrees } from "../features/worktrees/daemon/index.ts";
import { METHODS } from "./methods.ts";

const FEATURES = [
  createAttention,
  createPins,
  createHosts,
  createDevices,
  createRegistry,
  createHarnesses,
  createOrchestration,
  createWorktrees,
  createSleep,
  createBudgets,
  createRuns,
  createLanding,
  ...CONVERSATION_FEATURES,
  createUsage,
  createQuota,
  createBacklog,
];

export const startDaemon = (): Promise<void> => runDaemon(METHODS, FEATURES);
