// Herdr as a multiplexer. Radar is only ever its client: it neither starts nor stops it.
import { basename } from "node:path";
import type { PaneRef } from "../../model/agent.ts";
import { codeOf, messageOf, RadarError } from "../../model/errors.ts";
import { descendants, type ProcessSource } from "../../system/processes/source.ts";
import {
  type Caller,
  type ClientInfo,
  type Destination,
  type Inventory,
  type Look,
  type Multiplexer,
  type ReadSource,
  type Screens,
  unlessGone,
} from "../multiplexer.ts";
import { encodeRequest, fewAtOnce, HerdrInstance } from "./connection.ts";
import { Events } from "./events.ts";
import { herdrKey } from "./keys.ts";
import { closedWith, panesIn } from "./listing.ts";
import { Roots } from "./roots.ts";
import { capture, herdrScreens, readText } from "./screens.ts";
import type { HerdrPane, Snapshot } from "./wire.ts";

/** Herdr does not say whether anyone is attached. A pane counts as looked at only just after focus has moved to it. */
const GLANCE_MS = 3000;

interface HerdrServerOptions extends Pick<Multiplexer, "name" | "socket" | "own"> {
  processes: ProcessSource;
}

export class HerdrServer implements Multiplexer {
  readonly backend = "herdr";
  readonly name: string;
  readonly socket: string;
  readonly own: boolean;
  readonly screens: Screens = herdrScreens((pane) => this.instanceOf(pane));
  readonly viewers = null;
  readonly cannot = {
    stop: "Radar never starts or stops Herdr. Stop it with Herdr's own command.",
    log: 'Herdr cannot pipe a pane into a log, which a harness needs. Give the harness backend = "tmux".',
  };
  onChange = (): void => {};
  private readonly processes: ProcessSource;
  private readonly roots: Roots;
  private readonly events = new Events(() => this.onChange());
  private focused: HerdrPane | undefined;
  private turnedAt = 0;
  private closed = false;

  constructor({ name, socket, own, processes }: HerdrServerOptions) {
    this.name = name;
    this.socket = socket;
    this.own = own;
    this.processes = processes;
    this.roots = new Roots(processes);
  }

  /** Never null: a Herdr that is away may be handing its panes to a successor, so it is not known to have none. */
  async inventory(): Promise<Inventory> {
    const herdr = new HerdrInstance(this.socket);
    const { snapshot } = await herdr.ask("session.snapshot");
    const panes = panesIn(snapshot, await this.roots.of(herdr, snapshot.panes));
    if (!this.closed) this.events.follow(herdr);
    this.noteFocus(snapshot);
    return { birth: herdr.birth, pid: this.roots.serverPid, version: snapshot.version, panes, clients: this.clients() };
  }

  absence(): null {
    return null;
  }

  async look(panes: readonly string[]): Promise<Look> {
    const herdr = new HerdrInstance(this.socket);
    const found = await fewAtOnce(panes, async (id) => [id, await capture(herdr, id).catch(unlessGone)] as const);
    const captures = new Map(found.flatMap(([id, screen]) => (screen ? [[id, screen]] : [])));
    return { birth: herdr.birth, captures, clients: this.clients() };
  }

  read(pane: PaneRef, source: ReadSource, lines: number | undefined): Promise<string> {
    return readText(this.instanceOf(pane), pane.id, source, lines);
  }

  async occupations(): Promise<Map<string, { cwd: string; command: string; title: string }>> {
    const herdr = new HerdrInstance(this.socket);
    const { snapshot } = await herdr.ask("session.snapshot");
    return new Map(
      snapshot.panes.map((pane) => [
        pane.pane_id,
        {
          cwd: pane.foreground_cwd ?? pane.cwd ?? "",
          command: this.commandOf(this.roots.pidOf(pane)),
          title: pane.label ?? pane.terminal_title ?? "",
        },
      ]),
    );
  }

  /** Refuses if Herdr is away. */
  async start(): Promise<void> {
    await new HerdrInstance(this.socket).ask("ping").catch((error) => {
      // Nothing has been asked of it yet, so the outcome is known.
      throw codeOf(error) === "server_unresponsive" ? new RadarError("server_unavailable", messageOf(error)) : error;
    });
  }

  // Only a layout can carry a command. Typing one would leave it to whatever shell the user has.
  async openTab(destination: Destination, name: string | null, argv: readonly string[]): Promise<PaneRef> {
    const herdr = new HerdrInstance(this.socket);
    const cwd = destination.directory;
    const ref = (id: string): PaneRef => ({ serverBirth: herdr.birth, id });
    if ("id" in destination) {
      const workspace_id = destination.id;
      if (argv.length > 0) return ref(await this.runInTab(herdr, { workspace_id }, name, cwd, argv));
      return ref((await herdr.ask("tab.create", { workspace_id, cwd, label: name })).root_pane.pane_id);
    }
    const { pane_id, tab_id } = (await herdr.ask("workspace.create", { cwd, label: destination.name })).root_pane;
    if (argv.length === 0) {
      if (name) await herdr.ask("tab.rename", { tab_id, label: name });
      return ref(pane_id);
    }
    try {
      return ref(await this.runInTab(herdr, { tab_id }, name, cwd, argv));
    } catch (error) {
      if (codeOf(error) !== "server_unresponsive") await herdr.ask("pane.close", { pane_id }).catch(() => {});
      throw error;
    }
  }

  async split(pane: PaneRef, direction: "right" | "down", cwd: string, argv: readonly string[]): Promise<PaneRef> {
    const herdr = this.instanceOf(pane);
    const target_pane_id = pane.id;
    if (argv.length === 0)
      return { ...pane, id: (await herdr.ask("pane.split", { target_pane_id, direction, cwd })).pane.pane_id };
    const { workspace_id, tab_id } = (await herdr.ask("pane.get", { pane_id: pane.id })).pane;
    const pane_id = await this.runInTab(herdr, { workspace_id }, null, cwd, argv);
    const destination = { type: "tab", tab_id, target_pane_id, split: direction };
    // It is running by now. Where Herdr will not move it, as into a zoomed tab, it keeps a tab of its own.
    const moved = await herdr.ask("pane.move", { pane_id, destination }).catch(() => null);
    return { ...pane, id: moved?.move_result.pane.pane_id ?? pane_id };
  }

  async renameTab(pane: PaneRef, name: string): Promise<void> {
    const herdr = this.instanceOf(pane);
    const { tab_id } = (await herdr.ask("pane.get", { pane_id: pane.id })).pane;
    await herdr.ask("tab.rename", { tab_id, label: name });
  }

  async renameWorkspace(serverBirth: string, workspace: string, name: string): Promise<void> {
    await new HerdrInstance(this.socket, serverBirth).ask("workspace.rename", { workspace_id: workspace, label: name });
  }

  // Pane by pane: closing a tab or a workspace would take along a pane that was added a moment ago.
  async closePanes(panes: readonly PaneRef[]): Promise<void> {
    try {
      await this.checkClose(panes);
      for (const pane of panes) await this.instanceOf(pane).ask("pane.close", { pane_id: pane.id }).catch(unlessGone);
    } catch (error) {
      const wentWithHerdr = codeOf(error) === "server_unavailable" && panes.every(({ id }) => this.roots.hasEnded(id));
      if (!wentWithHerdr) throw error;
    }
  }

  async checkClose(panes: readonly PaneRef[]): Promise<void> {
    const snapshot = panes[0] && (await this.instanceOf(panes[0]).ask("session.snapshot").catch(unlessGone))?.snapshot;
    if (!snapshot) return;
    const closing = new Set(panes.map(({ id }) => id));
    const staying = new Set(snapshot.panes.flatMap((pane) => (closing.has(pane.pane_id) ? [] : pane.workspace_id)));
    for (const { workspace_id, label } of snapshot.workspaces) {
      const others = staying.has(workspace_id) ? [] : closedWith(snapshot, workspace_id);
      if (others.length === 0) continue;
      throw new RadarError(
        "worktree_group",
        `With the last pane of ${JSON.stringify(label)}, Herdr would close the workspaces of its worktrees too: ${others.map((other) => other.label).join(", ")}. Close those first.`,
      );
    }
  }

  async stop(): Promise<void> {
    throw new RadarError("unsupported", this.cannot.stop);
  }

  async paste(pane: PaneRef, texts: readonly string[], bracketed: boolean): Promise<void> {
    // Like tmux, `send_input` adds the brackets only if the program has asked for them.
    const method = bracketed ? "pane.send_input" : "pane.send_text";
    const requests = texts.map((text) => ({ pane_id: pane.id, text }));
    // One that is too large refuses them all, before any is typed.
    for (const params of requests) encodeRequest(method, params);
    for (const params of requests) await this.instanceOf(pane).ask(method, params);
  }

  async sendKeys(pane: PaneRef, keys: readonly string[]): Promise<void> {
    await this.instanceOf(pane).ask("pane.send_keys", { pane_id: pane.id, keys: keys.map(herdrKey) });
  }

  workspaceOf(caller: Caller | undefined, inventory: Inventory): string | null {
    const pane = caller?.herdr?.socket === this.socket ? inventory.panes.get(caller.herdr.pane) : undefined;
    return pane?.workspaces[0].id ?? null;
  }

  async focus(pane: PaneRef, workspace: string, _client: ClientInfo, select: boolean): Promise<void> {
    const herdr = this.instanceOf(pane);
    if (select) await herdr.ask("pane.focus", { pane_id: pane.id });
    else await herdr.ask("workspace.focus", { workspace_id: workspace });
    // It may have had the focus already, and then no snapshot shows a move.
    if (select && this.focused?.pane_id === pane.id) this.turnedAt = Date.now();
  }

  attachCommand(): string[] {
    throw new RadarError("unsupported", "Radar cannot attach a terminal to Herdr. Focus the pane instead.");
  }

  /** Herdr's screen is its user's. */
  async setStatus(): Promise<void> {}

  close(): void {
    this.closed = true;
    this.events.close();
  }

  private instanceOf({ serverBirth }: PaneRef): HerdrInstance {
    return new HerdrInstance(this.socket, serverBirth);
  }

  /** A new tab in a workspace, or one in place of a tab. */
  private async runInTab(
    herdr: HerdrInstance,
    where: { workspace_id: string } | { tab_id: string },
    name: string | null,
    cwd: string | undefined,
    command: readonly string[],
  ): Promise<string> {
    const root = { type: "pane", cwd, command };
    return (await herdr.ask("layout.apply", { ...where, tab_label: name, root })).layout.focused_pane_id;
  }

  private commandOf(root: number | undefined): string {
    const { processes } = this;
    const first = root ? processes.info(root) : null;
    const leader = first && [first, ...descendants(processes, first.birth.pid)].find(({ foreground }) => foreground);
    return leader ? basename(processes.argv(leader.birth.pid)[0] ?? "").replace(/^-/, "") : "";
  }

  /** Focus also moves by itself, when the pane that had it closes. */
  private noteFocus({ panes, focused_pane_id }: Snapshot): void {
    const before = this.focused?.terminal_id;
    this.focused = panes.find(({ pane_id }) => pane_id === focused_pane_id);
    if (this.focused?.terminal_id === before) return;
    this.turnedAt = panes.some(({ terminal_id }) => terminal_id === before) ? Date.now() : 0;
  }

  /** Herdr has one focus, which stands here for all its terminals. */
  private clients(): ClientInfo[] {
    const { workspace_id: workspace = "", pane_id: pane = "" } = this.focused ?? {};
    const activeAt = this.turnedAt;
    return [{ name: this.name, workspace, pane, focused: Date.now() < activeAt + GLANCE_MS, activeAt, viewer: null }];
  }
}
