// The search of past conversations: a field, what it finds, and a preview.

import { callerVariables } from "../../../client/caller.ts";
import { leftOut, type Machine, machinesIn, outOfTouch } from "../../../client/machines.ts";
import { attach } from "../../../dashboard/attach.ts";
import { wantsOn } from "../../../dashboard/every-host.ts";
import { memoize } from "../../../dashboard/memoize.ts";
import { type Handle, moved, overlay } from "../../../dashboard/overlays/kind.ts";
import { failureOf, operate, showMessage, want, whyOffline, withNotes } from "../../../dashboard/requests.ts";
import type { Dashboard, Scene, Step, Want } from "../../../dashboard/state.ts";
import { reveal } from "../../../dashboard/tree/selection.ts";
import {
  below,
  drawField,
  drawPanel,
  firstShown,
  gutter,
  highlight,
  paragraph,
  rightOf,
  rowOf,
} from "../../../dashboard/widgets/shapes.ts";
import { hasEnded } from "../../../model/state.ts";
import { joined, oneLine, withTilde } from "../../../model/words.ts";
import { edit, type Field, field } from "../../../terminal/field.ts";
import { inset, type Rect } from "../../../terminal/frame.ts";
import { type Line, span } from "../../../terminal/spans.ts";
import { clip, pad } from "../../../terminal/text.ts";
import { wrapLine } from "../../../terminal/wrap-line.ts";
import { mergeHistories, type Placed } from "../history/merge.ts";
import type { History } from "../history/types.ts";
import { progressWords, speakerOf, unreadWords } from "../history/words.ts";
import { splitAtMatches, termsOf } from "../model/search.ts";

interface Search {
  query: Field;
  /** Null: every machine. */
  only: string | null;
  /** Each machine's last answer, and the text that it is for. They stay on show until the first for a new text has come. */
  shown: ReadonlyMap<string, { text: string; history: History }>;
  chosen: number;
}

/** Each question starts a process, so none is asked between two quick keys. */
const TYPING_MS = 80;
const INDEXING_MS = 700;
const SIDE_BY_SIDE = 110;
const PAGE_ROWS = 10;

const textOf = ({ query }: Search): string => query.text.trim();
const machinesOf = ({ sections }: Dashboard, { only }: Search): Machine[] =>
  machinesIn(sections).filter(({ host }) => host === (only ?? host));
const listOf = memoize((shown: Search["shown"]) =>
  mergeHistories([...shown].map(([host, { history }]) => [host, history])),
);
/** The text that what is on show answers. */
const answeredIn = ({ shown }: Search): string | undefined => [...shown.values()][0]?.text;
const chosenIn = ({ shown, chosen }: Search): Placed | undefined => listOf(shown)[chosen];

function wantOf(search: Search, { host }: Pick<Machine, "host">): Want {
  const [text, last] = [textOf(search), search.shown.get(host)];
  const keep = (state: Dashboard, history: History): Dashboard => {
    const now = SEARCH.read(state);
    if (!now) return state;
    // What is chosen stays so as another machine answers, or a key meant for it would resume something else.
    const was = chosenIn(now);
    const stays = was && now.shown.get(was.host)?.text === text && (now.chosen > 0 || was.host !== host);
    const shown = new Map([...now.shown].filter(([, one]) => one.text === text)).set(host, { text, history });
    const chosen = stays ? listOf(shown).findIndex((one) => one.id === was.id && one.host === was.host) : 0;
    return SEARCH.change(state, { shown, chosen: Math.max(0, chosen) });
  };
  // Asked again while the index is being built. The answer that ends that makes this a new want, which is asked once.
  const isIndexing = !!last?.history.indexing;
  const afterMs = search.shown.size > 0 ? TYPING_MS : 0;
  const timing = { keep, tag: [isIndexing, search.only], afterMs, ...(isIndexing && { everyMs: INDEXING_MS }) };
  const params = { text, preview: true, no_wait: true };
  return want(
    "radar.history.search",
    { ...params, ...(host === "local" ? { env: callerVariables() } : { host }) },
    timing,
  );
}

function resume(state: Dashboard, search: Search): Step {
  const conversation = chosenIn(search);
  // What is on show may be the answer to half a word.
  const refusal = whyOffline(state) ?? (answeredIn(search) === textOf(search) ? null : "Still searching.");
  if (refusal || !conversation) return refusal ? showMessage(state, refusal) : [state];
  const holder = [...state.agents.values()].find(({ name }) => name === conversation.agent);
  if (holder && !hasEnded(holder.state))
    return attach(reveal(SEARCH.close(state), holder.id), { agent: holder.id }, "open");
  const { host } = conversation;
  return operate(state, {
    doing: `Resuming ${oneLine(conversation.title ?? conversation.id, 40)}`,
    method: "radar.history.resume",
    params: { id: conversation.id, ...(host === "local" ? { env: callerVariables() } : { host }) },
    done: ({ agent, notes }) => withNotes(`Resumed as ${agent.name}.`, notes),
    next: (later, { agent }) => [{ ...SEARCH.close(later), awaited: agent.id }],
  });
}

function marked({ theme }: Scene, text: string, terms: readonly string[]): Line {
  return splitAtMatches(text, terms).map((part, index) =>
    span(part, index % 2 ? { ...theme.accent, inverse: true } : {}),
  );
}

function previewOf(scene: Scene, one: Placed, terms: readonly string[], width: number): Line[] {
  const { state, theme, clock } = scene;
  const facts = joined(
    one.host !== "local" && `on ${one.host}`,
    one.kind,
    one.cwd && (one.host === "local" ? withTilde(one.cwd, state.home) : one.cwd),
    one.agent && `agent ${one.agent}`,
    one.id,
  );
  const said = one.matches
    .filter(({ role }) => role !== "title")
    .flatMap((match): Line[] => [
      [],
      [span(speakerOf(match), theme.accent), span(match.at ? ` · ${clock.age(match.at)} ago` : "", theme.subtle)],
      ...match.text.split(/\n+/).flatMap((line) => wrapLine(marked(scene, line, terms), width)),
    ]);
  return [
    ...wrapLine(marked(scene, one.title ?? "", terms), width),
    ...paragraph(facts, width, 3, theme.subtle),
    ...said,
  ];
}

function drawList(scene: Scene, search: Search, terms: readonly string[], area: Rect): void {
  const { frame, theme, clock, mouseAreas } = scene;
  const conversations = listOf(search.shown);
  const first = firstShown(search.chosen, conversations.length, area.height);
  mouseAreas.push({ area, wheel: (state, step) => move(state, search, step > 0 ? "down" : "up") });
  for (const [index, one] of conversations.slice(first, first + area.height).entries()) {
    const [row, chosen] = [rowOf(area, index), first + index];
    const facts = `${clock.age(one.updated_at).padStart(4)} ${pad(one.kind, 8)} ${pad(clip(one.cwd?.split("/").at(-1) ?? "", 12), 12)} `;
    const holder = one.agent ?? (one.host === "local" ? null : `${one.host}/`);
    const title = [span(holder ? `${holder} ` : "", theme.accent), ...marked(scene, one.title ?? "", terms)];
    frame.write(
      row.x,
      row.y,
      [gutter(scene, chosen === search.chosen), span(facts, theme.subtle), ...title],
      row.width,
    );
    if (chosen === search.chosen) highlight(scene, row);
    mouseAreas.push({ area: row, click: (state) => [SEARCH.change(state, { chosen })] });
  }
}

/** Nothing, once all of it has been read. */
function statusOn({ state, theme }: Scene, search: Search, machine: Machine, width: number): Line[] {
  const { host, reachable } = machine;
  const failure = failureOf(state, wantOf(search, machine));
  const history = search.shown.get(host)?.history;
  const on = host === "local" ? "" : `${host}: `;
  if (!reachable) return paragraph(outOfTouch(host), width, 2, theme.warning);
  if (failure) return paragraph(on ? leftOut(host, failure) : failure, width, 3, theme.error);
  if (!history) return [[span(on ? `Waiting for ${host}…` : "Reading the history…", theme.subtle)]];
  if (history.indexing) return [[span(`${on}${progressWords(history.indexing)}…`, theme.info)]];
  const unread = unreadWords(history.unread);
  return unread ? paragraph(on + unread, width, 2, theme.warning) : [];
}

function statusOf(scene: Scene, search: Search, width: number): Line[] {
  const machines = machinesOf(scene.state, search);
  const lines = machines.flatMap((machine) => statusOn(scene, search, machine, width)).slice(0, 6);
  const isWhole = machines.every(({ host }) => search.shown.has(host) && !search.shown.get(host)?.history.indexing);
  if (isWhole && listOf(search.shown).length === 0)
    lines.push([span("No conversation was found.", scene.theme.subtle)]);
  return lines.length > 0 ? lines : [[]];
}

function move(state: Dashboard, { shown, chosen }: Search, action: string): Step {
  const to = moved(action, chosen, PAGE_ROWS, listOf(shown).length - 1);
  return [SEARCH.change(state, { chosen: to ?? chosen })];
}

const SEARCH: Handle<Search> = overlay({
  keys: "history",
  covers: "body",
  wants: (state, search) => wantsOn(machinesOf(state, search), (machine) => wantOf(search, machine)),
  offers: (state, search, action) =>
    action === "next_host" ? machinesIn(state.sections).length > 1 : action === "close" || !!chosenIn(search),
  onInput: (state, { query }, input) => [SEARCH.change(state, { query: edit(query, input) })],
  onAction(state, search, action) {
    if (action === "close") return [SEARCH.close(state)];
    if (action === "resume") return resume(state, search);
    if (action !== "next_host") return move(state, search, action);
    const hosts = machinesIn(state.sections).map(({ host }) => host);
    const only = hosts.length > 1 ? (hosts[hosts.indexOf(search.only ?? "") + 1] ?? null) : null;
    return [only === search.only ? state : SEARCH.change(state, { only, shown: new Map(), chosen: 0 })];
  },
  draw(scene, search, body) {
    const { frame, theme } = scene;
    const { shown, only } = search;
    const isWide = body.width >= SIDE_BY_SIDE;
    const list = isWide
      ? { ...body, width: body.width >> 1 }
      : { ...body, height: Math.min(body.height, Math.max(6, body.height >> 1)) };
    const preview = isWide ? rightOf(body, list.width) : below(body, list.height);
    const count = listOf(shown).length;
    const place =
      count > 0
        ? `${search.chosen + 1} of ${count}${[...shown.values()].some(({ history }) => history.more) ? "+" : ""}`
        : "";
    drawPanel(scene, list, true, only ? `History · ${only}` : "History", place);
    const inside = inset(list, 2, 1);
    const terms = termsOf(answeredIn(search) ?? "");
    const heading = [[span(">", theme.key)], ...statusOf(scene, search, inside.width)];
    frame.writeLines(inside, heading);
    drawField(scene, rightOf(inside, 2), search.query, "Search prompts, answers and commands");
    drawList(scene, search, terms, below(inset(list, 1, 1), heading.length));

    drawPanel(scene, preview, false, "Preview");
    const [one, area] = [chosenIn(search), inset(preview, 2, 1)];
    if (one && area.height > 0) frame.writeLines(area, previewOf(scene, one, terms, area.width));
  },
});

export const openHistory = (state: Dashboard): Step => [
  SEARCH.open(state, { query: field(""), only: null, shown: new Map(), chosen: 0 }),
];
