// An agent's diff, the comments on it, and the way to finish. The diff never changes under its reader.
import { FileDiff, GitBranch, RefreshCw, Send } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type Diff, patchLines } from "../../../model/diff.ts";
import { joined, plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { canReach, capital } from "../../../web/browser/state/agents.ts";
import { features } from "../../../web/browser/state/features.ts";
import { kept } from "../../../web/browser/state/kept.ts";
import { call, isReadOnly } from "../../../web/browser/state/link.ts";
import { useQuery } from "../../../web/browser/state/query.ts";
import { deliveryOutcome, followDelivery, operate } from "../../../web/browser/state/receipts.ts";
import { type Commenting, DiffFiles } from "../../../web/browser/ui/diff.tsx";
import { Scroller } from "../../../web/browser/ui/page.tsx";
import { Button, Counts, Empty, Loaded, Note } from "../../../web/browser/ui/parts.tsx";
import { Confirm, Sheet } from "../../../web/browser/ui/sheet.tsx";
import { TextBox } from "../../../web/browser/ui/text-box.tsx";
import { isAt, type Place, placeOf, placeWords } from "../model/places.ts";
import type { KeptComment } from "../model/review.ts";
import { gitWarnings } from "../model/words.ts";
import { Finish } from "./finish.tsx";

/** A new comment has only its place. */
type Edited = Place & Partial<KeptComment>;

const NONE: KeptComment[] = [];
const STATES = { unsent: "", queued: "Queued for the agent", unconfirmed: "Sent, and it may not have arrived" };

function Editor({ agent, comment, onClose }: { agent: Agent; comment: Edited; onClose(): void }): VNode {
  const { id, path, line, side, quote } = comment;
  const draft = kept<string | null>(`comment ${agent.id} ${id ?? [path, line, side]}`, null);
  const text = draft.value ?? comment.text ?? "";
  const type = (typed: string | null): void => {
    draft.value = typed;
  };
  /** With no text, it is deleted. */
  async function save(saved: string): Promise<void> {
    onClose();
    const result = await operate({
      doing: "Saving the comment",
      onFound: () => type(null),
      method: "radar.review.comment",
      params: { name: agent.id, id, path, line, side, quote, text: saved },
      done: () => (saved ? "Saved the comment. It is not sent yet." : "Deleted the comment."),
    });
    if (result) type(null);
  }
  const canSave = text.trim() !== "" && canReach(agent);
  return (
    <Sheet title={placeWords(comment)} onClose={onClose}>
      {quote?.trim() && <p class="quoted exact">{quote.trim().slice(0, 300)}</p>}
      <TextBox label="Comment" rows={3} focused value={text} onChange={type} onSubmit={() => canSave && save(text)} />
      <div class="buttons even">
        <Button onPress={() => (id ? save("") : [type(null), onClose()])}>{id ? "Delete" : "Cancel"}</Button>
        <Button look="primary" disabled={!canSave} onPress={() => save(text)}>
          Save comment
        </Button>
      </div>
    </Sheet>
  );
}

interface HeldDiff {
  diff: Diff | undefined;
  error: string | undefined;
  /** Set while there is a newer one. */
  showNewer: (() => void) | null;
  isCurrent(): Promise<boolean>;
}

const isSame = (a: Diff, b: Diff): boolean =>
  a.patch === b.patch && JSON.stringify(a.files) === JSON.stringify(b.files);

/** A newer diff waits until the reader asks for it, unless they have nothing to read. */
function useHeldDiff({ id, git }: Agent): HeldDiff {
  const [checks, setChecks] = useState(0);
  const { data, error } = useQuery("radar.worktree.diff", { name: id }, `${git?.revision} ${checks}`);
  const [held, hold] = useState<{ diff: Diff; despite?: Diff | undefined }>();
  const latest = data?.diff;
  const diff = held?.diff.files.length ? held.diff : (latest ?? held?.diff);
  useLayoutEffect(() => {
    if (diff && diff !== held?.diff) hold({ diff });
  }, [diff]);
  async function isCurrent(): Promise<boolean> {
    const fresh = (await call("radar.worktree.diff", { name: id })).diff;
    if (diff && isSame(diff, fresh)) return true;
    // What was last read is older still.
    hold({ diff: fresh, despite: latest });
    setChecks(checks + 1);
    return false;
  }
  const isBehind = diff && latest && latest !== held?.despite && !isSame(diff, latest);
  return { diff, error, isCurrent, showNewer: isBehind ? () => hold({ diff: latest }) : null };
}

export function Changes({ agent }: { agent: Agent }): VNode {
  const { id, name, git } = agent;
  const [editing, setEditing] = useState<Edited | null>(null);
  const { diff, error, showNewer, isCurrent } = useHeldDiff(agent);
  // The daemon keeps them, so the dashboard and every device have the same.
  const review = useQuery(
    "radar.review.get",
    agent.review ? { name: id } : null,
    `${agent.review?.revision} ${git?.revision}`,
  );
  const comments = review.data?.review.comments ?? NONE;
  const due = comments.filter(({ state }) => state !== "queued");
  const unsent = due.filter(({ state }) => state === "unsent");
  const [asking, setAsking] = useState(false);

  const bubble = (comment: KeptComment, label = ""): VNode => (
    <button
      type="button"
      class="comment"
      key={comment.id}
      disabled={comment.state === "queued" || isReadOnly.value}
      onClick={() => setEditing(comment)}
    >
      <small>{joined(label, STATES[comment.state])}</small>
      {comment.text}
    </button>
  );
  const files = useMemo(() => {
    if (!diff) return null;
    const places = comments.length > 0 ? patchLines(diff.patch, diff.files).map(placeOf) : [];
    // Their lines are not on show. They are still sent, so they must still be seen.
    const astray = comments.filter((one) => !places.some((place) => isAt(one, place)));
    const commenting: Commenting = {
      below: (line) => comments.filter((one) => isAt(one, placeOf(line))).map((one) => bubble(one)),
      onPick: isReadOnly.value ? undefined : (line) => setEditing(placeOf(line)),
    };
    return (
      <>
        {astray.map((comment) => bubble(comment, placeWords(comment)))}
        <DiffFiles diff={diff} commenting={commenting} />
      </>
    );
  }, [diff, comments]);

  async function send(again: boolean): Promise<void> {
    const result = await operate({
      doing: `Sending comments to ${name}`,
      method: "radar.review.send",
      params: { name: id, again },
      done: ({ sent, delivery }) => deliveryOutcome(plural(sent, "comment"), delivery),
    });
    if (result) followDelivery(plural(result.sent, "comment"), id, result.delivery);
  }

  return (
    <>
      <Scroller name={`changes ${id}`} look="roomy">
        {git &&
          gitWarnings(git).map(({ text, severe }) => (
            <Note key={text} tone={severe ? "warning" : "quiet"}>
              {capital(text)}
            </Note>
          ))}
        <Loaded query={{ error, data: diff }}>
          {({ branch, base, base_commit, files: changed, added, removed }) =>
            changed.length === 0 ? (
              <Empty Icon={FileDiff} title="No changes" />
            ) : (
              <p class="branch">
                <GitBranch />
                <span class="path">
                  {branch ?? "detached"} against {base ?? base_commit.slice(0, 8)}
                </span>
                {plural(changed.length, "file")} <Counts added={added} removed={removed} />
              </p>
            )
          }
        </Loaded>
        {review.error && diff && <Note tone="bad">{review.error}</Note>}
        {files}
      </Scroller>
      <div class="dock bar">
        <div class="buttons even">
          {showNewer && (
            <Button Icon={RefreshCw} onPress={showNewer}>
              Show newer changes
            </Button>
          )}
          {due.length > 0 && !isReadOnly.value && (
            <Button
              look="primary"
              Icon={Send}
              disabled={!canReach(agent)}
              onPress={() => (unsent.length > 0 ? send(false) : setAsking(true))}
            >
              {unsent.length > 0 ? `Send ${plural(unsent.length, "comment")}` : "Send again"}
            </Button>
          )}
          {diff && git?.worktree && !isReadOnly.value && (
            <>
              {!agent.item && <Finish agent={agent} unsent={due.length} isCurrent={isCurrent} />}
              {features.map(
                ({ AfterReview: Own }, index) => Own && <Own key={index} agent={agent} isCurrent={isCurrent} />,
              )}
            </>
          )}
        </div>
      </div>
      {asking && (
        <Confirm
          title={`Send ${plural(due.length, "comment")} again?`}
          verb="Send again"
          onClose={() => setAsking(false)}
          onConfirm={() => send(true)}
        >
          <p>Radar could not tell whether {name} got the last prompt with comments. Look at its screen first.</p>
        </Confirm>
      )}
      {editing && <Editor agent={agent} comment={editing} onClose={() => setEditing(null)} />}
    </>
  );
}
