// What the Changes page keeps while its agent is selected, and the files and lines that follow from it.
import { memoize } from "../../../../dashboard/memoize.ts";
import { type Dashboard, withDetails } from "../../../../dashboard/state.ts";
import { isHeader, type PatchLine, patchLines } from "../../../../model/diff.ts";
import type { Field } from "../../../../terminal/field.ts";
import type { FilePatch, KeptComment, Review, ReviewFile } from "../../model/review.ts";

export const TITLE = "Changes";

export type Direction = 1 | -1;

/** A row of a file's diff: an item, and which of the rows that it wraps to. */
export interface Spot {
  item: number;
  part: number;
}

export interface View {
  review?: Review;
  /** Of the file on show and its neighbours, by path. */
  patches: ReadonlyMap<string, FilePatch>;
  path: string | null;
  /** An item. Infinity is the last, also of a file that has yet to arrive. */
  cursor: number;
  top: Spot;
  since: boolean;
  zoomed: boolean;
  /** Marks that the daemon has yet to confirm, by path. */
  marks: ReadonlyMap<string, Pick<ReviewFile, "version" | "viewed">>;
  typing: Field | null;
  term: string;
  /** A move to the next match, which may wait for a file. `arrived`: it has already gone on to another. */
  seek: { direction: Direction; arrived: boolean } | null;
  /** Raising it has git look again. */
  looks: number;
}

export const START: Spot = { item: 1, part: 0 };

const FIRST: View = {
  patches: new Map(),
  path: null,
  cursor: 0,
  top: START,
  since: false,
  zoomed: false,
  marks: new Map(),
  typing: null,
  term: "",
  seek: null,
  looks: 0,
};

export const viewOf = ({ details }: Dashboard): View => (details.kept[TITLE] as View | undefined) ?? FIRST;

export const withView = (state: Dashboard, change: Partial<View>): Dashboard =>
  withDetails(state, { kept: { ...state.details.kept, [TITLE]: { ...viewOf(state), ...change } } });

export const lookAgain = (state: Dashboard): Dashboard => withView(state, { looks: viewOf(state).looks + 1 });

/** A file of the list. One with no `change` has none to show, and is there for its comments. */
export type Entry = Omit<ReviewFile, "change"> & { change: ReviewFile["change"] | null; comments: KeptComment[] };

const UNCHANGED = { old_path: null, change: null, added: null, removed: null, version: "" };

const entriesIn = memoize((review: Review | undefined, marks: View["marks"]): readonly Entry[] => {
  const entries = new Map<string, Entry>();
  for (const file of review?.files ?? []) {
    const mark = marks.get(file.path);
    const marked = mark?.version === file.version && { viewed: mark.viewed, updated: false };
    entries.set(file.path, { ...file, ...marked, comments: [] });
  }
  for (const comment of review?.comments ?? []) {
    const { path } = comment;
    if (!entries.has(path)) entries.set(path, { ...UNCHANGED, path, viewed: false, updated: false, comments: [] });
    entries.get(path)?.comments.push(comment);
  }
  return [...entries.values()];
});

export const entriesOf = ({ review, marks }: View): readonly Entry[] => entriesIn(review, marks);
export const indexOfFile = (view: View): number => entriesOf(view).findIndex(({ path }) => path === view.path);
export const fileOf = (view: View): Entry | undefined => entriesOf(view)[indexOfFile(view)];
export const patchOf = (view: View): FilePatch | undefined => view.patches.get(view.path ?? "");
export const isLoading = (view: View): boolean => !!fileOf(view)?.change && !patchOf(view);

/** `at` is its index among the file's lines. A comment is `astray` if its line is not among them. */
export type Item =
  (PatchLine & { at: number }) | { type: "comment"; comment: KeptComment; astray: boolean; line: null; text: string };

export const linesOf = memoize((patch: FilePatch | undefined): readonly (PatchLine & { at: number })[] => {
  if (!patch) return [];
  const { path } = patch;
  const lines = patchLines(patch.patch, []).filter((line) => line.type !== "file" && !isSaid(line));
  if (patch.truncated)
    lines.push({ type: "note", path, line: null, text: "The rest of this file's diff is too long to show." });
  return lines.map(({ type, line, text }, at) => ({ type, path, line, text, at }));
});

/** The file's title says it already, unless it is a link or can be run. */
const isSaid = (line: PatchLine): boolean =>
  isHeader(line) || (line.type === "note" && /^(new|deleted) file mode 100644$/.test(line.text));

const placeKey = (line: number | null | undefined, isOld: boolean): number => (line ?? 0) * (isOld ? -1 : 1);

const itemsIn = memoize((entry: Entry | undefined, lines: ReturnType<typeof linesOf>): readonly Item[] => {
  if (!entry) return [];
  const itemOf = (comment: KeptComment, astray: boolean): Item => ({
    ...{ type: "comment", line: null },
    ...{ comment, astray, text: comment.text },
  });
  const waiting = new Set(entry.comments);
  const places = new Set(entry.comments.map(({ line, side }) => placeKey(line, side === "old")));
  const body: Item[] = [];
  for (const one of lines) {
    body.push(one);
    const key = placeKey(one.line, one.type === "removed");
    if (one.line === null || !places.has(key)) continue;
    for (const comment of waiting) {
      const { line, side, quote = "" } = comment;
      const isHere = placeKey(line, side === "old") === key && one.text.slice(1).trim().startsWith(quote.trim());
      if (isHere && (side === "old" || !comment.outdated) && waiting.delete(comment)) body.push(itemOf(comment, false));
    }
  }
  const title: Item = { type: "file", path: entry.path, line: null, text: "", at: -1 };
  return [title, ...[...waiting].map((comment) => itemOf(comment, comment.line !== undefined)), ...body];
});

/** What the cursor can be on. The first is the file's title, which does not scroll. */
export const itemsOf = (view: View): readonly Item[] => itemsIn(fileOf(view), linesOf(patchOf(view)));
export const cursorOf = (view: View): number => Math.max(0, Math.min(view.cursor, itemsOf(view).length - 1));

export const openFile = (state: Dashboard, entry: Entry | undefined, cursor = 0): Dashboard =>
  entry ? withView(state, { path: entry.path, cursor, top: START }) : state;

/** Takes a change to the files or the comments, and keeps the cursor on its line, and that line where it was. */
export function withData(state: Dashboard, change: Partial<View>): Dashboard {
  const before = viewOf(state);
  const [index, wasLoading, at] = [indexOfFile(before), isLoading(before), cursorOf(before)];
  const was = itemsOf(before)[at];
  const next = withView(state, change);
  const view = viewOf(next);
  const entries = entriesOf(view);
  if (!fileOf(view)) {
    const entry = index < 0 ? entries.find(({ viewed }) => !viewed) : (entries[index] ?? entries.at(-1));
    return openFile(next, entry ?? entries[0]);
  }
  if (wasLoading || isLoading(view)) return next;
  let cursor = -1;
  for (const [other, { type, text }] of itemsOf(view).entries())
    if (type === was?.type && text === was.text && (cursor < 0 || Math.abs(other - at) < Math.abs(cursor - at)))
      cursor = other;
  if (cursor < 0) return next;
  const { item, part } = view.top;
  return withView(next, { cursor, top: item === 1 ? view.top : { item: Math.max(1, item + cursor - at), part } });
}
