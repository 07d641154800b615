// An agent's diff, the comments on it, and the way to finish. The diff never changes under its reader.
import { FileDiff, GitBranch, RefreshCw, Send } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type Diff, type PatchLine, patchLines } from "../../../model/diff.ts";
import { plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { canReach, capital } from "../../../web/browser/state/agents.ts";
import { kept } from "../../../web/browser/state/kept.ts";
import { call, isReadOnly, requestId } from "../../../web/browser/state/link.ts";
import { useQuery } from "../../../web/browser/state/query.ts";
import { deliveryOutcome, followDelivery, isTaken, operate } from "../../../web/browser/state/receipts.ts";
import { type Commenting, DiffFiles } from "../../../web/browser/ui/diff.tsx";
import { Scroller } from "../../../web/browser/ui/page.tsx";
import { Button, Counts, Empty, Loaded, Note } from "../../../web/browser/ui/parts.tsx";
import { Sheet } from "../../../web/browser/ui/sheet.tsx";
import { TextBox } from "../../../web/browser/ui/text-box.tsx";
import { isAt, type Place, placeOf, placeWords } from "../model/places.ts";
import type { ReviewComment } from "../model/types.ts";
import { gitWarnings } from "../model/words.ts";
import { Finish } from "./finish.tsx";

interface Review {
  comments: ReviewComment[];
  /** Of a try to send these very comments, while nobody knows what came of it. */
  id?: string;
}

const NO_REVIEW: Review = { comments: [] };

interface EditorProps {
  place: Place;
  text: string;
  /** With no text, the comment is removed. */
  onDone(text: string): void;
}

function Editor({ place, text: before, onDone }: EditorProps): VNode {
  const [text, setText] = useState(before);
  // Closing it keeps what was typed.
  const done = (): void => onDone(text);
  return (
    <Sheet title={placeWords(place)} onClose={done}>
      {place.quote?.trim() && <p class="quoted exact">{place.quote.trim().slice(0, 300)}</p>}
      <TextBox label="Comment" rows={3} focused value={text} onChange={setText} onSubmit={done} />
      <div class="buttons even">
        <Button onPress={() => onDone("")}>{before ? "Delete" : "Cancel"}</Button>
        <Button look="primary" disabled={!text.trim()} onPress={done}>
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
  const review = kept(`review ${id}`, NO_REVIEW);
  const { comments } = review.value;
  const [editing, setEditing] = useState<Place | null>(null);
  const { diff, error, showNewer, isCurrent } = useHeldDiff(agent);

  const bubble = (comment: ReviewComment, label = ""): VNode => (
    <button type="button" class="comment" key={placeWords(comment)} onClick={() => setEditing(comment)}>
      {label && <small>{label}</small>}
      {comment.text}
    </button>
  );
  const files = useMemo(() => {
    const below = (line: PatchLine): VNode | null => {
      const comment = comments.find((one) => isAt(one, placeOf(line)));
      return comment ? bubble(comment) : null;
    };
    const commenting: Commenting = { below, onPick: (line) => setEditing(placeOf(line)) };
    return diff && <DiffFiles diff={diff} commenting={isReadOnly.value ? undefined : commenting} />;
  }, [diff, comments]);
  // Their lines have changed or gone. They are still sent, so they must still be seen.
  const astray = useMemo(() => {
    const places = diff && comments.length > 0 ? patchLines(diff.patch, diff.files).map(placeOf) : [];
    return comments.filter((one) => !places.some((place) => isAt(one, place)));
  }, [diff, comments]);

  function save(place: Place, text: string): void {
    const others = comments.filter((one) => !isAt(one, place));
    const all = text.trim() ? [...others, { ...place, text: text.trim() }] : others;
    review.value = all.length > 0 ? { comments: all } : NO_REVIEW;
    setEditing(null);
  }

  async function send(): Promise<void> {
    const what = plural(comments.length, "comment");
    review.value = { comments, id: review.value.id ?? requestId() };
    const onFound = (): void => {
      review.value = { comments: review.value.comments.filter((one) => !comments.includes(one)) };
    };
    const onRefused = (): void => {
      review.value = { comments: review.value.comments };
    };
    const result = await operate({
      ...{ id: review.value.id, onFound, onRefused, doing: `Sending ${what} to ${name}` },
      method: "radar.worktree.review",
      params: { name: id, comments },
      done: ({ delivery }) => deliveryOutcome(what, delivery),
    });
    if (!result) return;
    followDelivery(what, id, result.delivery);
    if (isTaken(result.delivery)) onFound();
    else onRefused();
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
        {diff && astray.map((comment) => bubble(comment, `${placeWords(comment)}, which has changed`))}
        {files}
      </Scroller>
      <div class="dock bar">
        <div class="buttons even">
          {showNewer && (
            <Button Icon={RefreshCw} onPress={showNewer}>
              Show newer changes
            </Button>
          )}
          {comments.length > 0 && (
            <Button look="primary" Icon={Send} disabled={!canReach(agent)} onPress={send}>
              Send {plural(comments.length, "comment")}
            </Button>
          )}
          {diff && git?.worktree && !isReadOnly.value && (
            <Finish agent={agent} unsent={comments.length} isCurrent={isCurrent} />
          )}
        </div>
      </div>
      {editing && (
        <Editor
          place={editing}
          text={comments.find((one) => isAt(one, editing))?.text ?? ""}
          onDone={(text) => save(editing, text)}
        />
      )}
    </>
  );
}
