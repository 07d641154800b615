// Drives the dashboard's pure core: events in, effects and a screen out.
import "../../src/entries/keys.ts";
import { parseConfig } from "../../src/config/load.ts";
import { CORE } from "../../src/dashboard/core.ts";
import { layOut } from "../../src/dashboard/layout.ts";
import { initialState } from "../../src/dashboard/update/initial.ts";
import { update } from "../../src/dashboard/update/update.ts";
import { wantsOf } from "../../src/dashboard/update/wants.ts";
import { draw } from "../../src/dashboard/view/draw.ts";
import { FEATURES } from "../../src/entries/dashboard.ts";
import type { Agent, Location } from "../../src/protocol/views.ts";
import { InputDecoder } from "../../src/terminal/input.ts";

export const NOW = Date.parse("2030-01-01T12:00:00Z");
export const [ENTER, TAB, ESCAPE, DOWN] = ["\r", "\t", "\x1b", "\x1b[B"];
export const [UP, RIGHT, LEFT] = ["\x1b[A", "\x1b[C", "\x1b[D"];

export function ago(seconds: number): string {
  return new Date(NOW - seconds * 1000).toISOString();
}

export function inTab(tab: string): Location {
  return { backend: "tmux", instance: "radar", workspace: "tmux:radar:$1", tab, pane: "tmux:radar:%1" };
}

/** Its id is its name. Agents of one workspace sort by name. */
export function agent(name: string, facts: Partial<Agent> = {}): Agent {
  return {
    id: name,
    name,
    host: "local",
    kind: "pi",
    state: "idle",
    reason: null,
    detail: null,
    since: ago(120),
    turn: 0,
    cwd: "/home/me/shop",
    pid: 100,
    session_id: null,
    exit: null,
    supervision: null,
    dialog: null,
    location: inTab(name),
    workspace: "shop",
    tab: name,
    server: "radar",
    adopted: false,
    model: null,
    subagents: 0,
    subagent_ids: [],
    background: 0,
    queued: 0,
    recoverable: false,
    created_at: ago(9000),
    ...facts,
  };
}

export class Driver {
  now = NOW;

  /** With no `agents`, the connection is not up yet. */
  constructor(agents?: Agent[], { config = "", display = {}, sections = {}, ...options } = {}) {
    const surroundings = {
      features: [CORE, ...FEATURES],
      options,
      size: { width: 80, height: 24 },
      home: "/home/me",
      cwd: "/work",
      caller: {},
      now: NOW,
    };
    const plain = { depth: "256", light: false, fonts: { vendors: false, nerd: false } };
    this.state = initialState({ ...surroundings, display: { ...plain, ...display } }, parseConfig(config));
    if (agents) this.send({ type: "snapshot", revision: 1, agents, servers: [], sections });
  }

  /** Returns the effects, apart from timers and the log. */
  send(...events) {
    return events.flatMap((event) => {
      const [state, ...effects] = update(this.state, event, this.now);
      this.state = state;
      return effects.filter(({ type }) => type !== "later" && type !== "log");
    });
  }

  type(keys: string) {
    const decoder = new InputDecoder();
    return this.send(...decoder.push(keys), ...decoder.flush());
  }

  /** What the keys ask of the daemon. */
  asks(keys: string) {
    return this.type(keys).map(({ type, method, params, target }) => [method ?? type, params ?? target]);
  }

  /** Each selection that the keys lead through. */
  visits(keys: string) {
    return [...keys].map((key) => {
      this.type(key);
      return this.state.selected;
    });
  }

  finish(effect, result) {
    return this.send({ type: "apply", change: (state) => effect.onDone(state, result) });
  }

  /** Types keys whose code is loaded on demand. */
  async load(keys: string) {
    const [effect] = this.type(keys);
    return effect?.type === "load" ? this.finish(effect, await effect.load()) : [effect].filter(Boolean);
  }

  fail(effect, message, code = "refused") {
    return this.send({ type: "apply", change: (state) => effect.onFailed(state, { code, message }) });
  }

  wants(method) {
    return wantsOf(this.state).filter((want) => want.method === method);
  }

  /** Answers what the dashboard is polling for. */
  answer(method, answer) {
    const [{ key, keep }] = this.wants(method);
    const answered = (state) => ({ ...state, answers: new Map(state.answers).set(key, { answer }) });
    this.send({ type: "apply", change: (state) => [keep ? keep(answered(state), answer) : answered(state)] });
    return this;
  }

  change(changed: Agent[], removed: string[] = [], sections = undefined) {
    return this.send({ type: "changes", revision: 2, changed, removed, servers: [], sections });
  }

  resize(width: number, height: number): this {
    this.send({ type: "apply", change: (state) => [{ ...state, size: { width, height } }] });
    return this;
  }

  get scene() {
    return draw(this.state, this.now);
  }

  get screen(): string {
    const { glyphs, width, height } = this.scene.frame;
    const row = (y: number): string => glyphs.slice(y * width, (y + 1) * width).join("");
    return Array.from({ length: height }, (_, y) => row(y).trimEnd()).join("\n");
  }

  /** The tree's lines alone. */
  get tree(): string[] {
    const { x, y, width, height } = layOut(this.state).tree;
    const lines = this.screen.split("\n").slice(y, y + height);
    return lines.flatMap((line) => line.slice(x, x + width).trimEnd() || []);
  }

  placeOf(text: string) {
    const lines = this.screen.split("\n");
    const y = lines.findIndex((line) => line.includes(text));
    if (y < 0) throw new Error(`No ${text} in\n${this.screen}`);
    return { x: lines[y].indexOf(text), y };
  }

  styleOf(text: string) {
    const { x, y } = this.placeOf(text);
    return this.scene.frame.styles[y * this.state.size.width + x];
  }

  click(text: string, button = 0) {
    const { x, y } = this.placeOf(text);
    return this.type(`\x1b[<${button};${x + 1};${y + 1}M`);
  }
}

export const blocked = (name: string, facts = {}): Agent =>
  agent(name, {
    state: "blocked",
    reason: "permission",
    detail: `may ${name}?`,
    dialog: { id: "1", choices: ["Yes", "No"] },
    ...facts,
  });
