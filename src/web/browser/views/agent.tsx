// One agent: its tabs, and beneath them whatever it needs of the user.
import { Bell, BellOff, CheckCheck, Ellipsis, Hand, type LucideIcon, Play, Power, SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { hasEnded, needsYou, shownState } from "../../../model/state.ts";
import { joined, workersFate } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { agentPath } from "../../contract.ts";
import { canReach, canStart, interrupt, putAway, start, stateLabel, stop, summaryOf } from "../state/agents.ts";
import { type AgentTab, features } from "../state/features.ts";
import { fleet, hasFleet, isReadOnly } from "../state/link.ts";
import { operate } from "../state/receipts.ts";
import { segments } from "../state/router.ts";
import { isVeryWide } from "../state/width.ts";
import { Head, Page, Scroller } from "../ui/page.tsx";
import { Button, Empty, Note, Tabs, toneOf, Waiting } from "../ui/parts.tsx";
import { Confirm, Sheet } from "../ui/sheet.tsx";
import { Composer, Queue } from "./composer.tsx";
import { Details } from "./details.tsx";
import { Offers } from "./inbox.tsx";
import { Request } from "./request.tsx";
import { Figures, Groups } from "./rows.tsx";
import { Screen } from "./screen.tsx";

const SCREEN: AgentTab = { path: "screen", label: "Screen", View: Screen };
const DETAILS: AgentTab = { path: "details", label: "Details", View: Details, alone: true };

function Menu({ agent }: { agent: Agent }): VNode {
  const [open, setOpen] = useState<"menu" | "stop" | null>(null);
  const { id, name, muted = false, state } = agent;
  const close = (): void => setOpen(null);
  const mute = (): unknown =>
    operate({
      doing: `${muted ? "Unmuting" : "Muting"} ${name}`,
      method: "radar.attention.mute",
      params: { agent: id, muted: !muted },
      done: () => `${muted ? "Unmuted" : "Muted"} ${name}.`,
    });
  const actions: [offered: boolean, LucideIcon, string, () => unknown][] = [
    [state === "working" || !!agent.dialog, Hand, "Interrupt", () => interrupt(agent)],
    [needsYou(agent) && !agent.snoozed, CheckCheck, "Dismiss from the inbox", () => putAway(agent)],
    [true, muted ? Bell : BellOff, muted ? "Unmute" : "Mute", mute],
    [canStart(agent), Play, "Start", () => start(agent)],
    [!canStart(agent), Power, "Stop", () => setOpen("stop")],
  ];
  return (
    <>
      <Button look="ghost" Icon={Ellipsis} label="Actions" onPress={() => setOpen("menu")} />
      {open === "menu" && (
        <Sheet title={name} onClose={close}>
          <div class="options">
            {actions.map(
              ([offered, Icon, label, act]) =>
                offered && (
                  <Button
                    key={label}
                    look="option"
                    Icon={Icon}
                    disabled={!canReach(agent)}
                    onPress={() => [close(), act()]}
                  >
                    {label}
                  </Button>
                ),
            )}
          </div>
        </Sheet>
      )}
      {open === "stop" && (
        <Confirm title={`Stop ${name}?`} verb="Stop" look="danger" onClose={close} onConfirm={() => stop(agent)}>
          <p>Its process ends. Its files stay, and you can start it again. {workersFate(agent.lineage?.workers)}</p>
        </Confirm>
      )}
    </>
  );
}

function Dock({ agent }: { agent: Agent }): VNode {
  const { dialog, state } = agent;
  const isStuck = !dialog && (state === "blocked" || shownState(agent) === "failed" || canStart(agent));
  return (
    <div class="dock">
      {dialog && (
        <section class="card asking" aria-label="Request">
          <Request agent={agent} dialog={dialog} place={String(agent.queued)} />
        </section>
      )}
      {isStuck && (
        <div class="stuck">
          <Note tone={toneOf(agent)}>{joined(stateLabel(agent), toneOf(agent) !== "quiet" && summaryOf(agent))}</Note>
          <div class="buttons even">
            <Offers agent={agent} />
          </div>
        </div>
      )}
      {shownState(agent) === "done" && (
        <div class="buttons even">
          <Offers agent={agent} />
          {!isReadOnly.value && (
            <Button Icon={CheckCheck} disabled={!canReach(agent)} onPress={() => putAway(agent)}>
              Dismiss
            </Button>
          )}
        </div>
      )}
      <Queue agent={agent} />
      {!isReadOnly.value && (!hasEnded(state) || agent.asleep) && <Composer agent={agent} />}
    </div>
  );
}

function Shown({ agent }: { agent: Agent }): VNode {
  const all = [...features.flatMap((feature) => feature.tabs ?? []), SCREEN, DETAILS];
  const fits = ({ has }: AgentTab): boolean => has?.(agent) ?? true;
  // Which tabs it has can change as it starts, and the first must not be swapped under the reader.
  const [first] = useState(all.find((one) => fits(one) && !one.alone) ?? SCREEN);
  const tab = all.find(({ path }) => path === segments.value[2]) ?? first;
  const tabs = all.filter((one) => one === tab || fits(one));
  const { View, alone } = tab;
  const subtitle = (
    <>
      <span class={toneOf(agent)}>{agent.stale ? "Out of touch" : stateLabel(agent)}</span> ·{" "}
      {joined(agent.workspace, agent.kind, agent.model)}
    </>
  );
  return (
    <div class={`page agent ${agent.stale ? "old" : ""}`}>
      <Head title={agent.name} subtitle={subtitle} back="/">
        <Figures agent={agent} />
        {!isReadOnly.value && <Menu agent={agent} />}
      </Head>
      <Tabs
        label="Views of this agent"
        look="tabs"
        tabs={tabs.map((one) => [one.label, `${agentPath(agent.id)}/${one.path}`, one === tab])}
      />
      <View agent={agent} />
      {!alone && <Dock agent={agent} />}
    </div>
  );
}

export function AgentPage({ id = "" }: { id?: string | undefined }): VNode {
  const { agents } = fleet.value;
  const agent = agents.get(id) ?? [...agents.values()].find(({ name }) => name === id);
  return (
    <div class="split">
      {isVeryWide.value && (
        <nav class="siblings" aria-label="Agents">
          <Scroller name="siblings">
            <Groups agents={agents.values()} current={agent?.id} />
          </Scroller>
        </nav>
      )}
      {agent ? (
        <Shown key={agent.id} agent={agent} />
      ) : (
        <Page title="Agent" back="/">
          {hasFleet.value ? (
            <Empty Icon={SearchX} title="This agent is no longer here">
              <p>It was finished or forgotten.</p>
            </Empty>
          ) : (
            <Waiting />
          )}
        </Page>
      )}
    </div>
  );
}
