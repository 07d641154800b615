// Agents as rows. A row is drawn again only when its agent changes, and laid out only while it is in sight.
import { Component, type VNode } from "preact";
import type { Agent } from "../../../protocol/views.ts";
import { agentPath } from "../../contract.ts";
import { stateLabel, summaryOf } from "../state/agents.ts";
import { features } from "../state/features.ts";
import { Age, StateMark, toneOf } from "../ui/parts.tsx";

export function Figures({ agent }: { agent: Agent }): VNode {
  return (
    <span class="figures">{features.map(({ Figures: Own }, index) => Own && <Own key={index} agent={agent} />)}</span>
  );
}

interface RowProps {
  agent: Agent;
  current?: boolean;
}

export class Row extends Component<RowProps> {
  override shouldComponentUpdate({ agent, current }: RowProps): boolean {
    return agent !== this.props.agent || current !== this.props.current;
  }

  render({ agent, current }: RowProps): VNode {
    const summary = summaryOf(agent);
    return (
      <li>
        <a class={`row ${agent.stale ? "old" : ""}`} href={agentPath(agent.id)} aria-current={current || undefined}>
          <StateMark agent={agent} />
          <span class="name">
            <b>{agent.name}</b> <span class="kind">{agent.kind}</span>
          </span>
          <span class="doing">
            <span class={toneOf(agent)}>{agent.stale ? "Out of touch" : stateLabel(agent)}</span>
            {agent.queued > 0 && ` · ${agent.queued} queued`}
            {summary && ` · ${summary}`}
          </span>
          <Figures agent={agent} />
          <Age at={agent.since} />
        </a>
      </li>
    );
  }
}

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/** By workspace, and then by age, so that a row stays where it is whatever its state. */
export function Groups({ agents, current }: { agents: Iterable<Agent>; current?: string }): VNode {
  const groups = new Map<string, Agent[]>();
  for (const agent of agents) {
    const name = agent.host === "local" ? agent.workspace : `${agent.host} / ${agent.workspace}`;
    const group = groups.get(name) ?? [];
    groups.set(name, group);
    group.push(agent);
  }
  return (
    <>
      {[...groups]
        .sort(([a], [b]) => byName(a, b))
        .map(([name, group]) => (
          <section key={name}>
            <h2 class="label">
              {name || "Elsewhere"} <span>{group.length}</span>
            </h2>
            <ul class="rows">
              {group
                .sort((a, b) => (a.created_at < b.created_at ? -1 : a.created_at > b.created_at ? 1 : 0))
                .map((agent) => (
                  <Row key={agent.id} agent={agent} current={agent.id === current} />
                ))}
            </ul>
          </section>
        ))}
    </>
  );
}

export const Alerts = (): VNode => <>{features.map(({ Alerts: Own }, index) => Own && <Own key={index} />)}</>;
export const Panels = (): VNode => <>{features.map(({ Panel }, index) => Panel && <Panel key={index} />)}</>;
