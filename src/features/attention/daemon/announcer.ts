// Tells the user, in each way that the settings ask for.

import { log } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import type { Settings } from "../../../daemon/settings.ts";
import { codeOf } from "../../../model/errors.ts";
import { shownState } from "../../../model/state.ts";
import type { Agent, Attention } from "../../../protocol/views.ts";
import { spawn } from "../../../system/spawn.ts";
import { sanitise } from "../../../terminal/text.ts";
import type { News, Sent } from "../api.ts";
import { catchUpNotice, desktopCommand, type Notice, summarise } from "./desktop.ts";

const COMMAND_TIMEOUT_MS = 30_000;
const MAX_RUNNING = 4;
const MAX_WAITING = 1000;

function execute(argv: readonly string[], input: string): Promise<number | null> {
  const [program = "", ...args] = argv;
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      stdio: ["pipe", "ignore", "ignore"],
      timeout: COMMAND_TIMEOUT_MS,
      killSignal: "SIGKILL",
    });
    child.on("error", reject).on("exit", resolve);
    child.stdin.on("error", () => {}).end(input);
  });
}

export class Announcer {
  private readonly waiting: { argv: readonly string[]; input: string }[] = [];
  private running = 0;
  private readonly listeners: ((news: News) => void)[] = [];
  readonly words = summarise;

  constructor(
    private readonly settings: Settings,
    private readonly rows: Pick<Services["rows"], "broadcast" | "setSection">,
  ) {}

  follow(listener: (news: News) => void): void {
    this.listeners.push(listener);
  }

  tell(news: News): void {
    for (const listener of this.listeners) listener(news);
  }

  each(agents: readonly Agent[]): void {
    if (agents.length > 0) this.tell({ agents });
    for (const agent of agents) this.publish({ agent });
    this.show(summarise(agents));
  }

  /** One event for them all, under the first. */
  together(agents: readonly Agent[]): void {
    const [agent] = agents;
    if (!agent) return;
    this.tell({ agents });
    const notice = catchUpNotice(agents);
    this.publish({ agent, missed: [...agents], summary: `${notice.title}: ${notice.body}` });
    this.show([notice]);
  }

  notice({ title, body }: Notice, event: { type: string }): void {
    this.tell({ words: { title: sanitise(title), body: sanitise(body) }, type: event.type });
    const { terminal } = this.settings.config.notify;
    const [at, summary] = [new Date().toISOString(), sanitise(`${title}: ${body}`)];
    this.rows.setSection("notice", { at, summary, terminal });
    this.tellCommand({ ...event, at, summary });
    this.show([{ title: sanitise(title), body: sanitise(body) }]);
  }

  async test(notice: Notice): Promise<Sent[]> {
    const { terminal, command, desktop } = this.settings.config.notify;
    const [at, summary] = [new Date().toISOString(), `${notice.title}: ${notice.body}`];
    this.rows.setSection("notice", { at, summary, terminal });
    const tried = async (channel: Sent["channel"], argv: readonly string[], input: string): Promise<Sent> => {
      const sent = (outcome: Sent["outcome"], message: string | null): Sent => ({
        channel,
        device: null,
        outcome,
        message,
      });
      if (argv.length === 0) return sent("off", `notify.${channel} is not set`);
      const status = await execute(argv, input).catch(codeOf);
      if (status === "ENOENT") return sent(channel === "desktop" ? "off" : "failed", `${argv[0]} is not installed`);
      return status === 0 ? sent("sent", null) : sent("failed", `${argv[0]} ended with ${status ?? "a signal"}`);
    };
    return Promise.all([
      tried("desktop", desktop ? desktopCommand(notice) : [], ""),
      { channel: "terminal", device: null, outcome: "unconfirmed", message: "an open dashboard shows it" } as const,
      tried("command", command, `${JSON.stringify({ type: "test", at, summary })}\n`),
    ]);
  }

  private publish(about: Pick<Attention, "agent" | "missed" | "summary">): void {
    const { terminal } = this.settings.config.notify;
    const event: Attention = {
      type: "attention",
      at: new Date().toISOString(),
      ...about,
      status: shownState(about.agent),
      terminal,
    };
    this.rows.broadcast(event);
    this.tellCommand(event);
  }

  /** A script that knows only one type of event must be given no other. */
  private tellCommand<Event extends { type: string }>(event: Event): void {
    const { command, events } = this.settings.config.notify;
    const isWanted = events.some((type) => type === event.type);
    if (command.length > 0 && isWanted) this.run(command, `${JSON.stringify(event)}\n`);
  }

  private show(notices: readonly Notice[]): void {
    if (this.settings.config.notify.desktop) for (const notice of notices) this.run(desktopCommand(notice), "");
  }

  private run(argv: readonly string[], input: string): void {
    if (this.running >= MAX_RUNNING) {
      if (this.waiting.length < MAX_WAITING) this.waiting.push({ argv, input });
      return;
    }
    this.running++;
    execute(argv, input)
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
