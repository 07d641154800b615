// Who is behind a request. It goes on the record, and grants nothing.

import { isInteractive, recognise } from "../../agents/recognise.ts";
import type { AgentRecord } from "../../model/agent.ts";
import { type Birth, sameBirth } from "../../model/process.ts";
import { type Decoded, type Sender, senderOf } from "../../protocol/request.ts";
import type { Asker } from "../../protocol/views.ts";
import type { Fleet } from "../fleet/fleet.ts";
import type { Observing } from "../observe/observer.ts";

type Known = { fleet: Fleet; observer: Pick<Observing, "processes"> };

const MAX_ANCESTORS = 32;

/** A process, and then each one above it. */
function* lineOf({ observer: { processes } }: Known, pid: number): Generator<Birth> {
  for (let steps = 0, info = processes.info(pid); info && steps < MAX_ANCESTORS; steps++) {
    yield info.birth;
    info = processes.info(info.parent);
  }
}

export const agentWithToken = ({ fleet }: Known, token: string): AgentRecord | undefined =>
  fleet.all().find(({ run }) => run?.id === token);

/** A delegate has the token of whichever agent started its server, so its place among the processes counts first. */
export function delegatorOf(core: Known, pid: number | undefined): AgentRecord | null {
  const delegating = core.fleet.all().filter(({ run }) => run?.delegate);
  if (pid === undefined || delegating.length === 0) return null;
  core.observer.processes.refresh();
  for (const birth of lineOf(core, pid)) {
    const record = delegating.find(({ run }) => sameBirth(run?.delegate, birth));
    if (record) return record;
  }
  return null;
}

/** Such a server has the variables of whichever agent started it, so a token from under it says nothing of who asks. */
export function isUnderSharedServer(core: Known, pid: number | undefined): boolean {
  if (pid === undefined) return false;
  const { processes } = core.observer;
  for (const birth of lineOf(core, pid)) {
    const agent = recognise(processes.argv(birth.pid));
    if (agent) return !!agent.kind.isSharedServer?.(agent.args);
  }
  return false;
}

/** An agent started by hand has no token, and some agents pass no variables to what they start. */
export function agentAbove(core: Known, pid: number | undefined): AgentRecord | null {
  const running = core.fleet.all().filter(({ run }) => run);
  if (pid === undefined || running.length === 0) return null;
  const { processes } = core.observer;
  processes.refresh();
  for (const birth of lineOf(core, pid)) {
    const record = running.find(({ run }) => [run?.worker, run?.process].some((own) => own && sameBirth(own, birth)));
    if (record) return record;
    // A shared server works for other agents than the one that started it.
    const agent = recognise(processes.argv(birth.pid));
    if (agent && !isInteractive(agent)) return null;
  }
  return null;
}

/** Under an agent that Radar does not follow: one in no pane, a headless one, or a shared server. */
function kindAbove(core: Known, pid: number): string | null {
  for (const birth of lineOf(core, pid)) {
    const agent = recognise(core.observer.processes.argv(birth.pid));
    if (agent) return agent.kind.name;
  }
  return null;
}

/** `isTool`: it came through the tools, which no person calls by hand. */
function askerOf(core: Known, { token, pid, asker }: Sender, isTool: boolean): Asker {
  if (asker) return asker;
  const holder = token === undefined || isUnderSharedServer(core, pid) ? null : agentWithToken(core, token);
  const record = delegatorOf(core, pid) ?? holder ?? agentAbove(core, pid);
  if (record) return { type: "agent", name: record.name, agent: record.id };
  const kind = pid === undefined ? null : kindAbove(core, pid);
  if (kind !== null || token !== undefined) return { type: "agent", name: kind, agent: null };
  return { type: isTool || pid === undefined ? "program" : "person", name: null, agent: null };
}

/** Works it out at the first asking. A tool call says where it comes from in its params. */
export function askerFor(core: Known, { method, params, from }: Decoded): () => Asker {
  let found: Asker | undefined;
  return () => {
    const isTool = method.startsWith("radar.tool.");
    const origin = isTool ? senderOf((params as { from?: unknown }).from) : {};
    found ??= askerOf(core, { ...senderOf(from), ...origin }, isTool);
    return found;
  };
}
