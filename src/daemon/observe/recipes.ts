// Reads from a running agent how to start it again.
import { readFileSync, statSync } from "node:fs";
import type { Kind } from "../../agents/kind.ts";
import { isIdentityVariable, kindNamed, lastingArguments } from "../../agents/kinds.ts";
import { programName, recognise } from "../../agents/recognise.ts";
import { argumentsThrough } from "../../agents/wrappers.ts";
import type { AgentRecord, Recipe } from "../../model/agent.ts";
import type { AgentChange } from "../../model/changes.ts";
import { sameBirth } from "../../model/process.ts";
import { withoutIdentity } from "../../system/environment.ts";
import type { Env } from "../../system/paths.ts";
import type { ProcessSource } from "../../system/processes/source.ts";
import { findProgram } from "../../system/programs.ts";
import type { Located } from "./locate.ts";

/** The variables that each recipe last ran with. They are never stored. */
export const recipeEnvironments = new WeakMap<Recipe, Env>();

const MAX_SCRIPT_BYTES = 64 << 10;
const SET_BY_PANE = /^(SHLVL|COLORTERM|HERDR_SOCKET_PATH)$/;

export function homeVariablesOf(kind: Kind, env: Env): Record<string, string> {
  return Object.fromEntries((kind.homeVariables ?? []).flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

/** What locates an agent's settings and conversations. `own`: its process's variables, where they can be read. */
export function homeEnvironment({ homeVariables }: Recipe, own?: Env | null): Env {
  return { HOME: process.env.HOME, ...homeVariables, ...own };
}

function namesIn(env: Env): string[] {
  return Object.keys(withoutIdentity(env)).filter((name) => !isIdentityVariable(name) && !SET_BY_PANE.test(name));
}

/** Split at spaces, a flag is sure only if no word could be part of a prompt or of a longer value. */
function isAmbiguous(words: readonly string[]): boolean {
  return words.some((word) => word.startsWith("-")) && words.slice(0, -1).some((word) => !word.startsWith("-"));
}

/** `earlier`: what was read of the same agent before. */
export function recipeOf(processes: ProcessSource, { agent, outer, worker }: Located, earlier?: Recipe): Recipe {
  const { kind, args } = agent;
  const { pid } = worker.birth;
  // An agent's own launcher adds variables that it will add again. A shell script's are the user's.
  const isWrapped = recognise(processes.argv(outer.birth.pid))?.via === "shell";
  const env = processes.environment(isWrapped ? pid : outer.birth.pid);
  const path = processes.argv(pid).find((word) => kind.programs.includes(programName(word)));
  const shown = path ? programName(path) : kind.name;
  // An agent that sets its title may go by a name that no program has.
  const name = shown === path && !findProgram(shown, env?.PATH ?? process.env.PATH) ? kind.name : shown;
  const isElsewhere = path?.startsWith("/") && !findProgram(name, env?.PATH ?? process.env.PATH);
  const unreadable = !processes.isExact(pid) && isAmbiguous(args);
  // Where Radar cannot tell a flag from a prompt, it keeps neither. An agent that sets its title hides both.
  const lasting = args.length > 0 ? lastingArguments(kind, args) : earlier?.args;
  const recipe: Recipe = {
    kind: kind.name,
    program: path && isElsewhere ? path : name,
    args: unreadable ? [] : (lasting ?? []),
    homeVariables: homeVariablesOf(kind, env ?? {}),
    variableNames: namesIn(env ?? {}),
    byHand: true,
    ...(unreadable && { unreadable }),
  };
  if (env) recipeEnvironments.set(recipe, env);
  return recipe;
}

/** From an agent whose process no longer shows them. */
export function withArguments({ inner, recipe }: AgentRecord, args: readonly string[]): AgentChange {
  const read = inner ?? recipe;
  const lasting = read.byHand && !read.enrolled ? (lastingArguments(kindNamed(read.kind), args) ?? []) : read.args;
  const [next, env] = [{ ...read, args: lasting }, recipeEnvironments.get(read)];
  if (env) recipeEnvironments.set(next, env);
  return inner ? { type: "recipe-read", inner: next } : { type: "recipe-read", recipe: next };
}

/** Null for any other program. A script that cannot be read is empty. */
function shellScriptAt(path: string): string | null {
  try {
    const text = statSync(path).size > MAX_SCRIPT_BYTES ? null : readFileSync(path, "utf8");
    return text === null || text.includes("\0") || /^#!(?!.*sh\b)/.test(text) ? null : text;
  } catch {
    return "";
  }
}

/** For an agent inside a launched shell or wrapper, with what that did for it. */
export function innerRecipeOf(processes: ProcessSource, found: Located, record: AgentRecord): Recipe {
  const { recipe: wrapper, inner, run } = record;
  const isKnown = !!inner?.through || sameBirth(run?.worker, found.worker.birth);
  const earlier = isKnown && inner?.kind === found.agent.kind.name ? inner : undefined;
  const recipe = recipeOf(processes, found, earlier);
  const [given, now] = [recipeEnvironments.get(wrapper), recipeEnvironments.get(recipe)];
  const changed = given && now && namesIn({ ...given, ...now }).filter((name) => given[name] !== now[name]);
  return Object.assign(recipe, {
    cwd: earlier?.cwd ?? processes.cwd(found.outer.birth.pid) ?? undefined,
    wrapperVariables: changed ?? earlier?.wrapperVariables,
    through: earlier?.through ?? argumentsThrough(wrapper, shellScriptAt(wrapper.program), found.agent),
  });
}
