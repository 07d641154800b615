import { basename, join } from "node:path";
import type { Config } from "../../config/schema.ts";
import type { AgentRecord } from "../../model/agent.ts";
import { freeName } from "../../model/names.ts";
import { type Birth, sameBirth } from "../../model/process.ts";
import type { Caller } from "../../mux/multiplexer.ts";
import { GuestTransport } from "../../mux/tmux/guest.ts";
import { adoptedSockets, ownServerName, parseTmuxVariable, socketOf } from "../../mux/tmux/install.ts";
import { OwnTransport } from "../../mux/tmux/own.ts";
import { TmuxServer } from "../../mux/tmux/server.ts";
import type { AgentStore } from "../../store/agents.ts";
import type { Paths } from "../../system/paths.ts";
import type { Platform } from "../../system/processes/platform.ts";
import { living } from "../../system/processes/source.ts";
import { type ServerListener, ServerWatch } from "./server-watch.ts";

export interface ServerSetOptions {
  paths: Paths;
  platform: Platform;
  store: AgentStore;
  tmux: string;
  scratch(): string;
  onProblem(message: string): void;
}

/** The servers that the daemon watches: its own, those that it adopts, and any other that holds an agent it launched. */
export class ServerSet {
  readonly own: ServerWatch;
  private readonly watches = new Map<string, ServerWatch>();
  private readonly recorded = new Map<string, Birth | null>();
  private readonly options: ServerSetOptions;
  private readonly listener: ServerListener;

  constructor(options: ServerSetOptions, config: Config, listener: ServerListener) {
    this.options = options;
    this.listener = listener;
    const name = ownServerName(config);
    const known = options.store.servers();
    for (const server of known) this.recorded.set(server.socket, server.process);
    // A daemon started by cron may lack the TMUX_TMPDIR under which the server is still running.
    const running = known.find(
      (server) => server.own && server.name === name && living(options.platform.processes, server.process),
    );
    this.own = this.open(running?.socket ?? socketOf(name), name, true);
  }

  all(): ServerWatch[] {
    return [...this.watches.values()];
  }

  at(socket: string): ServerWatch | undefined {
    return this.watches.get(socket);
  }

  /** The server that a client of Radar sits in, watched from now on. */
  hostOf(caller: Caller | undefined): ServerWatch | null {
    const inside = parseTmuxVariable(caller?.tmux);
    return inside && this.guest(inside.socket);
  }

  holding({ socket }: AgentRecord): ServerWatch {
    return this.guest(socket);
  }

  /** Brings the set in line with the settings, and with where agents are running. */
  configure(config: Config, running: readonly AgentRecord[]): void {
    const adopted = new Set(adoptedSockets(config));
    const names = config.adopt.enabled ? ["default", ...config.adopt.servers] : [];
    for (const socket of new Set([...adopted, ...running.map(({ socket }) => socket), ...this.watches.keys()])) {
      if (socket === this.own.mux.socket) continue;
      const inside = running.filter((record) => record.socket === socket);
      // The same name under another TMUX_TMPDIR: this daemon was started from somewhere that lacks it.
      const adopts = adopted.has(socket) || (inside.length > 0 && names.includes(basename(socket)));
      if (adopts || inside.some(({ run }) => run?.launched)) this.guest(socket).adopts = adopts;
      else {
        this.watches.get(socket)?.close();
        this.watches.delete(socket);
      }
    }
  }

  /** Its process is stored, so that a later daemon can tell a server that died from one that lost its socket. */
  remember({ mux, process }: ServerWatch): void {
    if (!process || sameBirth(this.recorded.get(mux.socket), process)) return;
    this.options.store.saveServer({ socket: mux.socket, name: mux.name, own: mux.own, process });
    this.recorded.set(mux.socket, process);
  }

  private guest(socket: string): ServerWatch {
    const taken = (name: string): boolean => this.all().some(({ mux }) => mux.name === name);
    return this.watches.get(socket) ?? this.open(socket, freeName(basename(socket), taken), false);
  }

  private open(socket: string, name: string, own: boolean): ServerWatch {
    const { paths, platform, tmux, scratch, onProblem } = this.options;
    const { processes } = platform;
    const userConfig = join(paths.configDir, "tmux.conf");
    const transport = own
      ? new OwnTransport({ socket, binary: tmux, userConfig, processes, onProblem, lastProcess: () => watch.process })
      : new GuestTransport(socket, tmux, processes);
    const mux = new TmuxServer({ name, socket, own, transport, scratch });
    const watch: ServerWatch = new ServerWatch(mux, this.recorded.get(socket) ?? null, this.listener, platform);
    this.watches.set(socket, watch);
    return watch;
  }
}
