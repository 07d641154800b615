// Where everything goes. The view draws by it; updates scroll and place clicks by it.

import { plural } from "../model/words.ts";
import { inset, type Rect } from "../terminal/frame.ts";
import { sanitise, wrap } from "../terminal/text.ts";
import { keyFor } from "./keys.ts";
import { countRecoverable, type Dashboard, type Message } from "./state.ts";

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
  message: Strip;
  hints: Rect;
}

const SIDE_BY_SIDE_WIDTH = 80;
const STACKED_BODY_HEIGHT = 20;
const STACKED_DETAILS_HEIGHT = 9;
// At 120 columns this leaves the details room for a session id on one line.
const TREE_SHARE = 0.575;
const MAX_TREE_WIDTH = 84;
const MAX_STRIP_LINES = 4;

export function layOut(state: Dashboard): Layout {
  const { width, height } = state.size;
  const band = (y: number, rows: number): Rect => ({ x: 0, y, width, height: rows });
  const header = band(0, height >= 3 ? 1 : 0);
  const hints = band(height - 1, height >= 5 ? 1 : 0);

  const stripRoom = Math.min(MAX_STRIP_LINES, Math.floor((height + 2) / 6));
  const notices = wrapped(noticesOf(state), width, stripRoom);
  const message = wrapped(state.message ? [state.message] : [], width, stripRoom);
  const top = header.height + notices.length;
  const bottom = height - hints.height - message.length;
  const body = band(top, bottom - top);

  const [treePanel, detailsPanel] = panels(state, body);
  return {
    header,
    notices: { area: band(header.height, notices.length), lines: notices },
    body,
    treePanel,
    tree: treePanel ? inset(treePanel, 1, 1) : body,
    detailsPanel,
    message: { area: band(bottom, message.length), lines: message },
    hints,
  };
}

function panels(state: Dashboard, body: Rect): [tree: Rect | null, details: Rect | null] {
  // A popup has tmux's border already.
  if (state.popup || body.width < 30 || body.height < 5) return [null, null];
  if (state.rows.length === 0) return [body, null];
  if (body.width >= SIDE_BY_SIDE_WIDTH) {
    const width = Math.min(MAX_TREE_WIDTH, Math.round(body.width * TREE_SHARE));
    return [
      { ...body, width },
      { ...body, x: width, width: body.width - width },
    ];
  }
  if (body.height < STACKED_BODY_HEIGHT) return [body, null];
  const height = body.height - STACKED_DETAILS_HEIGHT;
  return [
    { ...body, height },
    { ...body, y: body.y + height, height: STACKED_DETAILS_HEIGHT },
  ];
}

/** What stays under the header for as long as it is true. */
function noticesOf(state: Dashboard): Message[] {
  const notices: Message[] = [];
  if (state.source.status === "stale") {
    notices.push({
      tone: "error",
      text: `${state.source.cause} Agents run on without it; this is the last known fleet.`,
    });
  }
  for (const { name, status, problem } of state.servers) {
    if (status !== "unavailable") continue;
    notices.push({ tone: "error", text: `Server ${name} is unavailable${problem ? `: ${problem}` : "."}` });
  }
  if (state.popup) return notices;
  const recoverable = countRecoverable(state);
  if (recoverable > 0) {
    const text = `${plural(recoverable, "agent")} can be brought back: press ${keyFor(state.keymap, "recover")}.`;
    notices.push({ tone: "warning", text });
  }
  return [...notices, ...state.problems.map((text): Message => ({ tone: "warning", text }))];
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
