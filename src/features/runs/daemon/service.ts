// Runs as another feature starts and follows them.
import { newPrompt } from "../../../daemon/delivery/turns.ts";
import { log } from "../../../daemon/log.ts";
import { messageOf, RadarError } from "../../../model/errors.ts";
import { runChecks } from "../../../system/checks/run.ts";
import { Git } from "../../../system/git/git.ts";
import type { Env } from "../../../system/paths.ts";
import type { RunsService } from "../api.ts";
import { isOver } from "../model/judge.ts";
import { GO_ON } from "../model/prompts.ts";
import { beginWith, checkedSpec } from "./begin.ts";
import { inCleanCheckout, outsideTree } from "./clean-checkout.ts";
import type { RunParts } from "./methods.ts";

const NEVER = new AbortController().signal;

export function runsService({ book, sessions, driver, worktrees }: RunParts): RunsService {
  const attemptOf = (id: string) => book.get(id)?.attempts[0];
  return {
    async start({ id, target, cwd, env }) {
      const begun = await beginWith(target, { id, directory: cwd, folder: cwd, env });
      if (book.get(id)) return;
      sessions.environments.set(id, begun.env);
      driver.commit(begun.run);
      log("run started", { run: id });
    },
    get: (id) => book.get(id),
    follow: (hear) => void book.on("changed", hear),
    runOf: ({ id }) => book.seatOf(id)?.run.id,
    leadOf(id) {
      const lead = attemptOf(id)?.sessions[0];
      return lead && sessions.agentOf(lead);
    },
    waitingFor(id) {
      const attempt = attemptOf(id);
      return attempt ? driver.waitingFor(attempt) : null;
    },
    async cancel(id) {
      const run = book.get(id);
      if (!run || run.verdict) return;
      run.cancelled = true;
      driver.end(run, { phase: "cancelled", reason: "on request" });
      await book.until(run, () => run.verdict !== null, NEVER);
    },
    reopen(id, { rounds, prompt }) {
      const [run, attempt] = [book.find(id), attemptOf(id)];
      const lead = attempt?.sessions[0];
      if (!attempt || !isOver(attempt)) return;
      if (!lead || !sessions.agentOf(lead)) throw new RadarError("no_agent", `No agent is left in Run ${id}.`);
      // The text of an ended Run's prompt is erased, and a turn that is cut off needs one.
      lead.prompt = prompt === undefined ? { ...lead.prompt, text: GO_ON, resends: 0 } : newPrompt(prompt);
      lead.problem = null;
      Object.assign(attempt, { phase: "working", reason: null, ending: null });
      Object.assign(run, { verdict: null, endedAt: null, cancelled: false, version: null, reopenedAt: Date.now() });
      run.target.rounds = attempt.rounds.length + rounds;
      driver.commit(run);
    },
    async failingOnBase(id, withinMs) {
      const [run, attempt] = [book.find(id), attemptOf(id)];
      const results = attempt?.rounds.at(-1)?.results ?? [];
      const failed = run.target.checks.filter((_, index) => (results[index]?.outcome ?? "passed") !== "passed");
      if (!attempt || failed.length === 0) return [];
      const [{ commit }, signal] = [run.base, AbortSignal.timeout(withinMs)];
      const outside = await outsideTree(
        Git.at(attempt.draft?.path ?? "").quiet(),
        attempt.rounds.at(-1)?.tree ?? commit,
        worktrees.checkouts.scratches,
      );
      const order = { run, attempt, commit, outside, env: await sessions.environmentOf(run), signal };
      // All of them, since one may build what the next needs.
      const check = (cwd: string, env: Env) => runChecks(run.target.checks, { cwd, tree: commit, env, signal });
      const { result } = await inCleanCheckout(order, worktrees, check);
      const names = result?.flatMap(({ name, outcome }) => (outcome === "passed" ? [] : name));
      return names?.filter((name) => failed.some((one) => one.name === name)) ?? [];
    },
    revive: (id) => sessions.revive(book.find(id)),
    problemWith(spec, env, folder) {
      try {
        checkedSpec(spec, env, folder);
        return null;
      } catch (error) {
        return messageOf(error);
      }
    },
    environmentOf: (id) => sessions.environmentOf(book.find(id)),
  };
}
