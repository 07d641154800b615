// Every method's declaration, for the daemon and the library.

import { ATTENTION_METHODS } from "../features/attention/protocol.ts";
import { BACKLOG_METHODS } from "../features/backlog/protocol.ts";
import { BUDGET_METHODS } from "../features/budgets/protocol.ts";
import { CONTINUE_METHODS } from "../features/conversations/continue-protocol.ts";
import { CONVERSATION_METHODS } from "../features/conversations/protocol.ts";
import { READING_METHODS } from "../features/conversations/reading-protocol.ts";
import { RECAP_METHODS } from "../features/conversations/recap-protocol.ts";
import { DEVICE_METHODS } from "../features/devices/protocol.ts";
import { HARNESS_METHODS } from "../features/harnesses/protocol.ts";
import { HOST_METHODS } from "../features/hosts/protocol.ts";
import { LANDING_METHODS } from "../features/landing/protocol.ts";
import { ORCHESTRATION_METHODS } from "../features/orchestration/protocol.ts";
import { QUOTA_METHODS } from "../features/quota/protocol.ts";
import { REGISTRY_METHODS } from "../features/registry/protocol.ts";
import { RUN_METHODS } from "../features/runs/protocol.ts";
import { SLEEP_METHODS } from "../features/sleep/protocol.ts";
import { USAGE_METHODS } from "../features/usage/protocol.ts";
import { WORKTREE_METHODS } from "../features/worktrees/protocol.ts";
import { REVIEW_METHODS } from "../features/worktrees/review-protocol.ts";
import type { Declaration } from "../protocol/method.ts";
import type { Method } from "../protocol/methods.ts";
import { CORE_METHODS } from "../protocol/methods.ts";

export const METHODS: Readonly<Record<Method, Declaration>> = {
  ...CORE_METHODS,
  ...ATTENTION_METHODS,
  ...QUOTA_METHODS,
  ...HOST_METHODS,
  ...DEVICE_METHODS,
  ...REGISTRY_METHODS,
  ...HARNESS_METHODS,
  ...ORCHESTRATION_METHODS,
  ...WORKTREE_METHODS,
  ...REVIEW_METHODS,
  ...RUN_METHODS,
  ...LANDING_METHODS,
  ...BACKLOG_METHODS,
  ...SLEEP_METHODS,
  ...BUDGET_METHODS,
  ...USAGE_METHODS,
  ...CONVERSATION_METHODS,
  ...CONTINUE_METHODS,
  ...READING_METHODS,
  ...RECAP_METHODS,
};
