// The file that declares a Run.

import { basename } from "node:path";
import { StrictTable } from "../../../config/toml-file.ts";
import { isTable } from "../../../model/values.ts";
import { refPart } from "../../worktrees/model/words.ts";
import type { AgentSpec, Check, Target } from "../model/types.ts";

const MAX_ATTEMPTS = 8;
const MAX_ROUNDS = 20;
const MAX_CHECKS = 32;
const MAX_GOAL = 16_384;
const MAX_NAME = 32;
const DEFAULT_ROUNDS = 3;
const CHECK_TIMEOUT_MS = 10 * 60_000;

const KEYS =
  "name goal agent model args orchestrator evaluator env check protect rounds attempts timeout grace repository base workspace".split(
    " ",
  );

/** A kind alone, or a table that also gives its model and arguments. */
function agentOf(top: StrictTable, key: string, value: unknown, usual: Omit<AgentSpec, "kind">): AgentSpec {
  if (!isTable(value)) return { ...usual, kind: top.checkText(key, value).trim() };
  const table = top.table(key, value, ["kind", "model", "args"]);
  return {
    kind: table.text("kind") ?? table.refuse("kind", 'is missing. Add one, such as kind = "claude".'),
    model: table.text("model") ?? usual.model,
    args: table.value("args") === undefined ? usual.args : table.texts("args"),
  };
}

function checksOf(top: StrictTable): Check[] {
  const checks = top.list("check", MAX_CHECKS).map((value, index): Check => {
    const table = top.table(`check[${index + 1}]`, value, ["name", "run", "timeout"]);
    const run = table.text("run") ?? table.refuse("run", 'is missing. Add the command, such as run = "npm test".');
    const name = table.text("name", 80) ?? [...(run.split("\n", 1)[0] ?? "")].slice(0, 80).join("");
    return { name, run, timeoutMs: table.duration("timeout") ?? CHECK_TIMEOUT_MS };
  });
  return checks.length > 0
    ? checks
    : top.fail('it has no success criteria, so nothing could pass it. Add a [[check]] with run = "COMMAND".');
}

function variablesOf(top: StrictTable): Record<string, string> {
  const given = top.value("env") ?? {};
  if (!isTable(given)) return top.refuse("env", "must be a table.");
  const pairs = Object.entries(given).map(([name, value]) => {
    if (!/^[A-Za-z_]\w*$/.test(name)) top.refuse(`env.${name.slice(0, 80)}`, "is not a name that a variable can have.");
    if (typeof value === "object" || String(value).includes("\0"))
      top.refuse(`env.${name}`, "must be text, a number or a boolean.");
    return [name, String(value)];
  });
  return Object.fromEntries(pairs);
}

export function parseTarget(text: string, file: string): Target {
  const top = StrictTable.parse(text, file, "bad_target", KEYS);
  const goal = top.text("goal", MAX_GOAL) ?? top.refuse("goal", 'is missing. Say what is to be done, as goal = "…".');
  const usual = { model: top.text("model"), args: top.texts("args") };
  const agents = top.list("agent", MAX_ATTEMPTS).map((value) => agentOf(top, "agent", value, usual));
  const [first = top.refuse("agent", 'is missing. Name a kind, such as agent = "claude".')] = agents;
  const roleOf = (key: string): AgentSpec | null => {
    const value = top.value(key) ?? false;
    return value === false ? null : value === true ? first : agentOf(top, key, value, { model: null, args: [] });
  };
  const [orchestrator, evaluator] = [roleOf("orchestrator"), roleOf("evaluator")];
  if (evaluator && !orchestrator) top.refuse("evaluator", "is started only by an orchestrator. Add one, or remove it.");
  return {
    name: refPart(
      [...(top.text("name", MAX_NAME) ?? basename(file).replace(/\.toml$/i, "")).normalize("NFC")]
        .slice(0, MAX_NAME)
        .join(""),
    ),
    goal,
    agents,
    orchestrator,
    evaluator,
    variables: variablesOf(top),
    checks: checksOf(top),
    protect: top.patterns("protect"),
    rounds: top.integer("rounds", MAX_ROUNDS) ?? DEFAULT_ROUNDS,
    attempts: top.integer("attempts", MAX_ATTEMPTS) ?? agents.length,
    timeoutMs: top.duration("timeout"),
    graceMs: top.duration("grace"),
    repository: top.text("repository"),
    base: top.text("base"),
    workspace: top.text("workspace"),
  };
}
