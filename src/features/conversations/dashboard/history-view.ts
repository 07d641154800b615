// The search of past conversations: a field, what it finds, and a preview.

import { callerVariables } from "../../../client/caller.ts";
import { attach } from "../../../dashboard/attach.ts";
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
import type { History, PastConversation } from "../history/types.ts";
import { progressWords, speakerOf, unreadWords } from "../history/words.ts";
import { splitAtMatches, termsOf } from "../model/search.ts";

interface Search {
  query: Field;
  host: string;
  /** The last answer, and the text that it is for. It stays on show until the next has come. */
  shown: { text: string; history: History } | null;
  chosen: number;
}

/** Each question starts a process, so none is asked between two quick keys. */
const TYPING_MS = 80;
const INDEXING_MS = 700;
const SIDE_BY_SIDE = 110;
const PAGE_ROWS = 10;

const textOf = ({ query }: Search): string => query.text.trim();
const hostsOf = ({ sections }: Dashboard): string[] => ["local", ...(sections.hosts ?? []).map(({ name }) => name)];
const chosenIn = ({ shown, chosen }: Search): PastConversation | undefined => shown?.history.conversations[chosen];

function wantOf(search: Search): Want {
  const [text, { host, shown }] = [textOf(search), search];
  const keep = (state: Dashboard, answer: object): Dashboard => {
    const [history, now] = [answer as History, SEARCH.read(state)];
    const selected = now?.shown?.text === text && now.chosen > 0 ? chosenIn(now)?.id : undefined;
    const chosen = history.conversations.findIndex(({ id }) => id === selected);
    return SEARCH.change(state, { shown: { text, history }, chosen: Math.max(0, chosen) });
  };
  // Asked again while the index is being built. The answer that ends that makes this a new want, which is asked once.
  const isIndexing = !!shown?.history.indexing;
  const timing = { keep, tag: isIndexing, afterMs: shown ? TYPING_MS : 0, ...(isIndexing && { everyMs: INDEXING_MS }) };
  const [method, params] = ["radar.history.search", { text, preview: true, no_wait: true }] as const;
  return host === "local"
    ? want(method, { ...params, env: callerVariables() }, timing)
    : want("radar.host.call", { host, method, params }, timing);
}

function resume(state: Dashboard, search: Search): Step {
  const conversation = chosenIn(search);
  // What is on show may be the answer to half a word.
  const refusal = whyOffline(state) ?? (search.shown?.text === textOf(search) ? null : "Still searching.");
  if (refusal || !conversation) return refusal ? showMessage(state, refusal) : [state];
  const holder = [...state.agents.values()].find(({ name }) => name === conversation.agent);
  if (holder && !hasEnded(holder.state))
    return attach(reveal(SEARCH.close(state), holder.id), { agent: holder.id }, "open");
  const { host } = search;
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

function previewOf(scene: Scene, one: PastConversation, terms: readonly string[], width: number): Line[] {
  const { state, theme, clock } = scene;
  const facts = joined(one.kind, one.cwd && withTilde(one.cwd, state.home), one.agent && `agent ${one.agent}`, one.id);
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
  const conversations = search.shown?.history.conversations ?? [];
  const first = firstShown(search.chosen, conversations.length, area.height);
  mouseAreas.push({ area, wheel: (state, step) => move(state, search, step > 0 ? "down" : "up") });
  for (const [index, one] of conversations.slice(first, first + area.height).entries()) {
    const [row, chosen] = [rowOf(area, index), first + index];
    const facts = `${clock.age(one.updated_at).padStart(4)} ${pad(one.kind, 8)} ${pad(clip(one.cwd?.split("/").at(-1) ?? "", 12), 12)} `;
    const title = [span(one.agent ? `${one.agent} ` : "", theme.accent), ...marked(scene, one.title ?? "", terms)];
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

function statusOf({ state, theme }: Scene, search: Search, width: number): Line[] {
  const failure = failureOf(state, wantOf(search));
  const history = search.shown?.history;
  if (failure) return paragraph(failure, width, 3, theme.error);
  if (!history) return [[span("Reading the history…", theme.subtle)]];
  if (history.indexing) return [[span(`${progressWords(history.indexing)}…`, theme.info)]];
  const none = history.conversations.length === 0 ? [[span("No conversation was found.", theme.subtle)]] : [];
  const unread = unreadWords(history.unread);
  return unread ? [...paragraph(unread, width, 2, theme.warning), ...none] : none.length > 0 ? none : [[]];
}

function move(state: Dashboard, { shown, chosen }: Search, action: string): Step {
  const to = moved(action, chosen, PAGE_ROWS, (shown?.history.conversations.length ?? 0) - 1);
  return [SEARCH.change(state, { chosen: to ?? chosen })];
}

const SEARCH: Handle<Search> = overlay({
  keys: "history",
  covers: "body",
  wants: (_state, search) => [wantOf(search)],
  offers: (state, search, action) =>
    action === "next_host" ? hostsOf(state).length > 1 : action === "close" || !!chosenIn(search),
  onInput: (state, { query }, input) => [SEARCH.change(state, { query: edit(query, input) })],
  onAction(state, search, action) {
    if (action === "close") return [SEARCH.close(state)];
    if (action === "resume") return resume(state, search);
    if (action !== "next_host") return move(state, search, action);
    const hosts = hostsOf(state);
    const host = hosts[hosts.indexOf(search.host) + 1] ?? "local";
    return [host === search.host ? state : SEARCH.change(state, { host, shown: null, chosen: 0 })];
  },
  draw(scene, search, body) {
    const { frame, theme } = scene;
    const { shown, host } = search;
    const isWide = body.width >= SIDE_BY_SIDE;
    const list = isWide
      ? { ...body, width: body.width >> 1 }
      : { ...body, height: Math.min(body.height, Math.max(6, body.height >> 1)) };
    const preview = isWide ? rightOf(body, list.width) : below(body, list.height);
    const count = shown?.history.conversations.length ?? 0;
    const place = count > 0 ? `${search.chosen + 1} of ${count}${shown?.history.more ? "+" : ""}` : "";
    drawPanel(scene, list, true, host === "local" ? "History" : `History · ${host}`, place);
    const inside = inset(list, 2, 1);
    const terms = termsOf(shown?.text ?? "");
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
  SEARCH.open(state, { query: field(""), host: "local", shown: null, chosen: 0 }),
];
