// Draws the Changes page: a summary, the list of files, and one file's diff.
import { keysOf } from "../../../../config/keys/keymap.ts";
import { keyLabel } from "../../../../config/keys/names.ts";
import { answerTo, failureOf } from "../../../../dashboard/requests.ts";
import type { Dashboard, Scene, Step } from "../../../../dashboard/state.ts";
import type { Ink } from "../../../../dashboard/style/theme.ts";
import {
  below,
  drawField,
  firstShown,
  highlight,
  paragraph,
  rightOf,
  rowOf,
  SEPARATOR,
  WHEEL_ROWS,
} from "../../../../dashboard/widgets/shapes.ts";
import { countWords, lineCounts } from "../../../../model/diff.ts";
import { plural } from "../../../../model/words.ts";
import type { Agent } from "../../../../protocol/views.ts";
import type { Rect } from "../../../../terminal/frame.ts";
import { shown, shownName } from "../../../../terminal/shown.ts";
import { joinLines, type Line, lineWidth, span } from "../../../../terminal/spans.ts";
import { clip, graphemes, textWidth } from "../../../../terminal/text.ts";
import type { Review } from "../../model/review.ts";
import { inksOf } from "./inks.ts";
import { scroll, turnFile } from "./move.ts";
import { Sheet } from "./sheet.ts";
import { type Entry, entriesOf, fileOf, indexOfFile, isLoading, openFile, withView } from "./view.ts";
import { fileWant, listWant, searchWant } from "./wants.ts";

const CHANGE_MARKS: Record<NonNullable<Entry["change"]>, [string, Ink]> = {
  added: ["A", "done"],
  modified: ["M", "warning"],
  deleted: ["D", "failed"],
  renamed: ["R", "accent"],
};

const focused = (state: Dashboard): Dashboard => ({ ...state, focus: "details" });

/** The end of a path tells most, so it is the start that gives way. */
function pathLine({ theme }: Scene, path: string, columns: number, bold = false): Line {
  let text = shownName(path);
  if (textWidth(text) > columns) {
    const kept = [...graphemes(text)].slice(-Math.max(1, columns));
    while (kept.length > 0 && textWidth(kept.join("")) >= columns) kept.shift();
    text = `…${kept.join("")}`;
  }
  const at = text.lastIndexOf("/") + 1;
  return [span(text.slice(0, at), theme.subtle), span(text.slice(at), { bold })];
}

function countsLine({ theme }: Scene, { added, removed }: Entry): Line {
  if (added === null) return [];
  return [
    span(`+${added}`, added ? theme.done : theme.subtle),
    span(` -${removed}`, removed ? theme.failed : theme.subtle),
  ];
}

function viewedMark({ theme }: Scene, { viewed, updated }: Entry): Line {
  return [viewed ? span("✓ ", theme.done) : updated ? span("● ", theme.warning) : span("  ")];
}

/** `right` keeps its place, and `left` is given the columns that remain. */
function drawSides({ frame }: Scene, area: Rect, left: (columns: number) => Line, right: Line): void {
  const width = lineWidth(right);
  const room = area.width - (width > 0 ? width + 1 : 0);
  frame.write(area.x, area.y, left(room), room);
  if (room > 0) frame.write(area.x + area.width - width, area.y, right);
}

function drawSummary(scene: Scene, { view, area }: Sheet, review: Review, agent: Agent): void {
  const { state, theme, frame } = scene;
  const row = rowOf(area, 0);
  if (view.typing) {
    frame.write(row.x, row.y, [span("/", theme.key)]);
    drawField(scene, rightOf(row, 1), view.typing, "Search every file");
    return;
  }
  const { files, since, base } = review;
  const changes = files.length > 0 ? `${plural(files.length, "file")}, ${countWords(lineCounts(files))}` : "no changes";
  const entries = entriesOf(view);
  const [viewed, updated] = [entries.filter((one) => one.viewed).length, entries.filter((one) => one.updated).length];
  const found = view.term ? answerTo(state, searchWant(view, agent)) : undefined;
  const lines = found?.matches.reduce((sum, { count }) => sum + count, 0) ?? 0;
  const facts: Line[] = found
    ? [
        [
          span(
            `/${clip(shown(view.term).text, 16)}: ${plural(lines, "line")} in ${plural(found.matches.length, "file")}${found.truncated ? ", or more" : ""}`,
            theme.key,
          ),
        ],
      ]
    : [
        updated > 0 && !since ? [span(`${updated} updated`, theme.warning)] : [],
        files.length > 0 && !since
          ? [span(`${viewed}/${files.length} viewed`, viewed === files.length ? theme.done : theme.subtle)]
          : [],
      ];
  const against = since ? span(" since your last review", theme.key) : span(` against ${base}`, theme.muted);
  const whole = [span(`${review.name}: `, theme.muted), span(changes, theme.muted), against];
  const right = joinLines(
    facts.filter(({ length }) => length > 0),
    span(SEPARATOR, theme.subtle),
  );
  const forms = [whole, whole.slice(1), ...(since ? [] : [whole.slice(1, 2)])];
  drawSides(scene, row, (room) => forms.find((form) => lineWidth(form) <= room) ?? (forms.at(-1) as Line), right);
}

function drawList(scene: Scene, { view, list, body }: Sheet, agent: Agent): void {
  const { state, theme, frame, mouseAreas } = scene;
  const [entries, at] = [entriesOf(view), indexOfFile(view)];
  const first = firstShown(at, entries.length, list.height);
  const matches = (view.term && answerTo(state, searchWant(view, agent))?.matches) || [];
  mouseAreas.push({ area: list, wheel: (current, direction) => [turnFile(current, direction)] });
  if (body.x > list.x) frame.fill({ ...list, x: body.x - 2, width: 1 }, "│", { ...theme.border, dim: true });
  for (const [row, entry] of entries.slice(first, first + list.height).entries()) {
    const area = rowOf(list, row);
    const [letter, ink] = entry.change ? CHANGE_MARKS[entry.change] : [" ", "subtle" as const];
    const count = matches.find(({ path }) => path === entry.path)?.count;
    const right = [
      span(count ? `/${count} ` : "", theme.key),
      span(entry.comments.length > 0 ? `✎${entry.comments.length} ` : "", theme.warning),
      ...countsLine(scene, entry),
    ];
    const left = (room: number): Line => [
      ...viewedMark(scene, entry),
      span(`${letter} `, theme[ink]),
      ...pathLine(scene, entry.path, room - 4, first + row === at).map((one) =>
        entry.viewed ? { ...one, style: theme.subtle } : one,
      ),
    ];
    drawSides(scene, area, left, right);
    if (first + row === at) highlight(scene, area);
    mouseAreas.push({ area, click: (current) => [openFile(focused(current), entry)] });
  }
}

function drawTitle(scene: Scene, { view, title, cursor, items }: Sheet, entry: Entry): void {
  const { theme } = scene;
  const rule = { ...theme.border, dim: true };
  const through = cursor > 0 ? `${Math.round((100 * cursor) / (items.length - 1))}%${SEPARATOR}` : "";
  const right = [span(`${through}${indexOfFile(view) + 1}/${entriesOf(view).length}`, theme.subtle)];
  const left = (room: number): Line => {
    const name = entry.old_path === null ? entry.path : `${entry.old_path} → ${entry.path}`;
    const said = entry.change === "added" ? " new" : entry.change === "deleted" ? " deleted" : "";
    const after = [span(said, theme.subtle), span(" "), ...countsLine(scene, entry), span(" ")];
    const mark = entry.viewed || entry.updated ? viewedMark(scene, entry) : [span("─ ", rule)];
    const line = [...mark, ...pathLine(scene, name, room - 2 - lineWidth(after), true), ...after];
    return [...line, span("─".repeat(Math.max(0, room - lineWidth(line))), rule)];
  };
  drawSides(scene, title, left, right);
}

function drawDiff(scene: Scene, sheet: Sheet): void {
  const { state, theme, frame, mouseAreas } = scene;
  const { title, body, items, cursor, painter } = sheet;
  const top = sheet.top();
  const mark = (area: Rect, index: number, columns: number): void => {
    mouseAreas.push({ area, click: (current): Step => [withView(focused(current), { cursor: index, top })] });
    if (index !== cursor || state.focus !== "details") return;
    frame.write(area.x - 1, area.y, [span("▌", theme.key)]);
    highlight(scene, { ...area, width: columns });
  };
  mouseAreas.push({ area: body, wheel: (current, direction) => [scroll(current, direction * WHEEL_ROWS)] });
  mark(title, 0, 0);
  let row = 0;
  for (let index = top.item; index < items.length && row < body.height; index++) {
    const item = items[index] as (typeof items)[number];
    const from = index === top.item ? top.part : 0;
    for (const line of painter.rows(item).slice(from, from + body.height - row)) {
      const area = rowOf(body, row++);
      const tint = item.type === "added" || item.type === "removed" ? inksOf(state).line[item.type].bg : undefined;
      if (tint !== undefined) frame.fill(rightOf(area, painter.margin), " ", { bg: tint });
      frame.write(area.x, area.y, line, area.width);
      // A changed line keeps its own colours, which say what changed in it.
      mark(area, index, item.type === "added" || item.type === "removed" ? painter.margin : area.width);
    }
  }
}

function noteOn({ view, items }: Sheet, entry: Entry): string {
  if (isLoading(view)) return "Reading it…";
  if (!entry.change) return view.since ? "No change since your last review." : "It no longer has changes.";
  if (items.some(({ type }) => type !== "file" && type !== "comment")) return "";
  return entry.added === null
    ? "Too large to read."
    : entry.change === "renamed"
      ? "Only its name changed."
      : "It is empty.";
}

function say({ frame, theme }: Scene, area: Rect, text: string, style = theme.subtle): void {
  frame.writeLines(area, paragraph(text, area.width, area.height, style));
}

function drawFile(scene: Scene, sheet: Sheet, entry: Entry, agent: Agent): void {
  const { view, body, items } = sheet;
  drawTitle(scene, sheet, entry);
  const failure = failureOf(scene.state, fileWant(view, agent, entry));
  if (failure) {
    say(scene, body, failure, scene.theme.error);
    return;
  }
  drawDiff(scene, sheet);
  const note = noteOn(sheet, entry);
  const used = note ? items.reduce((rows, _item, index) => rows + (index && sheet.heightOf(index)), 0) : 0;
  say(scene, below(body, used), note);
}

export function drawChanges(scene: Scene, agent: Agent): void {
  const { state, theme, frame } = scene;
  const sheet = new Sheet(state);
  const { view, area, warnings } = sheet;
  const failure = failureOf(state, listWant(state, agent));
  if (failure || !view.review || area.height < 1) {
    say(scene, area, failure ?? "Reading its changes…", failure ? theme.error : undefined);
    return;
  }
  drawSummary(scene, sheet, view.review, agent);
  frame.writeLines(
    below(area, 1),
    warnings.map(({ text, tone }) => [span(text, theme[tone])]),
  );
  const entry = fileOf(view);
  if (entry && sheet.title.y < area.y + area.height) {
    drawList(scene, sheet, agent);
    drawFile(scene, sheet, entry, agent);
  } else if (view.review.since) {
    const key = keyLabel(keysOf(state.keymap, "changes", "since")[0] ?? "(no key)");
    say(scene, below(area, 2 + warnings.length), `${key} shows all of its changes.`);
  }
}
