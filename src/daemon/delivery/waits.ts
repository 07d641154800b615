import type { AgentRecord } from "../../model/agent.ts";
import { DRAW_MS, isYetToDraw } from "../../model/answer.ts";
import { isLockedOut } from "../../model/state.ts";
import { type Ahead, judgeWait, timedOut, type Wait } from "../../model/wait.ts";
import type { Params, Results } from "../../protocol/methods.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { PromptQueue } from "./queue.ts";

/** Some agents hold a steered prompt for a turn of its own, which starts just after the one that it was sent into. */
const HELD_PROMPT_MS = 1500;

/** Costs nothing until the agent changes. `closed` aborts when the caller has gone. */
export async function waitFor(
  fleet: Fleet,
  queue: PromptQueue,
  record: AgentRecord,
  { until, delivery: id, timeout_ms }: Params<"radar.agent.wait">,
  closed: AbortSignal,
): Promise<Results["radar.agent.wait"]> {
  let delivery = id ? queue.delivery(id) : null;
  const startedAt = performance.now();
  /** After a hand-off, the wait goes with its prompt. */
  let addressee = id ? queue.addresseeOf(id) : undefined;
  const judge = (): Wait | null => {
    const pending = delivery !== null && queue.isPending(record, delivery.id);
    if (delivery?.status === "queued" && !pending) addressee = queue.addresseeOf(delivery.id);
    if (addressee && addressee !== record) return timedOut(record);
    if (delivery?.status === "queued" && !pending) delivery = queue.delivery(delivery.id);
    // A prompt that never went in starts no turn to wait for.
    if (delivery && ["refused", "unconfirmed", "cancelled"].includes(delivery.status)) {
      return { ...timedOut(record), outcome: record.end || record.stopped ? "exited" : "no_signal" };
    }
    const ahead: Ahead = pending ? "own" : (delivery?.turn ?? (queue.count(record) > 0 ? "queued" : "nothing"));
    return judgeWait(record, until, ahead);
  };

  const over = new AbortController();
  const giveUp = (): void => over.abort();
  const timer = timeout_ms === undefined ? undefined : setTimeout(giveUp, timeout_ms);
  closed.addEventListener("abort", giveUp);
  try {
    let wait = (await fleet.until(record, judge, over.signal)) ?? timedOut(record);
    if (addressee && addressee !== record) {
      const left = timeout_ms && Math.max(0, timeout_ms - (performance.now() - startedAt));
      return await waitFor(
        fleet,
        queue,
        addressee,
        { agent: addressee.id, until, delivery: id, timeout_ms: left },
        closed,
      );
    }
    const steeredInto = delivery?.steered && !until?.includes("working") ? delivery.turn : null;
    if (steeredInto !== null && wait.outcome === "reached" && wait.state !== "blocked") {
      const hasNextTurn = (): boolean => record.observation.turn > steeredInto;
      const next = await fleet.until(record, hasNextTurn, AbortSignal.timeout(HELD_PROMPT_MS));
      if (next)
        wait =
          (await fleet.until(record, () => judgeWait(record, until, steeredInto + 1), over.signal)) ?? timedOut(record);
    }
    if (wait.outcome === "reached" && wait.state === "blocked" && !isLockedOut(wait.reason)) {
      // Whoever waited for a dialog will want its choices.
      await fleet.until(record, () => !isYetToDraw(record), AbortSignal.timeout(DRAW_MS));
      if (record.state === "blocked") wait = { ...wait, reason: record.reason, detail: record.detail };
    }
    return { wait, delivery: id ? queue.delivery(id) : null };
  } finally {
    clearTimeout(timer);
    closed.removeEventListener("abort", giveUp);
  }
}
