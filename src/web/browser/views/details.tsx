// An agent's facts, and the receipts of what was last done to it.
import type { VNode } from "preact";
import { joined } from "../../../model/words.ts";
import type { Agent, Operation } from "../../../protocol/views.ts";
import { capital, shortPath, stateLabel } from "../state/agents.ts";
import { ago } from "../state/clock.ts";
import { type Fact, features } from "../state/features.ts";
import { useQuery } from "../state/query.ts";
import { Scroller } from "../ui/page.tsx";
import { Age, Facts } from "../ui/parts.tsx";

function Receipt({ method, state, outcome, delivery, message, asked_by, requested_at }: Operation): VNode {
  const result = delivery?.status ?? outcome ?? state;
  const tone = result === "refused" ? "bad" : ["completed", "observed", "accepted"].includes(result) ? "good" : "quiet";
  return (
    <li class="entry">
      <div class="titles">
        <b>{capital((method.split(".").at(-1) ?? "").replaceAll("_", " "))}</b>
        <p>{joined(asked_by?.name ?? (asked_by && `By a ${asked_by.type}`), message)}</p>
      </div>
      <span class={`tag ${tone}`}>{result}</span>
      <Age at={requested_at} />
    </li>
  );
}

export function Details({ agent }: { agent: Agent }): VNode {
  const { data } = useQuery("radar.op.list", { agent: agent.id, limit: 10 }, `${agent.since} ${agent.queued}`);
  const facts: Fact[] = [
    ["state", joined(stateLabel(agent), agent.detail)],
    ["agent", joined(agent.kind, agent.model, agent.thinking)],
    ["host", agent.host === "local" ? null : agent.host],
    ["folder", agent.host === "local" ? shortPath(agent.cwd) : agent.cwd],
    ...features.flatMap((feature) => feature.facts?.(agent) ?? []),
    ["launched", ago(agent.created_at)],
  ];
  return (
    <Scroller name={`details ${agent.id}`}>
      <div class="card">
        <Facts facts={facts} />
      </div>
      {!!data?.operations.length && (
        <section>
          <h2 class="label">Receipts</h2>
          <ul class="rows">
            {data.operations.toReversed().map((operation) => (
              <Receipt key={operation.id} {...operation} />
            ))}
          </ul>
        </section>
      )}
    </Scroller>
  );
}
