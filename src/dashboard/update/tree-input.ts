import { hasEnded } from "../../model/state.ts";
import { plural } from "../../model/words.ts";
import type { Agent } from "../../protocol/views.ts";
import { contains } from "../../terminal/frame.ts";
import type { Input, Mouse } from "../../terminal/input.ts";
import type { Step } from "../events.ts";
import { type ActionIn, actionFor } from "../keys.ts";
import { layOut } from "../layout.ts";
import { whyNot } from "../refusals.ts";
import { type Confirmation, countRecoverable, type Dashboard, selectedAgent } from "../state.ts";
import { openLaunchForm } from "./launch.ts";
import { moveSelection, select, selectUrgent } from "./selection.ts";

type Act = (state: Dashboard) => Step;

function onSelected(act: (state: Dashboard, agent: Agent) => Step): Act {
  return (state) => {
    const agent = selectedAgent(state);
    return agent ? act(state, agent) : [state];
  };
}

function saying(state: Dashboard, text: string): Dashboard {
  return { ...state, message: { tone: "info", text } };
}

function view(mode: "open" | "attach"): Act {
  return onSelected((state, agent) => {
    if (state.viewing) return [state];
    const visited = hasEnded(agent.state) ? null : agent;
    return [
      { ...saying(state, `Opening ${agent.name}…`), viewing: true, visited },
      { type: "view", id: agent.id, mode },
    ];
  });
}

function confirm(verb: Confirmation["verb"]): Act {
  return onSelected((state, target) => [{ ...state, overlay: { kind: "confirm", verb, target, button: "cancel" } }]);
}

const ACTIONS: Record<ActionIn<"tree">, Act> = {
  down: (state) => [moveSelection(state, 1)],
  up: (state) => [moveSelection(state, -1)],
  pageDown: (state) => [moveSelection(state, layOut(state).tree.height)],
  pageUp: (state) => [moveSelection(state, -layOut(state).tree.height)],
  first: (state) => [moveSelection(state, -state.rows.length)],
  last: (state) => [moveSelection(state, state.rows.length)],
  nextUrgent: (state) => [selectUrgent(state, 1)],
  previousUrgent: (state) => [selectUrgent(state, -1)],
  open: view("open"),
  attach: view("attach"),
  launch: openLaunchForm,
  start: onSelected((state, { id, name }) => [saying(state, `Starting ${name}…`), { type: "start", id }]),
  recover: (state) => [
    saying(state, `Bringing back ${plural(countRecoverable(state), "agent")}…`),
    { type: "recover" },
  ],
  dismiss: onSelected((state, { id }) => [state, { type: "dismiss", id }]),
  stop: confirm("stop"),
  restart: confirm("restart"),
  forget: confirm("forget"),
  clear: (state) => [{ ...state, problems: [] }],
  help: (state) => [{ ...state, overlay: { kind: "help", scroll: 0 } }],
  quit: (state) => [state, { type: "quit" }],
};

function act(state: Dashboard, action: ActionIn<"tree">): Step {
  const refusal = whyNot(state, action);
  return refusal === null ? ACTIONS[action](state) : [saying(state, refusal)];
}

export function onTreeInput(state: Dashboard, input: Input): Step {
  if (input.type === "mouse") return onMouse(state, input);
  const action = input.type === "key" && actionFor(state.keymap[state.popup ? "switcher" : "tree"], input.name);
  return action ? act(state, action) : [state];
}

function onMouse(state: Dashboard, mouse: Mouse): Step {
  const { tree } = layOut(state);
  if (!contains(tree, mouse)) return [state];
  if (mouse.action === "wheel-down") return act(state, "down");
  if (mouse.action === "wheel-up") return act(state, "up");

  const row = state.rows[state.scroll + mouse.y - tree.y];
  if (mouse.action !== "press" || mouse.button !== "left" || !row || !("agent" in row)) return [state];
  return row.agent.id === state.selected ? act(state, "open") : [select(state, row.agent)];
}
