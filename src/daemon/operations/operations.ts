import { type Censor, censorWords } from "../../model/censor.ts";
import { codeOf, RadarError, relayedError } from "../../model/errors.ts";
import type { Access } from "../../protocol/method.ts";
import type { Asker, Operation } from "../../protocol/views.ts";
import type { OperationRecord, OperationStore } from "../../store/operations.ts";
import type { Clock } from "../../system/clock.ts";
import { hash } from "../../system/digest.ts";
import { withWayOut } from "../../system/shortage.ts";
import { log } from "../log.ts";

export interface Request {
  id: string;
  method: string;
  params: object;
  /** Without it, Radar itself asks. */
  principal?: Principal;
}

/** Who makes a call. */
export interface Principal {
  /** The most that it may do. */
  access: Access;
  /** Asked only where it is needed, since it may read the process table. */
  who(): Asker;
  /** Throws to refuse a request that comes in on its connection. What that request then calls is not asked about. */
  admit?(method: string, params: object): void;
}

export const asRadar = (job: string | null): Principal => ({
  access: "admin",
  who: () => ({ type: "radar", name: job, agent: null }),
});

export interface Target {
  name: string | null;
  agentId: string | null;
}

const KEPT_FOR_MS = 30 * 24 * 3600_000;
const PRUNE_EVERY_MS = 3600_000;
const PRUNE_EVERY_DRAFTS = 200;

/** After one of these, the change may or may not have happened. */
const UNCERTAIN = new Set(["server_unresponsive", "internal"]);

/** A retry may come from another shell, so where the caller sits is no part of what it asks. */
function digestOf({ method, params }: Request): string {
  const asked = Object.entries(params).filter(
    ([key, value]) => key !== "env" && key !== "caller" && value !== undefined,
  );
  return hash(JSON.stringify([method, asked.sort(([a], [b]) => (a < b ? -1 : 1))]));
}

export function operationView(record: OperationRecord): Operation {
  const { agent_id: _agent, digest: _digest, reply: _reply, handoff: _handoff, ...operation } = record;
  return { ...operation, asked_by: operation.asked_by ?? null };
}

/** Every change is recorded before it starts, under its request id, and runs once. */
export class Operations {
  private readonly inFlight = new Map<string, Promise<unknown>>();
  private prunedAt = 0;
  private drafts = 0;

  constructor(
    readonly store: OperationStore,
    private readonly censorOf: (agentId: string) => Censor | undefined,
    private readonly clock: Clock,
  ) {
    // Prompts are the queue's to settle, and a request to an owner is that owner's.
    for (const record of store.unfinished().filter(({ delivery, handoff }) => !delivery && !handoff)) {
      const message = `The daemon stopped during ${record.method}, so it may or may not have happened. Check, and use a new request id to try again.`;
      this.complete(record, "unknown", message, { error: { code: "outcome_unknown", message } });
    }
  }

  find(id: string): OperationRecord {
    const record = this.store.get(id);
    if (record) return record;
    throw new RadarError("not_found", `There is no operation ${JSON.stringify(id.slice(0, 80))}. See "radar op list".`);
  }

  /** The record of this very request, if it has been made before. */
  earlier(request: Request): OperationRecord | undefined {
    const record = this.store.get(request.id);
    if (!record || record.digest === digestOf(request)) return record;
    throw new RadarError(
      "request_id_reused",
      `The request id ${JSON.stringify(request.id)} was already used with other arguments. Nothing was done; choose a new id.`,
    );
  }

  draft(request: Request, target: Target, state: Operation["state"]): OperationRecord {
    if (++this.drafts % PRUNE_EVERY_DRAFTS === 0 || this.clock.now() > this.prunedAt + PRUNE_EVERY_MS) {
      this.prunedAt = this.clock.now();
      this.store.prune(this.clock.now() - KEPT_FOR_MS);
    }
    return {
      id: request.id,
      method: request.method,
      target: target.name,
      state,
      outcome: null,
      message: null,
      delivery: null,
      asked_by: (request.principal ?? asRadar(null)).who(),
      requested_at: new Date().toISOString(),
      completed_at: null,
      agent_id: target.agentId,
      digest: digestOf(request),
      reply: null,
    };
  }

  /** `act` may fill in the target once it is known. */
  run<T>(request: Request, target: Target, act: (target: Target) => Promise<T>): Promise<T> {
    const earlier = this.earlier(request);
    if (earlier?.reply && "error" in earlier.reply)
      throw relayedError(earlier.reply.error.code, earlier.reply.error.message);
    if (earlier)
      return (this.inFlight.get(request.id) ?? Promise.resolve((earlier.reply as { result: T }).result)) as Promise<T>;

    const record = this.draft(request, target, "started");
    this.store.add(record, null);
    const aimed = (): OperationRecord => Object.assign(record, { target: target.name, agent_id: target.agentId });
    const censor = (): Censor | undefined => (target.agentId === null ? undefined : this.censorOf(target.agentId));
    const running = act(target)
      .then(
        (raw) => {
          const result = censorWords(raw, censor());
          this.complete(aimed(), "completed", null, { result });
          return result;
        },
        (cause: unknown) => {
          if (cause instanceof RadarError) cause.message = censor()?.(cause.message) ?? cause.message;
          const error = {
            code: cause instanceof RadarError ? (codeOf(cause) ?? "") : "internal",
            message: withWayOut(cause),
          };
          this.complete(aimed(), UNCERTAIN.has(error.code) ? "unknown" : "refused", error.message, { error });
          throw cause;
        },
      )
      .finally(() => this.inFlight.delete(request.id));
    this.inFlight.set(request.id, running);
    return running;
  }

  complete(
    record: OperationRecord,
    outcome: Operation["outcome"],
    message: string | null,
    reply: OperationRecord["reply"],
    write = (completed: OperationRecord): void => this.store.note(completed),
  ): void {
    const ending = { state: "completed", outcome, message, reply, completed_at: new Date().toISOString() } as const;
    write({ ...record, ...ending });
    Object.assign(record, ending);
    log("operation", { id: record.id, method: record.method, outcome });
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.inFlight.values());
  }
}
