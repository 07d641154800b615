// Finds out who is calling a tool. Nothing that a model writes has a say in it.
import { isInteractive, recognise } from "../../agents/recognise.ts";
import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import type { McpClass } from "../../model/harness/types.ts";
import { type Controlled, checkClass, checkControl, type Scope } from "../../model/orchestration/scope.ts";
import { sameBirth } from "../../model/process.ts";
import type { Origin } from "../../protocol/orchestration.ts";
import { RUN_VARIABLE } from "../../system/environment.ts";
import type { Jobs } from "../server/handlers.ts";
import type { Family } from "./family.ts";

export interface Caller extends Scope {
  record: AgentRecord | null;
}

const MAX_ANCESTORS = 32;

export class Callers {
  private readonly jobs: Jobs;
  private readonly family: Family;

  constructor(jobs: Jobs, family: Family) {
    this.jobs = jobs;
    this.family = family;
  }

  /** Throws unless the caller may use tools of this class. */
  admit({ token, pid, grant_all }: Origin = {}, needed: McpClass): Caller {
    const record = token === undefined ? this.agentAbove(pid) : this.holderOf(token);
    const key = record?.id ?? this.processKey(pid);
    const { all, agents } = this.family.powersOf(key);
    const caller: Caller = {
      key,
      record,
      name: record?.name ?? null,
      classes: (record && this.jobs.viewOf(record).harness?.mcp_allow) ?? null,
      depth: this.family.edgeOf(key)?.depth ?? 0,
      grant: { all: all || (!record && !!grant_all), agents },
    };
    checkClass(caller, needed);
    return caller;
  }

  find(name: string): AgentRecord {
    try {
      return this.jobs.fleet.find(name);
    } catch (error) {
      const { code, message } = error as RadarError;
      throw new RadarError(code, `${message.replace(' See "radar ls".', "")} list_agents gives the ids.`);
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
  private holderOf(token: string): AgentRecord {
    const record = this.jobs.fleet.all().find(({ run }) => run?.id === token);
    if (record) return record;
    throw new RadarError(
      "bad_token",
      `The token in ${RUN_VARIABLE} belongs to no running agent: the launch that it came from has ended. Ask the user to start this program again.`,
    );
  }

  /** An agent started by hand has no token, and some agents pass no variables to their servers. */
  private agentAbove(pid: number | undefined): AgentRecord | null {
    if (pid === undefined) return null;
    const { processes } = this.jobs.observer;
    const running = this.jobs.fleet.all().filter(({ run }) => run);
    processes.refresh();
    for (let steps = 0, info = processes.info(pid); info && steps < MAX_ANCESTORS; steps++) {
      const { birth } = info;
      const record = running.find(({ run }) => [run?.worker, run?.process].some((own) => own && sameBirth(own, birth)));
      if (record) return record;
      // A shared server works for other agents than the one that started it.
      const agent = recognise(processes.argv(birth.pid));
      if (agent && !isInteractive(agent)) return null;
      info = processes.info(info.parent);
    }
    return null;
  }

  private processKey(pid: number | undefined): string {
    const birth = pid === undefined ? null : this.jobs.observer.processes.info(pid)?.birth;
    return `process ${pid ?? ""} ${birth?.bootId ?? ""} ${birth?.startTicks ?? ""}`;
  }
}
