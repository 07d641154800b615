// Everything that needs the user, on every host, the most urgent first.
import { Bell, CheckCheck, ChevronRight, Play, X } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { agentPath } from "../../contract.ts";
import { canReach, canStart, putAway, start, stateLabel, summaryOf, withoutMarkdown } from "../state/agents.ts";
import { features } from "../state/features.ts";
import { kept } from "../state/kept.ts";
import { fleet, hasFleet, inbox, isLive, isReadOnly, session } from "../state/link.ts";
import { pushState, turnOnPush } from "../state/push.ts";
import { tellError } from "../state/receipts.ts";
import { Page } from "../ui/page.tsx";
import { Age, Button, Empty, StateMark, toneOf, Waiting } from "../ui/parts.tsx";
import { Request } from "./request.tsx";
import { Alerts, Panels, Row } from "./rows.tsx";

const [AT_A_TIME, MOST_WORKING] = [20, 8];

/** The buttons for an agent that needs the user and has no dialog. */
export function Offers({ agent }: { agent: Agent }): VNode {
  return (
    <>
      {features.map(({ Offers: Own }, index) => Own && <Own key={index} agent={agent} />)}
      {canStart(agent) && !isReadOnly.value && (
        <Button Icon={Play} disabled={!canReach(agent)} onPress={() => start(agent)}>
          Start
        </Button>
      )}
    </>
  );
}

function Card({ agent, place }: { agent: Agent; place: string }): VNode {
  const { name, dialog } = agent;
  const said =
    (agent.state === "done" && !agent.reason && withoutMarkdown(agent.last_answer ?? "")) || summaryOf(agent);
  return (
    <article class={`card item ${agent.stale ? "old" : ""}`} aria-label={name}>
      <a class="item-head" href={agentPath(agent.id)}>
        <StateMark agent={agent} />
        <div class="titles">
          <h2>{name}</h2>
          <p>
            <span class={toneOf(agent)}>{agent.stale ? "Out of touch" : stateLabel(agent)}</span> · {agent.workspace} ·{" "}
            {agent.kind}
          </p>
        </div>
        <Age at={agent.since} />
        <ChevronRight />
      </a>
      {agent.title && <p class="subject">{agent.title}</p>}
      {dialog ? (
        <Request agent={agent} dialog={dialog} place={place} />
      ) : (
        <>
          {said && said !== agent.title && <p>{said}</p>}
          <div class="buttons">
            <Offers agent={agent} />
            <a class="button" href={agentPath(agent.id)}>
              Open
            </a>
            {!isReadOnly.value && (
              <Button look="ghost last" disabled={!canReach(agent)} onPress={() => putAway(agent)}>
                Dismiss
              </Button>
            )}
          </div>
        </>
      )}
    </article>
  );
}

function PushOffer(): VNode | null {
  const declined = kept("push-declined", false);
  if (pushState.value !== "off" || declined.value) return null;
  const decline = (): void => {
    declined.value = true;
  };
  return (
    <div class="card offer">
      <Bell />
      <p>Get a notification when an agent needs you.</p>
      <Button look="small" disabled={!isLive.value} onPress={() => turnOnPush().catch(tellError)}>
        Turn on
      </Button>
      <Button look="ghost" Icon={X} label="Not now" onPress={decline} />
    </div>
  );
}

function Working(): VNode | null {
  const working = [...fleet.value.agents.values()].filter(({ state }) => state === "working" || state === "waiting");
  if (working.length === 0) return null;
  return (
    <section>
      <h2 class="label">
        Working <span>{working.length}</span>
      </h2>
      <ul class="rows">
        {working.slice(0, MOST_WORKING).map((agent) => (
          <Row key={agent.id} agent={agent} />
        ))}
      </ul>
    </section>
  );
}

function Items({ top }: { top: number }): VNode {
  const [most, setMost] = useState(AT_A_TIME);
  const items = inbox.value;
  if (items.length === 0)
    return (
      <Empty Icon={CheckCheck} title={isLive.value ? "Nothing needs you" : "Nothing needed you when last connected"}>
        <p>Requests, questions and finished work appear here.</p>
      </Empty>
    );
  // A card moves when one above it comes, goes or changes.
  let above = `${top} `;
  return (
    <>
      {items.slice(0, most).map((agent) => {
        const place = `${above}${agent.title} `;
        above = `${place}${agent.id} ${agent.dialog?.id ?? summaryOf(agent)} `;
        return <Card key={agent.id} agent={agent} place={place} />;
      })}
      {items.length > most && (
        <Button onPress={() => setMost(most + AT_A_TIME)}>Show more ({items.length - most} left)</Button>
      )}
    </>
  );
}

function Cards(): VNode {
  const notices = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  useEffect(() => {
    const watch = new ResizeObserver(([seen]) => setTop(seen?.contentRect.height ?? 0));
    if (notices.current) watch.observe(notices.current);
    return () => watch.disconnect();
  }, []);
  return (
    <div class="stack">
      <div class="stack" ref={notices}>
        <Alerts />
        <PushOffer />
      </div>
      <Items top={top} />
    </div>
  );
}

export function Inbox(): VNode {
  const count = inbox.value.length;
  const needing = count > 0 && `${plural(count, "agent")} ${count === 1 ? "needs" : "need"} you`;
  return (
    <Page title="Inbox" subtitle={needing || session.value?.machine} look="broad">
      {hasFleet.value ? (
        <div class="columns">
          <Cards />
          <div class="stack">
            <Working />
            <Panels />
          </div>
        </div>
      ) : (
        <Waiting />
      )}
    </Page>
  );
}
