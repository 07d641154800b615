// The board: one project's items by state, and the chosen one beside or beneath them.
import { gapsIn, hostOf, machinesIn, nameOn, onHost } from "../../../client/machines.ts";
import type { ActionIn } from "../../../config/keys/defaults.ts";
import { keysOf } from "../../../config/keys/keymap.ts";
import { keyLabel } from "../../../config/keys/names.ts";
import { actOn } from "../../../dashboard/act-on.ts";
import { placeOf } from "../../../dashboard/actions/places.ts";
import { inKeys } from "../../../dashboard/advice.ts";
import { attach } from "../../../dashboard/attach.ts";
import { layOut } from "../../../dashboard/layout.ts";
import { memoize } from "../../../dashboard/memoize.ts";
import { openHelp } from "../../../dashboard/overlays/help.ts";
import { type Handle, moved, overlay } from "../../../dashboard/overlays/kind.ts";
import { READER } from "../../../dashboard/overlays/reader.ts";
import { answerTo, ask, failureOf, showError, showMessage, want, whyOffline } from "../../../dashboard/requests.ts";
import { type Dashboard, type Scene, type Step, selectedAgent, slot, type Want } from "../../../dashboard/state.ts";
import { reveal } from "../../../dashboard/tree/selection.ts";
import {
  below,
  drawCentred,
  drawPanel,
  firstShown,
  gutter,
  highlight,
  paragraph,
  rowOf,
  SEPARATOR,
} from "../../../dashboard/widgets/shapes.ts";
import { after } from "../../../model/values.ts";
import { inset, type Rect } from "../../../terminal/frame.ts";
import { type Line, span } from "../../../terminal/spans.ts";
import { backlogsIn } from "../backlogs.ts";
import type { Backlog, Item, ItemState } from "../protocol.ts";
import { allows, backlogWords, byState, HEADINGS, hasChanges, stepOf, workOf } from "../shown.ts";
import { addItem, change, commentOn, editItem, giveUp, pause, start } from "./forms.ts";
import { itemRow, itemSheet, LOOKS } from "./lines.ts";

interface Board {
  repository: string | null;
  /** By name, so that an item that changes state cannot slip another under a key. */
  chosen: string | null;
  /** Those of every project on its machine. Null until they have arrived. */
  items: readonly Item[] | null;
  /** Raising it asks for them again. */
  looks: number;
}

type Name = ActionIn<"backlog">;
type Heading = { heading: ItemState; count: number };

const SIDE_BY_SIDE_WIDTH = 130;
/** Where it was left, for the way back from a review. */
const LEFT_AT = slot<Pick<Board, "repository" | "chosen"> | null>("backlog", null);

const backlogsOf = ({ sections }: Dashboard): readonly Backlog[] => backlogsIn(sections);
const backlogOf = (state: Dashboard, { repository }: Board): Backlog | undefined =>
  backlogsOf(state).find((one) => one.repository === repository);

const laidOut = memoize((all: Board["items"], repository: string | null) => {
  const groups = byState((all ?? []).filter((item) => item.repository === repository));
  const items = groups.flatMap(([, held]) => held);
  const rows = groups.flatMap(([heading, held]): (Item | Heading)[] => [{ heading, count: held.length }, ...held]);
  return { items, rows, nameWidth: items.reduce((most, { name }) => Math.max(most, name.length), 0) };
});
const shownOf = ({ items, repository }: Board) => laidOut(items, repository);
const chosenOf = (board: Board): Item | undefined => shownOf(board).items.find(({ name }) => name === board.chosen);

const isReachable = ({ sections }: Dashboard, { repository }: Board): boolean =>
  machinesIn(sections).some(({ host, reachable }) => reachable && host === hostOf(repository ?? ""));

/** Another machine's items are still to come. */
const turnTo = (board: Board, repository: string | null): Partial<Board> => ({
  repository,
  ...(hostOf(repository ?? "") !== hostOf(board.repository ?? "") && { items: null }),
});

function listWant(state: Dashboard, { looks, repository }: Board): Want<"radar.backlog.list"> {
  const keep = (later: Dashboard, { items }: { items: Item[] }): Dashboard => {
    const board = BOARD.read(later);
    if (!board) return later;
    const [before, now] = [shownOf(board).items, shownOf({ ...board, items }).items];
    if (now.some(({ name }) => name === board.chosen)) return BOARD.change(later, { items });
    const at = before.findIndex(({ name }) => name === board.chosen);
    return BOARD.change(later, { items, chosen: (now[Math.max(0, at)] ?? now.at(-1))?.name ?? null });
  };
  const host = hostOf(repository ?? "");
  const revisions = backlogsOf(state).flatMap((one) => (hostOf(one.repository) === host ? one.revision : []));
  return want("radar.backlog.list", onHost(host), { tag: [looks, revisions], keep });
}

/** For its whole text and its history. */
const wholeWant = (item: Item): Want<"radar.backlog.get"> =>
  want("radar.backlog.get", { name: item.name }, { tag: [item.state, item.rounds, item.text], afterMs: 60 });

function wholeOf(state: Dashboard, item: Item): Item {
  const { text, history } = answerTo(state, wholeWant(item))?.item ?? item;
  return { ...item, text, history };
}

function warningsOf(state: Dashboard, board: Board, width: number): Line[] {
  const halt = backlogOf(state, board)?.waits_for;
  const waits = halt ? [inKeys(state.keymap, `Nothing starts: it waits for ${halt}`)] : [];
  return [...waits, ...gapsIn(state.sections, "backlog")]
    .flatMap((text) => paragraph(text, width, 2, state.theme.warning))
    .slice(0, 6);
}

function panels(state: Dashboard, board: Board, body: Rect): [list: Rect, sheet: Rect | null] {
  if (!chosenOf(board) || body.height < 12) return [body, null];
  if (body.width >= SIDE_BY_SIDE_WIDTH) {
    const width = body.width - Math.min(72, Math.floor(0.38 * body.width));
    return [
      { ...body, width },
      { ...body, x: body.x + width, width: body.width - width },
    ];
  }
  const height = Math.min(
    shownOf(board).rows.length + Math.max(1, warningsOf(state, board, body.width - 4).length) + 2,
    Math.floor(0.7 * body.height),
  );
  return [{ ...body, height }, below(body, height)];
}

const leave = (state: Dashboard, { repository, chosen }: Board): Dashboard =>
  LEFT_AT.set(BOARD.close(state), { repository, chosen });

/** The board shows it at once, so that the next key moves it on from there. */
function move(state: Dashboard, { items, looks }: Board, item: Item, step: 1 | -1): Step {
  const to = items && stepOf(items, item, step);
  if (!to) return [state];
  const swapped = items.map((one) => (one === item ? to.other : one === to.other ? item : one));
  return [
    BOARD.change(state, { items: swapped }),
    ask("radar.backlog.move", { name: item.name, ...to.place }, undefined, (later, error) =>
      showError(BOARD.change(later, { looks: looks + 1 }), error),
    ),
  ];
}

/** The row of its agent, or else of its worktree. */
const rowId = ({ agents }: Dashboard, { agent, worktree }: Item): string | undefined =>
  [agent, worktree].find((id): id is string => !!id && agents.has(id));

function applies(state: Dashboard, item: Item, action: Name): boolean {
  switch (action) {
    case "review":
      return hasChanges(item) && !!rowId(state, item);
    case "open":
      return !!state.agents.get(item.agent ?? "")?.pid;
    case "earlier":
    case "later":
      return allows(item, "move");
    case "land":
    case "comment":
    case "retry":
    case "reject":
    case "edit":
      return allows(item, action);
    default:
      return true;
  }
}

function onItem(state: Dashboard, board: Board, item: Item, action: Name): Step {
  const { name } = item;
  if (action === "read" || (action === "review" && !applies(state, item, action))) {
    const lines = (now: Dashboard, width: number): Line[] => itemSheet(now, wholeOf(now, item), width, 1000);
    return [READER.open(state, { title: name, width: 90, lines, scroll: 0 })];
  }
  if (!applies(state, item, action))
    return showMessage(
      state,
      action === "open"
        ? `${name} has no agent running.`
        : `That does not apply to an item under ${HEADINGS[item.state]}.`,
    );
  switch (action) {
    case "review":
      // The inbox may lie beneath, and would hide the page.
      return actOn({ ...leave(state, board), overlays: [] }, rowId(state, item) as string, "changes");
    case "open":
      return attach(reveal(state, item.agent as string), { agent: item.agent as string }, "attach");
    case "land": {
      const land = state.features.find((feature) => feature.land)?.land;
      return land?.(state, workOf(item, backlogOf(state, board))) ?? [state];
    }
    case "comment":
      return commentOn(state, item);
    case "edit":
      return editItem(state, item);
    case "retry":
      return change(state, item, action);
    case "reject":
    case "remove":
      return giveUp(state, item, action);
    default:
      return move(state, board, item, action === "earlier" ? -1 : 1);
  }
}

function onAction(state: Dashboard, board: Board, action: Name): Step {
  if (action === "close") return [leave(state, board)];
  if (action === "help") return [openHelp(state, ["backlog"])];
  const [{ items }, item, backlog] = [shownOf(board), chosenOf(board), backlogOf(state, board)];
  const page = panels(state, board, layOut(state).body)[0].height - 3;
  const to = moved(action, item ? items.indexOf(item) : 0, page, items.length - 1);
  if (to !== null) return [BOARD.change(state, { chosen: items[to]?.name ?? null })];
  if (action === "next_project") {
    const all = backlogsOf(state).map(({ repository }) => repository);
    const repository = backlog ? after(all, backlog.repository, 1) : null;
    return [
      BOARD.change(state, {
        ...turnTo(board, repository),
        chosen: shownOf({ ...board, repository }).items[0]?.name ?? null,
      }),
    ];
  }
  const refusal = whyOffline(state);
  if (refusal) return showMessage(state, refusal, "warning");
  if (action === "add") {
    const follow = (later: Dashboard, { name, repository }: Item): Dashboard =>
      BOARD.change(later, { ...turnTo(board, repository), chosen: name, looks: board.looks + 1 });
    const agent = selectedAgent(state);
    const source = agent?.git?.source ?? (agent?.host === "local" ? null : agent?.cwd);
    const atHand = agent && source ? nameOn(agent.host, source) : placeOf(state).cwd;
    return [addItem(state, backlog?.repository ?? atHand, follow)];
  }
  if (!backlog) return showMessage(state, "Add an item first.");
  if (action === "start" || action === "pause") return (action === "start" ? start : pause)(state, backlog);
  return item ? onItem(state, board, item, action) : [state];
}

function drawEmpty(scene: Scene, board: Board, area: Rect): void {
  const { state, theme } = scene;
  const failure = failureOf(state, listWant(state, board));
  if (failure) drawCentred(scene, area, paragraph(failure, area.width, 4, theme.error));
  if (failure || !board.items || !isReachable(state, board)) return;
  const isPartial = !backlogOf(state, board) && gapsIn(state.sections, "backlog").length > 0;
  const key = keyLabel(keysOf(state.keymap, "backlog", "add")[0] ?? "");
  drawCentred(scene, area, [
    [span(isPartial ? "This machine has no backlog." : "The backlog is empty.", theme.heading)],
    [],
    [span("Each item gets an agent and a worktree, and runs", theme.muted)],
    [span("until the project's checks pass.", theme.muted)],
    [],
    [span(key, theme.key), span(" adds one", theme.muted)],
  ]);
}

function drawList(scene: Scene, board: Board, panel: Rect): void {
  const { frame, state, theme, mouseAreas } = scene;
  const [{ rows, nameWidth }, chosen, backlog] = [shownOf(board), chosenOf(board), backlogOf(state, board)];
  const title = [span(`Backlog${backlog ? SEPARATOR + backlog.name : ""}`, theme.key)];
  if (backlog)
    title.push(span(SEPARATOR + backlogWords(backlog), backlog.state === "paused" ? theme.warning : theme.muted));
  const inside = inset(panel, 1, 1);
  const held = warningsOf(state, board, inside.width - 2);
  const area = below(inside, held.length);
  const first = firstShown(chosen ? rows.indexOf(chosen) : 0, rows.length, area.height);
  drawPanel(scene, panel, true, title, first + area.height < rows.length ? "more ↓" : "");
  frame.writeLines(inset(inside, 1, 0), held);
  if (rows.length === 0) drawEmpty(scene, board, area);
  mouseAreas.push({ area, wheel: (now, direction) => onAction(now, board, direction > 0 ? "down" : "up") });
  for (const [index, row] of rows.slice(first, first + area.height).entries()) {
    const place = rowOf(area, index);
    if ("heading" in row) {
      const style = { ...theme[LOOKS[row.heading][1]], bold: true };
      frame.writeLines(place, [[span(` ${HEADINGS[row.heading]}`, style), span(` ${row.count}`, theme.subtle)]]);
      continue;
    }
    const line = itemRow(state, row, Math.min(nameWidth, 24, area.width >> 2), area.width - 1);
    frame.writeLines(place, [[gutter(scene, row === chosen), ...line]]);
    if (row === chosen) highlight(scene, place);
    mouseAreas.push({ area: place, click: (now) => [BOARD.change(now, { chosen: row.name })] });
  }
}

const BOARD: Handle<Board> = overlay({
  keys: "backlog",
  covers: "body",
  onAction,
  wants(state, board) {
    const item = chosenOf(board);
    if (!isReachable(state, board)) return [];
    return [listWant(state, board), ...(item ? [wholeWant(item)] : [])];
  },
  settle(state, board) {
    const [first] = backlogsOf(state);
    if (!first && hostOf(board.repository ?? "") !== "local") return [BOARD.change(state, turnTo(board, null))];
    if (backlogOf(state, board) || !first) return null;
    return [BOARD.change(state, { ...turnTo(board, first.repository), looks: board.looks + 1 })];
  },
  offers(state, board, action) {
    const [item, backlog] = [chosenOf(board), backlogOf(state, board)];
    if (action === "start" || action === "pause") return backlog?.state === (action === "start" ? "paused" : "started");
    if (action === "next_project") return backlogsOf(state).length > 1;
    return ["add", "help", "close"].includes(action) || (!!item && applies(state, item, action));
  },
  draw(scene, board, body) {
    const { state, theme } = scene;
    const [[list, sheet], item] = [panels(state, board, body), chosenOf(board)];
    drawList(scene, board, list);
    if (!sheet || !item) return;
    const area = inset(sheet, 2, 1);
    const lines = itemSheet(state, wholeOf(state, item), area.width, Math.max(2, Math.floor(area.height / 3)));
    const title = [span(item.name, theme.heading), span(SEPARATOR + item.state, theme[LOOKS[item.state][1]])];
    const key = keyLabel(keysOf(state.keymap, "backlog", "read")[0] ?? "");
    drawPanel(scene, sheet, false, title, key && lines.length > area.height ? `${key} shows all` : "");
    scene.frame.writeLines(area, lines);
  },
});

/** It opens on the selected agent's item, or else where it was left, or else on the project at hand. */
export function openBoard(state: Dashboard): Step {
  const [agent, left] = [selectedAgent(state), LEFT_AT.get(state)];
  const holding = (folder: string | null | undefined): string | undefined =>
    backlogsOf(state).find(({ repository }) => `${folder}/`.startsWith(`${repository}/`))?.repository;
  const own = holding(agent && nameOn(agent.host, agent.git?.source ?? agent.cwd));
  const place =
    agent?.item && own
      ? { repository: own, chosen: agent.item.name }
      : (left ?? { repository: own ?? holding(state.cwd) ?? null, chosen: null });
  return [BOARD.open(state, { ...place, items: null, looks: 0 })];
}
