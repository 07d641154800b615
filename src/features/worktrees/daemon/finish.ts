// Merges a worktree's work, stops its agent, removes it and forgets the row. Every step is judged before the first is taken.

import type { Call } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { leftOutWords } from "../../../model/diff.ts";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import { listing, plural } from "../../../model/words.ts";
import type { Params } from "../../../protocol/methods.ts";
import { commitOf, hasCheckout } from "../../../system/git/repository.ts";
import type { Finish, FinishSteps, FinishTrial, Merge, MergeTrial, WorktreeRecord } from "../model/types.ts";
import { bringsWork } from "../model/words.ts";
import type { Checkouts } from "./checkouts.ts";
import type { MergeRequest, Merger } from "./merge.ts";
import type { Owned } from "./names.ts";
import type { WorktreeRecords } from "./records.ts";
import { carryOut, planFor, type RemovalPlan } from "./remove.ts";
import type { WorktreeSetup } from "./setup.ts";
import { gitFor, messageFor, refuseMidTurn } from "./work.ts";

interface FinishParts {
  records: WorktreeRecords;
  checkouts: Checkouts;
  merger: Merger;
  setup: WorktreeSetup;
  commentNotes(root: string): string[];
  agentsIn(record: WorktreeRecord): AgentRecord[];
  /** Throws if others need the worktree. Returns the agent that has to be stopped. */
  checkFree(owned: Owned): AgentRecord | undefined;
}

const changed = ({ name }: Owned, since: string): RadarError =>
  new RadarError(
    "work_changed",
    `${name} has changed its work since ${since}, so nothing was merged. Look at it again.`,
  );

export class Finisher {
  constructor(
    private readonly services: Services,
    private readonly parts: FinishParts,
  ) {}

  async trial(
    owned: Owned,
    { seen, ...request }: Omit<Params<"radar.worktree.try_finish">, "name">,
  ): Promise<FinishTrial> {
    const trial = this.blank(owned);
    try {
      await this.judge(owned, request, trial);
      // Read after the trial, so that what was tried is no newer than this.
      if (seen !== undefined && (await this.parts.checkouts.factsOf([owned.root]))[0]?.revision !== seen)
        throw changed(owned, "you looked");
      return trial;
    } catch (error) {
      if (!(error instanceof RadarError)) throw error;
      return { ...trial, refusal: { code: codeOf(error) ?? "internal", message: error.message } };
    }
  }

  /** A crash can leave any first part of this done. Asked again, it does the rest. */
  async finish(owned: Owned, request: MergeRequest, { principal }: Call): Promise<Finish> {
    const { records, agentsIn, checkFree } = this.parts;
    const { name, record } = owned;
    const trial = this.blank(owned);
    await this.judge(owned, request, trial);
    const merge = trial.merge && bringsWork(trial.merge) ? await this.merge(owned, request, trial.merge) : null;
    const done = merge && merge.how !== "already" ? [`its work is merged into ${merge.into}`] : [];
    const notes = [leftOutWords(merge?.left_out ?? [])].filter(Boolean);
    try {
      const running = this.checkAgents(owned);
      if (running) {
        await this.services.call("radar.agent.stop", { agent: running.id }, { principal });
        done.push("it is stopped");
      }
      // Judged again, because an agent can write until the moment that it ends.
      const plan = await this.removal(owned, false);
      if (checkFree(owned)) throw new RadarError("worktree_in_use", `${name} was started again.`);
      notes.push(
        ...plan.trial.notes,
        ...(await carryOut(record, plan, this.parts.setup)),
        ...this.parts.commentNotes(owned.root),
      );
      done.push("its worktree is deleted");
      const agents = agentsIn(record);
      for (const { id } of agents) await this.services.call("radar.agent.forget", { agent: id }, { principal });
      // Last, since it is what leads back to whatever is left.
      records.remove(record);
      const { branch, branch_deleted, kept } = plan.trial;
      const forgets = agents.map((agent) => agent.name);
      return { name, branch, stops: running?.name ?? null, forgets, branch_deleted, kept, notes, merge };
    } catch (error) {
      if (done.length === 0) throw error;
      const told = [`${name} is only partly finished: ${done.join(", and ")}.`, messageOf(error), ...notes];
      throw new RadarError("partly_finished", `${told.join(" ")} To do the rest: radar worktree finish ${name}`);
    }
  }

  private blank(owned: Owned): FinishTrial {
    const { name, record } = owned;
    const forgets = this.parts.agentsIn(record).map((agent) => agent.name);
    const steps: FinishSteps = {
      name,
      branch: record.branch,
      stops: null,
      forgets,
      branch_deleted: false,
      kept: [],
      notes: [],
    };
    return { ...steps, merge: null, message: messageFor(owned), refusal: null };
  }

  /** Throws the first refusal. `trial` holds what was found until then. */
  private async judge(owned: Owned, request: MergeRequest, trial: FinishTrial): Promise<void> {
    const { merger } = this.parts;
    const tracker = owned.agent && this.services.observer.trackerOf(owned.agent);
    await tracker?.lookClosely();
    const running = this.checkAgents(owned);
    const plan = await merger.plan(owned, request.into).catch((error) => {
      if (codeOf(error) === "worktree_gone") return null;
      throw error;
    });
    trial.merge = plan?.trial ?? null;
    if (plan) await merger.check(owned, plan, request);
    const { branch_deleted, kept, notes } = (await this.removal(owned, bringsWork(trial.merge))).trial;
    const background = running ? this.services.rows.of(running).background : 0;
    if (background > 0) notes.push(`Ends its ${plural(background, "background command")}.`);
    if (tracker?.reading?.draft) notes.push("Drops the unsent text in its input box.");
    Object.assign(trial, { stops: running?.name ?? null, branch_deleted, kept, notes });
  }

  /** Refuses what a stop would cut short, and what cannot be stopped or forgotten. Returns the agent to stop. */
  private checkAgents(owned: Owned): AgentRecord | undefined {
    const { launches, rows } = this.services;
    const running = this.parts.checkFree(owned);
    const agents = this.parts.agentsIn(owned.record);
    refuseMidTurn(agents, "");
    for (const agent of agents) {
      const { name, state, queued, subagents, lineage, registration } = rows.of(agent);
      const workers = (lineage?.workers ?? []).filter((worker) => worker.running).map((worker) => worker.name);
      const busy = [
        queued > 0 && `has ${plural(queued, "queued prompt")}. Let it take that first, or withdraw it`,
        workers.length > 0 && `has workers that still run: ${listing(workers)}. Stop or finish those first`,
        (state === "waiting" || (agent.run && subagents > 0)) &&
          "waits for work that it started. Let that end, or stop it",
      ].find(Boolean);
      if (busy) throw new RadarError("agent_working", `${name} ${busy}.`);
      if (agent.run && registration?.owner)
        throw new RadarError(
          "managed",
          `${name} is a worker, which only its owner closes. Stop it first: radar stop ${name}`,
        );
      launches.controllable(agent.id);
      launches.keeperOf(agent)?.allow("forget");
    }
    if (running) launches.check(running);
    return running;
  }

  private async removal(owned: Owned, onceMerged: boolean): Promise<RemovalPlan> {
    const plan = await planFor(owned, false, this.parts.checkouts.scratches, onceMerged);
    const { losses } = plan.trial;
    if (losses.length === 0) return plan;
    throw new RadarError(
      "would_lose_work",
      `Removing the worktree of ${owned.name} would lose ${losses.join("; ")}, so it stays. Look at that first.`,
    );
  }

  /** Merges exactly what was tried. If that is refused, the commit of the agent's files is taken back too. */
  private async merge(owned: Owned, request: MergeRequest, { revision }: MergeTrial): Promise<Merge> {
    const { merger, agentsIn } = this.parts;
    const git = gitFor(owned).quiet();
    const index = hasCheckout(owned.root) && (await git.text(["write-tree"]));
    const head = await commitOf(git, "HEAD");
    let made: string | undefined;
    try {
      return await merger.merge(owned, { ...request, revision }, agentsIn(owned.record), {
        onCommitted: (commit) => {
          made = commit;
        },
        // Hooks take time, in which the agent may have been given more to do.
        beforeLanding: async () => {
          if ((await merger.plan(owned, request.into)).trial.revision !== revision)
            throw changed(owned, "the merge began");
          await this.removal(owned, true);
          this.checkAgents(owned);
        },
      });
    } catch (error) {
      // Neither step touches a file, or a commit that the agent has made meanwhile.
      if (made) await git.try(["update-ref", "HEAD", `${made}^`, made]);
      if (index && (await commitOf(git, "HEAD")) === head && (await git.ask(["write-tree"])) !== index)
        await git.try(["reset", "--quiet", index, "--", "."]);
      throw error;
    }
  }
}
