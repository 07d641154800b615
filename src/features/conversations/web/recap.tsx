// What each agent did while the user was away.
import { ChevronRight, NotebookText } from "lucide-preact";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { durationMs } from "../../../model/since.ts";
import { joined } from "../../../model/words.ts";
import { useQuery } from "../../../web/browser/state/query.ts";
import { parameter } from "../../../web/browser/state/router.ts";
import { Markdown } from "../../../web/browser/ui/markdown.tsx";
import { Page } from "../../../web/browser/ui/page.tsx";
import { Empty, Loaded, Note, StateMark, Tabs } from "../../../web/browser/ui/parts.tsx";
import { agentPath } from "../../../web/contract.ts";
import { type AgentRecap, DEFAULT_SINCE } from "../model/recap.ts";
import { backlogSummary, itemWords } from "../model/recap-backlog.ts";
import { type RecapRow, recapRows, recapSummary } from "../model/recap-words.ts";

const SPANS = { "1h": "Hour", "8h": "8 hours", "24h": "Day", "7d": "Week" };
const MOST_OF_EACH = 3;
const TONES = { subtle: "quiet", error: "bad", warning: "warning" };

function Card({ agent }: { agent: AgentRecap }): VNode {
  // A row with no label goes on from the one before.
  const groups: RecapRow[][] = [];
  for (const row of recapRows(agent, MOST_OF_EACH).flat())
    if (row.label || groups.length === 0) groups.push([row]);
    else groups.at(-1)?.push(row);
  return (
    <article class="card item" aria-label={agent.name}>
      <a class="item-head" href={agentPath(agent.id)}>
        <StateMark agent={agent} />
        <div class="titles">
          <h2>{agent.name}</h2>
          <p>{joined(agent.kind, agent.title)}</p>
        </div>
        <ChevronRight />
      </a>
      <dl class="facts close">
        {groups.map((rows, index) => (
          <div key={index}>
            <dt>{rows[0]?.label}</dt>
            <dd>
              {rows.map(({ label, text, tone }, at) =>
                label === "answered" ? (
                  <Markdown key={at} text={text} />
                ) : (
                  <p key={at} class={tone && TONES[tone]}>
                    {text}
                  </p>
                ),
              )}
            </dd>
          </div>
        ))}
      </dl>
    </article>
  );
}

export function Recap(): VNode {
  const span = parameter("since") ?? DEFAULT_SINCE;
  const since = useMemo(() => Math.max(0, Date.now() - (durationMs(span) ?? durationMs(DEFAULT_SINCE) ?? 0)), [span]);
  const query = useQuery("radar.recap", { since });
  return (
    <Page title="Recap" subtitle="What happened while you were away">
      <Tabs
        label="Since"
        look="segments"
        tabs={Object.entries(SPANS).map(([key, label]) => [label, `/recap?since=${key}`, key === span])}
      />
      <Loaded query={query}>
        {({ recap }) => (
          <>
            <p class="hint">{recapSummary(recap)}</p>
            {recap.problems.map((problem) => (
              <Note key={problem} tone="warning">
                {problem}
              </Note>
            ))}
            {recap.backlog && (
              <article class="card item" aria-label="Backlog">
                <h2>{backlogSummary(recap.backlog, 3)}</h2>
                {recap.backlog.map((item) => (
                  <p key={item.name} class={item.state === "failed" ? "bad" : undefined}>
                    {itemWords(item)}
                  </p>
                ))}
              </article>
            )}
            {recap.agents.map((agent) => (
              <Card key={agent.id} agent={agent} />
            ))}
            {recap.agents.length === 0 && !recap.backlog && <Empty Icon={NotebookText} title="Nothing to tell" />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
