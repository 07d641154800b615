import type { Call, HandlersOf } from "../../../daemon/feature.ts";
import { log } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import { type Diff, diffContent, MAX_PATCH_BYTES } from "../../../model/diff.ts";
import { RadarError } from "../../../model/errors.ts";
import { changesBetween, patchBetween } from "../../../system/git/compare.ts";
import { Git } from "../../../system/git/git.ts";
import { shortRef } from "../../../system/git/repository.ts";
import type { Worktrees } from "../../worktrees/api.ts";
import { isOver } from "../model/judge.ts";
import type { Attempt, RunRecord } from "../model/types.ts";
import type { RunView } from "../protocol.ts";
import { begin } from "./begin.ts";
import type { RunBook } from "./book.ts";
import { checkedRef } from "./checker.ts";
import type { Driver } from "./driver.ts";
import { draftName, type Sessions } from "./sessions.ts";
import { chooseAttempt, type Versions } from "./versions.ts";
import type { RunViews } from "./views.ts";

export interface RunParts {
  book: RunBook;
  sessions: Sessions;
  driver: Driver;
  views: RunViews;
  versions: Versions;
  worktrees: Worktrees;
}

const MAX_LISTED = 100;
const MAX_LIVE = 100;

export function runMethods(
  services: Services,
  { book, sessions, driver, views, versions, worktrees }: RunParts,
): Partial<HandlersOf<"run">> {
  /** Ends a Run by `act`, which is safe to repeat, so one that a crash cut short is finished and not left in doubt. */
  async function conclude(
    call: Call,
    given: string,
    act: (run: RunRecord) => Promise<void>,
  ): Promise<{ run: RunView }> {
    if (services.operations.earlier(call)?.outcome === "unknown")
      return conclude({ ...call, id: `${call.id}.again` }, given, act);
    const { id } = await services.operations.run(call, { name: given, agentId: null }, async () => {
      const run = book.find(given);
      await act(run);
      return { id: run.id };
    });
    const run = book.find(id);
    await book.until(run, () => run.verdict !== null, call.connection.closed);
    return { run: views.whole(run) };
  }

  /** The Draft as it is while the attempt goes on, and afterwards the tree that was last checked. */
  async function diffOfAttempt(run: RunRecord, attempt: Attempt, maxBytes: number): Promise<Diff> {
    const name = draftName(run, attempt);
    const checked = attempt.rounds.at(-1)?.tree;
    const record = attempt.draft && worktrees.records.at(attempt.draft.path);
    if (record?.ready && !(checked && isOver(attempt))) return worktrees.diffOf(name, record.path, maxBytes);
    const git = Git.at(run.repository.common).quiet();
    const { commit, ref } = run.base;
    const files = await changesBetween(git, commit, checked ?? commit);
    const patch = await patchBetween(git, commit, checked ?? commit, maxBytes);
    const place = { name, branch: attempt.draft?.branch ?? null, base: ref && shortRef(ref), base_commit: commit };
    return { ...place, ...diffContent(files, patch, maxBytes) };
  }

  return {
    "radar.run.start": async (params, call) => {
      const { id } = await services.operations.run(call, { name: null, agentId: null }, async (target) => {
        if (book.live().length >= MAX_LIVE)
          throw new RadarError("too_many_runs", `${MAX_LIVE} Runs are going on. Cancel some first.`);
        const { run, env } = await begin(params);
        target.name = run.id;
        sessions.environments.set(run.id, env);
        driver.commit(run);
        log("run started", { run: run.id });
        return { id: run.id };
      });
      return { run: views.whole(book.find(id)) };
    },
    "radar.run.list": () => ({ runs: views.latest(MAX_LISTED) }),
    "radar.run.get": ({ run }) => ({ run: views.whole(book.find(run)) }),
    "radar.run.wait": async ({ run: given, progress, timeout_ms }, call) => {
      const run = book.find(given);
      const moved = (): boolean => progress !== undefined && views.brief(run).progress !== progress;
      await book.until(run, () => run.verdict !== null || moved(), call.connection.closed, timeout_ms);
      return { run: views.whole(run) };
    },
    "radar.run.diff": async ({ run: given, attempt: wanted }) => {
      const run = book.find(given);
      const attempts = run.attempts.filter(({ number }) => number === (wanted ?? number));
      if (attempts.length === 0) throw new RadarError("not_found", `Run ${run.id} has no attempt ${wanted}.`);
      const maxBytes = Math.floor(MAX_PATCH_BYTES / attempts.length);
      return {
        diffs: await Promise.all(
          attempts.map(async (one) => ({ attempt: one.number, ...(await diffOfAttempt(run, one, maxBytes)) })),
        ),
      };
    },
    "radar.run.cancel": ({ run: given }, call) =>
      conclude(call, given, async (found) => {
        if (found.cancelled) return;
        if (found.verdict || found.version)
          throw new RadarError("run_ended", `Run ${found.id} has ended already: ${found.verdict ?? "passed"}.`);
        found.cancelled = true;
        driver.end(found, { phase: "cancelled", reason: "on request" });
      }),
    "radar.run.accept": async ({ run: given, attempt, as_checked = false, reviewed = false }, call) => {
      if (reviewed && call.principal.who().type === "agent")
        throw new RadarError("not_permitted", "Only a person can review a change to a Run's checks. Tell the user.");
      return conclude(call, given, (found) =>
        worktrees.lanes.run(found.repository.common, async () => {
          const chosen = chooseAttempt(found, attempt ?? found.version?.attempt, reviewed || !!found.version);
          await versions.accept(found, chosen, as_checked);
          driver.end(found, { phase: "cancelled", reason: "another attempt was accepted" });
          worktrees.checkouts.reread(found.repository.common);
        }),
      );
    },
    "radar.run.forget": ({ run: given }, call) =>
      services.operations.run(call, { name: given, agentId: null }, async () => {
        const run = book.find(given);
        if (!run.verdict)
          throw new RadarError(
            "run_live",
            `Run ${run.id} is still active. Cancel it first: radar run cancel ${run.id}`,
          );
        // Its repository may be gone.
        for (const attempt of run.attempts)
          await Git.at(run.repository.common).try(["update-ref", "-d", checkedRef(run, attempt)]);
        const view = views.brief(run);
        book.remove(run);
        return { run: view };
      }),
  };
}
