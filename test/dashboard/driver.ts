// Drives the dashboard's pure core: events in, effects and a screen out.
import type { Effect, Event } from "../../src/dashboard/events.ts";
import { type Dashboard, type DashboardOptions, initialState } from "../../src/dashboard/state.ts";
import { update } from "../../src/dashboard/update/update.ts";
import { draw } from "../../src/dashboard/view/draw.ts";
import type { Agent, Location } from "../../src/protocol/views.ts";
import { InputDecoder } from "../../src/terminal/input.ts";

export const NOW = Date.parse("2030-01-01T12:00:00Z");
export const [ENTER, TAB, ESCAPE, DOWN] = ["\r", "\t", "\x1b", "\x1b[B"];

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
    background: 0,
    queued: 0,
    recoverable: false,
    created_at: ago(9000),
    ...facts,
  };
}

export class Driver {
  state: Dashboard;

  /** With no `agents`, the connection is not up yet. */
  constructor(agents?: Agent[], options: DashboardOptions = {}) {
    this.state = initialState(options, { size: { width: 80, height: 24 }, home: "/home/me", cwd: "/work" });
    if (agents) this.send({ type: "snapshot", revision: 1, agents, servers: [] });
  }

  /** Returns the effects, apart from timers. */
  send(...events: Event[]): Effect[] {
    return events.flatMap((event) => {
      const [state, ...effects] = update(this.state, event);
      this.state = state;
      return effects.filter((effect) => effect.type !== "expire");
    });
  }

  type(keys: string): Effect[] {
    const decoder = new InputDecoder();
    return this.send(...decoder.push(keys), ...decoder.flush());
  }

  change(changed: Agent[], removed: string[] = []): void {
    this.send({ type: "changes", revision: 2, changed, removed, servers: [] });
  }

  resize(width: number, height: number): this {
    this.send({ type: "resized", size: { width, height } });
    return this;
  }

  get screen(): string {
    const { glyphs, width, height } = draw(this.state, NOW).frame;
    const row = (y: number): string => glyphs.slice(y * width, (y + 1) * width).join("");
    return Array.from({ length: height }, (_, y) => row(y).trimEnd()).join("\n");
  }
}
