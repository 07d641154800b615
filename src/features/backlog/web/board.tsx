// One project's backlog, by state.
import { ArrowDown, ArrowUp, Pause, Play, Plus, SquareKanban } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { gapsIn, hostOf, nameOn, onHost } from "../../../client/machines.ts";
import { joined, plural } from "../../../model/words.ts";
import { capital } from "../../../web/browser/state/agents.ts";
import { call, canAct, fleet, isReadOnly } from "../../../web/browser/state/link.ts";
import { useQuery } from "../../../web/browser/state/query.ts";
import { operate, tellError } from "../../../web/browser/state/receipts.ts";
import { parameter } from "../../../web/browser/state/router.ts";
import { Page } from "../../../web/browser/ui/page.tsx";
import { Button, Counts, Empty, Loaded, Mark, Missing, Note, Switch, Tabs } from "../../../web/browser/ui/parts.tsx";
import { Confirm } from "../../../web/browser/ui/sheet.tsx";
import { itemPath } from "../../../web/contract.ts";
import { backlogsIn } from "../backlogs.ts";
import type { Backlog, Item, ItemState } from "../protocol.ts";
import { backlogWords, byState, costOf, HEADINGS, START_HELP, statusOf, stepOf, warningOf } from "../shown.ts";
import { ItemPage } from "./item.tsx";
import { ItemEditor, lookOf, revisions, withNotes } from "./parts.tsx";

const AT_A_TIME = 25;
/** Side by side on a wide screen: what is under way, and the rest. */
const COLUMNS: ItemState[][] = [
  ["review", "failed", "landing", "running"],
  ["queued", "landed", "cancelled"],
];

function Row({ item, queue }: { item: Item; queue: Item[] | null }): VNode {
  const { name, text, changes } = item;
  const [status, look] = [statusOf(item), lookOf(item)];
  const arrow = (step: 1 | -1): VNode => {
    const to = queue && stepOf(queue, item, step);
    return (
      <Button
        look="ghost"
        Icon={step < 0 ? ArrowUp : ArrowDown}
        label={`Move ${name} ${step < 0 ? "up" : "down"}`}
        disabled={!to || !canAct.value}
        onPress={() => call("radar.backlog.move", { name, ...to?.place }).catch(tellError)}
      />
    );
  };
  return (
    <li class="task">
      <a class="entry" href={itemPath(name)}>
        <Mark {...look} />
        <div class="titles">
          <b>{name}</b>
          <p>{text}</p>
          {status && (
            <p class="status">
              <span class={warningOf(item) ? "warning" : ["bad", "warning"].includes(look.tone) ? look.tone : ""}>
                {capital(status)}
              </span>
            </p>
          )}
        </div>
        <span class="age">
          {changes && <Counts {...changes} />}
          <span>{costOf(item)}</span>
        </span>
      </a>
      {queue && [arrow(-1), arrow(1)]}
    </li>
  );
}

function Group({ state, items }: { state: ItemState; items: Item[] }): VNode {
  const [most, setMost] = useState(state === "landed" || state === "cancelled" ? 5 : AT_A_TIME);
  const queue = state === "queued" && items.length > 1 && !isReadOnly.value ? items : null;
  return (
    <section aria-label={HEADINGS[state]}>
      <h2 class="label">
        {HEADINGS[state]} <span>{items.length}</span>
      </h2>
      <ul class="rows">
        {items.slice(0, most).map((item) => (
          <Row key={item.name} item={item} queue={queue} />
        ))}
      </ul>
      {items.length > most && (
        <Button look="ghost" onPress={() => setMost(most + AT_A_TIME)}>
          Show more ({items.length - most} left)
        </Button>
      )}
    </section>
  );
}

function StartOrPause({ backlog: { name, repository: cwd, state, counts } }: { backlog: Backlog }): VNode {
  const [asking, setAsking] = useState<{ land: boolean } | null>(null);
  const change = (method: "radar.backlog.start" | "radar.backlog.pause", how: object = {}): Promise<unknown> =>
    operate({
      doing: `${state === "paused" ? "Starting" : "Pausing"} ${name}`,
      method,
      params: { cwd, ...how },
      done: ({ backlog, notes }) => withNotes(`The backlog of ${name} is ${backlog.state}.`, notes),
    });
  return (
    <>
      <Button
        Icon={state === "paused" ? Play : Pause}
        disabled={!canAct.value}
        onPress={() => (state === "paused" ? setAsking({ land: false }) : change("radar.backlog.pause"))}
      >
        {state === "paused" ? "Start" : "Pause"}
      </Button>
      {asking && (
        <Confirm
          title={`Start ${name}?`}
          verb="Start"
          onClose={() => setAsking(null)}
          onConfirm={() => change("radar.backlog.start", asking)}
        >
          <p>
            {plural(counts.queued, "item")} queued. Each gets an agent and a worktree, and runs until the checks pass.
          </p>
          <Switch
            label="Land what passes"
            help={START_HELP}
            checked={asking.land}
            onChange={(land) => setAsking({ land })}
          />
        </Confirm>
      )}
    </>
  );
}

function AllItems(): VNode {
  const { sections, agents } = fleet.value;
  const backlogs = backlogsIn(sections);
  const backlog =
    backlogs.find(({ repository }) => repository === parameter("project")) ??
    backlogs.find(({ counts }) => counts.review > 0) ??
    backlogs[0];
  const machine = hostOf(backlog?.repository ?? "");
  const query = useQuery("radar.backlog.list", onHost(machine), revisions(machine));
  const gaps = gapsIn(sections, "backlog");
  const [adding, setAdding] = useState(false);
  const known = [...agents.values()].flatMap(({ host, git }) => (git ? nameOn(host, git.source ?? git.root) : []));
  const projects = [...new Set([...(backlog ? [backlog, ...backlogs] : []).map((one) => one.repository), ...known])];
  return (
    <Page title="Backlog" subtitle={backlog && joined(backlog.name, backlogWords(backlog))} look="broad">
      {backlogs.length > 1 && (
        <Tabs
          label="Projects"
          look="segments"
          tabs={backlogs.map((one) => [
            one.name,
            `/backlog?project=${encodeURIComponent(one.repository)}`,
            one === backlog,
          ])}
        />
      )}
      {!isReadOnly.value && (
        <div class="buttons">
          <Button look="primary" Icon={Plus} disabled={!canAct.value} onPress={() => setAdding(true)}>
            Add an item
          </Button>
          {backlog && <StartOrPause key={backlog.repository} backlog={backlog} />}
        </div>
      )}
      <Missing lines={gaps} />
      {backlog?.waits_for && <Note tone="warning">Nothing starts: it waits for {backlog.waits_for}</Note>}
      <Loaded query={query}>
        {({ items }) => {
          const groups = byState(items.filter(({ repository }) => repository === backlog?.repository));
          return groups.length === 0 ? (
            <Empty
              Icon={SquareKanban}
              title={!backlog && gaps.length > 0 ? "This machine has no backlog" : "The backlog is empty"}
            >
              <p>Each item gets an agent and a worktree, and runs until the project's checks pass.</p>
            </Empty>
          ) : (
            <div class="board">
              {COLUMNS.map((states) => (
                <div class="stack" key={states[0]}>
                  {groups.map(
                    ([state, held]) => states.includes(state) && <Group key={state} state={state} items={held} />,
                  )}
                </div>
              ))}
            </div>
          );
        }}
      </Loaded>
      {adding && <ItemEditor projects={projects} onClose={() => setAdding(false)} />}
    </Page>
  );
}

export const Board = ({ id }: { id?: string | undefined }): VNode =>
  id ? <ItemPage key={id} name={id} /> : <AllItems />;
