// Each pane's first process and terminal device, which Herdr's snapshot leaves out.
import { realpathSync, statSync } from "node:fs";
import type { Birth } from "../../model/process.ts";
import { living, type ProcessSource } from "../../system/processes/source.ts";
import { unlessGone } from "../multiplexer.ts";
import { fewAtOnce, type HerdrInstance } from "./connection.ts";
import type { Root } from "./listing.ts";
import type { HerdrPane } from "./wire.ts";

const TERMINAL_DEVICE = /^\/dev\/(pts\/|ttys)\d+$/;
/** Linux moves a terminal's modification time only this often, so the last write can be this much later. */
const MTIME_GRAIN_MS = 8000;

interface Known {
  pane: string;
  process: Birth;
  tty: string;
}

/** Herdr has no event for output. With no device to go by, a pane counts as always drawing. */
function activityOf(tty: string, now: number): number {
  const written = tty ? statSync(tty, { throwIfNoEntry: false })?.mtimeMs : undefined;
  return Math.min(now, (written ?? now) + MTIME_GRAIN_MS);
}

export class Roots {
  /** By terminal id, which a pane keeps when it moves. */
  private known = new Map<string, Known>();
  private server = { birth: "", pid: 0 };

  constructor(private readonly processes: ProcessSource) {}

  /** Herdr is asked only about a pane that is new, or whose process has changed. */
  async of(herdr: HerdrInstance, panes: readonly HerdrPane[]): Promise<Map<string, Root>> {
    if (this.server.birth !== herdr.birth) {
      this.known.clear();
      this.server = {
        birth: herdr.birth,
        pid: this.processes.listener(herdr.socket) ?? this.listenerBehind(herdr) ?? 0,
      };
    }
    const found = await fewAtOnce(panes, async (pane) => [pane.terminal_id, await this.find(herdr, pane)] as const);
    this.known = new Map(found.flatMap(([terminal, known]) => (known ? [[terminal, known]] : [])));
    const all = [...this.known.values()];
    if (all[0]) this.server.pid ||= this.processes.info(all[0].process.pid)?.parent ?? 0;
    const now = Date.now();
    return new Map(
      all.map(({ pane, process: { pid }, tty }) => [pane, { pid, tty, activityAt: activityOf(tty, now) }]),
    );
  }

  /** Zero where the system cannot name a socket's listener, until there is a pane whose parent it is. */
  get serverPid(): number {
    return this.server.pid;
  }

  pidOf({ terminal_id }: HerdrPane): number | undefined {
    return this.known.get(terminal_id)?.process.pid;
  }

  /** As last listed, the pane had a process, and that has ended. */
  hasEnded(pane: string): boolean {
    const known = [...this.known.values()].find((one) => one.pane === pane);
    return !!known && !living(this.processes, known.process);
  }

  private listenerBehind({ socket }: HerdrInstance): number | null {
    const real = realpathSync(socket);
    return real === socket ? null : this.processes.listener(real);
  }

  private async find(herdr: HerdrInstance, { pane_id: pane, terminal_id }: HerdrPane): Promise<Known | null> {
    const known = this.known.get(terminal_id);
    if (known && living(this.processes, known.process))
      return { ...known, pane, tty: known.tty || this.ttyOf(known.process) };
    const pid = (await herdr.ask("pane.process_info", { pane_id: pane }).catch(unlessGone))?.process_info.shell_pid;
    const process = pid ? this.processes.info(pid)?.birth : undefined;
    return process ? { pane, process, tty: this.ttyOf(process) } : null;
  }

  /** Herdr's reply has a field for it, which it leaves empty. */
  private ttyOf({ pid }: Birth): string {
    return this.processes.openFiles(pid).find((file) => TERMINAL_DEVICE.test(file)) ?? "";
  }
}
