// What features say of an agent. Apart from their commands, so that a bare `radar ls` loads none of those.

import type { AgentFacts } from "../commands/command.ts";
import { BUDGETS } from "../features/budgets/facts.ts";
import { CONVERSATIONS } from "../features/conversations/commands/facts.ts";
import { LANDING } from "../features/landing/commands/facts.ts";
import { ORCHESTRATION } from "../features/orchestration/commands/facts.ts";
import { QUOTA } from "../features/quota/commands/facts.ts";
import { REGISTRY } from "../features/registry/commands/facts.ts";
import { USAGE } from "../features/usage/commands/facts.ts";
import { WORKTREES } from "../features/worktrees/commands/facts.ts";

export const FACTS: readonly AgentFacts[] = [
  QUOTA,
  ORCHESTRATION,
  REGISTRY,
  WORKTREES,
  LANDING,
  USAGE,
  CONVERSATIONS,
  BUDGETS,
];
