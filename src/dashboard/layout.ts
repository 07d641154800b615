// Where everything goes. The view draws by it, and updates scroll by it.
import { inset, type Rect } from "../terminal/frame.ts";
import { type Line, lineWidth } from "../terminal/spans.ts";
import { sanitise, wrap } from "../terminal/text.ts";
import { wantedWidth } from "./columns.ts";
import { hintRows } from "./hints.ts";
import { noticesOf } from "./notices.ts";
import { wholeRequest } from "./request-lines.ts";
import { type Dashboard, type Message, selectedAgent } from "./state.ts";

export interface Strip {
  area: Rect;
  /** One for each line. */
  lines: Message[];
}

/** A part with no room has a height of zero. */
export interface Layout {
  header: Rect;
  notices: Strip;
  body: Rect;
  /** The tree's border, where it has one. */
  treePanel: Rect | null;
  tree: Rect;
  detailsPanel: Rect | null;
  /** In a popup, what the selected agent asks, if all of it fits. */
  request: { area: Rect; lines: Line[] } | null;
  footer: Strip;
  hints: Rect;
}

/** A pane is never made narrower than 60 columns, and the panel's border and margins take 4. */
const PEEK_COLUMNS = { least: 64, ample: 84 };
const TREE_COLUMNS = { least: 40, fair: 60, roomy: 72, most: 120, share: 0.42 };
/** The border, the gutter and the margin. */
const AROUND_ROWS = 4;
const SIDE_BY_SIDE_WIDTH = TREE_COLUMNS.least + PEEK_COLUMNS.least;
const STACKED_BODY_HEIGHT = 12;
/** A terminal that is too low to stack the panels sets them side by side from here on. */
const SQUEEZED_WIDTH = 80;
/** The tree's lines while the details beneath it have the keyboard. */
const FOLDED_TREE_ROWS = 2;
const MAX_STRIP_LINES = 4;
const SHOWN_OUTCOMES = 3;

/** `bare` leaves out the notices and the footer, which come and go. */
export function layOut(state: Dashboard, bare = false): Layout {
  const { width, height } = state.size;
  const band = (y: number, rows: number): Rect => ({ x: 0, y, width, height: rows });
  const header = band(0, height >= 3 ? 1 : 0);
  const hintHeight = height >= 10 ? hintRows(state) : height >= 5 ? 1 : 0;
  const hints = band(height - hintHeight, hintHeight);

  const room = bare ? 0 : Math.min(MAX_STRIP_LINES, Math.floor((height + 2) / 6));
  const notices = wrapped(room > 0 ? noticesOf(state) : [], width, room);
  const message = wrapped(state.message ? [state.message] : [], width, Math.min(2, room));
  // The way out of a failure is at the end of its words, so the latest gets room for them.
  const outcomes = state.outcomes
    .slice(-SHOWN_OUTCOMES)
    .flatMap(({ tone, text }, at, all) =>
      tone !== "info" && at === all.length - 1
        ? wrapped([{ tone, text }], width, Math.max(1, Math.min(3, room - message.length)))
        : { tone, text: sanitise(text) },
    );
  const lines = [...outcomes, ...message];
  const footer = lines.slice(Math.max(0, lines.length - room));
  const top = header.height + notices.length;
  const bottom = hints.y - footer.length;
  const body = band(top, bottom - top);

  const [treePanel, detailsPanel] = panels(state, body);
  const request = state.options.popup && !treePanel ? requestIn(state, body) : null;
  return {
    header,
    notices: { area: band(header.height, notices.length), lines: notices },
    body,
    treePanel,
    tree: treePanel ? inset(treePanel, 1, 1) : { ...body, height: body.height - (request?.area.height ?? 0) },
    detailsPanel,
    request,
    footer: { area: band(bottom, footer.length), lines: footer },
    hints,
  };
}

/** A list and what it points at: side by side, or stacked where the terminal is narrow. */
export function split(
  body: Rect,
  columns: number,
  rows: number,
  sideBySide = SIDE_BY_SIDE_WIDTH,
): [list: Rect, rest: Rect | null] {
  if (body.width >= sideBySide || (body.width >= SQUEEZED_WIDTH && body.height < STACKED_BODY_HEIGHT)) {
    const { least, fair, roomy, most, share } = TREE_COLUMNS;
    const ceiling = Math.max(least, Math.min(fair, body.width - PEEK_COLUMNS.least), body.width - PEEK_COLUMNS.ample);
    // Second lines can use more than the columns need.
    const floor = Math.max(least, Math.min(roomy, Math.round(body.width * share)));
    const width = Math.min(Math.max(floor, columns), ceiling, most);
    return [
      { ...body, width },
      { ...body, x: body.x + width, width: body.width - width },
    ];
  }
  if (body.height < STACKED_BODY_HEIGHT) return [body, null];
  const height = Math.min(Math.max(3, rows + 2), body.height >> 1);
  return [
    { ...body, height },
    { ...body, y: body.y + height, height: body.height - height },
  ];
}

function requestIn(state: Dashboard, body: Rect): Layout["request"] {
  const agent = selectedAgent(state);
  if (!agent?.dialog || body.width < 30) return null;
  const lines = wholeRequest(agent, body.width - 4, state.theme).filter((line) => lineWidth(line) > 0);
  const height = lines.length + 2;
  if (height > body.height - FOLDED_TREE_ROWS - 2) return null;
  return { area: { ...body, y: body.y + body.height - height, height }, lines };
}

function panels(state: Dashboard, body: Rect): [tree: Rect | null, details: Rect | null] {
  // A popup has tmux's border already.
  if ((state.options.popup && state.focus !== "details") || body.width < 30 || body.height < 5) return [null, null];
  if (state.rows.length === 0 || !state.details.shown) return [body, null];
  const rows = state.focus === "details" ? FOLDED_TREE_ROWS : Math.max(state.rows.length, 2 * state.agents.size + 1);
  return split(body, wantedWidth(state.columnWidths) + AROUND_ROWS, rows);
}

/** Each message gets a line before any gets a second. */
function wrapped(messages: Message[], width: number, room: number): Message[] {
  const lines: Message[] = [];
  for (const [index, { tone, text }] of messages.slice(0, room).entries()) {
    const share = Math.max(1, room - lines.length - (messages.length - index - 1));
    for (const line of wrap(sanitise(text), width - 2, share)) lines.push({ tone, text: line });
  }
  return lines;
}
