import { basename, join } from "node:path";
import { backendOf } from "../../config/backend.ts";
import type { Config } from "../../config/schema.ts";
import type { AgentRecord } from "../../model/agent.ts";
import { freeName } from "../../model/names.ts";
import { type Birth, sameBirth } from "../../model/process.ts";
import { HerdrServer } from "../../mux/herdr/server.ts";
import { herdrName, herdrSocket, namesHerdrSocket } from "../../mux/herdr/socket.ts";
import type { Caller, Multiplexer } from "../../mux/multiplexer.ts";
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
  /** The sockets that Herdr listens on, or did. A daemon with another backend can inherit agents there. */
  private readonly herdrs = new Set<string>();

  constructor(
    private readonly options: ServerSetOptions,
    config: Config,
    private readonly listener: ServerListener,
  ) {
    const name = ownServerName(config);
    const known = options.store.servers();
    for (const server of known) this.recorded.set(server.socket, server.process);
    for (const { backend, socket } of known) if (backend === "herdr") this.herdrs.add(socket);
    const alive = known.filter((server) => server.own && living(options.platform.processes, server.process));
    if (backendOf(config) === "herdr") {
      // A daemon started by cron may lack the variable that names the session.
      const last = namesHerdrSocket() ? undefined : alive.findLast(({ socket }) => this.herdrs.has(socket));
      const socket = last?.socket ?? herdrSocket();
      this.herdrs.add(socket);
      this.own = this.open(socket, herdrName(socket), true);
      return;
    }
    // A daemon started by cron may lack the TMUX_TMPDIR under which the server is still running.
    const running = alive.find((server) => server.name === name && !this.herdrs.has(server.socket));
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
    if (caller?.herdr?.socket === this.own.mux.socket) return this.own;
    const inside = parseTmuxVariable(caller?.tmux);
    return inside && this.guest(inside.socket);
  }

  holding({ socket }: AgentRecord): ServerWatch {
    return this.guest(socket);
  }

  /** Brings the set in line with the settings, and with where agents are running. */
  configure(config: Config, running: readonly AgentRecord[]): void {
    const [wanted, used] = [backendOf(config), this.own.mux.backend];
    if (wanted !== used)
      this.options.onProblem(
        `daemon.backend is ${wanted}, and this daemon uses ${used}. Run "radar daemon stop" to change over.`,
      );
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
    const { socket, name, own, backend } = mux;
    this.options.store.saveServer({ socket, name, own, process, backend });
    this.recorded.set(mux.socket, process);
  }

  private guest(socket: string): ServerWatch {
    const taken = (name: string): boolean => this.all().some(({ mux }) => mux.name === name);
    const name = this.herdrs.has(socket) ? herdrName(socket) : basename(socket);
    return this.watches.get(socket) ?? this.open(socket, freeName(name, taken), false);
  }

  private open(socket: string, name: string, own: boolean): ServerWatch {
    const { platform } = this.options;
    const mux = this.herdrs.has(socket)
      ? new HerdrServer({ name, socket, own, processes: platform.processes })
      : this.tmuxAt(socket, name, own);
    const watch = new ServerWatch(mux, this.recorded.get(socket) ?? null, this.listener, platform);
    this.watches.set(socket, watch);
    return watch;
  }

  private tmuxAt(socket: string, name: string, own: boolean): Multiplexer {
    const { paths, platform, tmux, scratch, onProblem } = this.options;
    const lastProcess = (): Birth | null => this.at(socket)?.process ?? null;
    const { processes } = platform;
    const userConfig = join(paths.configDir, "tmux.conf");
    const transport = own
      ? new OwnTransport({ socket, binary: tmux, userConfig, processes, onProblem, lastProcess })
      : new GuestTransport(socket, tmux, processes);
    return new TmuxServer({ name, socket, own, transport, scratch });
  }
}
