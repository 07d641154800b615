// Filters and orders the tree.
import { type ShownState, shownState } from "../../model/state.ts";
import { tallyOf } from "../../model/supervision.ts";
import { compare } from "./nodes.ts";
import type { Node, Order } from "./types.ts";

/** What is stuck, unseen or unreadable; a hand-off; what moves; what is parked or over. */
const STATE_ORDER: readonly ShownState[] = [
  "blocked",
  "lost",
  "failed",
  "done",
  "unknown",
  "settling",
  "working",
  "starting",
  "waiting",
  "idle",
  "exited",
];

export function statesIn(nodes: readonly Node[], found: ShownState[] = []): ShownState[] {
  for (const node of nodes) {
    const shown = node.kind === "agent" && (node.agent.reported ? "idle" : shownState(node.agent));
    if (shown && !found.includes(shown)) found.push(shown);
    statesIn(node.children, found);
  }
  return found;
}

const holdsAll = (text: string, words: readonly string[]): boolean => words.every((word) => text.includes(word));

/** A filter's words, in lower case. */
export const wordsOf = (filter: string): string[] => filter.toLowerCase().split(" ").filter(Boolean);

export const isNamed = ({ label }: Node, words: readonly string[]): boolean => holdsAll(label.toLowerCase(), words);

/** A word may be anywhere in a name or a text, but must begin a kind or a state: `one` does not find `done`. */
export function matches(node: Node, words: readonly string[]): boolean {
  if (node.kind !== "agent") return isNamed(node, words);
  const { agent } = node;
  const { name, registration, title, last_prompt, git, kind, reason, asleep, pinned, muted } = agent;
  const texts = [name, registration?.role, registration?.assignment_text, title, last_prompt, git?.branch];
  const text = texts.join("\n").toLowerCase();
  const tally = tallyOf(agent);
  const terms = [
    kind,
    tally,
    tally !== "scheduled" && reason,
    asleep && "asleep",
    pinned && "pinned",
    muted && "muted",
  ];
  return words.every(
    (word) => text.includes(word) || terms.some((term) => typeof term === "string" && term.startsWith(word)),
  );
}

/** A match keeps its ancestors, and a heading that matches keeps everything beneath it. */
export function filtered(nodes: readonly Node[], words: readonly string[]): Node[] {
  return nodes.flatMap((node) => {
    const isMatch = matches(node, words);
    if (isMatch && (node.kind === "workspace" || node.kind === "tab")) return node;
    const children = filtered(node.children, words);
    return isMatch || children.length > 0 ? { ...node, children } : [];
  });
}

const isPinned = (node: Node): boolean => node.kind === "agent" && !!node.agent.pinned;

export function ordered(nodes: readonly Node[], order: Order): readonly Node[] {
  if (order === "source") return nodes;
  const keyOf = (node: Node): string => {
    if (order === "name") return node.label.toLowerCase();
    const states = statesIn([node]);
    const rank = STATE_ORDER.findIndex((state) => states.includes(state));
    return rank < 0 ? "none" : String(rank).padStart(2, "0");
  };
  return nodes
    .map((node) => ({ node, key: keyOf(node) }))
    .sort((a, b) => Number(isPinned(b.node)) - Number(isPinned(a.node)) || compare(a.key, b.key))
    .map(({ node }) => (node.children.length > 0 ? { ...node, children: [...ordered(node.children, order)] } : node));
}
