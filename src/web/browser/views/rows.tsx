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

const byAge = (a: Agent, b: Agent): number => Number(a.created_at > b.created_at) - Number(a.created_at < b.created_at);

/** Watching whether each of a thousand rows is in sight would itself take most of a frame. */
const BLOCK = 20;

function Rows({ agents, current }: { agents: Agent[]; current: string | undefined }): VNode {
  const blocks = Array.from({ length: Math.ceil(agents.length / BLOCK) }, (_, at) =>
    agents.slice(at * BLOCK, (at + 1) * BLOCK),
  );
  return (
    <div class="rows">
      {blocks.map((block, at) => (
        <ul key={at} class="some" style={{ "--count": String(block.length) }}>
          {block.map((agent) => (
            <Row key={agent.id} agent={agent} current={agent.id === current} />
          ))}
        </ul>
      ))}
    </div>
  );
}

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
            <Rows agents={group.sort(byAge)} current={current} />
          </section>
        ))}
    </>
  );
}

export const Alerts = (): VNode => <>{features.map(({ Alerts: Own }, index) => Own && <Own key={index} />)}</>;
export const Panels = (): VNode => <>{features.map(({ Panel }, index) => Panel && <Panel key={index} />)}</>;
