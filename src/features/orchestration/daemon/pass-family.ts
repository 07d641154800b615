// At a hand-off, the new agent takes the old one's place among parents, workers and grants.
// Each fact is given before it is taken away, so a crash loses none and a second call repeats none.

import type { AgentRecord } from "../../../model/agent.ts";
import type { Notice } from "../model/notices.ts";
import type { OrchestrationParts } from "./parts.ts";

const withNew = (notices: Notice[], more: readonly Notice[]): Notice[] => [
  ...notices,
  ...more.filter(
    (one) => !notices.some(({ worker, about, key }) => worker === one.worker && about === one.about && key === one.key),
  ),
];

function passParent({ services, family, mail }: OrchestrationParts, from: AgentRecord, to: AgentRecord): void {
  const edge = family.edgeOf(from.id);
  if (!edge) return;
  family.save({ ...edge, worker: to.id, told: {} });
  const headline = `has taken over the work of ${from.name} in a hand-off. Direct it in that one's place (status: running)`;
  const news: Notice = {
    worker: to.id,
    name: to.name,
    about: "prompt",
    key: from.id,
    headline,
    quote: null,
    at: services.clock.now(),
  };
  const isMoot = ({ worker, about }: Notice): boolean => worker === from.id && (about === "block" || about === "end");
  mail.edit(edge.parent, (notices) =>
    withNew(
      notices.filter((notice) => !isMoot(notice)),
      [news],
    ),
  );
  family.save({ ...edge, prompts: [], former: true });
}

function passWorkers({ family, mail, remoteWorkers }: OrchestrationParts, from: AgentRecord, to: AgentRecord): void {
  const unheard = mail.noticesFor(from.id).map((notice) => ({ ...notice, carried: false }));
  for (const { id } of family.workersOf(from.id)) {
    const edge = family.edgeOf(id);
    if (edge) family.save({ ...edge, parent: to.id, parentRun: to.run?.id ?? null });
  }
  remoteWorkers.pass(from.id, to.id);
  mail.edit(to.id, (notices) => withNew(notices, unheard));
  mail.edit(from.id, () => []);
}

function passGrants({ family }: OrchestrationParts, from: AgentRecord, to: AgentRecord): void {
  const { all, agents } = family.powersOf(from.id);
  if (all || agents.length > 0) {
    family.empower(to.id, { all, agents });
    family.empower(from.id, { all: false, agents: [] });
  }
  for (const holder of family.holdersOf(from.id))
    family.empower(holder.agent, { agents: [...new Set(holder.agents.map((id) => (id === from.id ? to.id : id)))] });
}

export function passFamily(parts: OrchestrationParts, from: AgentRecord, to: AgentRecord): void {
  passParent(parts, from, to);
  passWorkers(parts, from, to);
  passGrants(parts, from, to);
  for (const record of [from, to, ...parts.family.relativesOf(to.id)]) parts.services.fleet.refresh(record);
}
