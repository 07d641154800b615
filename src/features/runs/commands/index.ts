import { resolve } from "node:path";
import { callerVariables } from "../../../client/caller.ts";
import {
  argument,
  type CommandResult,
  type CommandSet,
  type Context,
  command,
  flag,
  integer,
  option,
  REQUEST_ID,
  request,
  usageError,
} from "../../../commands/command.ts";
import { plainLines } from "../../../commands/format/agent.ts";
import { COLOR, diffText, painter } from "../../../commands/format/diff.ts";
import { readUserText } from "../../../commands/user-text.ts";
import { awaitAgent, deadlineAfter, TIMEOUT, timeLeft, waitFailed, waitText } from "../../../commands/waiting.ts";
import { diffSummary } from "../../../model/diff.ts";
import { codeOf, RadarError } from "../../../model/errors.ts";
import { sanitise } from "../../../terminal/text.ts";
import { RUN_TOKEN_VARIABLE } from "../model/prompts.ts";
import { isVerdict } from "../model/words.ts";
import type { RunView } from "../protocol.ts";
import { nextSteps, runSheet, runTable, sideBySide } from "./format.ts";

const RUN = argument("RUN", "a Run's id, or its Target's name");
const ATTEMPT = integer("N", "only this attempt");
const MAX_TARGET_BYTES = 1 << 20;

const shown = (run: RunView): CommandResult => ({ json: { run }, text: runSheet(run) });

/** Follows a Run through crashes and stops of the daemon, saying where it stands. Only `passed` is a success. */
async function follow(
  { daemon, note }: Context,
  first: RunView,
  deadline: number | undefined,
  isThere = isVerdict,
): Promise<CommandResult> {
  let [run, said] = [first, ""];
  const say = (words: string): void => {
    if (words !== said) note(`${run.id}: ${words}`);
    said = words;
  };
  while (!isThere(run.state) && timeLeft(deadline) !== 0) {
    try {
      ({ run } = await daemon.call("radar.run.wait", () => ({
        run: run.id,
        progress: run.progress,
        timeout_ms: timeLeft(deadline),
      })));
      if (!isThere(run.state)) say(run.progress);
    } catch (error) {
      if (codeOf(error) !== "daemon_stopped") throw error;
      say("the daemon was stopped. Waiting for it to be started again.");
    }
  }
  if (!isThere(run.state)) note("Timed out. The Run goes on.");
  return { ...shown(run), failed: run.state !== "passed" };
}

const start = command({
  name: "run start",
  summary: "Start a Run from a TOML file with a goal and the checks that must pass",
  example: "leap-days.toml --wait",
  access: "act",
  input: {
    file: argument("FILE", "the Target, in TOML; - is standard input"),
    attempts: integer("N", "run this many attempts in parallel, each in its own worktree"),
    wait: flag("wait for its verdict; exit 0 only if it passed"),
    timeout: TIMEOUT,
    requestId: REQUEST_ID,
  },
  async run({ file, attempts, wait, timeout, requestId }, context) {
    if (!wait && timeout !== undefined)
      throw usageError("--timeout goes with --wait. To limit the Run itself, give the Target a timeout.");
    const target = await readUserText(file, MAX_TARGET_BYTES);
    const deadline = deadlineAfter(timeout);
    const where = { file: resolve(file === "-" ? "run.toml" : file), cwd: resolve(), env: callerVariables() };
    const { run } = await context.daemon.call("radar.run.start", { target, ...where, attempts }, requestId);
    if (wait) return follow(context, run, deadline);
    for (const message of run.notes) context.note(message);
    return {
      json: { run },
      text: sanitise(`Started Run ${run.id} (${run.name}). Follow it: radar run wait ${run.id}`),
    };
  },
});

const list = command({
  name: "run list",
  summary: "List the active Runs, and the last 100 that ended",
  access: "read",
  input: {},
  run: request("radar.run.list", ({ runs }) => runTable(runs)),
});

const get = command({
  name: "run get",
  summary: "Show a Run, with each attempt's results side by side",
  example: "3f2a9c1e07",
  access: "read",
  input: { run: RUN },
  run: request("radar.run.get", ({ run }) => runSheet(run)),
});

const wait = command({
  name: "run wait",
  summary: "Wait for a Run's verdict; exit 0 only if it passed",
  example: "3f2a9c1e07 --timeout 600000",
  access: "read",
  input: { run: RUN, timeout: TIMEOUT },
  run: async ({ run, timeout }, context) =>
    follow(context, (await context.daemon.call("radar.run.get", { run })).run, deadlineAfter(timeout)),
});

const diff = command({
  name: "run diff",
  summary: "Show the changes of a Run's attempts, side by side",
  example: "3f2a9c1e07",
  access: "read",
  input: { run: RUN, attempt: ATTEMPT, color: COLOR },
  async run({ run, attempt, color }, { daemon }) {
    const json = await daemon.call("radar.run.diff", { run, attempt });
    const [only, ...others] = json.diffs;
    const paint = painter(color);
    return {
      json,
      text:
        only && others.length === 0
          ? `${diffText(only, paint)}\n${sanitise(diffSummary(only))}`.trimStart()
          : sideBySide(json.diffs, paint),
    };
  },
});

const cancel = command({
  name: "run cancel",
  summary: "Stop a Run and its agents; its worktrees are kept",
  example: "3f2a9c1e07",
  access: "destroy",
  input: { run: RUN, requestId: REQUEST_ID },
  confirm: ({ run }) => `Cancel Run ${run}, and stop its agents?`,
  run: request("radar.run.cancel", ({ run }) => `Cancelled Run ${run.id}. Its Drafts are in "radar worktree list".`),
});

const accept = command({
  name: "run accept",
  summary: "Save work that passed as a Version: a git ref with the results of its checks",
  example: "3f2a9c1e07",
  access: "act",
  input: {
    run: RUN,
    attempt: integer("N", "which attempt, if several passed"),
    asChecked: flag("accept the tree that passed, though the Draft has changed since"),
    reviewed: flag("accept its changes to the checks, which you have read"),
    requestId: REQUEST_ID,
  },
  async run({ run, attempt, asChecked, reviewed, requestId }, { daemon }) {
    const json = await daemon.call("radar.run.accept", { run, attempt, as_checked: asChecked, reviewed }, requestId);
    return { json, text: nextSteps(json.run) };
  },
});

const forget = command({
  name: "run forget",
  summary: "Delete an ended Run's record; its worktrees and Version stay",
  example: "3f2a9c1e07",
  access: "destroy",
  input: { run: RUN },
  confirm: ({ run }) => `Forget Run ${run}, and the evidence that no Version holds?`,
  run: request("radar.run.forget", ({ run }) => `Forgot Run ${run.id}.`),
});

function ownToken(): string {
  const token = process.env[RUN_TOKEN_VARIABLE];
  if (token) return token;
  throw new RadarError(
    "not_authorised",
    `Only a Run's orchestrator can do this, and ${RUN_TOKEN_VARIABLE} is not set here. See "radar run list".`,
  );
}

const status = command({
  name: "run status",
  summary: "For an orchestrator: show its own Run",
  access: "read",
  input: {},
  run: async (_input, { daemon }) => shown((await daemon.call("radar.run.status", { token: ownToken() })).run),
});

const session = command({
  name: "run session",
  summary: "For an orchestrator: start a fresh session in its Draft",
  example: "coding --brief 'Fix the parser' --wait",
  access: "act",
  input: {
    role: argument("ROLE", "coding or evaluation"),
    brief: option("TEXT", "what it is to do"),
    wait: flag("wait for its turn, and print the answer"),
    requestId: REQUEST_ID,
  },
  async run({ role, brief, wait: waits, requestId }, context) {
    if (role !== "coding" && role !== "evaluation") throw usageError("ROLE is coding or evaluation.");
    const json = await context.daemon.call("radar.run.session", { token: ownToken(), role, brief }, requestId);
    const { name, agent, prompt } = json.session;
    const started = sanitise(`Started ${name}. Wait for it: radar agent wait ${name}`);
    if (!waits || !agent) return { json, text: started };
    context.note(started);
    const { wait: end } = await awaitAgent(context, { agent, delivery: prompt, until: ["done"], deadline: undefined });
    const answer =
      (await context.daemon.call("radar.agent.read", { agent, source: "answer" }).catch(() => null))?.text ?? null;
    const text = `${waitText(name, end)}\n${answer === null ? `It reported no answer. Read its screen: radar logs ${name}` : plainLines(answer)}`;
    return { json: { ...json, wait: end, answer }, text, failed: waitFailed(end, undefined) };
  },
});

const escalate = command({
  name: "run escalate",
  summary: "For an orchestrator: mark its Run as waiting on a person's answer",
  example: "--question 'May the tests change?'",
  access: "act",
  input: { question: option("TEXT", "what it needs to know") },
  async run({ question }, { daemon }) {
    if (!question) throw usageError("Give the question: --question TEXT.");
    return {
      json: await daemon.call("radar.run.escalate", { token: ownToken(), question }),
      text: "Asked. End your turn: the answer comes as a prompt.",
    };
  },
});

const finish = command({
  name: "run finish",
  summary: "For an orchestrator: have the checks run; exit 0 only if they pass",
  example: "--summary 'Leap days parse now'",
  access: "act",
  input: {
    verdict: option("VERDICT", "needs-review ends the Run with no checks", ["pass", "needs-review"]),
    summary: option("TEXT", "what was done"),
    requestId: REQUEST_ID,
  },
  async run({ verdict, summary, requestId }, context) {
    const { run } = await context.daemon.call("radar.run.finish", { token: ownToken(), verdict, summary }, requestId);
    return verdict === "needs-review" ? shown(run) : follow(context, run, undefined, (state) => state !== "checking");
  },
});

export const RUNS: CommandSet = {
  commands: [start, list, get, wait, diff, cancel, accept, forget, status, session, escalate, finish],
  groups: { run: "Run an agent until its checks pass" },
};
