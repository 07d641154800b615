// A frozen view of what a pane has printed, to search and to copy from.

import { isHop } from "../../model/hop.ts";
import { folded, holdsTerm } from "../../model/term.ts";
import { plural } from "../../model/words.ts";
import type { History, Target } from "../../protocol/screens.ts";
import { edit, type Field, field } from "../../terminal/field.ts";
import type { Rect } from "../../terminal/frame.ts";
import type { Mouse } from "../../terminal/input.ts";
import { styledLines } from "../../terminal/sgr.ts";
import { sliceLine, span } from "../../terminal/spans.ts";
import type { Style } from "../../terminal/style.ts";
import { chop, graphemes, head, textWidth } from "../../terminal/text.ts";
import { act } from "../act.ts";
import { copy } from "../clipboard.ts";
import { layOut } from "../layout.ts";
import { answerTo, ask, showError, showMessage, want } from "../requests.ts";
import { type Dashboard, type Effect, idOfTarget, type Scene, type Step, type Want } from "../state.ts";
import { drawPeek, fitting, peekAt } from "../widgets/peek.ts";
import { below, drawField, rightOf, rowOf, SEPARATOR, WHEEL_ROWS } from "../widgets/shapes.ts";
import { FULL_SCREEN, hopFullScreen } from "./full-screen.ts";
import { openHelp } from "./help.ts";
import { type Handle, moved, overlay } from "./kind.ts";
import {
  inOrder,
  linesHolding,
  type PrintedLine,
  printedAs,
  printedLines,
  recoloured,
  type Spot,
  textBetween,
  textOf,
} from "./printed.ts";
import { seek } from "./search.ts";

interface Scrollback {
  id: number;
  target: Target;
  title: string;
  /** Null until it has arrived. Of an alternate screen, the page that was on show when the selection began. */
  lines: Lines | null;
  /** How many of the first lines have yet to be read in colour. */
  plain: number;
  alternate: boolean;
  /** The index of the last line on show. */
  bottom: number;
  typing: Field | null;
  term: string;
  /** The lines that hold the term, and which of them is current. */
  matches: readonly number[];
  match: number;
  /** The search that is turning the program's pages. */
  seeking: number | null;
  /** The keys select whole lines, and the mouse characters. Both ends are part of it. */
  selection: { anchor: Spot; cursor: Spot; by: "keys" | "mouse" } | null;
}

type Lines = readonly PrintedLine[];

/** Colours take tmux six times as long as text, so at first only the end of a history has them. */
const COLOURED_LINES = 2000;
const REST_MS = 200;

const textArea = (body: Rect): Rect => below(body, 1);
const rowsOf = ({ text }: PrintedLine, { width }: Rect): string[] => chop(text, Math.max(1, width));

/** How many lines fit, going from one line up (-1) or down (1). */
function fit(lines: Lines, from: number, direction: 1 | -1, area: Rect): number {
  let [count, rows] = [0, 0];
  for (let line = lines[from]; line !== undefined; line = lines[from + ++count * direction]) {
    rows += rowsOf(line, area).length;
    if (rows > area.height) break;
  }
  return Math.max(1, count);
}

function scrolledTo(state: Dashboard, lines: Lines, bottom: number): Dashboard {
  const first = fit(lines, 0, 1, textArea(layOut(state).body)) - 1;
  return SCROLLBACK.change(state, { bottom: Math.min(lines.length - 1, Math.max(first, bottom)) });
}

/** The rows on show, each with the spot at which it starts. */
function rowsOnShow(lines: Lines, bottom: number, area: Rect): (Spot & { text: string })[] {
  const rows: (Spot & { text: string })[] = [];
  for (
    let line = Math.max(0, bottom - fit(lines, bottom, -1, area) + 1);
    line < lines.length && rows.length < area.height;
    line++
  ) {
    let at = 0;
    for (const text of rowsOf(lines[line] as PrintedLine, area)) {
      rows.push({ line, at, text });
      at += text.length;
    }
  }
  return rows.slice(0, area.height);
}

/** Where the selection starts, and the spot after its last character. */
function extentOf({ selection, lines }: Scrollback): [Spot, Spot] | null {
  if (!selection) return null;
  const [from, to] = inOrder(selection.anchor, selection.cursor);
  const text = lines?.[to.line]?.text ?? "";
  const last = graphemes(text.slice(to.at)).next().value ?? "";
  return [from, { line: to.line, at: selection.by === "keys" ? text.length : to.at + last.length }];
}

/** A live screen holds still while something is selected in it. */
function heldStill(state: Dashboard, view: Scrollback): Scrollback {
  if (!view.alternate || view.selection) return view;
  const { width } = textArea(layOut(state).body);
  const screen = styledLines(answerTo(state, peekAt(state, view.target))?.peek.text ?? "");
  const end = screen.findLastIndex((line) => textOf(line).trim() !== "") + 1;
  const lines = screen.slice(0, end).map((line) => printedAs(sliceLine(line, 0, head(textOf(line), width).length)));
  return { ...view, lines, bottom: end - 1 };
}

function copySelection(state: Dashboard, view: Scrollback): Step {
  const { lines, bottom } = heldStill(state, view);
  const rows = rowsOnShow(lines ?? [], bottom, textArea(layOut(state).body));
  const [first, last] = [rows[0], rows.at(-1)];
  if (!lines || !first || !last) return [state];
  const [from, to] = extentOf(view) ?? [first, { line: last.line, at: last.at + last.text.length }];
  const what = view.selection ? "the selection" : "the page";
  return copy(SCROLLBACK.change(state, { selection: null }), textBetween(lines, from, to), what);
}

/** It starts at the cursor, at the match on show, or else at the last line on show. */
function select(state: Dashboard, given: Scrollback): Step {
  const view = heldStill(state, given);
  const { lines, bottom, selection, matches, match } = view;
  if (!lines?.length) return [state];
  const rows = rowsOnShow(lines, bottom, textArea(layOut(state).body));
  const line = selection?.cursor.line ?? rows.find((row) => row.line === matches[match])?.line ?? bottom;
  const spot = { line, at: 0 };
  return [SCROLLBACK.change(state, { ...view, selection: { anchor: spot, cursor: spot, by: "keys" } })];
}

/** Moves the selection's ends, and scrolls no further than brings its cursor into view. */
function extend(state: Dashboard, view: Scrollback, anchor: number, cursor: number): Step {
  const lines = view.lines ?? [];
  const lowest = cursor + fit(lines, cursor, 1, textArea(layOut(state).body)) - 1;
  const selection = { anchor: { line: anchor, at: 0 }, cursor: { line: cursor, at: 0 }, by: "keys" } as const;
  return [scrolledTo(SCROLLBACK.change(state, { selection }), lines, Math.max(cursor, Math.min(view.bottom, lowest)))];
}

function drag(state: Dashboard, given: Scrollback, { action, x, y }: Mouse, area: Rect): Step {
  if (action !== "press" && given.selection?.by !== "mouse") return [state];
  const view = heldStill(state, given);
  const lines = view.lines ?? [];
  // Past an edge, each move scrolls on.
  const beyond = action === "move" ? Number(y >= area.y + area.height) - Number(y < area.y) : 0;
  const scrolled = scrolledTo(SCROLLBACK.change(state, view), lines, view.bottom + beyond);
  const rows = rowsOnShow(lines, SCROLLBACK.read(scrolled)?.bottom ?? 0, area);
  const row = rows[Math.max(0, Math.min(rows.length - 1, y - area.y))];
  if (!row) return [state];
  const cursor = { line: row.line, at: row.at + head(row.text, Math.max(0, x - area.x)).length };
  const anchor = action === "press" ? cursor : (view.selection?.anchor ?? cursor);
  const selection = { anchor, cursor, by: "mouse" } as const;
  if (action !== "release") return [SCROLLBACK.change(scrolled, { selection })];
  const isClick = anchor.line === cursor.line && anchor.at === cursor.at;
  return isClick ? [SCROLLBACK.change(state, { selection: null })] : copySelection(state, { ...view, selection });
}

function showMatch(state: Dashboard, { lines, matches, term }: Scrollback, wanted: number): Step {
  const match = (wanted + matches.length) % matches.length;
  const line = matches[match];
  if (line === undefined || !lines) return term ? showMessage(state, `No line holds "${term}".`, "warning") : [state];
  const area = textArea(layOut(state).body);
  const bottom = line + fit(lines, line, 1, { ...area, height: area.height >> 1 }) - 1;
  return [scrolledTo(SCROLLBACK.change(state, { match }), lines, bottom)];
}

function seekIn(state: Dashboard, { target, term }: Scrollback, direction: "up" | "down", fromHere = false): Step {
  if (term === "") return [state];
  if (FULL_SCREEN.read(state)?.readOnly) return showMessage(state, "Read-only, so only the visible page is searched.");
  const id = state.serial;
  const wanted = (later: Dashboard): boolean => SCROLLBACK.read(later)?.seeking === id;
  const finish = (later: Dashboard): Dashboard => SCROLLBACK.change(later, { seeking: null });
  const seeking = SCROLLBACK.change({ ...state, serial: id + 1 }, { seeking: id });
  const size = textArea(layOut(state, true).body);
  return seek(seeking, { target, term, direction, size, wanted, finish }, fromHere);
}

function search(current: Dashboard, view: Scrollback, term: string): Step {
  if (view.alternate) return seekIn(SCROLLBACK.change(current, { typing: null, term }), { ...view, term }, "up", true);
  const matches = term ? linesHolding(view.lines ?? [], term) : [];
  const state = SCROLLBACK.change(current, { typing: null, term, matches });
  const nearest = matches.findLastIndex((line) => line <= view.bottom);
  return view.lines ? showMatch(state, { ...view, term, matches }, nearest) : [state];
}

function markTerm({ frame }: Scene, x: number, y: number, row: string, term: string, style: Style): void {
  const text = folded(row, term);
  for (let at = term ? text.indexOf(term) : -1; at >= 0; at = text.indexOf(term, at + term.length))
    frame.restyle({ x: x + textWidth(row.slice(0, at)), y, width: textWidth(term), height: 1 }, () => style);
}

const currentMatch = ({ theme }: Scene): Style => ({ ...theme.warning, inverse: true, bold: true, underline: true });

function drawLive(scene: Scene, { target, term }: Scrollback, area: Rect): void {
  drawPeek(scene, target, area, term ? (row) => holdsTerm(row, term) : undefined);
  const { glyphs, width } = scene.frame;
  for (let y = area.y; y < area.y + area.height; y++)
    markTerm(scene, 0, y, glyphs.slice(y * width, (y + 1) * width).join(""), term, currentMatch(scene));
}

function drawLines(scene: Scene, view: Scrollback, area: Rect): void {
  const { lines, bottom, term, matches, match } = view;
  const { frame, theme } = scene;
  if (!lines || lines.length === 0) {
    frame.writeLines(area, [[span(lines ? "It has printed nothing." : "Reading…", theme.subtle)]]);
    return;
  }
  const [from, to] = extentOf(view) ?? [];
  for (const [index, { line, at, text }] of rowsOnShow(lines, bottom, area).entries()) {
    const y = area.y + index;
    frame.crop(area.x, y, sliceLine(lines[line]?.spans() ?? [], at, at + text.length), area.width);
    markTerm(scene, area.x, y, text, term, line === matches[match] ? currentMatch(scene) : { inverse: true });
    if (!from || !to || line < from.line || line > to.line) continue;
    const columnOf = (spot: Spot): number => textWidth(text.slice(0, Math.max(0, spot.at - at)));
    const left = line === from.line ? columnOf(from) : 0;
    const right = line === to.line && view.selection?.by === "mouse" ? columnOf(to) : area.width;
    frame.restyle({ x: area.x + left, y, width: right - left, height: 1 }, () => ({ ...theme.accent, inverse: true }));
  }
}

function page(state: Dashboard, { target }: Scrollback, direction: "up" | "down"): Step {
  if (FULL_SCREEN.read(state)?.readOnly) return showMessage(state, "Read-only, so no key was passed on.");
  return [SCROLLBACK.change(state, { seeking: null }), ask("radar.screen.page", { ...target, direction })];
}

/** Once the view has rested on lines that came without their colours, or next to them. */
function olderColours(state: Dashboard, { id, target, plain, bottom }: Scrollback): Want[] {
  if (plain === 0 || bottom - 2 * state.size.height >= plain) return [];
  const keep = (later: Dashboard, { text }: History): Dashboard => {
    const view = SCROLLBACK.read(later);
    if (view?.id !== id || !view.lines) return later;
    return SCROLLBACK.change(later, { lines: recoloured(view.lines, view.plain, printedLines(text)), plain: 0 });
  };
  return [want("radar.screen.history", { ...target, colour: true }, { tag: id, afterMs: REST_MS, keep })];
}

const SCROLLBACK: Handle<Scrollback> = overlay({
  keys: "scrollback",
  covers: "body",
  wants: (state, view) =>
    view.alternate
      ? [peekAt(state, view.target), ...fitting(state, view.target, textArea(layOut(state, true).body))]
      : olderColours(state, view),
  offers(_state, { alternate, typing, selection, term }, action) {
    if (action === "close" || typing) return action === "close";
    if (selection) return ["down", "copy", "other_end", "help"].includes(action);
    if (action === "next_match" || action === "previous_match") return term !== "";
    return action !== "other_end" && !(alternate && action === "down");
  },
  intercept(state, view, input) {
    // Any key stops a search, and does nothing else.
    if (view.seeking !== null && input.type === "key") return [SCROLLBACK.change(state, { seeking: null })];
    if (!view.typing || input.type === "mouse") return null;
    const name = input.type === "key" && input.name;
    if (name === "enter" || name === "ctrl-j") return search(state, view, view.typing.text);
    return [SCROLLBACK.change(state, { typing: name === "escape" ? null : edit(view.typing, input) })];
  },
  onAction(state, view, action) {
    const held = FULL_SCREEN.read(state);
    const { selection } = view;
    if (action === "close")
      return [selection ? SCROLLBACK.change(state, { selection: null }) : SCROLLBACK.close(state)];
    if (action === "select") return select(state, view);
    if (action === "copy") return copySelection(state, view);
    if (action === "help") return [openHelp(state, ["scrollback"])];
    if (action === "palette") return act(state, "palette");
    if (isHop(action)) return held ? hopFullScreen(SCROLLBACK.close(state), held, action) : [state];
    if (action === "search") return [SCROLLBACK.change(state, { typing: field(""), selection: null })];
    if (selection) {
      const [anchor, cursor] = [selection.anchor.line, selection.cursor.line];
      if (action === "other_end") return extend(state, view, cursor, anchor);
      const to = moved(action, cursor, textArea(layOut(state).body).height, (view.lines?.length ?? 1) - 1);
      return to === null ? [state] : extend(state, view, anchor, to);
    }
    if (action === "other_end") return [state];
    if (view.alternate) {
      if (action === "next_match" || action === "previous_match")
        return seekIn(state, view, action === "next_match" ? "up" : "down");
      if (action === "page_up" || action === "page_down")
        return page(state, view, action === "page_up" ? "up" : "down");
      return showMessage(state, "Only the paging keys are passed on.");
    }
    if (action === "next_match" || action === "previous_match")
      return showMatch(state, view, view.match + (action === "next_match" ? -1 : 1));
    const { bottom } = view;
    const lines = view.lines ?? [];
    const area = textArea(layOut(state).body);
    const step = action === "page_up" ? fit(lines, bottom, -1, area) : fit(lines, bottom + 1, 1, area);
    return [scrolledTo(state, lines, moved(action, bottom, step, lines.length - 1) ?? bottom)];
  },
  draw(scene, view, body) {
    const { frame, theme, mouseAreas } = scene;
    const { title, lines, bottom, typing, term, matches, match, seeking, selection } = view;
    const alternate = view.alternate && !selection;
    if (body.height === 0) return;
    const area = textArea(body);
    if (alternate) drawLive(scene, view, area);
    else drawLines(scene, view, area);
    const found =
      term && `${SEPARATOR}/${term} ${matches.length > 0 ? `${match + 1} of ${matches.length}` : "no match"}`;
    const selected = selection && Math.abs(selection.cursor.line - selection.anchor.line) + 1;
    const place = selected
      ? `${SEPARATOR}${plural(selected, "line")} selected`
      : alternate
        ? ` keeps its own history (alternate screen)${term ? `${SEPARATOR}/${term}${seeking === null ? "" : " searching…"}` : ": PgUp and PgDn go to it"}`
        : `${SEPARATOR}scrollback, frozen${SEPARATOR}line ${lines?.length ? bottom + 1 : 0} of ${lines?.length ?? 0}${found}`;
    frame.fill(rowOf(body, 0), " ", { inverse: true });
    frame.write(body.x + 1, body.y, [span(title, theme.badge), span(place, { inverse: true })]);
    if (typing) {
      const last = rowOf(body, body.height - 1);
      frame.fill(last);
      frame.write(last.x, last.y, [span("/", theme.key)]);
      drawField(scene, rightOf(last, 1), typing, "");
    }
    mouseAreas.push({
      area,
      // Not from under a dialog.
      ...(scene.state.overlays.at(-1)?.data === view && { drag: (state, mouse) => drag(state, view, mouse, area) }),
      wheel(state, step) {
        if (alternate) return page(state, view, step < 0 ? "up" : "down");
        const isPastEnd = step > 0 && lines && bottom >= lines.length - 1 && !selection;
        if (isPastEnd && FULL_SCREEN.read(state)?.wheeled) return [SCROLLBACK.close(state)];
        return [scrolledTo(state, lines ?? [], bottom + step * WHEEL_ROWS)];
      },
    });
  },
});

export type HistoryLoader = (
  onDone: (state: Dashboard, history: History) => Step,
  onFailed: typeof showError,
) => Effect;

/** A host of an earlier release knows no colour. */
const historyOf =
  (target: Target): HistoryLoader =>
  (onDone, onFailed) =>
    ask("radar.screen.history", { ...target, colour: true, colour_lines: COLOURED_LINES }, onDone, (state, error) =>
      error.code === "bad_params"
        ? [state, ask("radar.screen.history", target, onDone, onFailed)]
        : onFailed(state, error),
    );

export function openScrollback(state: Dashboard, target: Target, load: HistoryLoader = historyOf(target)): Step {
  const id = state.serial;
  const arrived = (later: Dashboard, { text, alternate, plain_lines = 0 }: History): Step => {
    const view = SCROLLBACK.read(later);
    if (view?.id !== id) return [later];
    const lines = printedLines(text);
    const plain = lines.findLastIndex(({ row = 0 }) => row < plain_lines) + 1;
    const filled = { ...view, lines, plain, alternate, bottom: lines.length - 1 };
    const next = SCROLLBACK.change(later, filled);
    // A search may have been typed ahead.
    if (view.term) return search(next, filled, view.term);
    const held = FULL_SCREEN.read(next);
    if (!held?.wheeled) return [next];
    // The turns that followed the first were lost while this opened.
    if (!alternate) return [scrolledTo(next, lines, filled.bottom - (textArea(layOut(next).body).height >> 1))];
    return held.readOnly ? [next] : page(next, filled, "up");
  };
  const title = state.agents.get(idOfTarget(target))?.name ?? idOfTarget(target);
  const view = {
    id,
    target,
    title,
    lines: null,
    plain: 0,
    alternate: false,
    bottom: 0,
    typing: null,
    term: "",
    matches: [],
    match: 0,
    seeking: null,
    selection: null,
  };
  return [
    SCROLLBACK.open({ ...state, serial: id + 1 }, view),
    load(arrived, (later, error) =>
      showError(SCROLLBACK.read(later)?.id === id ? SCROLLBACK.close(later) : later, error),
    ),
  ];
}
