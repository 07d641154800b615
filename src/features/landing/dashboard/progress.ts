// A landing that is under way, and the comments on its pull request.
import { inKeys } from "../../../dashboard/advice.ts";
import { layOut } from "../../../dashboard/layout.ts";
import { confirm } from "../../../dashboard/overlays/confirm.ts";
import { asDrawn } from "../../../dashboard/overlays/consent.ts";
import { type Handle, overlay } from "../../../dashboard/overlays/kind.ts";
import { answerTo, failureOf, operate, showMessage, want, whyOffline } from "../../../dashboard/requests.ts";
import { type Dashboard, type Step, toggled, type Want } from "../../../dashboard/state.ts";
import { dialogWidth, drawDialog, paragraph, WHEEL_ROWS } from "../../../dashboard/widgets/shapes.ts";
import { plural } from "../../../model/words.ts";
import type { Rect } from "../../../terminal/frame.ts";
import { type Line, span } from "../../../terminal/spans.ts";
import { commentPlace } from "../model/ci.ts";
import { landingWords, queuedWords, UNTRUSTED } from "../model/shown.ts";
import { hasEnded, type Landing } from "../model/types.ts";

interface Progress {
  name: string;
  /** The id of the comment on show. An edit gives it another, which is then neither on show nor ticked. */
  comment: string | null;
  scroll: number;
  ticked: ReadonlySet<string>;
}

const WIDTH = 84;

const wantOf = ({ name }: Progress): Want<"radar.landing.get"> =>
  want("radar.landing.get", { name }, { everyMs: 1000 });
const landingOf = (state: Dashboard, progress: Progress): Landing | undefined =>
  answerTo(state, wantOf(progress))?.landing;

function measure(state: Dashboard, progress: Progress, over: Rect) {
  const { theme, keymap } = state;
  const [landing, width] = [landingOf(state, progress), dialogWidth(over, WIDTH)];
  const comments = landing?.pull_request?.comments ?? [];
  const at = comments.findIndex(({ id }) => id === progress.comment);
  const comment = comments[at];
  const words = landing ? inKeys(keymap, landingWords(landing)) : (failureOf(state, wantOf(progress)) ?? "…");
  const head: Line[] = [
    [],
    ...paragraph(words, width, comment ? 2 : 8, landing?.state === "failed" ? theme.error : undefined),
    ...paragraph(landing?.pull_request?.url ?? "", width, 1, theme.accent).filter(([part]) => part?.text),
    [],
  ];
  if (comment) {
    const box = comment.sent ? "sent " : progress.ticked.has(comment.id) ? "[x] " : "[ ] ";
    head.push(
      [
        span(box, theme.key),
        span(commentPlace(comment), theme.heading),
        span(`  ${at + 1} of ${comments.length}`, theme.subtle),
      ],
      [span(UNTRUSTED, theme.subtle)],
    );
  }
  const text = (comment?.text.split("\n") ?? [])
    .flatMap((line) => (line.trim() ? paragraph(line, width - 2, 10_000) : [[]]))
    .map((line): Line => [span("│ ", theme.subtle), ...line]);
  const room = Math.max(1, over.height - 2 - head.length);
  return { landing, comments, at, comment, width, head, text, room, last: Math.max(0, text.length - room) };
}

const tickedOf = (landing: Landing | undefined, { ticked }: Progress): string[] =>
  (landing?.pull_request?.comments ?? []).flatMap(({ id, sent }) => (ticked.has(id) && !sent ? id : []));

function change(state: Dashboard, progress: Progress, landing: Landing, action: "send" | "cancel"): Step {
  const { id, name } = landing;
  const ids = tickedOf(landing, progress);
  const refusal = whyOffline(state) ?? (action === "send" && ids.length === 0 ? "Tick a comment first." : null);
  if (refusal) return showMessage(state, refusal, "warning");
  if (action === "send")
    return operate(PROGRESS.close(state), {
      doing: `Sending ${plural(ids.length, "comment")}`,
      method: "radar.land.send_comments",
      params: { name: id, ids },
      done: () => `${plural(ids.length, "comment")} will go to the agent of ${name}.`,
    });
  return confirm(state, {
    title: `Cancel the landing of ${name}?`,
    verb: "Stop the landing",
    story: `Its work is kept.${landing.pull_request?.url ? " Its pull request stays open." : ""}`,
    act: (later) =>
      operate(PROGRESS.close(later), {
        doing: `Cancelling the landing of ${name}`,
        method: "radar.landing.cancel",
        params: { name: id },
        done: (result) => queuedWords(result.landing),
      }),
  });
}

const PROGRESS: Handle<Progress> = overlay({
  keys: "landing",
  wants: (_state, progress) => [wantOf(progress)],
  settle(state, progress) {
    const comments = landingOf(state, progress)?.pull_request?.comments ?? [];
    const first = comments.find(({ sent }) => !sent) ?? comments[0];
    if (!first || comments.some(({ id }) => id === progress.comment)) return null;
    return [PROGRESS.change(state, { comment: first.id, scroll: 0 })];
  },
  offers(state, progress, action) {
    const landing = landingOf(state, progress);
    const comments = landing?.pull_request?.comments ?? [];
    if (action === "cancel") return !!landing && !hasEnded(landing);
    if (action === "send") return tickedOf(landing, progress).length > 0;
    if (action === "tick") return comments.some(({ id, sent }) => id === progress.comment && !sent);
    return action === "close" || comments.length > 1;
  },
  onAction(state, progress, action) {
    if (action === "close") return [PROGRESS.close(state)];
    const { landing, comments, at, comment, room, last } = measure(state, progress, layOut(asDrawn(state)).body);
    if (!landing) return [state];
    if (action === "send" || action === "cancel") return change(state, progress, landing, action);
    if (action === "next_comment" || action === "previous_comment") {
      const next = comments.at((at + (action === "next_comment" ? 1 : -1)) % comments.length);
      return [PROGRESS.change(state, { comment: next?.id ?? null, scroll: 0 })];
    }
    // A comment is ticked only once its end has been on show.
    if (action === "tick" && comment && progress.scroll >= last)
      return [PROGRESS.change(state, { ticked: toggled(progress.ticked, comment.id) })];
    const rows = { tick: room, down: 1, up: -1 }[action];
    return [PROGRESS.change(state, { scroll: Math.max(0, Math.min(last, progress.scroll + rows)) })];
  },
  draw(scene, progress, over) {
    const { landing, width, head, text, last } = measure(scene.state, progress, over);
    const scroll = Math.min(last, progress.scroll);
    const area = drawDialog(scene, over, {
      title: landing ? `Landing ${landing.name}${landing.into ? ` on ${landing.into}` : ""}` : "Landing",
      width,
      lines: [...head, ...text.slice(scroll), ...(text.length > 0 ? [[]] : [])],
      note: scroll < last ? "more ↓" : "",
    });
    scene.mouseAreas.push({
      area,
      wheel: (state, step) => [PROGRESS.change(state, { scroll: Math.max(0, scroll + step * WHEEL_ROWS) })],
    });
  },
});

export const openProgress = (state: Dashboard, name: string): Step => [
  PROGRESS.open(state, { name, comment: null, scroll: 0, ticked: new Set() }),
];
