// What the rows of an agent say, before any of it is fitted to a width.

import { hasEnded, type ShownState, shownState } from "../../model/state.ts";
import type { Agent } from "../../protocol/views.ts";
import { textWidth } from "../../terminal/text.ts";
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

function noteOf(text: string | null | undefined | false, ink: Note["ink"] = "subtle"): Note[] {
  return text ? [{ text, ink }] : [];
}

/** What it asks, does or answered. */
function secondLine(state: Dashboard, agent: Agent): Note[] {
  const shown = shownState(agent);
  const detail = agent.registration?.problem ?? (agent.reason === "stopped" ? null : agent.detail);
  const ink = shown === "failed" || shown === "lost" ? "error" : shown === "blocked" ? "blocked" : null;
  if (detail && ink) return [{ text: detail, ink }];
  const work = state.features.flatMap((feature) => feature.work?.(state, agent) ?? []);
  const parts = shown === "working" ? [...work, ...noteOf(detail)] : [...noteOf(detail), ...work];
  return parts.length > 0 ? [{ text: "", ink: "subtle", parts }] : [];
}

function summarise(state: Dashboard, agent: Agent): Summary {
  const { features } = state;
  const shown = shownState(agent);
  const label = features.map((feature) => feature.stateLabel?.(state, agent)).find(Boolean) ?? null;
  const plain = QUIET.includes(shown)
    ? ""
    : agent.reason === "stopped"
      ? "stopped"
      : agent.reported
        ? "reported"
        : shown;
  const word = label?.replacesState ? label.text : plain;
  const unresolved = agent.registration?.join === "unresolved";
  const caveats = [
    ...(label && !label.replacesState ? noteOf(`${label.mark} ${label.text}`, label.ink) : []),
    ...noteOf(unresolved ? "unresolved" : agent.retained && "retained", "retained"),
  ];

  const facts = features.flatMap((feature) => feature.facts?.(state, agent) ?? []);
  const tags = [
    ...noteOf(agent.muted ? "muted" : agent.snoozed && "snoozed"),
    ...noteOf(agent.queued > 0 && `${agent.queued} queued`),
    ...noteOf(agent.background > 0 && !hasEnded(agent.state) && `${agent.background} bg`),
    ...facts.filter(({ column }) => !column),
  ];
  const cells: Summary["cells"] = { kind: { text: agent.kind, ink: "subtle" } };
  if (agent.model) cells.model = { text: agent.model + (agent.thinking ? `:${agent.thinking}` : ""), ink: "subtle" };
  if (agent.adopted) cells.origin = { text: "adopted", ink: "subtle" };
  for (const fact of facts) if (fact.column) cells[fact.column] = fact;

  const words = [word, ...caveats.map(({ text }) => text)].filter(Boolean).join(" ");
  const widths: Summary["widths"] = { name: textWidth(agent.name), state: textWidth(words) };
  for (const column in cells) widths[column as Column] = textWidth(String(cells[column as Column]?.text));
  const notes = [...secondLine(state, agent), ...features.flatMap((feature) => feature.notes?.(state, agent) ?? [])];
  if (tags.length > 0) notes[0] = { text: "", ink: "subtle", ...notes[0], tags };
  return { label, word, caveats, cells, widths, notes };
}

const known = new WeakMap<Agent, Pick<Dashboard, "sections" | "slots" | "keymap"> & { summary: Summary }>();

/** Kept with the agent's row, so that a change to one agent, a new order or a filter reads no other again. */
export function summaryOf(state: Dashboard, agent: Agent): Summary {
  const { sections, slots, keymap } = state;
  const last = known.get(agent);
  if (last?.sections === sections && last.slots === slots && last.keymap === keymap) return last.summary;
  const summary = summarise(state, agent);
  known.set(agent, { sections, slots, keymap, summary });
  return summary;
}
