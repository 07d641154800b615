// Finds out who is calling a tool. Nothing that a model writes has a say in it.

import { agentAbove, agentWithToken, delegatorOf, isUnderSharedServer } from "../../../daemon/server/askers.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError, relayedError } from "../../../model/errors.ts";
import { RUN_VARIABLE } from "../../../system/environment.ts";
import { HARNESSES, type McpClass } from "../../harnesses/api.ts";
import { type Controlled, checkClass, checkControl, remoteKey, type Scope } from "../model/scope.ts";
import type { Origin } from "../protocol.ts";
import type { Family } from "./family.ts";

export interface Caller extends Scope {
  record: AgentRecord | null;
}

export class Callers {
  constructor(
    private readonly services: Services,
    private readonly family: Family,
  ) {}

  /** Throws unless the caller may use tools of this class. */
  admit({ token, pid, grant_all, parent }: Origin = {}, needed: McpClass): Caller {
    if (parent) {
      const grant = { all: false, agents: [] };
      return { key: remoteKey(parent.key), record: null, name: null, classes: null, depth: parent.depth, grant };
    }
    const record =
      delegatorOf(this.services, pid) ??
      (token === undefined ? agentAbove(this.services, pid) : this.holderOf(token, pid));
    const key = record?.id ?? this.processKey(pid);
    const { all, agents } = this.family.powersOf(key);
    const caller: Caller = {
      key,
      record,
      name: record?.name ?? null,
      classes: (record && this.services.use(HARNESSES).of(record)?.mcp_allow) ?? null,
      depth: this.family.edgeOf(key)?.depth ?? 0,
      grant: { all: all || (!record && !!grant_all), agents },
    };
    checkClass(caller, needed);
    return caller;
  }

  find(name: string): AgentRecord {
    try {
      return this.services.fleet.find(name);
    } catch (error) {
      const { code, message } = error as RadarError;
      throw relayedError(code, `${message.replace(' See "radar ls".', "")} list_agents gives the ids.`);
    }
  }

  controlled({ id, name }: AgentRecord): Controlled {
    return { id, name, parent: this.family.edgeOf(id)?.parent ?? null };
  }

  /** The caller, and the agent of this name if the caller controls it. */
  over(from: Origin | undefined, name: string): [Caller, AgentRecord] {
    const caller = this.admit(from, "write");
    const record = this.find(name);
    checkControl(caller, this.controlled(record));
    return [caller, record];
  }

  /** A token that has expired must not turn its bearer into a caller with every class. */
  private holderOf(token: string, pid: number | undefined): AgentRecord {
    if (isUnderSharedServer(this.services, pid))
      throw new RadarError(
        "bad_token",
        `This call comes from a server that several agents share, and the token in ${RUN_VARIABLE} is of the one that started it. Radar cannot tell whose call it is. Ask the user to do this.`,
      );
    const record = agentWithToken(this.services, token);
    if (record) return record;
    throw new RadarError(
      "bad_token",
      `The token in ${RUN_VARIABLE} belongs to no running agent: the launch that it came from has ended. Ask the user to start this program again.`,
    );
  }

  private processKey(pid: number | undefined): string {
    const birth = pid === undefined ? null : this.services.observer.processes.info(pid)?.birth;
    return `process ${pid ?? ""} ${birth?.bootId ?? ""} ${birth?.startTicks ?? ""}`;
  }
}
