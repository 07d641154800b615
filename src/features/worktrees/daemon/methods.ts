import type { Call, HandlersOf } from "../../../daemon/feature.ts";
import { iso } from "../../../daemon/fleet/handles.ts";
import { checkDirectory } from "../../../daemon/lifecycle/launch-plan.ts";
import type { Lanes } from "../../../daemon/operations/lanes.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { type Diff, diffContent, MAX_PATCH_BYTES, mostFiles } from "../../../model/diff.ts";
import { RadarError } from "../../../model/errors.ts";
import type { Delivery } from "../../../protocol/views.ts";
import { patchBetween } from "../../../system/git/compare.ts";
import { Git } from "../../../system/git/git.ts";
import type { GitFacts, WorktreeRecord } from "../model/types.ts";
import { reviewPrompt } from "../model/words.ts";
import type { Worktree } from "../protocol.ts";
import type { Checkouts } from "./checkouts.ts";
import type { Finisher } from "./finish.ts";
import type { Merger } from "./merge.ts";
import type { Named, Names, Owned } from "./names.ts";
import type { WorktreeRecords } from "./records.ts";
import { carryOut, planFor, refuseLosses } from "./remove.ts";
import type { WorktreeSetup } from "./setup.ts";
import { commitWork, hooksFor, readWork, readyToPush, refuseMidTurn } from "./work.ts";

export interface Parts {
  records: WorktreeRecords;
  merger: Merger;
  checkouts: Checkouts;
  setup: WorktreeSetup;
  names: Names;
  /** Keyed by repository, so that Radar never races itself for one of git's locks. */
  lanes: Lanes;
  /** Each throws if the worktree must not be removed. */
  guards: ((record: WorktreeRecord) => void)[];
  /** Says so if a checkout has comments that would go with it. */
  commentNotes(root: string): string[];
}

export function diffOf(checkouts: Checkouts, name: string, root: string, maxBytes = MAX_PATCH_BYTES): Promise<Diff> {
  return checkouts.look(root, async ({ directory, common, scratch, from, commit, files, branch, base, withheld }) => {
    const patch = await patchBetween(scratch.over(Git.at(directory), common), from, commit, maxBytes);
    const left_out = withheld.slice(0, mostFiles(maxBytes));
    return { name, branch, base, base_commit: from, ...diffContent(files, patch, maxBytes), left_out };
  });
}

export function worktreeMethods(services: Services, parts: Parts): HandlersOf<"worktree"> {
  const { records, merger, checkouts, setup, names, lanes, guards, commentNotes } = parts;
  const agentsIn = (record: WorktreeRecord): AgentRecord[] => names.occupants().get(record) ?? [];

  async function views(wanted: readonly WorktreeRecord[]): Promise<Worktree[]> {
    const facts = await checkouts.factsOf(wanted.map(({ path }) => path));
    const occupants = names.occupants();
    return wanted.flatMap((record, index) => {
      const agents = occupants.get(record);
      if (!agents) return [];
      const { path, source, createdAt } = record;
      const own = { name: names.nameOf(record, agents), path, agents: agents.map(({ name }) => name) };
      return { ...own, ...(facts[index] as GitFacts), source, created_at: iso(createdAt) };
    });
  }

  function change<T>(call: Call, name: string, act: (owned: Owned) => Promise<T>): Promise<T> {
    return services.operations.run(call, { name, agentId: null }, async (target) => {
      const owned = names.owned(name);
      const { record } = owned;
      target.agentId = owned.agent?.id ?? null;
      return lanes
        .run(record.common, () => {
          if (records.at(record.path) !== record)
            throw new RadarError("not_found", `${owned.name} was removed meanwhile.`);
          return act(owned);
        })
        .finally(() => checkouts.reread(record.common));
    });
  }

  function tell({ id, principal }: Call, { name, agent, root }: Named, text: string): Promise<Delivery> {
    if (!agent) throw new RadarError("no_agent", `No agent is left in ${name}. Launch one there, with --cwd ${root}.`);
    return services
      .call("radar.agent.prompt", { agent: agent.id, text }, { id: `${id}.prompt`, principal })
      .then(({ delivery }) => delivery);
  }

  /** Refuses what no force overrides. Returns the named agent, if it has to be stopped first. */
  function checkFree({ name, agent, record }: Owned): AgentRecord | undefined {
    for (const guard of guards) guard(record);
    const others = agentsIn(record)
      .filter((other) => (other.run || other.sleep) && other !== agent)
      .map((other) => other.name);
    if (others.length === 0) return agent?.run || agent?.sleep ? agent : undefined;
    throw new RadarError(
      "worktree_in_use",
      `The worktree of ${name} stays, because it is in use by ${others.join(", ")}. To end only ${name}: radar stop ${name}`,
    );
  }

  /** Whoever merges an agent's work has dealt with it. The merge stands even if it has been forgotten meanwhile. */
  async function putAway({ principal }: Call, { id: agent, state }: AgentRecord): Promise<void> {
    if (state !== "done" && state !== "lost") return;
    const method = state === "done" ? "radar.agent.dismiss" : "radar.attention.snooze";
    await services.call(method, { agent }, { principal }).catch(() => {});
  }

  const finisher = async (): Promise<Finisher> =>
    new (await import("./finish.ts")).Finisher(services, {
      records,
      checkouts,
      merger,
      setup,
      agentsIn,
      checkFree,
      commentNotes,
    });

  return {
    "radar.worktree.list": async () => ({ worktrees: await views(records.all()) }),
    "radar.worktree.get": async ({ name }) => {
      const [worktree] = await views([names.owned(name).record]);
      if (!worktree) throw new RadarError("not_found", `${name} was removed meanwhile.`);
      return { worktree };
    },
    "radar.worktree.diff": async (params) => {
      const { name, root } = names.find(params.name);
      return { diff: await diffOf(checkouts, name, root) };
    },
    "radar.worktree.review": async ({ name, comments }, call) => ({
      delivery: await tell(call, names.find(name), reviewPrompt(comments)),
    }),
    "radar.worktree.commit": (params, call) =>
      change(call, params.name, async (owned) => {
        const work = await readWork(owned);
        if (work.dirty.length > 0) refuseMidTurn(agentsIn(owned.record), ", and has uncommitted files");
        return { commit: await commitWork(owned, work, await hooksFor(owned, params), params.message) };
      }),
    "radar.worktree.prepare_push": (params, call) =>
      change(call, params.name, (owned) => readyToPush(owned, params, agentsIn(owned.record), checkouts.scratches)),
    "radar.worktree.try_merge": async ({ name, into }) => ({
      merge: (await merger.plan(names.owned(name), into)).trial,
    }),
    "radar.worktree.merge": (params, call) =>
      change(call, params.name, async (owned) => {
        const agents = agentsIn(owned.record);
        const turns = agents.map(({ observation }) => observation.turn);
        const merge = await merger.merge(owned, params, agents);
        for (const [index, agent] of agents.entries())
          if (merge.how !== "already" && agent.observation.turn === turns[index]) await putAway(call, agent);
        return { merge };
      }),
    "radar.worktree.try_finish": async (params) => ({
      finish: await (await finisher()).trial(names.owned(params.name), params),
    }),
    "radar.worktree.finish": (params, call) =>
      change(call, params.name, async (owned) => ({ finish: await (await finisher()).finish(owned, params, call) })),
    "radar.worktree.send_conflicts": async ({ name, into }, call) => {
      const owned = names.owned(name);
      const { trial, prompt } = await merger.conflictsOf(owned, into);
      if (prompt === null)
        throw new RadarError("no_conflicts", `${owned.name} merges cleanly into ${trial.into}, so nothing was sent.`);
      return { merge: trial, delivery: await tell(call, owned, prompt) };
    },
    "radar.worktree.try_remove": async ({ name, keep_branch = false }) => {
      const owned = names.owned(name);
      checkFree(owned);
      return { worktree: (await planFor(owned, keep_branch, checkouts.scratches)).trial };
    },
    "radar.worktree.remove": ({ name, force, keep_branch = false, give_up = [] }, call) =>
      change(call, name, async (owned) => {
        const judge = async (): ReturnType<typeof planFor> => {
          const plan = await planFor(owned, keep_branch, checkouts.scratches);
          if (!force) refuseLosses(plan.trial, give_up);
          return plan;
        };
        const running = checkFree(owned);
        if (running) {
          await judge();
          if (!force) refuseMidTurn([running], "", ", or pass --force");
          await services.call("radar.agent.stop", { agent: running.id }, { principal: call.principal });
        }
        // Judged again, because an agent can write until the moment that it ends.
        const plan = await judge();
        if (checkFree(owned))
          throw new RadarError("worktree_in_use", `${owned.name} was started again, so its worktree stays.`);
        const kept = [...(await carryOut(owned.record, plan, setup)), ...commentNotes(owned.root)];
        records.remove(owned.record);
        const { agent } = owned;
        const stopped = agent
          ? [
              `${agent.name} ${running ? "was stopped" : "has ended"}. To drop it from the list: radar agent forget ${agent.name}`,
            ]
          : [];
        return { worktree: { ...plan.trial, notes: [...plan.trial.notes, ...kept, ...stopped] } };
      }),
    "radar.worktree.trust": ({ cwd, revoke = false }, call) =>
      services.operations.run(call, { name: null, agentId: null }, async () => {
        checkDirectory(cwd);
        if (!revoke && call.principal.who().type === "agent")
          throw new RadarError(
            "not_permitted",
            'Only a person can trust a project. Ask the user to run "radar worktree trust".',
          );
        return setup.trust(cwd, revoke);
      }),
  };
}
