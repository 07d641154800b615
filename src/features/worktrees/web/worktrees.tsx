// Radar's worktrees on every machine. One that has no agent left is reviewed and finished here.
import { GitBranch, SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { gapsIn, machinesIn } from "../../../client/machines.ts";
import { joined } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { fleet, hasFleet } from "../../../web/browser/state/link.ts";
import { Head, Page } from "../../../web/browser/ui/page.tsx";
import { Counts, Empty, Mark, Missing, Waiting } from "../../../web/browser/ui/parts.tsx";
import { agentPath } from "../../../web/contract.ts";
import { rowOf } from "../vacant-row.ts";
import { Changes } from "./changes.tsx";

const vacantRows = (): Agent[] => (fleet.value.sections.vacant_worktrees ?? []).map(rowOf);

function Row({ agent: { id, name, git, title, vacant } }: { agent: Agent }): VNode {
  return (
    <li>
      <a class="entry" href={vacant ? `/worktrees/${encodeURIComponent(id)}` : `${agentPath(id)}/changes`}>
        <Mark Icon={GitBranch} tone="quiet" />
        <div class="titles">
          <b>{name}</b>
          <p>{joined(vacant && "No agent", git?.branch, title)}</p>
        </div>
        <span class="age">{git?.merged ? "merged" : git && <Counts {...git} />}</span>
      </a>
    </li>
  );
}

function AllWorktrees(): VNode {
  const { agents, sections } = fleet.value;
  const occupied = [...agents.values()].filter(({ git }) => git?.worktree);
  const rows = [...vacantRows(), ...new Map(occupied.map((one) => [`${one.host} ${one.git?.root}`, one])).values()];
  const gaps = gapsIn(sections, "worktrees");
  return (
    <Page title="Worktrees" subtitle="Work on branches of its own">
      <Missing lines={gaps} />
      {rows.length > 0 && (
        <ul class="rows">
          {rows.map((agent) => (
            <Row key={agent.id} agent={agent} />
          ))}
        </ul>
      )}
      {!hasFleet.value && <Waiting />}
      {hasFleet.value && rows.length + gaps.length === 0 && <Empty Icon={GitBranch} title="No worktrees" />}
    </Page>
  );
}

function Vacant({ id }: { id: string }): VNode {
  const row = vacantRows().find((one) => one.id === id);
  if (!row)
    return (
      <Page title="Worktree" back="/worktrees">
        {hasFleet.value ? <Empty Icon={SearchX} title="This worktree is no longer here" /> : <Waiting />}
      </Page>
    );
  const stale = !machinesIn(fleet.value.sections).some(({ host, reachable }) => host === row.host && reachable);
  return (
    <div class="page agent">
      <Head title={row.name} subtitle={joined(stale ? "Out of touch" : "No agent", row.title)} back="/worktrees" />
      <Changes agent={{ ...row, stale }} />
    </div>
  );
}

export const Worktrees = ({ id }: { id?: string | undefined }): VNode =>
  id ? <Vacant key={id} id={id} /> : <AllWorktrees />;
