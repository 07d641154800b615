// What the selected row can do now, for the footer.
import type { Binding } from "../config/keys/binding.ts";
import type { ActionIn } from "../config/keys/defaults.ts";
import { attentionOrder, hasEnded, needsYou } from "../model/state.ts";
import type { Agent } from "../protocol/views.ts";
import { whyUnreachable } from "./act.ts";
import { memoize } from "./memoize.ts";
import { countRecoverable } from "./notices.ts";
import { type Action, type Dashboard, selectedAgent, selectedNode } from "./state.ts";

type Offer = Pick<Action, "hint" | "rank">;

const DEFAULT_RANK = 50;

const urgentIn = memoize((agents: Dashboard["agents"]) => attentionOrder(agents.values()));
const isLive = ({ state }: Agent): boolean => !hasEnded(state);

function forAgent(rank: number, word: string, applies: (agent: Agent) => unknown): Offer {
  return {
    rank,
    hint(state) {
      const agent = selectedAgent(state);
      return !!agent && !!applies(agent) && word;
    },
  };
}

function openHint(state: Dashboard): string | false {
  const node = selectedNode(state);
  if (!node) return state.source.status === "unavailable" && "try again";
  return (!("agent" in node) || (isLive(node.agent) && !whyUnreachable(state, node.agent))) && "open";
}

function foldHint({ rows, selected }: Dashboard): string | false {
  const folded = rows.find(({ node }) => node.id === selected)?.folded ?? null;
  return folded !== null && (folded ? "unfold" : "fold");
}

/** The usual offers. An action that has a `hint` or a `rank` of its own keeps it. */
const USUAL: Partial<Record<ActionIn<"tree">, Offer>> = {
  reconnect: { rank: 5, hint: ({ source }) => source.status === "stale" && "start the daemon" },
  clear: {
    rank: 8,
    hint: ({ tree, marked }) => (tree.filter.text !== "" ? "clear filter" : marked.size > 0 && "unmark"),
  },
  open: { rank: 10, hint: openHint },
  start: forAgent(10, "start", (agent) => !isLive(agent)),
  prompt: forAgent(20, "prompt", (agent) => isLive(agent) && agent.state !== "blocked"),
  recover: { rank: 25, hint: (state) => countRecoverable(state) > 0 && "bring back" },
  logs: forAgent(28, "last screen", (agent) => !isLive(agent) && !agent.harness),
  changes: forAgent(30, "review", (agent) => agent.git?.files),
  send_conflicts: forAgent(32, "send conflicts", (agent) => isLive(agent) && agent.git?.base_conflicts.length),
  next_urgent: {
    rank: 40,
    hint: ({ agents, selected }) => urgentIn(agents).some(({ id }) => id !== selected) && "next",
  },
  inbox: { rank: 42, hint: ({ agents }) => urgentIn(agents).length > 0 && "inbox" },
  forget: forAgent(44, "forget", (agent) => !isLive(agent) && !agent.harness),
  launch: { rank: 45 },
  pane_view: { rank: 46, hint: ({ tree }) => tree.paneView !== "agents" && tree.paneView },
  dismiss: forAgent(55, "seen", (agent) => agent.state === "done" && needsYou(agent)),
  toggle_fold: { rank: 55, hint: foldHint },
  stop: {
    rank: 60,
    hint(state) {
      const node = selectedNode(state);
      return node?.kind === "pane" ? "close" : node?.kind === "agent" && isLive(node.agent) && "stop";
    },
  },
  other_panel: { rank: 70, hint: (state) => !!selectedNode(state) && "details" },
  filter: { rank: 75, hint: ({ rows }) => rows.length > 0 && "filter" },
  palette: { rank: 97 },
  help: { rank: 98 },
  quit: { rank: 99 },
};

/** The tree's bindings that would do something now, each with its word, the most useful first. */
export function offered(state: Dashboard): Binding[] {
  const offers = state.keymap.tree.flatMap((binding) => {
    const own = state.features.find(({ actions }) => actions?.[binding.action])?.actions?.[binding.action];
    const usual = USUAL[binding.action];
    const ask = own?.hint ?? usual?.hint;
    const hint = ask ? ask(state) : binding.hint;
    // The jump's own check sorts the whole tree, which is too much for every frame.
    if (!hint || (binding.action !== "next_urgent" && own?.whyNot?.(state))) return [];
    if (state.features.some(({ withholds }) => withholds?.(state, binding.action))) return [];
    return { ...binding, hint, rank: own?.rank ?? usual?.rank ?? DEFAULT_RANK };
  });
  return offers.sort((a, b) => a.rank - b.rank);
}
