// Agents at rest give up their processes, and get them back when they are wanted.

import { millisecondsOf } from "../../../config/toml/strict.ts";
import type { Call, Feature, StartOptions } from "../../../daemon/feature.ts";
import { log } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import { type AgentRecord, holdOn } from "../../../model/agent.ts";
import { codeOf, RadarError } from "../../../model/errors.ts";
import { age } from "../../../model/words.ts";
import type { Params } from "../../../protocol/methods.ts";
import { onFirstUse } from "../../../system/first-use.ts";
import { SLEEP } from "../api.ts";
import { isAtRest } from "../model/rest.ts";
import type { Guard } from "./sleeper.ts";

/** How long a process has to end, if the last daemon had told it to. */
const FALLING_MS = 5000;
/** An agent that could not sleep is asked again after this long, or after `sleep.after` if that is less. */
const RETRY_MS = 5 * 60_000;

export function createSleep(services: Services): Feature {
  const { fleet, clock, prompts, operations, rows, observer, settings } = services;
  const guards: Guard[] = [];
  services.provide(SLEEP, { guard: (objection) => void guards.push(objection) });
  const load = onFirstUse(async () => {
    const [{ Sleeper }, { Waker }] = await Promise.all([import("./sleeper.ts"), import("./waker.ts")]);
    return { sleeper: new Sleeper(services, guards), waker: new Waker(services) };
  });
  const rousing = new Set<AgentRecord>();
  let open = false;

  /** Returns early for one that asks something as it starts, which only a person can get past. */
  async function wake(record: AgentRecord, asked?: StartOptions): Promise<string[]> {
    const { waker } = await load();
    const over = new AbortController();
    const asks = (): unknown => observer.trackerOf(record)?.dialog() || (asked?.no_wait && record.run);
    const note = (): string[] => (asked?.no_wait ? [] : [`${record.name} asks something before it is awake.`]);
    const waking = waker.wake(record, asked);
    return Promise.race([waking, fleet.until(record, asks, over.signal).then(note)]).finally(() => over.abort());
  }

  /** A failure is on its row, and on the receipts of its prompts. */
  function wakeUnasked(record: AgentRecord): void {
    if (rousing.has(record)) return;
    rousing.add(record);
    void load()
      .then(({ waker }) => waker.wake(record))
      .catch((error) => log("a wake failed", { agent: record.id, code: codeOf(error) ?? null }))
      .finally(() => rousing.delete(record));
  }

  function wakeForPrompt(record: AgentRecord): void {
    if (open && record.sleep?.stage === "asleep" && !holdOn(record) && prompts.count(record) > 0) wakeUnasked(record);
  }

  async function takeOver(record: AgentRecord): Promise<void> {
    if (record.sleep?.stage === "waking") return wakeUnasked(record);
    if (record.sleep?.stage !== "falling") return wakeForPrompt(record);
    await services.lanes.run(record.id, async () => {
      await fleet.until(record, () => !record.run, AbortSignal.timeout(FALLING_MS));
      if (record.run) fleet.apply(record, { type: "sleep", sleep: undefined });
      await observer.trackerOf(record)?.lookClosely();
    });
  }

  /** Since when each agent has been at rest and unwatched, on the monotonic clock. */
  const due = new WeakMap<AgentRecord, { rest: string; from: number; triedAt: number }>();
  let trying = false;

  function sleepWhoIsDue(): void {
    const afterMs = millisecondsOf(settings.config.sleep.after);
    if (!open || !afterMs) return;
    const now = clock.monotonic();
    for (const record of fleet.all()) {
      const agent = record.run?.launched && !record.sleep && isAtRest(record) && observer.trackerOf(record);
      if (!agent || agent.isWatched()) {
        due.delete(record);
        continue;
      }
      const rest = `${agent.run.id} ${record.observation.turn}`;
      const known = due.get(record);
      const timing = known?.rest === rest ? known : { rest, from: now, triedAt: Number.NEGATIVE_INFINITY };
      due.set(record, timing);
      if (trying || now < timing.from + afterMs || now < timing.triedAt + Math.min(afterMs, RETRY_MS)) continue;
      timing.triedAt = now;
      trying = true;
      // A refusal is ordinary, and is no operation.
      void load()
        .then(({ sleeper }) => sleeper.against(record))
        .then(async (against) => against.length > 0 || services.call("radar.agent.sleep", { agent: record.id }))
        .catch((error) => log("a sleep failed", { agent: record.id, code: codeOf(error) ?? null }))
        .finally(() => {
          trying = false;
          sleepWhoIsDue();
        });
    }
  }

  async function explain(record: AgentRecord): Promise<string | undefined> {
    const { sleep, run } = record;
    if (!run) return sleep && "It is asleep: it has no process, and a prompt or an attach wakes it.";
    const against = await (await load()).sleeper.against(record);
    if (against.length > 0) return `It cannot sleep, because ${against.join(", and ")}.`;
    const after = millisecondsOf(settings.config.sleep.after);
    if (!after) return "It can sleep.";
    return run.launched
      ? `It sleeps after ${age(after)} at rest.`
      : "It was started by hand, so it sleeps only when asked to.";
  }

  const change =
    <P extends { agent: string }>(act: (record: AgentRecord, params: P, byAgent: boolean) => Promise<string[]>) =>
    (params: P, call: Call) =>
      operations.run(call, { name: params.agent, agentId: null }, async (target) => {
        const record = fleet.find(params.agent);
        Object.assign(target, { name: record.name, agentId: record.id });
        const notes = await act(record, params, call.principal.who().agent !== null);
        return { notes, agent: rows.of(record) };
      });

  return {
    methods: {
      "radar.agent.sleep": change(async (record) => (await load()).sleeper.sleep(record)),
      "radar.agent.wake": change(async (record, { env }: Params<"radar.agent.wake">, byAgent) => {
        if (record.sleep) return wake(record, { env, byAgent });
        if (record.run) return [];
        throw new RadarError(
          "not_running",
          `${record.name} is not asleep. Start it with "radar start ${record.name}".`,
        );
      }),
    },
    wakeAgent: wake,
    async presentArguments(record) {
      const agent = observer.trackerOf(record);
      // A dialog hides the mode.
      if (!agent || typeof agent.reading?.draft !== "string") return record.sleep?.args ?? record.run?.args;
      return (await (await import("./session.ts")).readSession(services, agent)).args;
    },
    explain: async (record) => ({ sleep: await explain(record) }),
    start() {
      open = true;
      fleet.follow(wakeForPrompt);
      for (const record of fleet.all()) if (record.sleep) takeOver(record).catch(() => {});
    },
    tick: sleepWhoIsDue,
    close() {
      open = false;
    },
  };
}
