// The features' keys. Every process that reads the settings loads this first, as `[keys]` may name their actions.

import { addKeys } from "../config/keys/defaults.ts";
import { ATTENTION_KEYS } from "../features/attention/keys.ts";
import { BACKLOG_KEYS } from "../features/backlog/keys.ts";
import { CONTINUE_KEYS } from "../features/conversations/continue-keys.ts";
import { HISTORY_KEYS } from "../features/conversations/history/keys.ts";
import { READING_KEYS } from "../features/conversations/reading-keys.ts";
import { HARNESS_KEYS } from "../features/harnesses/keys.ts";
import { LANDING_KEYS } from "../features/landing/keys.ts";
import { QUOTA_KEYS } from "../features/quota/keys.ts";
import { REGISTRY_KEYS } from "../features/registry/keys.ts";
import { RUN_KEYS } from "../features/runs/keys.ts";
import { USAGE_KEYS } from "../features/usage/keys.ts";
import { WORKTREE_KEYS } from "../features/worktrees/keys.ts";

addKeys(ATTENTION_KEYS);
addKeys(CONTINUE_KEYS);
addKeys(HISTORY_KEYS);
addKeys(REGISTRY_KEYS);
addKeys(HARNESS_KEYS);
addKeys(WORKTREE_KEYS);
addKeys(LANDING_KEYS);
addKeys(BACKLOG_KEYS);
addKeys(RUN_KEYS);
addKeys(QUOTA_KEYS);
addKeys(USAGE_KEYS);
addKeys(READING_KEYS);
