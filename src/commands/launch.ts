import { constants } from "node:os";
import { resolve } from "node:path";
import { DRIVEN } from "../agents/summary.ts";
import { callerPlace, callerVariables } from "../client/caller.ts";
import { parseDollars } from "../model/dollars.ts";
import { codeOf, RadarError } from "../model/errors.ts";
import { stateWords } from "../model/words.ts";
import type { Agent, Delivery } from "../protocol/views.ts";
import { sanitise } from "../terminal/text.ts";
import {
  argument,
  type CommandResult,
  type Context,
  command,
  flag,
  option,
  REQUEST_ID,
  rest,
  usageError,
} from "./command.ts";
import { plainLines, whatItAsks } from "./format/agent.ts";
import { AS_COMMAND, deliveryText, describeSent, followDelivery, MAX_PROMPT_FILE_BYTES } from "./prompting.ts";
import { readUserText } from "./user-text.ts";
import { deadlineAfter, TIMEOUT } from "./waiting.ts";

/** Runs `work`, then stops and forgets the agent however that went, an interrupted command included. */
async function thenRemove<T>({ daemon }: Context, agent: string, work: () => Promise<T>): Promise<T> {
  let removal: Promise<unknown> | undefined;
  const remove = (): Promise<unknown> => {
    removal ??= daemon
      .call("radar.agent.stop", { agent })
      .then(() => daemon.call("radar.agent.forget", { agent }))
      .catch((error) => (codeOf(error) === "not_found" ? null : Promise.reject(error)));
    return removal;
  };
  for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"] as const)
    process.once(signal, () => void remove().finally(() => process.exit(128 + constants.signals[signal])));
  return work().finally(remove);
}

/** Waits for the first prompt's turn, and gives its answer. */
async function firstAnswer(
  context: Context,
  launched: Agent,
  delivery: Delivery,
  deadline: number | undefined,
): Promise<CommandResult> {
  const { daemon, note } = context;
  const { id: agent } = launched;
  const sent = await followDelivery(context, agent, delivery, undefined, deadline).catch((error) => {
    if (codeOf(error) !== "not_found") throw error;
    throw new RadarError(
      "not_found",
      `${launched.name} has been removed, by --rm under this same request id or by someone else. It was not run again.`,
    );
  });
  // This gives the reason when it never came up.
  if (sent.delivery.reason === "exited") await daemon.call("radar.agent.ready", { agent });
  const read = await daemon.call("radar.agent.read", { agent, source: "answer" }).catch(() => null);
  const answer =
    read && read.turn !== null && read.turn >= (sent.delivery.turn ?? Number.POSITIVE_INFINITY) ? read.text : null;
  const described = describeSent(sent, undefined);
  const failed = described.failed || sent.wait?.reason === "interrupted";
  if (failed) for (const line of described.text.split("\n")) note(line);
  else if (answer === null) note(`${launched.name} reported no answer, so this is its screen.`);
  const shown =
    answer ?? (failed ? "" : (await daemon.call("radar.agent.read", { agent, source: "recent-unwrapped" })).text);
  return {
    json: { ...(await daemon.call("radar.agent.get", { agent })), wait: null, ...sent, answer },
    text: plainLines(shown),
    failed,
  };
}

function launchText(agent: Agent): string {
  const asks = whatItAsks(agent);
  return sanitise(`Launched ${agent.name} (${agent.kind}) in ${agent.workspace}: ${stateWords(agent)}${asks}`);
}

export const launch = command({
  name: "launch",
  summary: "Start an agent, with this shell's directory and environment",
  example: "claude --name fix-login --prompt 'Find why the login test is flaky'",
  access: "act",
  // A launch from the dashboard gets the login shell's environment, not the dashboard's.
  action: "launch",
  input: {
    kind: argument("KIND", `${DRIVEN.join(", ")}, or any program`),
    args: rest("ARGS", "the agent's own arguments, after --"),
    name: option("NAME", "its name (default: its kind, numbered if that is taken)"),
    cwd: option("DIR", "its directory"),
    workspace: option("NAME", "its workspace (default: the directory's project)"),
    here: flag("open it as a window of the tmux you are in"),
    model: option("MODEL", "its model"),
    worktree: flag("give it a branch and a git worktree of its own"),
    branch: option("BRANCH", "with --worktree: the new branch's name"),
    base: option("REF", "with --worktree: what the branch starts from"),
    orchestrator: flag("give it the tools that spawn and direct other agents"),
    budget: option("USD", "what it and its workers may spend before their prompts are held"),
    noWait: flag("return at once, while it is still starting"),
    prompt: option("TEXT", "a first prompt, held until it is ready"),
    file: option("FILE", "read the first prompt from a file; - is standard input"),
    asCommand: AS_COMMAND,
    wait: flag("wait for that prompt's turn, and print the answer"),
    rm: flag("after --wait, stop and forget the agent"),
    timeout: TIMEOUT,
    requestId: REQUEST_ID,
  },
  async run({ kind, args, name, workspace, here, wait, file, model, branch, base, orchestrator, ...input }, context) {
    const { daemon, note } = context;
    if (input.prompt !== undefined && file !== undefined) throw usageError("Give --prompt or --file, not both.");
    if (wait && (input.noWait || (input.prompt ?? file) === undefined))
      throw usageError("--wait goes with --prompt, and not with --no-wait.");
    if (!wait && (input.rm || input.timeout !== undefined)) throw usageError("--rm and --timeout go with --wait.");
    if (!input.worktree && (branch ?? base) !== undefined) throw usageError("--branch and --base go with --worktree.");
    const budget = input.budget === undefined ? undefined : parseDollars(input.budget);
    const worktree = input.worktree ? { branch, base } : undefined;
    const prompt = file === undefined ? input.prompt : await readUserText(file, MAX_PROMPT_FILE_BYTES);
    const deadline = deadlineAfter(input.timeout);

    const where = { cwd: resolve(input.cwd ?? ""), env: callerVariables(), caller: callerPlace(), here, workspace };
    const launched = await daemon.call(
      "radar.agent.launch",
      { kind, args, name, ...where, model, worktree, orchestrator, budget, prompt, as_command: input.asCommand },
      input.requestId,
    );
    for (const message of launched.notes) note(message);
    const { id } = launched.agent;
    if (wait && launched.delivery) {
      const { delivery } = launched;
      const work = (): Promise<CommandResult> => firstAnswer(context, launched.agent, delivery, deadline);
      return input.rm ? thenRemove(context, id, work) : work();
    }

    const { agent } = input.noWait ? launched : await daemon.call("radar.agent.ready", { agent: id });
    if (!launched.delivery) return { json: { agent }, text: launchText(agent) };
    const delivery =
      (await daemon.call("radar.op.get", { id: launched.delivery.id })).operation.delivery ?? launched.delivery;
    const when = agent.state === "idle" ? "is on its way" : "will be sent as soon as it is ready";
    const text = delivery.status === "queued" ? `Its prompt ${when}. Run "radar" to watch.` : deliveryText(delivery);
    return { json: { agent, delivery }, text: `${launchText(agent)}\n${text}` };
  },
});
