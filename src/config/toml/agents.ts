// How a Target and a project name the agents that do their work.
import { optional } from "zod/mini";
import type { AgentSpec } from "../../model/agent-spec.ts";
import { isTable } from "../../model/values.ts";
import { notAKey, text, texts } from "./strict.ts";
import { converted, wholeTable } from "./tables.ts";

/** A kind alone, or a table that also gives its model and arguments. */
export const AGENT = converted(
  (given) => (isTable(given) ? given : { kind: given }),
  wholeTable(
    { kind: text(undefined, 'Add one, such as kind = "claude".'), model: optional(text()), args: optional(texts) },
    notAKey,
  ),
);

type Given = { model?: string | undefined; args?: string[] | undefined };

/** The `model` and `args` beside a list are for each agent that gives none. */
export const agentsIn = (given: Given & { agent: (Given & { kind: string })[] }): AgentSpec[] =>
  given.agent.map(({ kind, model = given.model ?? null, args = given.args ?? [] }) => ({ kind, model, args }));
