// Puts agents to sleep.

import { recipeEnvironments } from "../../../daemon/observe/recipes.ts";
import type { TrackedAgent } from "../../../daemon/observe/tracker.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord, Sleep } from "../../../model/agent.ts";
import { messageOf, RadarError } from "../../../model/errors.ts";
import { listing } from "../../../model/words.ts";
import { loginEnvironment } from "../../../system/login-shell.ts";
import { QUOTA } from "../../quota/api.ts";
import type { SleepService } from "../api.ts";
import { objections } from "../model/rest.ts";
import { differing } from "../model/variables.ts";
import { jobsOf } from "./jobs.ts";
import { isSaved, readSession } from "./session.ts";

export type Guard = Parameters<SleepService["guard"]>[0];
type Verdict = { against: string[] } | Pick<Sleep, "args" | "mode">;

/** A hook of the turn that has just ended can still be running, and its transcript still to be written. */
const SETTLE_MS = 1500;
const POLL_MS = 100;

export class Sleeper {
  constructor(
    private readonly services: Services,
    private readonly guards: readonly Guard[],
  ) {}

  /** Why it cannot sleep now. Empty if it can. */
  async against(record: AgentRecord): Promise<string[]> {
    const verdict = await this.judge(record, 0);
    return "against" in verdict ? verdict.against : [];
  }

  /** Returns notes for the user. */
  async sleep(record: AgentRecord): Promise<string[]> {
    const { fleet, lanes, launches, observer } = this.services;
    const refuse = (against: string[]): RadarError =>
      new RadarError("cannot_sleep", `${record.name} cannot sleep, because ${against.join(", and ")}.`);
    if (record.sleep && record.sleep.stage !== "waking") return lanes.run(record.id, async () => []);
    const early = await this.lookFor(record);
    if (early.length > 0) throw refuse(early);
    // Outside its lane, because a login shell can be slow.
    const login = await loginEnvironment(record.cwd).catch(() => ({}));

    return lanes.run(record.id, async () => {
      if (record.sleep?.stage === "asleep") return [];
      const verdict = await this.judge(record, SETTLE_MS);
      if ("against" in verdict) throw refuse(verdict.against);
      const { recipe, env } = await launches.plan(record, {});
      const agent = observer.trackerOf(record);
      await agent?.readLastScreen();
      await agent?.lookClosely();
      // Nothing is awaited between this last look and the change that keeps prompts out.
      const late = this.objectionsTo(record);
      if (late.length > 0) throw refuse(late);
      const byHand = !record.run?.launched;
      recipeEnvironments.set(recipe, env);
      // Its process also has those that its wrapper sets again, and lacks any that its user has agreed to go without.
      const variables = recipe.variableNames.filter((name) => name in env);
      const ownVariables = differing(env, login).filter((name) => variables.includes(name));
      fleet.apply(record, {
        type: "sleep",
        sleep: { stage: "falling", ...verdict, variables, ownVariables },
      });
      await launches.suspend(record).catch((error) => {
        if (record.run) fleet.apply(record, { type: "sleep", sleep: undefined });
        throw error;
      });
      if (!record.sleep)
        throw new RadarError(
          "cannot_sleep",
          `${record.name} began a turn just as its process was ended. "radar start ${record.name}" resumes it.`,
        );
      return byHand ? [`${record.name} was started by hand, and will wake in a tab of its own.`] : [];
    });
  }

  private async lookFor(record: AgentRecord): Promise<string[]> {
    const agent = this.services.observer.trackerOf(record);
    await agent?.server.refresh();
    await agent?.lookClosely();
    return this.objectionsTo(record);
  }

  /** What is known without reading anything. */
  private objectionsTo(record: AgentRecord): string[] {
    const { observer, prompts, launches, rows, fleet } = this.services;
    const agent = observer.trackerOf(record);
    if (launches.keeperOf(record)) return ["it is a harness, and harnesses never sleep"];
    if (record.sleep) return [`it is ${record.sleep.stage === "waking" ? "waking" : "falling asleep"} now`];
    if (!agent || agent.goneAt !== null) return ["it is not running"];
    if (!agent.kind.resume) return [`Radar cannot resume a conversation of ${record.kind}`];
    const { reading, server, run } = agent;
    const tab = server.paneAt(run.pane)?.tab;
    const attached = server.clients.some(({ pane }) => server.inventory?.panes.get(pane)?.tab === tab);
    const workers = (rows.of(record).lineage?.workers ?? [])
      .filter(({ name, running }) => running && fleet.lookUp(name)?.run)
      .map(({ name }) => name);
    return [
      ...objections({ record, reading, queued: prompts.count(record), attached, workers }),
      ...(this.services.use(QUOTA).continuationOf(record)
        ? ["it has a continuation scheduled for the end of its usage limit"]
        : []),
      ...(record.registration ? ["it is registered, and its owner decides when it runs"] : []),
      ...this.guards.flatMap((guard) => guard(record) || []),
    ];
  }

  private async judge(record: AgentRecord, patienceMs: number): Promise<Verdict> {
    const { observer, launches, clock } = this.services;
    const against = await this.lookFor(record);
    const agent = observer.trackerOf(record);
    if (!agent || against.length > 0) return { against };
    const deadline = clock.monotonic() + patienceMs;
    let unsettled = this.unsettled(agent);
    for (; unsettled.length > 0 && clock.monotonic() < deadline; unsettled = this.unsettled(agent))
      await clock.sleep(POLL_MS);
    if (unsettled.length > 0) return { against: unsettled };
    try {
      await launches.plan(record, {});
      const { refusal, ...kept } = await readSession(this.services, agent);
      return refusal ? { against: [refusal] } : kept;
    } catch (error) {
      return { against: [`it could not be resumed (${messageOf(error)})`] };
    }
  }

  private unsettled({ record, run }: TrackedAgent): string[] {
    const jobs = jobsOf(this.services, run);
    return [
      ...(jobs.length > 0 ? [`it has a background job running (${listing(jobs, 3)})`] : []),
      ...(isSaved(this.services, record) ? [] : ["it has no saved conversation that Radar could resume"]),
    ];
  }
}
