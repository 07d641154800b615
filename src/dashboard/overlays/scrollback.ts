// A frozen view of what a pane has printed, with search.

import { withoutChatter } from "../../model/chatter.ts";
import { isHop } from "../../model/hop.ts";
import { folded, holdsTerm } from "../../model/term.ts";
import type { History, Target } from "../../protocol/screens.ts";
import { edit, type Field, field } from "../../terminal/field.ts";
import type { Rect } from "../../terminal/frame.ts";
import { span } from "../../terminal/spans.ts";
import type { Style } from "../../terminal/style.ts";
import { chop, sanitise, textWidth } from "../../terminal/text.ts";
import { act } from "../act.ts";
import { layOut } from "../layout.ts";
import { ask, showError, showMessage } from "../requests.ts";
import { type Dashboard, type Effect, idOfTarget, type Scene, type Step } from "../state.ts";
import { drawPeek, fitting, peekAt } from "../widgets/peek.ts";
import { below, drawField, rightOf, rowOf, SEPARATOR, WHEEL_ROWS } from "../widgets/shapes.ts";
import { FULL_SCREEN, hopFullScreen } from "./full-screen.ts";
import { openHelp } from "./help.ts";
import { type Handle, moved, overlay } from "./kind.ts";
import { seek } from "./search.ts";

interface Scrollback {
  id: number;
  target: Target;
  title: string;
  /** Null until it has arrived. */
  lines: readonly string[] | null;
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
}

/** A longer line is shown as several, so that each fits a screen. */
const MAX_LINE = 1000;

const textArea = (body: Rect): Rect => below(body, 1);
const rowsOf = (line: string, { width }: Rect): string[] =>
  chop(sanitise(line.replaceAll("\t", "  ")), Math.max(1, width));

/** How many lines fit, going from one line up (-1) or down (1). */
function fit(lines: readonly string[], from: number, direction: 1 | -1, area: Rect): number {
  let [count, rows] = [0, 0];
  for (let line = lines[from]; line !== undefined; line = lines[from + ++count * direction]) {
    rows += rowsOf(line, area).length;
    if (rows > area.height) break;
  }
  return Math.max(1, count);
}

function scrolledTo(state: Dashboard, lines: readonly string[], bottom: number): Dashboard {
  const first = fit(lines, 0, 1, textArea(layOut(state).body)) - 1;
  return SCROLLBACK.change(state, { bottom: Math.min(lines.length - 1, Math.max(first, bottom)) });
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
  if (FULL_SCREEN.read(state)?.readOnly) return showMessage(state, "Read-only, so only the page on show is searched.");
  const id = state.serial;
  const wanted = (later: Dashboard): boolean => SCROLLBACK.read(later)?.seeking === id;
  const finish = (later: Dashboard): Dashboard => SCROLLBACK.change(later, { seeking: null });
  const seeking = SCROLLBACK.change({ ...state, serial: id + 1 }, { seeking: id });
  const size = textArea(layOut(state, true).body);
  return seek(seeking, { target, term, direction, size, wanted, finish }, fromHere);
}

function search(current: Dashboard, view: Scrollback, term: string): Step {
  if (view.alternate) return seekIn(SCROLLBACK.change(current, { typing: null, term }), { ...view, term }, "up", true);
  const matches = term ? (view.lines ?? []).flatMap((line, index) => (holdsTerm(line, term) ? index : [])) : [];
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

function drawLines(scene: Scene, { lines, bottom, term, matches, match }: Scrollback, area: Rect): void {
  const { frame, theme } = scene;
  if (!lines || lines.length === 0) {
    frame.writeLines(area, [[span(lines ? "It has printed nothing." : "Reading…", theme.subtle)]]);
    return;
  }
  const first = bottom - fit(lines, bottom, -1, area) + 1;
  let y = area.y;
  for (let index = first; index < lines.length && y < area.y + area.height; index++) {
    const style = index === matches[match] ? currentMatch(scene) : { inverse: true };
    for (const row of rowsOf(lines[index] ?? "", area).slice(0, area.y + area.height - y)) {
      frame.crop(area.x, y, [span(row)], area.width);
      markTerm(scene, area.x, y++, row, term, style);
    }
  }
}

function page(state: Dashboard, { target }: Scrollback, direction: "up" | "down"): Step {
  if (FULL_SCREEN.read(state)?.readOnly) return showMessage(state, "Read-only, so no key was passed on.");
  return [SCROLLBACK.change(state, { seeking: null }), ask("radar.screen.page", { ...target, direction })];
}

const SCROLLBACK: Handle<Scrollback> = overlay({
  keys: "scrollback",
  covers: "body",
  wants: (state, { alternate, target }) =>
    alternate ? [peekAt(state, target), ...fitting(state, target, textArea(layOut(state, true).body))] : [],
  offers: (_state, { alternate, typing }, action) =>
    action === "close" || (!typing && !(alternate && action === "down")),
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
    if (action === "close") return [SCROLLBACK.close(state)];
    if (action === "help") return [openHelp(state, ["scrollback"])];
    if (action === "palette") return act(state, "palette");
    if (isHop(action)) return held ? hopFullScreen(SCROLLBACK.close(state), held, action) : [state];
    if (action === "search") return [SCROLLBACK.change(state, { typing: field("") })];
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
    const { title, lines, bottom, typing, term, matches, match, alternate, seeking } = view;
    if (body.height === 0) return;
    const area = textArea(body);
    if (alternate) drawLive(scene, view, area);
    else drawLines(scene, view, area);
    const found =
      term && `${SEPARATOR}/${term} ${matches.length > 0 ? `${match + 1} of ${matches.length}` : "no match"}`;
    const place = alternate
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
      wheel: (state, step) =>
        alternate
          ? page(state, view, step < 0 ? "up" : "down")
          : [scrolledTo(state, lines ?? [], bottom + step * WHEEL_ROWS)],
    });
  },
});

export type HistoryLoader = (
  onDone: (state: Dashboard, history: History) => Step,
  onFailed: typeof showError,
) => Effect;

export function openScrollback(
  state: Dashboard,
  target: Target,
  load: HistoryLoader = (onDone, onFailed) => ask("radar.screen.history", target, onDone, onFailed),
): Step {
  const id = state.serial;
  const arrived = (later: Dashboard, { text, alternate }: History): Step => {
    const view = SCROLLBACK.read(later);
    if (view?.id !== id) return [later];
    const kept = withoutChatter(text.split("\n"));
    const isLong = (line: string): boolean => line.length > MAX_LINE;
    const lines = kept.some(isLong)
      ? kept.flatMap((line) => (isLong(line) ? chop(sanitise(line), MAX_LINE) : line))
      : kept;
    const filled = { ...view, lines, alternate, bottom: lines.length - 1 };
    const next = SCROLLBACK.change(later, filled);
    // A search may have been typed ahead.
    return view.term ? search(next, filled, view.term) : [next];
  };
  const title = state.agents.get(idOfTarget(target))?.name ?? idOfTarget(target);
  const view = {
    id,
    target,
    title,
    lines: null,
    alternate: false,
    bottom: 0,
    typing: null,
    term: "",
    matches: [],
    match: 0,
    seeking: null,
  };
  return [
    SCROLLBACK.open({ ...state, serial: id + 1 }, view),
    load(arrived, (later, error) =>
      showError(SCROLLBACK.read(later)?.id === id ? SCROLLBACK.close(later) : later, error),
    ),
  ];
}
