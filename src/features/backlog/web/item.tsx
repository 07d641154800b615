// One item: its task, how it went, and what can be done with it.
import { ChevronsUp, FileDiff, MessageSquare, Pencil, RotateCcw, Send } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { hostOf } from "../../../client/machines.ts";
import { capital } from "../../../web/browser/state/agents.ts";
import { features } from "../../../web/browser/state/features.ts";
import { kept } from "../../../web/browser/state/kept.ts";
import { canAct, fleet, isReadOnly } from "../../../web/browser/state/link.ts";
import { useQuery } from "../../../web/browser/state/query.ts";
import { operate } from "../../../web/browser/state/receipts.ts";
import { go } from "../../../web/browser/state/router.ts";
import { DiffFiles } from "../../../web/browser/ui/diff.tsx";
import { Page } from "../../../web/browser/ui/page.tsx";
import { Age, Button, Facts, Loaded, Note } from "../../../web/browser/ui/parts.tsx";
import { Confirm, Sheet } from "../../../web/browser/ui/sheet.tsx";
import { TextBox } from "../../../web/browser/ui/text-box.tsx";
import { agentPath, runPath } from "../../../web/contract.ts";
import { backlogsIn } from "../backlogs.ts";
import type { Item } from "../protocol.ts";
import { allows, fateOf, HEADINGS, hasChanges, itemFacts, statusOf, VERBS, workOf } from "../shown.ts";
import { ItemEditor, lookOf, revisions, withNotes } from "./parts.tsx";

const change = ({ name }: Item, verb: keyof typeof VERBS): Promise<unknown> =>
  operate({
    doing: `${VERBS[verb][0]} ${name}`,
    method: `radar.backlog.${verb}`,
    params: { name },
    done: ({ notes }) => withNotes(`${VERBS[verb][1]} ${name}.`, notes),
  }).then((result) => result && verb === "remove" && go("/backlog", { replace: true }));

function Comment({ item: { name }, onClose }: { item: Item; onClose(): void }): VNode {
  const draft = kept(`backlog comment ${name}`, "");
  const type = (text = ""): void => {
    draft.value = text;
  };
  const canSend = canAct.value && draft.value.trim() !== "";
  async function send(): Promise<void> {
    onClose();
    const result = await operate({
      ...{ doing: `Sending ${name} round again`, onFound: type, method: "radar.backlog.comment" },
      params: { name, text: draft.value },
      done: ({ notes }) => withNotes(`${name} goes round again.`, notes),
    });
    if (result) type();
  }
  return (
    <Sheet title={`Send ${name} round again`} onClose={onClose}>
      <TextBox
        label="Comment"
        rows={3}
        focused
        value={draft.value}
        onChange={type}
        onSubmit={() => canSend && send()}
      />
      <Button look="primary large" Icon={Send} disabled={!canSend} onPress={send}>
        Send
      </Button>
    </Sheet>
  );
}

/** For an item whose agent is gone, and with it the page on which lines take comments. */
function Changes({ item }: { item: Item }): VNode {
  const query = useQuery("radar.worktree.diff", { name: item.worktree ?? "" }, item.tree);
  return <Loaded query={query}>{({ diff }) => <DiffFiles diff={diff} />}</Loaded>;
}

function Actions({ item }: { item: Item }): VNode {
  const [open, setOpen] = useState<"edit" | "comment" | "reject" | "remove" | null>(null);
  const close = (): void => setOpen(null);
  const { name } = item;
  const Land = features.find((feature) => feature.Land)?.Land;
  const backlog = backlogsIn(fleet.value.sections).find(({ repository }) => repository === item.repository);
  const disabled = !canAct.value;
  const toTop = (): Promise<unknown> =>
    operate({
      doing: `Moving ${name}`,
      method: "radar.backlog.move",
      params: { name, to: 1 },
      done: () => `${name} is first in the queue.`,
    });
  const giveUp = allows(item, "reject") ? "reject" : "remove";
  return (
    <>
      {Land && allows(item, "land") && <Land work={workOf(item, backlog)} />}
      {allows(item, "retry") && (
        <Button Icon={RotateCcw} disabled={disabled} onPress={() => change(item, "retry")}>
          Retry
        </Button>
      )}
      {allows(item, "comment") && (
        <Button Icon={MessageSquare} disabled={disabled} onPress={() => setOpen("comment")}>
          Comment
        </Button>
      )}
      {allows(item, "edit") && (
        <Button Icon={Pencil} disabled={disabled} onPress={() => setOpen("edit")}>
          Edit
        </Button>
      )}
      {allows(item, "move") && (
        <Button Icon={ChevronsUp} disabled={disabled} onPress={toTop}>
          Do first
        </Button>
      )}
      <Button look="ghost last" disabled={disabled} onPress={() => setOpen(giveUp)}>
        {capital(giveUp)}
      </Button>
      {open === "edit" && <ItemEditor item={item} onClose={close} />}
      {open === "comment" && <Comment item={item} onClose={close} />}
      {(open === "reject" || open === "remove") && (
        <Confirm
          title={`${capital(open)} ${name}?`}
          verb={capital(open)}
          look="danger"
          onClose={close}
          onConfirm={() => change(item, open)}
        >
          <p>{fateOf(item, open)}</p>
        </Confirm>
      )}
    </>
  );
}

function Shown({ item }: { item: Item }): VNode {
  const { text, run, history } = item;
  const agent = fleet.value.agents.get(item.agent ?? "");
  const status = statusOf({ ...item, note: null });
  return (
    <>
      {status && <Note tone={lookOf(item).tone}>{capital(status)}</Note>}
      {workOf(item, undefined).warnings.map((warning) => (
        <Note key={warning} tone="warning">
          {capital(warning)}
        </Note>
      ))}
      <div class="card item">
        <p class="asked">{text}</p>
        <div class="buttons">
          {agent && hasChanges(item) && (
            <a class="button" href={`${agentPath(agent.id)}/changes`}>
              <FileDiff /> Review
            </a>
          )}
          {!isReadOnly.value && <Actions item={item} />}
        </div>
      </div>
      {itemFacts(item).some(([, value]) => value) && (
        <div class="card">
          <Facts facts={itemFacts(item)} />
        </div>
      )}
      {run && (
        <div class="buttons">
          <a class="button" href={runPath(run)}>
            See its checks
          </a>
          {agent && (
            <a class="button" href={agentPath(agent.id)}>
              Open its agent
            </a>
          )}
        </div>
      )}
      {!agent && hasChanges(item) && <Changes item={item} />}
      {history.length > 0 && (
        <ul class="rows" aria-label="History">
          {history.toReversed().map(({ at, what }) => (
            <li key={at + what} class="entry tall">
              <span class="titles">{capital(what)}</span>
              <Age at={at} />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

export function ItemPage({ name }: { name: string }): VNode {
  const query = useQuery("radar.backlog.get", { name }, revisions(hostOf(name)));
  const known = query.data?.item;
  const subtitle = known && <span class={lookOf(known).tone}>{HEADINGS[known.state]}</span>;
  return (
    <Page title={name} subtitle={subtitle} back="/backlog">
      <Loaded query={query}>{({ item }) => <Shown item={item} />}</Loaded>
    </Page>
  );
}
