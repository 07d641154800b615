// Every change that the user asks for goes through `operate`, which tells them what came of it.
import { computed, effect, signal } from "@preact/signals";
import { codeOf, messageOf } from "../../../model/errors.ts";
import type { Method, Params, Results } from "../../../protocol/methods.ts";
import type { Delivery, Operation } from "../../../protocol/views.ts";
import { call, fleet, isLive, requestId } from "./link.ts";

export interface Outcome {
  tone: "pending" | "good" | "warning" | "bad";
  text: string;
}

export const receipts = signal<readonly (Outcome & { id: string })[]>([]);

const GOOD_NEWS_MS = 4000;
const POLL_MS = 1000;

export function dismiss(id: string): void {
  receipts.value = receipts.peek().filter((one) => one.id !== id);
}

/** Good news goes by itself, or when more comes. The rest stays until it is dismissed. */
export function tell(outcome: Outcome, id = requestId()): void {
  const receipt = { ...outcome, id };
  const stays = (one: typeof receipt): boolean => one.id !== id && one.tone !== "good" && one.text !== outcome.text;
  receipts.value = [...receipts.peek().filter(stays), receipt];
  if (outcome.tone === "good") setTimeout(() => receipts.peek().includes(receipt) && dismiss(id), GOOD_NEWS_MS);
}

export const tellError = (error: unknown, id?: string): void => tell({ tone: "bad", text: messageOf(error) }, id);

export const isTaken = ({ status }: Delivery): boolean => ["queued", "accepted", "observed"].includes(status);

export function deliveryOutcome(what: string, delivery: Delivery): Outcome {
  const { agent, status, message } = delivery;
  if (status === "queued") return { tone: "good", text: `Queued ${what} for ${agent}. ${message ?? ""}` };
  if (isTaken(delivery)) return { tone: "good", text: `${agent} received ${what}.` };
  const lead = status === "unconfirmed" ? `${agent} may not have received` : `${agent} did not get`;
  return { tone: status === "refused" ? "bad" : "warning", text: `${lead} ${what}. ${message ?? ""}` };
}

/** Runs `look` now, and whenever `moment` changes while there is a connection, until it says that it is through. */
function lookUntil(moment: () => unknown, look: () => Promise<boolean>): void {
  const changed = computed(() => isLive.value && `${moment()}`);
  const stop = effect(() => {
    if (changed.value)
      look().then(
        (through) => through && stop(),
        () => {},
      );
  });
}

/** Tells what becomes of a prompt that was queued. `onLost`: it did not arrive, or may not have. */
export function followDelivery(what: string, agentId: string, { id, status }: Delivery, onLost?: () => void): void {
  if (status !== "queued") return;
  lookUntil(
    () => [fleet.value.agents.get(agentId)?.queued, fleet.value.agents.get(agentId)?.state],
    async () => {
      const { state, delivery } = (await call("radar.op.get", { id })).operation;
      // One that somebody withdrew is no news. One that went with its agent is.
      if (state === "completed" && delivery && delivery.reason !== "cancelled") {
        tell(deliveryOutcome(what, delivery), id);
        if (!isTaken(delivery)) onLost?.();
      }
      return state === "completed";
    },
  );
}

export interface Request<M extends Method> {
  /** Such as "Stopping api". */
  doing: string;
  method: M;
  params: Params<M>;
  id?: string;
  done(result: Results[M]): string | Outcome;
  /** It did not succeed and the user has been told so, so its id is spent. */
  onRefused?(): void;
  /** Its answer was lost with the connection, and it has turned out to have been carried out. */
  onFound?(): void;
}

function foundOutcome(doing: string, { outcome, message, delivery }: Operation): Outcome {
  if (delivery) return deliveryOutcome("your prompt", delivery);
  if (outcome === "completed") return { tone: "good", text: `${doing}: done.` };
  return { tone: outcome === "refused" ? "bad" : "warning", text: `${doing}: ${message ?? outcome}` };
}

/** Asks what became of a request, once there is a connection again. It is not sent a second time. */
function findOut<M extends Method>({ doing, onFound, onRefused }: Request<M>, id: string): void {
  tell({ tone: "warning", text: `${doing}: the connection was lost first. It will not be sent again.` }, id);
  const round = signal(0);
  lookUntil(
    () => round.value,
    async () => {
      const found = await call("radar.op.get", { id }).catch((error) => {
        if (codeOf(error) !== "not_found") throw error;
      });
      if (!found) {
        tell({ tone: "warning", text: `${doing}: Radar has no record of it, and it was not sent again.` }, id);
        return true;
      }
      if (found.operation.state !== "completed" && found.operation.delivery?.status !== "queued") {
        setTimeout(() => round.value++, POLL_MS);
        return false;
      }
      const outcome = foundOutcome(doing, found.operation);
      tell(outcome, id);
      if (outcome.tone === "good") onFound?.();
      else onRefused?.();
      return true;
    },
  );
}

/** After these, the change may have been made, or may yet be. */
const UNCERTAIN = ["offline", "in_flight", "link_lost", "host_silent", "host_cut"];

/** Null unless it succeeded. */
export async function operate<M extends Method>(request: Request<M>): Promise<Results[M] | null> {
  const { doing, method, params, id = requestId() } = request;
  tell({ tone: "pending", text: `${doing}…` }, id);
  try {
    const result = await call(method, params, id);
    const outcome = request.done(result);
    tell(typeof outcome === "string" ? { tone: "good", text: outcome } : outcome, id);
    return result;
  } catch (error) {
    if (codeOf(error) === "disconnected") findOut(request, id);
    else {
      tellError(error, id);
      if (!UNCERTAIN.includes(codeOf(error) ?? "")) request.onRefused?.();
    }
    return null;
  }
}
