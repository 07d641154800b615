import { resolve } from "node:path";
import { callerVariables } from "../../../client/caller.ts";
import {
  argument,
  type CommandSet,
  type Completion,
  type Context,
  command,
  flag,
  option,
  optionalArgument,
  REQUEST_ID,
  request,
  rest,
  usageError,
} from "../../../commands/command.ts";
import { plainLines, table } from "../../../commands/format/agent.ts";
import { deadlineAfter, TIMEOUT, timeLeft } from "../../../commands/waiting.ts";
import { type Evidence, resultCell } from "../../../model/checks.ts";
import { codeOf } from "../../../model/errors.ts";
import { listing, oneLine, quotable } from "../../../model/words.ts";
import { sanitise } from "../../../terminal/text.ts";
import { hasEnded, type Landing } from "../model/types.ts";
import { landingLine } from "../model/words.ts";
import { comments } from "./comments.ts";

const NAME = argument("NAME", "what was landed, or a landing's id");

const landingText = (landing: Landing): string =>
  plainLines([landingLine(landing), ...landing.notes.map((note) => `  ${note}`)].join("\n"));

/** A line for each check, with the output of those that did not pass. */
const resultLines = (results: readonly Evidence[]): string[] =>
  results.flatMap((one) => [
    `${one.name}: ${resultCell(one)}`,
    ...(one.outcome === "passed" || !one.output.trim() ? [] : [quotable(one.output).trimEnd().replace(/^/gm, "  ")]),
  ]);

/** Follows landings through crashes and stops of the daemon, saying where each stands. */
async function follow({ daemon, note }: Context, first: Landing[], deadline: number | undefined): Promise<Landing[]> {
  const ids = first.map(({ id }) => id);
  const said = new Map<string, string>();
  const say = (key: string, words: string): void => {
    if (said.get(key) !== words) note(words);
    said.set(key, words);
  };
  let [landings, progress] = [first, ""];
  while (!landings.every(hasEnded) && timeLeft(deadline) !== 0) {
    for (const one of landings) if (one.state !== "merging") say(one.id, landingText(one));
    try {
      ({ landings, progress } = await daemon.call("radar.landing.wait", () => ({
        ids,
        progress,
        timeout_ms: timeLeft(deadline),
      })));
    } catch (error) {
      if (codeOf(error) !== "daemon_stopped") throw error;
      say("", "The daemon was stopped. Waiting for it to be started again.");
    }
  }
  if (!landings.every(hasEnded)) note("Timed out. The landings go on.");
  return landings;
}

const land = command({
  name: "land",
  summary: "Merge worktrees one at a time, each only if the project's checks pass on the result",
  example: "api web --wait",
  access: "act",
  input: {
    worktrees: rest("NAME", "an agent, a worktree or a backlog item"),
    squash: flag("make each one commit"),
    wait: flag("wait for them to end; exit 0 only if all landed"),
    timeout: TIMEOUT,
    pr: flag("land through a pull request, and follow it with gh"),
    into: option("BRANCH", "the branch to land on (default: the one that it started from)"),
    message: option("TEXT", "the message of each commit that this makes (default: the conversation's title)"),
    reviewed: flag("you have read its changes to tests and to the checks' scripts, so let them count"),
    noVerify: flag("run none of your git hooks; the checks still run"),
    requestId: REQUEST_ID,
  },
  async run({ worktrees: names, wait, timeout, noVerify, requestId, ...asked }, context) {
    if (names.length === 0) throw usageError('Name what to land. "radar worktree list" shows the worktrees.');
    if (!wait && timeout !== undefined) throw usageError("--timeout goes with --wait.");
    const deadline = deadlineAfter(timeout);
    const params = { names, ...asked, no_verify: noVerify, env: callerVariables() };
    const { landings: queued } = await context.daemon.call("radar.land", params, requestId);
    const landings = wait ? await follow(context, queued, deadline) : queued;
    const hint = landings.every(hasEnded) ? [] : ['"radar landing list" shows the progress.'];
    return {
      json: { landings },
      text: [...landings.map(landingText), ...hint].join("\n"),
      failed: landings.some(({ state }) => (wait ? state !== "landed" : state === "failed")),
    };
  },
});

const list = command({
  name: "landing list",
  summary: "List the landings under way, and the last that have ended",
  access: "read",
  input: {},
  run: request("radar.landing.list", ({ landings }) => {
    if (landings.length === 0) return 'No landings. Start one with "radar land NAME".';
    const shown = [...landings.filter(hasEnded).slice(-20), ...landings.filter((one) => !hasEnded(one))];
    return table([
      ["NAME", "STATE", "INTO", "COMMIT", "REASON"],
      ...shown.map((one) => [
        one.name,
        one.state,
        one.into,
        one.commit?.slice(0, 12) ?? null,
        one.reason && oneLine(one.reason, 100),
      ]),
    ]);
  }),
});

const get = command({
  name: "landing get",
  summary: "Show a landing, with the output of the checks that failed",
  example: "api",
  access: "read",
  input: { name: NAME },
  run: request("radar.landing.get", ({ landing, results }) =>
    plainLines([landingText(landing), ...resultLines(results)].join("\n")),
  ),
});

const cancel = command({
  name: "landing cancel",
  summary: "Take work out of the queue; its worktree stays",
  example: "api",
  access: "act",
  input: { name: NAME, requestId: REQUEST_ID },
  run: request("radar.landing.cancel", ({ landing }) => landingText(landing)),
});

const check = command({
  name: "worktree check",
  summary: "Run the project's checks on the trial merge of these worktrees, touching none",
  example: "api web",
  access: "act",
  input: {
    worktrees: rest("NAME", "an agent, or a worktree as the list names it"),
    into: option("BRANCH", "the branch to merge onto (default: the one that they started from)"),
  },
  async run({ worktrees: names, into: branch }, { daemon }) {
    if (names.length === 0) throw usageError('Name what to check. "radar worktree list" shows the worktrees.');
    const json = await daemon.call("radar.land.check", { names, into: branch, env: callerVariables() });
    const { passed, reason, results, redefined, into } = json.check;
    const lines = [
      ...resultLines(results),
      reason ?? sanitise(`With ${listing(json.check.names)} merged into ${into}, the checks pass.`),
      ...(redefined.length > 0 ? [`The work changes what defines the checks: ${listing(redefined)}.`] : []),
    ];
    return { json, text: plainLines(lines.join("\n")), failed: !passed };
  },
});

const init = command({
  name: "init",
  summary: "Write a .radar.toml with the set-up and checks that this repository seems to have",
  access: "act",
  input: {
    directory: optionalArgument("DIR", "a folder of the repository (default: this one)"),
    print: flag("only show it"),
  },
  run: async ({ directory, print = false }) => (await import("./init.ts")).init(resolve(directory ?? ""), print),
});

export const LANDING: CommandSet = {
  commands: [check, init, land, list, get, cancel, comments],
  async complete(input, snapshot) {
    if (input !== "worktrees") return undefined;
    const { agents = [] } = await snapshot();
    return agents.flatMap(({ name, git }): Completion[] => (git?.worktree ? [[name, git.branch ?? ""]] : []));
  },
  groups: { landing: "Follow and cancel what is being landed" },
};
