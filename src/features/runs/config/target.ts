// The file that declares a Run.

import { basename } from "node:path";
import * as z from "zod/mini";
import { optional } from "zod/mini";
import { AGENT, agentsIn } from "../../../config/toml/agents.ts";
import { CHECKS } from "../../../config/toml/checks.ts";
import { count, duration, list, notAKey, parseStrictly, patterns, text, texts } from "../../../config/toml/strict.ts";
import { converted, wholeTable } from "../../../config/toml/tables.ts";
import { dollarsIn, NOT_DOLLARS } from "../../../model/dollars.ts";
import { refPart } from "../../../model/names.ts";
import type { AgentSpec, Target } from "../model/types.ts";

const MAX_ATTEMPTS = 8;
const MAX_ROUNDS = 20;
const MAX_GOAL = 16_384;
const MAX_NAME = 32;
const DEFAULT_ROUNDS = 3;

const VARIABLES = z.record(
  z.string().check(z.regex(/^[A-Za-z_]\w*$/)),
  converted(
    (given) => (typeof given === "object" || String(given).includes("\0") ? null : String(given)),
    z.string("must be text, a number or a boolean."),
  ),
  { error: ({ code }) => (code === "invalid_key" ? "is not a name that a variable can have." : "must be a table.") },
);

/** `true` stands for the first agent. */
const ROLE = optional(z.union([z.boolean(), AGENT], 'must be true, a kind such as "claude", or a table with a kind.'));

const TARGET = wholeTable(
  {
    name: optional(text(MAX_NAME)),
    goal: text(MAX_GOAL, 'Say what is to be done, as goal = "…".'),
    agent: list(AGENT, MAX_ATTEMPTS).check(z.minLength(1, 'is missing. Name a kind, such as agent = "claude".')),
    model: optional(text()),
    args: texts,
    orchestrator: ROLE,
    evaluator: ROLE,
    env: optional(VARIABLES),
    check: CHECKS,
    protect: patterns,
    rounds: optional(count(MAX_ROUNDS)),
    attempts: optional(count(MAX_ATTEMPTS)),
    timeout: optional(duration),
    grace: optional(duration),
    budget: optional(converted(dollarsIn, z.number(NOT_DOLLARS))),
    repository: optional(text()),
    base: optional(text()),
    workspace: optional(text()),
  },
  notAKey,
).check(
  z.refine(({ evaluator, orchestrator }) => !evaluator || orchestrator, {
    path: ["evaluator"],
    error: "is started only by an orchestrator. Add one, or remove it.",
  }),
  z.refine(
    ({ check }) => check.length > 0,
    'it has no success criteria, so nothing could pass it. Add a [[check]] with run = "COMMAND".',
  ),
);

const cutTo = (most: number, words: string): string => [...words].slice(0, most).join("");

export function parseTarget(source: string, file: string): Target {
  const given = parseStrictly(TARGET, source, file, "bad_target");
  const agents = agentsIn(given);
  const roleOf = (role: z.infer<typeof ROLE>): AgentSpec | null =>
    typeof role === "object" ? { model: null, args: [], ...role } : (role && agents[0]) || null;
  return {
    name: refPart(cutTo(MAX_NAME, (given.name ?? basename(file).replace(/\.toml$/i, "")).normalize("NFC"))),
    goal: given.goal,
    agents,
    orchestrator: roleOf(given.orchestrator),
    evaluator: roleOf(given.evaluator),
    variables: given.env ?? {},
    checks: given.check,
    protect: given.protect,
    rounds: given.rounds ?? DEFAULT_ROUNDS,
    attempts: given.attempts ?? agents.length,
    timeoutMs: given.timeout ?? null,
    graceMs: given.grace ?? null,
    budget: given.budget,
    repository: given.repository ?? null,
    base: given.base ?? null,
    workspace: given.workspace ?? null,
  };
}
