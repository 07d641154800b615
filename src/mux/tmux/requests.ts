// The ways of running commands that keep them from reaching the wrong pane, and from crashing tmux.
import type { PaneRef } from "../../model/agent.ts";
import { messageOf } from "../../model/errors.ts";
import { paneGone } from "../multiplexer.ts";
import { BIRTH_FORMAT } from "./listing.ts";
import { type Command, MARK } from "./syntax.ts";
import type { Transport } from "./transport.ts";

const REFUSED = "radar-refused";
const PASSED = `${MARK}passed`;

/** Lets tmux go once round its loop before the next command. It starts no process. */
const PAUSE: Command = ["run", "-d", "0"];

export class Requests {
  private closing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly transport: Transport,
    private readonly socket: string,
  ) {}

  /** The start of a command line that reaches this server. */
  client(): string[] {
    return [this.transport.binary(), "-N", "-u", "-S", this.socket];
  }

  run(commands: readonly Command[]): Promise<string> {
    return this.transport.run(commands);
  }

  birth(): Promise<string> {
    return this.run([["display", "-p", BIRTH_FORMAT]]);
  }

  /** Runs commands only in the instance of the server that issued the id, and only if `unless` is false there and then. */
  guarded(pane: PaneRef, commands: readonly Command[], unless = "0"): Promise<string> {
    return this.guardedAfter([], pane, commands, unless);
  }

  /**
   * For a command that may end a session. tmux crashes if one ends while it still has to announce that the session's
   * window changed, as after a hop or another close. So closes go one by one, each after a pause for such news.
   */
  close(command: Command, pane?: PaneRef): Promise<string> {
    const closed = this.closing.then(() =>
      pane ? this.guardedAfter([PAUSE], pane, [command], "0") : this.run([PAUSE, command]),
    );
    this.closing = closed.catch(() => {});
    return closed;
  }

  /** Acts on each window of which `format` is true and that no client shows. */
  async onUnseenWindows(format: string, act: (window: string) => Promise<unknown>): Promise<void> {
    const filter = `#{&&:${format},#{==:#{window_active_clients},0}}`;
    const windows = await this.run([["list-windows", "-a", "-f", filter, "-F", "#{window_id}"]]);
    for (const window of new Set(windows.split("\n").filter(Boolean))) await act(window).catch(() => {});
  }

  private async guardedAfter(
    first: readonly Command[],
    pane: PaneRef,
    commands: readonly Command[],
    unless: string,
  ): Promise<string> {
    const refuse = `#{||:#{!=:${BIRTH_FORMAT},${pane.serverBirth}},${unless}}`;
    // Asking for an option that does not exist stops the sequence. `if` would do, but tmux never frees what it runs.
    const guard = ["show", "-pv", "-t", pane.id, `#{?${refuse},${REFUSED},allow-rename}`];
    const output = await this.run([...first, guard, ["display", "-p", PASSED], ...commands]).catch((error) => {
      throw messageOf(error).includes(REFUSED) ? paneGone() : error;
    });
    return output.slice(output.indexOf(PASSED) + PASSED.length + 1);
  }
}
