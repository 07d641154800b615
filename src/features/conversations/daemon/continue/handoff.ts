// Moves an agent's work to a new one. Nothing is taken from the old agent until the new one is ready for a prompt.

import { basename } from "node:path";
import { kindsWith, knownKind } from "../../../../agents/kinds.ts";
import { newPrompt, type TurnOwner } from "../../../../daemon/delivery/turns.ts";
import type { Call } from "../../../../daemon/feature.ts";
import { checkDirectory } from "../../../../daemon/lifecycle/launch-plan.ts";
import { logFault } from "../../../../daemon/log.ts";
import { asRadar } from "../../../../daemon/operations/operations.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import { codeOf, messageOf, RadarError } from "../../../../model/errors.ts";
import { suggestion } from "../../../../model/names.ts";
import { isCutShort, MAX_REPAIRS } from "../../../../model/turn.ts";
import type { Params, Results } from "../../../../protocol/methods.ts";
import type { HandedOff } from "../../continue-protocol.ts";
import { briefingOf, standingOf } from "./briefing.ts";
import { withdraw, withoutAgent } from "./open.ts";
import type { Handoff, Parts } from "./parts.ts";
import { liveRunOf } from "./runs.ts";

/** How long the reply waits for the briefing's receipt. */
const RECEIPT_MS = 20_000;

const atRest = ({ state }: AgentRecord): boolean => state === "idle" || state === "done";

async function check(
  { services, handoffs }: Parts,
  { agent, kind }: Params<"radar.agent.briefing">,
): Promise<AgentRecord> {
  const from = services.launches.controllable(agent);
  const refuse = (why: string): RadarError =>
    new RadarError("cannot_hand_off", `${from.name} cannot be handed off: ${why}`);
  if (!knownKind(basename(kind))?.input) {
    const kinds = kindsWith("input").map(({ name }) => name);
    throw refuse(
      `Radar cannot send a briefing to ${JSON.stringify(kind.slice(0, 80))}.${suggestion(kind, kinds)} The kinds that take prompts are ${kinds.join(", ")}.`,
    );
  }
  if (services.launches.keeperOf(from)) throw refuse("it is a harness. Change its agent in harness.toml.");
  if (from.recipe.spawned) throw refuse("another agent had it started, and decides what becomes of it.");
  if (!knownKind(from.inner?.kind ?? from.kind)?.input)
    throw refuse(`it runs ${from.kind}, whose prompts and answers Radar cannot read.`);
  checkDirectory(from.cwd, `${from.name} worked there. Put it back`);
  const run = await liveRunOf(services, from);
  if (run) throw refuse(`Run ${run} is driving it. Cancel that first: radar run cancel ${run}`);
  for (const { from: old, turn, phase } of handoffs.values())
    if (old === from.id || (turn.agent === from.id && phase !== "briefing"))
      throw refuse(`a hand-off to ${turn.name} is under way. "radar stop ${turn.name}" cancels it.`);
  return from;
}

export async function rehearse(
  parts: Parts,
  params: Params<"radar.agent.briefing">,
): Promise<Results["radar.agent.briefing"]> {
  const from = await check(parts, params);
  return { briefing: await briefingOf(parts.services, from, standingOf(from)) };
}

/** Lets both agents' queues run again. */
function finish({ services: { fleet }, handoffs, stored }: Parts, handoff: Handoff): void {
  if (handoffs.get(handoff.from) !== handoff) return;
  stored.remove(handoff.from);
  handoffs.delete(handoff.from);
  for (const record of [handoff.from, handoff.turn.agent ?? ""].flatMap((id) => fleet.byId(id) ?? []))
    fleet.refresh(record);
}

/** Every step of it can be taken twice. */
async function passWork(
  { services }: Parts,
  from: AgentRecord,
  to: AgentRecord,
  onStuck: (error: unknown) => void,
): Promise<void> {
  const { lanes, prompts, launches, fleet } = services;
  await lanes
    .run(from.id, async () => {
      // Before it ends, or those who wait on it, and its parent, would take that for the end of the work.
      prompts.move(from, to);
      launches.carry({ from, to, how: "handoff" });
      await launches.halt(from);
    })
    .catch(async (error) => {
      onStuck(error);
      // Two agents must not work on the same files.
      await fleet.until(from, () => !from.run).catch(() => {});
    });
  prompts.move(from, to);
}

/** Sends the briefing, and again if a crash left it in the input box. */
async function brief({ services }: Parts, { turn }: Handoff, to: AgentRecord, owner: TurnOwner): Promise<void> {
  const { turns, fleet, prompts } = services;
  for (;;) {
    const { id } = turn.prompt;
    if (!turns.factsOf(turn).delivery) await turns.send(turn, owner);
    await fleet.until(to, () => !prompts.isPending(to, id));
    const { delivery } = turns.factsOf(turn);
    if (!delivery || !isCutShort(delivery) || turn.prompt.repairs >= MAX_REPAIRS) return;
    await fleet.until(to, () => atRest(to));
    await turns.repair(turn, owner);
    if (turn.prompt.id === id) return;
  }
}

/** Takes a hand-off from wherever it stands to its end. `onStuck`: the old agent would not stop, and is waited for. */
export async function carryOn(
  parts: Parts,
  handoff: Handoff,
  principal = asRadar("hand-off"),
  onStuck = (error: unknown): void => logFault("an agent that was handed off would not stop", error),
): Promise<void> {
  const { services, stored } = parts;
  const { fleet } = services;
  const save = (): void => stored.putDurably(handoff.from, handoff);
  const [from, to] = [fleet.byId(handoff.from), services.turns.agentOf(handoff.turn)];
  try {
    if (!to) return;
    if (handoff.phase === "starting") {
      await fleet.until(to, () => !to.run || atRest(to));
      if (!to.run || to.stopped || !from || !fleet.byId(from.id)) return;
      Object.assign(handoff, { phase: "passing", standing: standingOf(from) });
      save();
    }
    if (handoff.phase === "passing") {
      if (!from) return;
      await passWork(parts, from, to, onStuck);
      handoff.turn.prompt.text = await briefingOf(services, from, handoff.standing);
      handoff.phase = "briefing";
      save();
    }
    await brief(parts, handoff, to, { principal, save });
  } catch (error) {
    // An agent that was forgotten needs nothing more.
    if (codeOf(error) !== "not_found") throw error;
  } finally {
    // After a fault half way, the next daemon takes the rest of the steps.
    if (handoff.phase !== "passing" || !from || !to) finish(parts, handoff);
  }
}

export async function handOff(parts: Parts, params: Params<"radar.agent.handoff">, call: Call): Promise<HandedOff> {
  const { services, handoffs, stored } = parts;
  const { fleet, rows, turns } = services;
  const { agent, ...given } = params;
  const turn: Handoff["turn"] = {
    name: params.name ?? params.kind,
    agent: null,
    launched: true,
    prompt: newPrompt(""),
  };
  const handoff: Handoff = { from: fleet.find(agent).id, phase: "starting", standing: "", turn };
  const from = await services.lanes.run(`hand off ${handoff.from}`, async () => {
    const checked = await check(parts, params);
    handoffs.set(handoff.from, handoff);
    return checked;
  });

  let notes: string[];
  try {
    const launching = { ...given, cwd: from.cwd, orchestrator: rows.of(from).lineage?.orchestrator };
    const launched = await parts.launch(call, launching, () => ({
      workspace: from.recipe.byHand ? undefined : from.workspace,
      onRecorded({ id, name }) {
        Object.assign(turn, { agent: id, name });
        stored.putDurably(from.id, handoff);
      },
    }));
    notes = [...launched.notes];
    await services.call("radar.agent.ready", { agent: launched.agent.id });
  } catch (error) {
    const made = turns.agentOf(turn);
    finish(parts, handoff);
    if (made) await withdraw(services, made);
    throw withoutAgent(error, `Nothing was handed off, and ${from.name} is as it was.`);
  }

  const to = fleet.find(turn.agent ?? "");
  const isReady = atRest(to);
  const patience = new AbortController();
  const going = carryOn(parts, handoff, call.principal, (error) => {
    notes.push(`${messageOf(error)} ${to.name} gets its briefing once ${from.name} has ended.`);
    patience.abort();
    fleet.refresh(to);
  });
  going.catch((error) => logFault("a hand-off could not be finished", error));
  if (isReady) {
    // The briefing may be held for long, as by a dialog or a limit.
    const isOver = (): boolean =>
      patience.signal.aborted || (to.state === "blocked" && services.prompts.stageOf(to, turn.prompt.id) === "pending");
    const held = fleet
      .until(to, () => handoff.phase === "briefing", patience.signal)
      .then(() => fleet.until(to, isOver, AbortSignal.timeout(RECEIPT_MS)));
    await Promise.race([going, held]).finally(() => patience.abort());
  }
  const delivery = services.operations.store.get(turn.prompt.id)?.delivery ?? null;
  return { agent: rows.of(to), from: rows.of(from), pending: handoff.phase !== "briefing", delivery, notes };
}
