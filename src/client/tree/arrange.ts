// Filters and orders the tree.
import { type ShownState, shownState } from "../../model/state.ts";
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
    const shown = node.kind === "agent" && shownState(node.agent);
    if (shown && !found.includes(shown)) found.push(shown);
    statesIn(node.children, found);
  }
  return found;
}

export function searchable(node: Node): string {
  if (node.kind !== "agent") return node.label;
  const { name, registration } = node.agent;
  return [name, registration?.role, registration?.assignment_text].join("\n");
}

/** A match keeps its ancestors, and a heading that matches keeps everything beneath it. */
export function filtered(nodes: readonly Node[], wanted: string): Node[] {
  return nodes.flatMap((node) => {
    const matches = searchable(node).toLowerCase().includes(wanted);
    if (matches && (node.kind === "workspace" || node.kind === "tab")) return node;
    const children = filtered(node.children, wanted);
    return matches || children.length > 0 ? { ...node, children } : [];
  });
}

export function ordered(nodes: readonly Node[], order: Order): readonly Node[] {
  if (order === "source") return nodes;
  const keyOf = (node: Node): string => {
    if (order === "name") return node.label.toLowerCase();
    const states = statesIn([node]);
    const rank = STATE_ORDER.findIndex((state) => states.includes(state));
    return rank < 0 ? "none" : String(rank);
  };
  return nodes
    .map((node) => ({ node, key: keyOf(node) }))
    .sort((a, b) => compare(a.key, b.key))
    .map(({ node }) => (node.children.length > 0 ? { ...node, children: [...ordered(node.children, order)] } : node));
}
