import { realpathSync } from "node:fs";
import type { Conversation } from "../../../../agents/kind.ts";
import { kindNamed } from "../../../../agents/kinds.ts";
import type { Call } from "../../../../daemon/feature.ts";
import { checkDirectory, inheritable, locateProgram } from "../../../../daemon/lifecycle/launch-plan.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import { codeOf, RadarError } from "../../../../model/errors.ts";
import { attempt } from "../../../../model/values.ts";
import type { Params } from "../../../../protocol/methods.ts";
import { isDirectory } from "../../../../system/files.ts";
import { loginEnvironment } from "../../../../system/login-shell.ts";
import { shellQuote } from "../../../../system/programs.ts";
import { CONVERSATIONS, type Home } from "../../api.ts";
import type { Resumed } from "../../continue-protocol.ts";
import { copyConversation } from "./copy.ts";
import { open, type Runner } from "./open.ts";
import { outsideHolder } from "./outside.ts";
import type { Parts } from "./parts.ts";

type Asked = Params<"radar.history.resume">;
type Found = Home & { conversation: Conversation };
type Outcome = Pick<Resumed, "how" | "notes"> & { record: AgentRecord };

/** An agent asks these before it reads a conversation. */
const BEFORE_OPENING = ["trust", "login"];

function checkOwnDirectory({ id, cwd }: Conversation): string {
  if (cwd && isDirectory(cwd)) return cwd;
  const elsewhere = `resume a copy of it somewhere else: radar history resume ${id} --cwd DIR`;
  throw new RadarError(
    "no_such_directory",
    cwd
      ? `The directory of this conversation, ${cwd}, has gone. Put it back (mkdir -p ${shellQuote(cwd)}), or ${elsewhere}`
      : `This conversation does not say which directory was its own. You can ${elsewhere}`,
  );
}

/** The caller's variables, with the conversation's home in place of the caller's. */
async function runnerFor({ kind: name, env: home }: Found, cwd: string, { env: given }: Asked): Promise<Runner> {
  const kind = kindNamed(name);
  const others = Object.entries(given ?? (await loginEnvironment(cwd))).filter(
    ([key]) => !kind.homeVariables?.includes(key),
  );
  const env = inheritable({ ...Object.fromEntries(others), ...home });
  return { kind, program: locateProgram(name, kind, env, cwd), before: [], args: [], env };
}

async function copyTo(parts: Parts, found: Found, cwd: string, params: Asked, call: Call): Promise<Outcome> {
  const { conversation } = found;
  const runner = await runnerFor(found, cwd, params);
  const forking = await runner.kind.fork?.();
  if (!forking) throw new RadarError("cannot_fork", `Radar cannot copy a conversation of ${found.kind}.`);
  const { record, notes } = await open(parts, call, runner, { cwd, name: params.name }, async (name) => {
    const title = conversation.beside().title?.text ?? name;
    const copy = await copyConversation(parts.services, runner, forking, conversation, { cwd, title });
    return {
      ...copy,
      notes: [`It continues as a copy, ${copy.id}. The conversation ${conversation.id} is unchanged.`],
    };
  });
  return { record, notes, how: "launched" };
}

async function bringBack(parts: Parts, found: Found, params: Asked, call: Call): Promise<Outcome> {
  const { services } = parts;
  const { conversation } = found;
  const { id } = conversation;
  const holder = services.use(CONVERSATIONS).holderOf(found.kind, id);
  const kept =
    params.name !== undefined && holder && params.name !== holder.name
      ? [`${holder.name} has it, and keeps its name.`]
      : [];
  if (holder?.run) {
    await services.call("radar.agent.ready", { agent: holder.id });
    return { record: holder, how: "running", notes: kept };
  }
  if (!kindNamed(found.kind).resume)
    throw new RadarError(
      "cannot_resume",
      `Radar cannot resume a conversation of ${found.kind}, which opens none by its id. Launch ${found.kind}, and pick it from the agent's own list.`,
    );
  const other = outsideHolder(services, kindNamed(found.kind), found.env, conversation);
  // What is left of an agent that lost its pane is for its start to deal with.
  if (other && !holder?.end?.processes?.some(({ pid }) => pid === other.pid))
    throw new RadarError(
      "already_running",
      `This conversation ${other.isSure ? "is" : "seems to be"} open in another ${found.kind} (pid ${other.pid}), so it was not opened again. Continue there, or quit that one first.`,
    );
  const cwd = checkOwnDirectory(conversation);
  // A harness or a spawned child runs for its owner's reasons, and a start need not resume it.
  if (holder?.session?.id === id && !holder.recipe.spawned && !services.launches.keeperOf(holder)) {
    const starting = services.call(
      "radar.agent.start",
      { agent: holder.id, env: params.env },
      { principal: call.principal },
    );
    const started = await starting.catch((error) =>
      codeOf(error) === "already_running" ? null : Promise.reject(error),
    );
    if (!started) return bringBack(parts, found, params, call);
    return { record: holder, how: "started", notes: [...kept, ...started.notes] };
  }
  const runner = await runnerFor(found, cwd, params);
  const { record, notes } = await open(parts, call, runner, { cwd, name: params.name }, () => ({ id }));
  return { record, notes, how: "launched" };
}

export async function resume(parts: Parts, params: Asked, call: Call): Promise<Resumed> {
  const { lanes, rows, use } = parts.services;
  const { id, cwd } = params;
  const found = use(CONVERSATIONS).find(id, params.env);
  if (!found)
    throw new RadarError(
      "not_found",
      `There is no conversation ${JSON.stringify(id.slice(0, 80))}. See "radar history list".`,
    );
  const { parent, cwd: own } = found.conversation;
  if (parent)
    throw new RadarError(
      "cannot_resume",
      `That is a subagent's conversation. Resume the one that started it: radar history resume ${parent}`,
    );
  if (cwd !== undefined) checkDirectory(cwd);
  const isElsewhere = cwd !== undefined && realpathSync(cwd) !== (own && attempt(() => realpathSync(own)));
  // The second of two at once finds the agent of the first.
  const { record, how, notes } = await lanes.run(`resume ${found.kind} ${id}`, () =>
    isElsewhere ? copyTo(parts, found, cwd, params, call) : bringBack(parts, found, params, call),
  );
  const isAsking = record.state === "blocked" && (how !== "running" || BEFORE_OPENING.includes(record.reason ?? ""));
  return { agent: rows.of(record), how, opened: !isAsking, notes };
}
