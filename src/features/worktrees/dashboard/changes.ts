// The Changes page: an agent's diff, with a cursor and the comments on its lines.

import { act } from "../../../dashboard/act.ts";
import { moved } from "../../../dashboard/overlays/kind.ts";
import { BLANK, prose } from "../../../dashboard/pages/facts.ts";
import { contentArea, scrollPage } from "../../../dashboard/pages/geometry.ts";
import { failureOf, want } from "../../../dashboard/requests.ts";
import type { Dashboard, Page, PageLine, PageScene, Want } from "../../../dashboard/state.ts";
import { PATCH_INKS } from "../../../dashboard/style/theme.ts";
import type { ChangedFile } from "../../../model/diff.ts";
import { countWords, type Diff, diffSummary, fileName, linesByFile, type PatchLine } from "../../../model/diff.ts";
import type { Agent } from "../../../protocol/views.ts";
import { span } from "../../../terminal/spans.ts";
import { chop, sanitise } from "../../../terminal/text.ts";
import { isAt, placeOf, placeWords } from "../model/places.ts";
import type { ReviewComment } from "../model/types.ts";
import { gitWarnings } from "../model/words.ts";
import { commentsOn, discardComments, editComment, sendComments } from "./comments.ts";

const TITLE = "Changes";
const MAX_LINES = 5000;
const MAX_LINE_LENGTH = 1000;
/** A selection that only passes over a row runs no git. */
const ASK_AFTER_MS = 60;

interface Kept {
  diff?: Diff;
  lines: readonly PatchLine[];
  /** The diff has more lines than are shown. */
  cut: boolean;
  cursor: number;
}

const keptOf = ({ details }: Dashboard): Kept =>
  (details.kept[TITLE] as Kept | undefined) ?? { lines: [], cut: false, cursor: 0 };

const keeping = (state: Dashboard, change: Partial<Kept>): Dashboard => ({
  ...state,
  details: { ...state.details, kept: { ...state.details.kept, [TITLE]: { ...keptOf(state), ...change } } },
});

const fileTitle = (file: ChangedFile): string => `${fileName(file)}  ${countWords(file) || "not text, or too large"}`;

/** The last diff stays on show while the next is fetched, and the cursor stays on its line. */
function diffWant({ id, git }: Agent): Want {
  const keep = (state: Dashboard, { diff }: { diff: Diff }): Dashboard => {
    const before = keptOf(state);
    if (state.selected !== id) return state;
    const all = [...linesByFile(diff, fileTitle).values()].flat();
    const lines = all.slice(0, MAX_LINES);
    const was = before.lines[before.cursor];
    const distance = (index: number): number => Math.abs(index - before.cursor);
    const alike = lines.flatMap(({ path, text }, index) => (path === was?.path && text === was.text ? index : []));
    const [cursor = Math.max(0, Math.min(before.cursor, lines.length - 1))] = alike.sort(
      (a, b) => distance(a) - distance(b),
    );
    return keeping(state, { diff, lines, cut: all.length > lines.length, cursor });
  };
  return want("radar.worktree.diff", { name: id }, { tag: [git?.revision, git?.files], afterMs: ASK_AFTER_MS, keep });
}

interface Layout {
  madeFrom: unknown[];
  rows: PageLine[];
  /** Each line's first row. */
  starts: number[];
}

const layouts = new WeakMap<readonly PatchLine[], Layout>();

/** Made once for each diff, width and set of comments, so that moving the cursor costs nothing. */
function layoutOf(scene: PageScene, lines: readonly PatchLine[], comments: readonly ReviewComment[]): Layout {
  const { theme, width } = scene;
  const madeFrom = [theme, width, comments];
  const known = layouts.get(lines);
  if (known?.madeFrom.every((one, index) => one === madeFrom[index])) return known;

  const digits = String(lines.reduce((most, { line }) => Math.max(most, line ?? 0), 0)).length;
  const unplaced = new Set(comments);
  const [rows, starts]: [PageLine[], number[]] = [[], []];
  for (const [index, one] of lines.entries()) {
    const margin = one.line === null ? "" : `${String(one.line).padStart(digits)} `;
    const text =
      sanitise(one.text.slice(0, MAX_LINE_LENGTH).replaceAll("\t", "  ")).trimEnd() +
      (one.text.length > MAX_LINE_LENGTH ? "…" : "");
    const clicks = [
      { from: 0, to: width, act: (state: Dashboard): [Dashboard] => [keeping(state, { cursor: index })] },
    ];
    if (one.type === "file") rows.push(BLANK);
    starts.push(rows.length);
    for (const [part, piece] of chop(text, Math.max(1, width - margin.length)).entries())
      rows.push({
        line: [
          span(part === 0 ? margin : " ".repeat(margin.length), theme.subtle),
          span(piece, theme[PATCH_INKS[one.type]]),
        ],
        clicks,
      });
    const place = unplaced.size > 0 && placeOf(one);
    const comment = place && comments.find((other) => unplaced.has(other) && isAt(other, place));
    if (comment && unplaced.delete(comment)) rows.push(...prose(scene, `✎ ${comment.text}`, theme.warning));
  }
  for (const comment of unplaced)
    rows.push(...prose(scene, `✎ ${placeWords(comment)}, which has changed since: ${comment.text}`, theme.warning));
  layouts.set(lines, { madeFrom, rows, starts });
  return { madeFrom, rows, starts };
}

export const CHANGES: Page = {
  after: "Screen",
  title: TITLE,
  keys: "changes",
  offered: (_state, node) => node.kind === "agent" && !!node.agent.git,
  wants: (_state, node) => (node.kind === "agent" ? [diffWant(node.agent)] : []),
  lines(scene) {
    const { state, node, theme } = scene;
    if (node.kind !== "agent" || !node.agent.git) return [];
    const { diff, lines, cut, cursor } = keptOf(state);
    const failure = failureOf(state, diffWant(node.agent));
    if (failure || !diff) return prose(scene, failure ?? "Reading its changes…", failure ? theme.error : theme.subtle);
    const { rows, starts } = layoutOf(scene, lines, commentsOn(state, node.agent));
    const at = starts[cursor];
    return [
      ...prose(scene, diffSummary(diff), theme.muted),
      ...gitWarnings(node.agent.git, 10).flatMap(({ text, severe }) =>
        prose(scene, text, severe ? theme.error : theme.warning),
      ),
    ].concat(
      at === undefined ? rows : rows.with(at, { ...(rows[at] as PageLine), cursor: true }),
      cut
        ? prose(
            scene,
            `Only ${MAX_LINES} lines are shown. For more: radar worktree diff ${node.agent.name}`,
            theme.warning,
          )
        : [],
    );
  },
  onAction(state, node, action) {
    if (node.kind !== "agent") return null;
    const { lines, cursor } = keptOf(state);
    const line = lines[cursor];
    switch (action) {
      case "comment":
        return line ? editComment(state, node.agent, placeOf(line)) : [state];
      case "send":
        return sendComments(state, node.agent);
      case "discard":
        return discardComments(state, node.agent);
      case "finish":
      case "merge":
      case "send_conflicts":
        return act(state, action);
      case "next_file":
      case "previous_file": {
        const files = lines.flatMap(({ type }, index) => (type === "file" ? index : []));
        const to =
          action === "next_file" ? files.find((index) => index > cursor) : files.findLast((index) => index < cursor);
        return [
          scrollPage(keeping(state, { cursor: to ?? cursor }), (_offset, rows) => rows.findIndex((row) => row.cursor)),
        ];
      }
      default: {
        const to = moved(action, cursor, contentArea(state)?.height ?? 1, lines.length - 1);
        if (to === null) return null;
        // What lies above the first line and below the last can be reached too.
        const edge = to === 0 ? 0 : to === lines.length - 1 ? Number.POSITIVE_INFINITY : null;
        return [scrollPage(keeping(state, { cursor: to }), (offset) => edge ?? offset)];
      }
    }
  },
};
