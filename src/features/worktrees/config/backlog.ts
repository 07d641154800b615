// `[backlog]` in a project's file. It can name programs and their arguments, so it counts only where the file is trusted.
import * as z from "zod/mini";
import { optional } from "zod/mini";
import { AGENT, agentsIn } from "../../../config/toml/agents.ts";
import { count, duration, list, notAKey, patterns, text, texts } from "../../../config/toml/strict.ts";
import { converted, wholeTable } from "../../../config/toml/tables.ts";
import type { AgentSpec } from "../../../model/agent-spec.ts";
import { dollarsIn, NOT_DOLLARS } from "../../../model/dollars.ts";

export interface BacklogSettings {
  /** In order of preference. */
  agents: AgentSpec[];
  parallel: number;
  maxReview: number;
  maxBlocked: number;
  budget: number | null;
  rounds: number;
  timeoutMs: number | null;
  protect: string[];
}

const NOT_BLOCKED = "must be a whole number from 0 to 32.";

export const BACKLOG = wholeTable(
  {
    agent: list(AGENT, 8),
    model: optional(text()),
    args: texts,
    parallel: optional(count(32)),
    max_review: optional(count(1000)),
    max_blocked: optional(z.int(NOT_BLOCKED).check(z.gte(0, NOT_BLOCKED), z.lte(32, NOT_BLOCKED))),
    budget: optional(converted(dollarsIn, z.number(NOT_DOLLARS))),
    rounds: optional(count(20)),
    timeout: optional(duration),
    protect: patterns,
  },
  notAKey,
).check(
  z.refine(({ agent, model, args }) => agent.length > 0 || (model === undefined && args.length === 0), {
    path: ["agent"],
    error: 'is missing, and model and args need it. Name a kind, such as agent = "claude".',
  }),
);

export const backlogSettings = (given: z.infer<typeof BACKLOG> | undefined): BacklogSettings => ({
  agents: given ? agentsIn(given) : [],
  parallel: given?.parallel ?? 2,
  maxReview: given?.max_review ?? 10,
  maxBlocked: given?.max_blocked ?? 3,
  budget: given?.budget ?? null,
  rounds: given?.rounds ?? 3,
  timeoutMs: given?.timeout ?? null,
  protect: given?.protect ?? [],
});
