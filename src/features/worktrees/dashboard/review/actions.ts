// The keys of the Changes page.
import type { ActionIn } from "../../../../config/keys/defaults.ts";
import { act } from "../../../../dashboard/act.ts";
import { pick } from "../../../../dashboard/overlays/picker.ts";
import { ask, showError, showMessage, whyOffline } from "../../../../dashboard/requests.ts";
import type { Dashboard, Step } from "../../../../dashboard/state.ts";
import { countWords } from "../../../../model/diff.ts";
import { joined, plural } from "../../../../model/words.ts";
import type { Agent } from "../../../../protocol/views.ts";
import { edit, field } from "../../../../terminal/field.ts";
import type { Input } from "../../../../terminal/input.ts";
import { shownName } from "../../../../terminal/shown.ts";
import { discardComments, editComment, sendComments } from "./comments.ts";
import { stepHunk, stepLine, stepPage, toEnd, turnFile } from "./move.ts";
import {
  cursorOf,
  type Direction,
  entriesOf,
  fileOf,
  type Item,
  indexOfFile,
  itemsOf,
  lookAgain,
  openFile,
  patchOf,
  viewOf,
  withView,
} from "./view.ts";

/** Marking a file goes on to the next that is not viewed. */
function toggleViewed(state: Dashboard, agent: Agent): Step {
  const view = viewOf(state);
  const [file, refusal] = [fileOf(view), whyOffline(state)];
  if (refusal) return showMessage(state, refusal);
  if (!file?.change) return [state];
  const { path } = file;
  const mark = { version: patchOf(view)?.version ?? file.version, viewed: !file.viewed };
  const asking = ask("radar.review.mark", { name: agent.id, path, ...mark }, undefined, (later, error) => {
    const marks = new Map([...viewOf(later).marks].filter(([other]) => other !== path));
    return showError(lookAgain(withView(later, { marks })), error);
  });
  const marked = withView(state, { marks: new Map(view.marks).set(path, mark) });
  if (!mark.viewed) return [marked, asking];
  const [entries, at] = [entriesOf(view), indexOfFile(view)];
  const next = [...entries.slice(at + 1), ...entries.slice(0, at)].find(({ change, viewed }) => change && !viewed);
  return next ? [openFile(marked, next), asking] : [...showMessage(marked, "Every file is viewed."), asking];
}

function chooseFile(state: Dashboard): Step {
  const choices = entriesOf(viewOf(state)).map((entry) => ({
    label: shownName(entry.path),
    note: joined(
      countWords(entry),
      entry.viewed && "viewed",
      entry.updated && "updated",
      entry.comments.length > 0 && plural(entry.comments.length, "comment"),
    ),
    choose: (later: Dashboard): Step => [
      fileOf({ ...viewOf(later), path: entry.path }) ? openFile(later, entry) : later,
    ],
  }));
  return [pick(state, { title: "Files", placeholder: "Part of a path", choices })];
}

/** From a removed line or a title, the nearest line that the file has. */
export function lineToEdit(items: readonly Item[], cursor: number): number {
  const item = items[cursor];
  if (item?.type === "comment" && item.astray && item.comment.side !== "old") return item.comment.line ?? 1;
  const isThere = ({ type }: Item): boolean => type === "added" || type === "context";
  const before = items.slice(0, cursor).findLast(isThere);
  if (item?.type === "comment" && before) return before.line ?? 1;
  const from = cursor === 0 ? items.findIndex(({ type }) => type === "added" || type === "removed") : cursor;
  return (items.slice(Math.max(0, from)).find(isThere) ?? before)?.line ?? 1;
}

function openInEditor(state: Dashboard, { host, git }: Agent): Step {
  const view = viewOf(state);
  const file = fileOf(view);
  if (!file || !view.review) return [state];
  if (host !== "local") return showMessage(state, `That file is on ${host}, and your editor is here.`);
  if (file.change === "deleted" || git?.missing) return showMessage(state, "That file was deleted.");
  if (file.path.includes("\ufffd")) return showMessage(state, "That file's name is not UTF-8, so open it yourself.");
  const what = { path: `${view.review.root}/${file.path}`, line: lineToEdit(itemsOf(view), cursorOf(view)) };
  const onDone = (later: Dashboard): Step => [lookAgain(later)];
  return [state, { type: "edit", what, onDone, onFailed: (later, error) => showError(lookAgain(later), error) }];
}

const toMatch = (state: Dashboard, direction: Direction): Step =>
  viewOf(state).term ? [withView(state, { seek: { direction, arrived: false } })] : [state];

export function onTyping(state: Dashboard, input: Input): Step | null {
  const { typing } = viewOf(state);
  if (!typing) return null;
  const key = input.type === "key" ? input.name : "";
  if (key === "escape") return [withView(state, { typing: null })];
  if (key === "enter" || key === "ctrl-j") return toMatch(withView(state, { typing: null, term: typing.text }), 1);
  return [withView(state, { typing: edit(typing, input) })];
}

type Name = ActionIn<"changes" | "details">;

const ACTIONS: Partial<Record<Name, (state: Dashboard, agent: Agent) => Step>> = {
  down: (state) => [stepLine(state, 1)],
  up: (state) => [stepLine(state, -1)],
  page_down: (state) => [stepPage(state, 1)],
  page_up: (state) => [stepPage(state, -1)],
  first: (state) => [toEnd(state, -1)],
  last: (state) => [toEnd(state, 1)],
  next_file: (state) => [turnFile(state, 1)],
  previous_file: (state) => [turnFile(state, -1)],
  next_hunk: (state) => [stepHunk(state, 1)],
  previous_hunk: (state) => [stepHunk(state, -1)],
  files: chooseFile,
  viewed: toggleViewed,
  since: (state) => [withView(state, { since: !viewOf(state).since })],
  search: (state) => [withView(state, { typing: field("") })],
  next_match: (state) => toMatch(state, 1),
  previous_match: (state) => toMatch(state, -1),
  editor: openInEditor,
  comment: editComment,
  send: sendComments,
  discard: discardComments,
  finish: (state) => act(state, "finish"),
  merge: (state) => act(state, "merge"),
  send_conflicts: (state) => act(state, "send_conflicts"),
};

export const onAction = (state: Dashboard, agent: Agent, action: string): Step | null =>
  ACTIONS[action as Name]?.(viewOf(state).seek ? withView(state, { seek: null }) : state, agent) ?? null;
