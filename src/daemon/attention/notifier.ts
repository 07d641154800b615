// Announces each event that needs the user, once.
import { spawn } from "node:child_process";
import type { AgentRecord } from "../../model/agent.ts";
import { needsYou } from "../../model/state.ts";
import type { Agent, Attention } from "../../protocol/views.ts";
import type { Core } from "../core.ts";
import { log } from "../log.ts";
import { desktopCommand, summarise } from "./desktop.ts";

/** Lets the other witnesses add what the agent is asking, and lets a state that lasts one frame pass. */
const GATHER_MS = 100;
const COMMAND_TIMEOUT_MS = 30_000;
const MAX_RUNNING = 4;
const MAX_WAITING = 1000;

/** The same for as long as it is the same event, across restarts of the daemon too. */
export function eventKey({ state, since, observation, followUps }: AgentRecord): string | null {
  if (!needsYou(state)) return null;
  return state === "done" ? `done ${observation.turn}` : `${state} ${since} ${followUps}`;
}

export class Notifier {
  private readonly core: Core;
  private readonly viewOf: (record: AgentRecord) => Agent;
  private readonly broadcast: (event: Attention) => void;
  private readonly gathered = new Set<AgentRecord>();
  private readonly waiting: { argv: readonly string[]; input: string }[] = [];
  private running = 0;

  constructor(core: Core, viewOf: (record: AgentRecord) => Agent, broadcast: (event: Attention) => void) {
    this.core = core;
    this.viewOf = viewOf;
    this.broadcast = broadcast;
    core.fleet.on("touched", (record) => this.consider(record));
    for (const record of core.fleet.all()) this.consider(record);
  }

  private consider(record: AgentRecord): void {
    const key = eventKey(record);
    if (key === null || key === record.announced) return;
    if (this.gathered.size === 0) setTimeout(() => this.announce(), GATHER_MS).unref();
    this.gathered.add(record);
  }

  private announce(): void {
    const { fleet, observer, settings } = this.core;
    const { desktop, terminal, command } = settings.config.notify;
    const records = [...this.gathered];
    this.gathered.clear();
    const agents = records.flatMap((record) => {
      const key = eventKey(record);
      if (key === null || key === record.announced || !fleet.byId(record.id)) return [];
      // Stored first: after a crash an event may go unannounced, but is never announced twice.
      record.announced = key;
      fleet.commit(record);
      const agent = this.viewOf(record);
      return agent.muted || agent.snoozed || observer.trackerOf(record)?.isWatched() ? [] : agent;
    });

    for (const agent of agents) {
      const event: Attention = { type: "attention", at: new Date().toISOString(), agent, terminal };
      this.broadcast(event);
      if (command.length > 0) this.run(command, `${JSON.stringify(event)}\n`);
    }
    if (desktop) for (const notice of summarise(agents)) this.run(desktopCommand(notice), "");
  }

  private run(argv: readonly string[], input: string): void {
    if (this.running >= MAX_RUNNING) {
      if (this.waiting.length < MAX_WAITING) this.waiting.push({ argv, input });
      return;
    }
    this.running++;
    const [program = "", ...args] = argv;
    new Promise<number | null>((resolve, reject) => {
      const child = spawn(program, args, {
        stdio: ["pipe", "ignore", "ignore"],
        timeout: COMMAND_TIMEOUT_MS,
        killSignal: "SIGKILL",
      });
      child.on("error", reject).on("exit", resolve);
      child.stdin.on("error", () => {}).end(input);
    })
      .catch(() => null)
      .then((status) => {
        // A machine with no desktop is ordinary, and `radar doctor` says so.
        if (status !== 0 && input) log("notify.command failed", { status });
        this.running--;
        const next = this.waiting.shift();
        if (next) this.run(next.argv, next.input);
      });
  }
}
