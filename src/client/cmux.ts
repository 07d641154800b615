// Shows agents in the sidebar of the cmux terminal. Only a process inside cmux may, so a client does it, not the daemon.
import { execFile } from "node:child_process";
import { type AmbientAgent, type AmbientWord, ambientOf } from "../model/status.ts";
import { plural } from "../model/words.ts";

const LOOKS: Record<AmbientWord, [icon: string, colour: string, priority: number]> = {
  "Needs input": ["exclamationmark.triangle", "#FF9800", 2],
  Failed: ["xmark.octagon", "#F44336", 2],
  Running: ["bolt.fill", "#4CAF50", 1],
  Idle: ["pause.circle", "#9E9E9E", 0],
  Unknown: ["questionmark.circle", "#9E9E9E", 0],
};
const MAX_PILLS = 12;
const COMMAND_TIMEOUT_MS = 2000;
/** A cmux that refuses is left alone for this long. */
const REST_MS = 30_000;

/** By key, the words that follow it in `cmux set-status`. `self` is the agent whose terminal this is. */
function pillsOf(agents: readonly AmbientAgent[], self: string | undefined): Map<string, string[]> {
  const ambient = ambientOf(agents);
  const others = ambient.filter(({ id }) => id !== self);
  const pills = new Map<string, string[]>();
  for (const { id, name, word, fleet } of [
    ...ambient.filter((one) => one.id === self),
    ...others.slice(0, MAX_PILLS),
  ]) {
    const [icon, colour, priority] = LOOKS[word];
    const text = id === self ? word : `${name}: ${word}${fleet ? ` (${fleet})` : ""}`;
    pills.set(id, [text, "--icon", icon, "--color", colour, "--priority", String(priority)]);
  }
  if (others.length > 0)
    pills.set("fleet", [plural(others.length, "agent"), "--icon", "person.3.fill", "--priority", "3"]);
  return pills;
}

export class CmuxSidebar {
  private readonly prefix: string;
  private wanted = new Map<string, string[]>();
  private readonly shown = new Map<string, string>();
  private running: Promise<void> | null = null;
  private restUntil = 0;

  /** `owner` keeps its keys apart from those of Radar's other clients. Null outside cmux. */
  static open(owner: string): CmuxSidebar | null {
    return process.env.CMUX_WORKSPACE_ID && process.env.CMUX_SURFACE_ID ? new CmuxSidebar(owner) : null;
  }

  private constructor(owner: string) {
    this.prefix = `radar-${owner}-`;
  }

  /** Call it at every change: it runs `cmux` only for what differs, one command at a time, and never throws. */
  show(agents: readonly AmbientAgent[], self?: string): void {
    this.wanted = pillsOf(agents, self);
    if (Date.now() >= this.restUntil) this.running ??= this.catchUp();
  }

  /** Takes its pills down. */
  async close(): Promise<void> {
    this.restUntil = 0;
    this.show([]);
    await this.running;
  }

  private async catchUp(): Promise<void> {
    // Lets `running` be set before it can be cleared.
    await null;
    for (let key = this.nextChange(); key !== undefined; key = this.nextChange()) {
      const pill = this.wanted.get(key);
      const args = pill ? ["set-status", this.prefix + key, ...pill] : ["clear-status", this.prefix + key];
      const failed = await new Promise((resolve) =>
        execFile("cmux", args, { timeout: COMMAND_TIMEOUT_MS }, resolve),
      ).catch(() => true);
      if (failed) {
        this.restUntil = Date.now() + REST_MS;
        break;
      }
      if (pill) this.shown.set(key, pill.join());
      else this.shown.delete(key);
    }
    this.running = null;
  }

  private nextChange(): string | undefined {
    return [...this.shown.keys(), ...this.wanted.keys()].find(
      (key) => this.shown.get(key) !== this.wanted.get(key)?.join(),
    );
  }
}
