// Prompts an agent to go on after a usage limit: only when asked to, and at most once.
import { randomUUID } from "node:crypto";
import { log, logFault } from "../../../daemon/log.ts";
import { asRadar } from "../../../daemon/operations/operations.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { refuseText, withLineFeeds } from "../../../model/prompt.ts";
import { resetTime } from "../../../model/screen/reset-time.ts";
import { hasEnded } from "../../../model/state.ts";
import type { Params } from "../../../protocol/methods.ts";
import { Collection } from "../../../store/collection.ts";
import type { Continuation } from "../api.ts";
import { nextStep, type Plan, resetOf } from "../model/continuation.ts";
import type { Quota } from "../protocol.ts";

const DEFAULT_TEXT = "Continue where you left off.";
/** Between tries that typed nothing, as when the input box holds a draft. Each is an operation, so they thin out. */
const RETRY_MS = { first: 2000, most: 300_000 };

const newPromptId = (): string => `continue.${randomUUID()}`;
const iso = (at: number | null): string | null => (at === null ? null : new Date(at).toISOString());

export class Continuations {
  private readonly stored: Collection<Plan>;
  private readonly plans = new Map<string, Plan>();
  private readonly sending = new Set<string>();
  private readonly retries = new WeakMap<Plan, { at: number; afterMs: number }>();
  /** The agents at a limit, and whether each last said that it goes on by itself. */
  private readonly limited = new Map<AgentRecord, boolean>();

  constructor(
    private readonly services: Services,
    private readonly quotasOf: (record: AgentRecord) => Quota[],
  ) {
    this.stored = new Collection(services.db, "continuations");
    for (const plan of this.stored.all()) {
      this.plans.set(plan.agent, plan);
      // Before the queue opens: it would send what a crash left there, whatever the agent has done since.
      if (services.operations.store.get(plan.promptId)) this.afterTry(plan);
    }
    services.fleet.follow(
      (record) => {
        this.noteLimit(record);
        this.consider(record, false);
      },
      (record) => {
        this.limited.delete(record);
        this.drop(record.id);
      },
    );
  }

  of(record: AgentRecord): Continuation | null {
    if (this.goesOnAlone(record)) {
      return { by: "agent", at: iso(record.observation.limit?.until ?? null) };
    }
    const plan = this.plans.get(record.id);
    const stands = plan && plan.turn === record.observation.turn && !hasEnded(record.state);
    return stands ? { by: "radar", at: iso(plan.at) } : null;
  }

  schedule(record: AgentRecord, { text = DEFAULT_TEXT, after_ms }: Params<"radar.quota.continue">): void {
    const { clock, observer, fleet, launches } = this.services;
    const { name, state, reason, observation, session } = record;
    const refusal = refuseText(withLineFeeds(text), false);
    if (refusal) throw new RadarError("bad_text", refusal.message);
    if (hasEnded(state))
      throw new RadarError("not_running", `${name} is not running. Start it with "radar start ${name}".`);
    if (launches.keeperOf(record)?.oneShot)
      throw new RadarError("unsupported", `${name} runs one prompt and exits, so it takes no other.`);
    if (this.goesOnAlone(record)) {
      if (text === DEFAULT_TEXT && after_ms === undefined) return;
      throw new RadarError(
        "refused",
        `${name} continues by itself at the reset, so Radar sends nothing. To add a prompt after that: radar agent prompt ${name} TEXT`,
      );
    }
    if (reason !== "usage-limit" && !observation.limit)
      throw new RadarError("not_limited", `${name} is not at a usage limit. Use "radar agent prompt ${name}".`);
    if (observer.trackerOf(record)?.reading?.dialog)
      throw new RadarError(
        "choice_needed",
        `${name} shows a dialog, and Radar chooses nothing for you. Answer it first: radar agent answer ${name} CHOICE`,
      );
    const noticed = observation.limit ? observation.limit.until : resetTime(record.detail ?? "", record.since);
    const at = after_ms === undefined ? resetOf(noticed, this.quotasOf(record)) : clock.now() + after_ms;
    if (at === null)
      throw new RadarError(
        "no_reset_time",
        `${name} does not say when its limit resets. Give the time yourself: radar agent continue ${name} --in 2h`,
      );
    this.checkNotSending(record);
    const where = { turn: observation.turn, session: session?.id ?? null };
    this.keep({ agent: record.id, promptId: newPromptId(), text, at, ...where });
    fleet.refresh(record);
  }

  cancel(record: AgentRecord): void {
    const { id, name } = record;
    this.checkNotSending(record);
    const had = this.drop(id);
    if (this.goesOnAlone(record))
      throw new RadarError(
        "not_cancellable",
        `${name} continues by itself, and Radar sends it nothing. Cancel that in the agent: radar attach ${name}`,
      );
    if (!had) throw new RadarError("not_found", `${name} has no continuation to cancel.`);
  }

  tick(): void {
    for (const { agent } of this.plans.values()) {
      const record = this.services.fleet.byId(agent);
      if (record) this.consider(record, true);
      else this.drop(agent);
    }
    // A footer can come and go with no change of state.
    for (const [record, wasAlone] of this.limited)
      if (this.goesOnAlone(record) !== wasAlone) this.services.fleet.refresh(record);
  }

  private noteLimit(record: AgentRecord): void {
    const isAlone = this.goesOnAlone(record);
    if (isAlone || record.reason === "usage-limit") this.limited.set(record, isAlone);
    else this.limited.delete(record);
  }

  /** It says so, or it is still in its turn and retries until the reset. */
  private goesOnAlone(record: AgentRecord): boolean {
    const reading = this.services.observer.trackerOf(record)?.reading;
    if (reading?.willResume) return true;
    const { verdict, turnStartedAt } = record.observation;
    return !!reading && !reading.dialog && verdict.reason === "usage-limit" && turnStartedAt !== null;
  }

  private checkNotSending({ id, name }: AgentRecord): void {
    if (this.sending.has(id))
      throw new RadarError("in_flight", `The prompt that continues ${name} is being sent right now.`);
  }

  private consider(record: AgentRecord, maySend: boolean): void {
    const plan = this.plans.get(record.id);
    if (!plan || this.sending.has(record.id)) return;
    const { prompts, clock, fleet, observer } = this.services;
    const [now, { limit }] = [clock.now(), record.observation];
    const isHeld = limit !== null && (limit.until === null || limit.until > now);
    const facts = { record, goesOnAlone: this.goesOnAlone(record), isHeld, queued: prompts.count(record), now };
    const step = nextStep(plan, facts);
    if (step.do === "drop") {
      log("a continuation was dropped", { agent: record.id, why: step.why });
      this.drop(record.id);
    } else if (step.do === "lift" && maySend) {
      fleet.apply(record, { type: "limit-lifted", at: now });
      observer.trackerOf(record)?.settleIfSeen();
    } else if (step.do === "send" && maySend && clock.monotonic() >= (this.retries.get(plan)?.at ?? 0)) {
      this.sending.add(record.id);
      this.send(record, plan)
        .catch((error) => logFault("a continuation failed", error))
        .finally(() => this.sending.delete(record.id));
    }
  }

  /** It goes in now or not at all. In the queue it would wait out a turn, and follow that. */
  private async send(record: AgentRecord, plan: Plan): Promise<void> {
    const { prompts, clock } = this.services;
    const afterMs = Math.min(RETRY_MS.most, 2 * (this.retries.get(plan)?.afterMs ?? RETRY_MS.first / 2));
    this.retries.set(plan, { at: clock.monotonic() + afterMs, afterMs });
    const params = { agent: record.id };
    const request = { id: plan.promptId, method: "radar.agent.prompt", params, principal: asRadar("continue") };
    await prompts.submit(request, record, plan.text, { ifBusy: "refuse" });
    this.afterTry(plan);
  }

  private afterTry(plan: Plan): void {
    const { operations, prompts } = this.services;
    if (operations.store.get(plan.promptId)?.state === "pending") prompts.cancel(plan.promptId);
    const status = operations.store.get(plan.promptId)?.delivery?.status;
    if (status !== "refused" && status !== "cancelled") this.drop(plan.agent);
    else if (this.plans.has(plan.agent)) this.keep(Object.assign(plan, { promptId: newPromptId() }));
  }

  private keep(plan: Plan): void {
    this.stored.putDurably(plan.agent, plan);
    this.plans.set(plan.agent, plan);
  }

  drop(id: string): boolean {
    if (!this.plans.has(id)) return false;
    this.stored.remove(id);
    this.plans.delete(id);
    const record = this.services.fleet.byId(id);
    if (record) this.services.fleet.refresh(record);
    return true;
  }
}
