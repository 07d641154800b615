// What the rows of an agent say, before any of it is fitted to a width.

import { hasEnded, type ShownState, shownState } from "../../model/state.ts";
import type { Agent } from "../../protocol/views.ts";
import { textWidth } from "../../terminal/text.ts";
import { detailInKeys } from "../advice.ts";
import { memoize } from "../memoize.ts";
import type { Column, Dashboard, Note, StateLabel } from "../state.ts";

/** The mark alone says these. */
const QUIET: readonly ShownState[] = ["working", "waiting", "idle"];

export interface Summary {
  label: StateLabel | null;
  /** Its state in a word. Empty where the mark says it all. */
  word: string;
  /** What stands after that word, and is never left out. */
  caveats: Note[];
  cells: Partial<Record<Column, Note>>;
  widths: Partial<Record<Column | "name" | "state", number>>;
  /** The lines beneath its own. */
  notes: Note[];
}

const subtle = (text: string): Note => ({ text, ink: "subtle" });

// These run for every agent before the first frame, so they loop and push where `flatMap` and spreads would cost twice.

const hooksOf = memoize((features: Dashboard["features"]) => ({
  stateLabel: features.flatMap(({ stateLabel }) => stateLabel ?? []),
  work: features.flatMap(({ work }) => work ?? []),
  facts: features.flatMap(({ facts }) => facts ?? []),
  notes: features.flatMap(({ notes }) => notes ?? []),
}));
type Hooks = ReturnType<typeof hooksOf>;

/** What every row of one state is read with. */
interface Reader {
  /** It notes which of its slots are read. */
  state: Dashboard;
  hooks: Hooks;
}

function gathered(hooks: Hooks["work"], state: Dashboard, agent: Agent): Note[] {
  const all: Note[] = [];
  for (const give of hooks) {
    const given = give(state, agent);
    if (given.length > 0) all.push(...given);
  }
  return all;
}

/** What it asks, does or answered. */
function secondLine(hooks: Hooks, state: Dashboard, agent: Agent, shown: ShownState): Note | null {
  const detail = agent.registration?.problem ?? (agent.reason === "stopped" ? null : detailInKeys(state.keymap, agent));
  const ink = shown === "failed" || shown === "lost" ? "error" : shown === "blocked" ? "blocked" : null;
  if (detail && ink) return { text: detail, ink };
  const parts = gathered(hooks.work, state, agent);
  if (detail) parts.splice(shown === "working" ? parts.length : 0, 0, subtle(detail));
  return parts.length > 0 ? { text: "", ink: "subtle", parts } : null;
}

function stateOf(
  hooks: Hooks,
  state: Dashboard,
  agent: Agent,
  shown: ShownState,
): Pick<Summary, "label" | "word" | "caveats"> {
  let label: StateLabel | null = null;
  for (const give of hooks.stateLabel) label ??= give(state, agent);
  const plain = QUIET.includes(shown)
    ? ""
    : agent.reason === "stopped"
      ? "stopped"
      : agent.reported
        ? "reported"
        : shown;
  const held = agent.registration?.join === "unresolved" ? "unresolved" : agent.retained && "retained";
  const caveats: Note[] = [];
  if (label && !label.replacesState) caveats.push({ text: `${label.mark} ${label.text}`, ink: label.ink });
  if (held) caveats.push({ text: held, ink: "retained" });
  return { label, word: label?.replacesState ? label.text : plain, caveats };
}

function summarise({ state, hooks }: Reader, agent: Agent): Summary {
  const shown = shownState(agent);
  const { label, word, caveats } = stateOf(hooks, state, agent, shown);
  const words = caveats.reduce((text, caveat) => `${text} ${caveat.text}`, word).trimStart();
  const cells: Summary["cells"] = {};
  const widths: Summary["widths"] = { name: textWidth(agent.name), state: words.length };
  const put = (column: Column, cell: Note): void => {
    cells[column] = cell;
    widths[column] = textWidth(String(cell.text));
  };
  put("kind", subtle(agent.kind));
  if (agent.model) put("model", subtle(agent.model + (agent.thinking ? `:${agent.thinking}` : "")));
  if (agent.adopted) put("origin", subtle("adopted"));

  const tags: Note[] = [];
  if (agent.muted || agent.snoozed) tags.push(subtle(agent.muted ? "muted" : "snoozed"));
  if (agent.queued > 0) tags.push(subtle(`${agent.queued} queued`));
  if (agent.background > 0 && !hasEnded(agent.state)) tags.push(subtle(`${agent.background} bg`));
  for (const fact of gathered(hooks.facts, state, agent)) {
    if (fact.column) put(fact.column, fact);
    else tags.push(fact);
  }

  const second = secondLine(hooks, state, agent, shown);
  const notes = gathered(hooks.notes, state, agent);
  if (second) notes.unshift(second);
  if (tags.length > 0) notes[0] = { ...(notes[0] ?? subtle("")), tags };
  return { label, word, caveats, cells, widths, notes };
}

const known = new WeakMap<Agent, Pick<Dashboard, "sections" | "slots" | "keymap"> & { summary: Summary }>();

/** The slots that any row has read. The others change at every key of some pages, and no row with them. */
const slotsRead: string[] = [];
const readerOf = memoize((state: Dashboard): Reader => {
  const has = (slots: Dashboard["slots"], name: string): boolean => {
    if (!slotsRead.includes(name)) slotsRead.push(name);
    return name in slots;
  };
  return { state: { ...state, slots: new Proxy(state.slots, { has }) }, hooks: hooksOf(state.features) };
});

/** Kept with the agent's row, so that a change to one agent, a new order or a filter reads no other again. */
export function summaryOf(state: Dashboard, agent: Agent): Summary {
  const { sections, slots, keymap } = state;
  const last = known.get(agent);
  if (last?.sections === sections && last.keymap === keymap) {
    if (last.slots === slots || slotsRead.every((name) => last.slots[name] === slots[name])) {
      last.slots = slots;
      return last.summary;
    }
  }
  const summary = summarise(readerOf(state), agent);
  known.set(agent, { sections, slots, keymap, summary });
  return summary;
}
