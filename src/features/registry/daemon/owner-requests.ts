// A managed worker is closed or restarted by its owner. Radar asks once, and then only reads the owner's files.

import { randomUUID } from "node:crypto";
import { iso } from "../../../daemon/fleet/handles.ts";
import type { Request } from "../../../daemon/operations/operations.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { codeOf, messageOf, RadarError, relayedError } from "../../../model/errors.ts";
import type { OperationRecord } from "../../../store/operations.ts";
import { freshValue } from "../model/channels.ts";
import type { Registration } from "../model/types.ts";
import { UUID } from "../protocol.ts";
import { sessionOf } from "./matcher.ts";
import {
  checkOwnerFolder,
  type OwnerAnswer,
  type OwnerRequest,
  ownerFolder,
  readAnswer,
  writeRequest,
} from "./owner-files.ts";
import type { Registry } from "./registry.ts";

type Asked = OperationRecord & { handoff: { folder: string; request: OwnerRequest } };

const REQUEST_LIFE_MS = 30_000;
/** The caller waits a little past the expiry. After that the operation stays open, and is read less often. */
const PATIENCE_MS = REQUEST_LIFE_MS + 1000;
const QUICK_POLL_MS = 50;
const SLOW_POLL_MS = 2000;

export class OwnerRequests {
  private readonly open = new Map<string, { asked: Asked; heard: Promise<void> }>();

  constructor(
    private readonly services: Services,
    private readonly registry: Registry,
  ) {
    for (const record of services.operations.store.unfinished()) if (record.handoff) this.follow(record as Asked);
  }

  /** The registration of a row that has an owner. */
  managed({ registration: id }: AgentRecord): Registration | undefined {
    const registration = id === null ? undefined : this.registry.lookUp(id);
    return registration?.owner === undefined ? undefined : registration;
  }

  ask(call: Request, record: AgentRecord, registration: Registration, operation: OwnerRequest["operation"]): void {
    const { operations, fleet } = this.services;
    const request = this.compose(call.id, record, registration, operation);
    const owner = [
      registration.owner,
      this.registry.store.spawnBy("request_id", registration.spawn ?? "")?.edge.parent_session_id,
    ].find((id) => UUID.test(id ?? ""));
    if (!owner)
      throw new RadarError(
        "managed",
        `${record.name} has an owner that is not named by a session id, so Radar cannot reach it.`,
      );
    const folder = ownerFolder(owner);
    checkOwnerFolder(folder);
    const asked = {
      ...operations.draft(call, { name: record.name, agentId: record.id }, "pending"),
      handoff: { folder, request },
    };
    operations.store.add(asked, null);
    try {
      writeRequest(folder, request);
    } catch (error) {
      this.fail(asked, "refused", "owner_unavailable", `The request could not be written: ${messageOf(error)}`);
      return;
    }
    // Its pane is about to go, and that is no loss.
    fleet.apply(record, { type: "quitting", quitting: true });
    this.follow(asked);
  }

  /** What the owner did, in words. Throws unless that is what was asked. */
  async outcome(id: string): Promise<string> {
    await this.open.get(id)?.heard;
    const { reply, message } = this.services.operations.find(id);
    if (reply && "result" in reply) return message ?? "";
    if (reply) throw relayedError(reply.error.code, reply.error.message);
    throw new RadarError(
      "owner_pending",
      `${message ?? "The owner has taken the request, and has not answered."} It is not sent again; follow it with: radar op get ${id}`,
    );
  }

  private compose(
    id: string,
    record: AgentRecord,
    registration: Registration,
    operation: OwnerRequest["operation"],
  ): OwnerRequest {
    const { name, state } = record;
    const { label, run: runId, location, channels } = registration;
    const now = this.services.clock.now();
    const unfinished = [...this.open.values()].find(({ asked }) => asked.agent_id === record.id);
    if (unfinished)
      throw new RadarError(
        "in_flight",
        `The owner of ${name} has not yet answered the last request. See: radar op get ${unfinished.asked.id}`,
      );
    if (!label || !runId)
      throw new RadarError(
        "managed",
        `${name} belongs to an owner, and registered without the label and run that a request to it must name.`,
      );
    const advertised = freshValue(channels.assignment, now)?.activity;
    if (operation === "restart" && (advertised !== "idle" || (state !== "idle" && state !== "done"))) {
      throw new RadarError(
        "not_settled",
        `Only an idle worker is restarted. ${name} is ${state}, and its owner says ${advertised ?? "nothing current"}.`,
      );
    }
    return {
      version: 1,
      requestId: UUID.test(id) ? id : randomUUID(),
      operation,
      agent: label,
      runId,
      paneId: location?.pane,
      piSessionId: sessionOf(registration) ?? undefined,
      confirmation: { operation, label, runId },
      requestedAt: iso(now),
      expiresAt: iso(now + REQUEST_LIFE_MS),
      requester: "agent-radar",
    };
  }

  private follow(asked: Asked): void {
    const patientUntil = Date.parse(asked.requested_at) + PATIENCE_MS;
    const heard = new Promise<void>((resolve) => {
      const poll = (): void => {
        const patient = this.services.clock.now() < patientUntil;
        this.read(asked);
        if (asked.state === "completed") this.open.delete(asked.id);
        else setTimeout(poll, patient ? QUICK_POLL_MS : SLOW_POLL_MS);
        if (asked.state === "completed" || !patient) resolve();
      };
      setImmediate(poll);
    });
    this.open.set(asked.id, { asked, heard });
  }

  private read(asked: Asked): void {
    const { folder, request } = asked.handoff;
    try {
      this.take(asked, readAnswer(folder, request, this.services.clock.now()));
    } catch (error) {
      // A folder that cannot be trusted now says nothing yet. Past the expiry, nothing more can be learnt from it.
      const final = codeOf(error) !== "owner_unavailable" || this.services.clock.now() > Date.parse(request.expiresAt);
      if (final) this.fail(asked, "unknown", codeOf(error) ?? "internal", messageOf(error));
    }
  }

  private take(asked: Asked, answer: OwnerAnswer): void {
    const { operations, fleet } = this.services;
    const refuse = (code: string, message: string): void => this.fail(asked, "refused", code, message);
    if (answer.state === "not_executed")
      refuse("not_executed", "The owner did not take the request before it expired, so nothing was done.");
    else if (answer.state !== "answered") {
      if (answer.state === "started" && asked.state !== "started")
        operations.store.update(Object.assign(asked, { state: "started" }));
    } else if (answer.outcome === "refused")
      refuse("owner_refused", `The owner refused (${answer.category ?? "no category"}): ${answer.message}`);
    else if (answer.outcome === "unknown")
      this.fail(asked, "unknown", "outcome_unknown", `The owner does not know the outcome: ${answer.message}`);
    else {
      const message = `Its owner ${answer.outcome} it (${answer.effects.join(", ") || "no effects named"}). ${answer.message}`;
      operations.complete(asked, "completed", message.trim(), { result: {} });
      const record = fleet.byId(asked.agent_id ?? "");
      // The row is not removed on the owner's word. It ends when its process is seen to.
      if (record?.end && answer.effects.includes("process_ended")) fleet.apply(record, { type: "stopped" });
    }
  }

  private fail(asked: Asked, outcome: "refused" | "unknown", code: string, message: string): void {
    const { operations, fleet } = this.services;
    operations.complete(asked, outcome, message, { error: { code, message } });
    const record = fleet.byId(asked.agent_id ?? "");
    if (record?.run) fleet.apply(record, { type: "quitting", quitting: false });
  }
}
