import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { PaneRef } from "../../model/agent.ts";
import { codeOf, messageOf } from "../../model/errors.ts";
import { screenFromCapture } from "../../model/screen/styled.ts";
import {
  type Caller,
  type Capture,
  type ClientInfo,
  type Destination,
  type Inventory,
  type Look,
  type Multiplexer,
  type PaneInfo,
  type ReadSource,
  type Screens,
  unlessGone,
} from "../multiplexer.ts";
import { parseTmuxVariable } from "./install.ts";
import { tmuxKey } from "./keys.ts";
import { birthIn, clientsIn, DESCRIBE_SERVER, inventoryIn, LIST_PANES, sessionNameFor } from "./listing.ts";
import { NEW_TAB_SIZE, uniqueName } from "./names.ts";
import { closingQuietly, NOTICE_EXITS } from "./quiet-close.ts";
import { Requests } from "./requests.ts";
import { resizing, tmuxScreens } from "./screens.ts";
import { type Command, literal, parseRecords, recordFormat, script } from "./syntax.ts";
import type { Transport } from "./transport.ts";
import { intentIn } from "./viewer-keys.ts";
import { TmuxViewers } from "./viewers.ts";

/** A client's whole command line must stay under about 16 KB. */
const PANES_PER_LOOK = 50;
const PASTES_PER_REQUEST = 10;
const NEW_PANE = ["-P", "-F", recordFormat("new", ["pid", "start_time", "pane_id"])];

const running = (argv: readonly string[]): string[] => (argv.length > 0 ? ["--", ...argv] : []);

function newPaneIn(output: string): PaneRef {
  const [pid, startTime, id = ""] = parseRecords(output)[0]?.fields ?? [];
  return { serverBirth: `${pid}-${startTime}`, id };
}

interface TmuxServerOptions extends Pick<Multiplexer, "name" | "socket" | "own"> {
  transport: Transport;
  /** A private folder. Text reaches tmux through it, and so stays out of every command line and log. */
  scratch(): string;
}

export class TmuxServer implements Multiplexer {
  readonly backend = "tmux";
  readonly name: string;
  readonly socket: string;
  readonly own: boolean;
  readonly screens: Screens;
  readonly viewers: TmuxViewers | null;
  onChange = (): void => {};
  private readonly transport: Transport;
  private readonly scratch: () => string;
  private readonly requests: Requests;
  /** An idle server's listing is the same each time. */
  private listed: { output: string; inventory: Inventory } | null = null;
  private pasting: { serverBirth: string; escapes: boolean } | null = null;

  constructor({ name, socket, own, transport, scratch }: TmuxServerOptions) {
    this.name = name;
    this.socket = socket;
    this.own = own;
    this.transport = transport;
    this.scratch = scratch;
    this.requests = new Requests(transport, socket);
    this.screens = tmuxScreens(this.requests, own, scratch);
    this.viewers = own ? new TmuxViewers(this.requests) : null;
    transport.onChange = (notification = "") => {
      const asked = intentIn(notification);
      if (asked) this.viewers?.onIntent(asked.viewer, asked.intent);
      else this.onChange();
    };
  }

  async inventory(): Promise<Inventory | null> {
    if (!(await this.transport.reach())) return null;
    const listing = [...DESCRIBE_SERVER, ...LIST_PANES];
    // A server with no session has no pane to list, and calls that an error.
    const output = await (this.transport.poll?.(listing) ?? this.transport.run(listing)).catch((error) => {
      if (!/no (current target|sessions)/.test(messageOf(error))) throw error;
      return this.transport.run(DESCRIBE_SERVER.slice(0, 1));
    });
    if (output !== this.listed?.output) {
      // Copied, because a slice keeps its whole string alive: each pane's watch would hold the listing that it began in.
      this.listed = { output, inventory: inventoryIn(structuredClone(parseRecords(output))) };
      const hasDead = this.own && [...this.listed.inventory.panes.values()].some(({ dead }) => dead);
      if (hasDead) void this.transport.run([NOTICE_EXITS]).catch(() => {});
    }
    return this.listed.inventory;
  }

  absence(): string | null {
    return !this.own && existsSync(this.socket) ? "Its socket is stale: no server is listening on it." : null;
  }

  async look(panes: readonly string[], styled: boolean): Promise<Look> {
    if (panes.length > PANES_PER_LOOK) return this.lookInHalves(panes, styled);
    const captures = new Map<string, Capture>();
    try {
      const commands = panes.flatMap((pane) => [
        ["display", "-p", "-t", pane, recordFormat("screen", ["pane_id", "pane_title"])],
        ["capture-pane", styled ? "-pe" : "-p", "-t", pane],
      ]);
      const records = parseRecords((await this.transport.run([...DESCRIBE_SERVER, ...commands])).slice(0, -1));
      for (const { tag, fields, body } of records) {
        const [id = "", title = ""] = fields;
        const screen = styled ? () => screenFromCapture(title, body) : () => ({ title, lines: body.split("\n") });
        if (tag === "screen") captures.set(id, { raw: `${title}\n${body}`, screen });
      }
      return { birth: birthIn(records), captures, clients: clientsIn(records) };
    } catch (error) {
      // One pane that has gone stops the whole sequence.
      if (codeOf(error) !== "pane_gone" || panes.length === 0) throw error;
      return panes.length === 1 ? this.look([], styled) : this.lookInHalves(panes, styled);
    }
  }

  async read(pane: PaneRef, source: ReadSource, lines: number | undefined): Promise<string> {
    const wanted = lines ?? (source === "visible" ? Number.POSITIVE_INFINITY : 200);
    const capture = async (...start: string[]): Promise<string[]> =>
      (await this.requests.guarded(pane, [["capture-pane", "-p", "-t", pane.id, ...start]])).trimEnd().split("\n");
    const joined = source === "recent-unwrapped";
    let rows = await capture(...(source === "visible" ? [] : ["-S", `-${wanted}`]), ...(joined ? ["-J"] : []));
    // Joined lines can each span many rows, and the whole history can be megabytes: look further back only as needed.
    for (let back = wanted * 8, held = -1; joined && rows.length <= wanted && back < 2 ** 30; back *= 8) {
      const size = rows.reduce((sum, row) => sum + row.length + 1, 0);
      if (size === held) break;
      held = size;
      rows = await capture("-J", "-S", `-${back}`);
    }
    return rows
      .slice(-wanted)
      .map((row) => row.trimEnd())
      .join("\n");
  }

  async occupations(): Promise<Map<string, { cwd: string; command: string; title: string }>> {
    const format = recordFormat("pane", ["pane_id", "pane_current_path", "pane_current_command", "pane_title"]);
    const records = parseRecords(await this.transport.run([["list-panes", "-a", "-F", format]]));
    return new Map(
      records.map(({ fields: [id = "", cwd = "", command = "", title = ""] }) => [id, { cwd, command, title }]),
    );
  }

  start(): Promise<void> {
    return this.transport.start();
  }

  async openTab(destination: Destination, name: string | null, argv: readonly string[]): Promise<PaneRef> {
    const tab = [...NEW_PANE, ...(name ? ["-n", literal(name)] : []), ...running(argv)];
    const directory = destination.directory ? ["-c", literal(destination.directory)] : [];
    const pane = newPaneIn(
      "id" in destination
        ? await this.transport.run([["new-window", "-d", "-t", `${destination.id}:`, ...directory, ...tab]])
        : await this.withFreeName(destination.name, (session) => [
            ["new-session", "-d", "-E", "-s", session, ...directory, ...NEW_TAB_SIZE, ...tab],
            ["set", "-t", `=${session}:`, "--", "@radar_name", destination.name],
          ]),
    );
    // It may have taken an unrelated client's size.
    if (this.own) await this.requests.guarded(pane, resizing(pane.id, NEW_TAB_SIZE)).catch(() => {});
    return this.opened(pane, argv);
  }

  async split(pane: PaneRef, direction: "right" | "down", cwd: string, argv: readonly string[]): Promise<PaneRef> {
    const side = direction === "right" ? "-h" : "-v";
    const split = ["split-window", "-d", side, "-t", pane.id, "-c", literal(cwd), ...NEW_PANE, ...running(argv)];
    return this.opened(newPaneIn(await this.requests.guarded(pane, [split])), argv);
  }

  async renameTab(pane: PaneRef, name: string): Promise<void> {
    await this.requests.guarded(pane, [["rename-window", "-t", pane.id, "--", literal(name)]]);
  }

  async renameWorkspace(serverBirth: string, workspace: string, name: string): Promise<void> {
    await this.requests.guarded({ serverBirth, id: `${workspace}:` }, [
      ["set", "-t", `${workspace}:`, "--", "@radar_name", name],
    ]);
    await this.withFreeName(name, (session) => [["rename-session", "-t", workspace, "--", session]]);
  }

  // Pane by pane: killing a session would leave alive any window that a viewer has linked.
  async closePanes(panes: readonly PaneRef[]): Promise<void> {
    for (const pane of panes) await this.requests.close(["kill-pane", "-t", pane.id], pane).catch(unlessGone);
  }

  async stop(): Promise<void> {
    await this.transport.run([["kill-server"]]).catch((error) => {
      if (codeOf(error) !== "server_gone") throw error;
    });
  }

  async paste(pane: PaneRef, texts: readonly string[], bracketed: boolean): Promise<void> {
    const flags = `${bracketed ? "-drp" : "-dr"}${(await this.escapesPastes(pane)) ? "S" : ""}`;
    for (let next = 0; next < texts.length; next += PASTES_PER_REQUEST) {
      const buffers = texts.slice(next, next + PASTES_PER_REQUEST).map((text) => {
        const name = uniqueName("radar-");
        return { text, name, file: join(this.scratch(), `${name}.${process.pid}.paste`) };
      });
      try {
        for (const { file, text } of buffers) writeFileSync(file, text, { mode: 0o600 });
        await this.transport.run(buffers.map(({ name, file }) => ["load-buffer", "-b", name, literal(file)]));
        await this.typing(
          pane,
          buffers.map(({ name }) => ["paste-buffer", flags, "-b", name, "-t", pane.id]),
        );
      } catch (error) {
        for (const { name } of buffers) void this.transport.run([["delete-buffer", "-b", name]]).catch(() => {});
        throw error;
      } finally {
        for (const { file } of buffers) rmSync(file, { force: true });
      }
    }
  }

  async sendKeys(pane: PaneRef, keys: readonly string[]): Promise<void> {
    const send = ["send-keys", "-t", pane.id, "--", ...keys.map(tmuxKey)];
    // The plain way first, because tmux never frees what `if` runs. A refusal has sent nothing.
    await this.typing(pane, [send], "#{pane_synchronized}").catch((error) => {
      if (codeOf(error) !== "pane_gone") throw error;
      return this.sendAlone(pane, send);
    });
  }

  /** Keys reach every pane of a synchronised window. This one steps out for the moment, and is put back as it was. */
  private async sendAlone(pane: PaneRef, send: Command): Promise<void> {
    const setting = await this.requests.guarded(pane, [["show", "-pv", "-t", pane.id, "synchronize-panes"]]);
    const restore = setting.trim() ? ["-p", "synchronize-panes", setting.trim()] : ["-pu", "synchronize-panes"];
    const alone = [["set", "-t", pane.id, "-p", "synchronize-panes", "off"], send, ["set", "-t", pane.id, ...restore]];
    await this.typing(pane, [["if", "-F", "-t", pane.id, "#{pane_synchronized}", script(alone), script([send])]]);
  }

  workspaceOf(caller: Caller | undefined, inventory: Inventory): string | null {
    const inside = parseTmuxVariable(caller?.tmux);
    if (inside?.socket !== this.socket || inside.pid !== inventory.pid) return null;
    // The variable names the session in which the pane was made. It may have moved since.
    const homes = inventory.panes.get(caller?.pane ?? "")?.workspaces;
    return !homes || homes.some(({ id }) => id === inside.session) ? inside.session : homes[0].id;
  }

  async focus(pane: PaneRef, workspace: string, client: ClientInfo, select: boolean): Promise<void> {
    await this.requests.guarded(pane, [
      ["switch-client", "-c", client.name, "-t", select ? `${workspace}:.${pane.id}` : workspace],
    ]);
  }

  attachCommand(pane: PaneRef, place: PaneInfo): string[] {
    // Without -E, whoever runs this would overwrite variables of the user's session, such as SSH_AUTH_SOCK.
    return [...this.requests.client(), "attach", "-E", "-t", `${place.workspaces[0].id}:.${pane.id}`];
  }

  async setStatus(text: string): Promise<void> {
    if (this.own) await this.transport.run([["set", "-g", "--", "@radar_status", text.replaceAll("#", "##")]]);
  }

  close(): void {
    this.transport.close();
  }

  /** An agent's launcher holds its pane until Radar closes it. A shell ends when it likes. */
  private async opened(pane: PaneRef, argv: readonly string[]): Promise<PaneRef> {
    if (this.own && argv.length === 0) await this.requests.guarded(pane, closingQuietly(pane.id)).catch(() => {});
    return pane;
  }

  private async lookInHalves(panes: readonly string[], styled: boolean): Promise<Look> {
    const first = await this.look(panes.slice(0, panes.length >> 1), styled);
    const second = await this.look(panes.slice(panes.length >> 1), styled);
    const sameLife = first.birth === second.birth;
    return { ...second, captures: new Map([...(sameLife ? first.captures : []), ...second.captures]) };
  }

  /** From 3.7, tmux pastes Esc as `^[` unless it is given -S, which earlier ones refuse. */
  private async escapesPastes({ serverBirth }: PaneRef): Promise<boolean> {
    if (this.pasting?.serverBirth !== serverBirth) {
      const usage = await this.transport.run([["list-commands", "paste-buffer"]]);
      this.pasting = { serverBirth, escapes: /\[-[a-zA-Z]*S/.test(usage) };
    }
    return this.pasting.escapes;
  }

  /** Pasting into a dead pane crashes some versions of tmux. Copy mode would swallow keys, and a paste's brackets. */
  private async typing(pane: PaneRef, commands: readonly Command[], unless = "0"): Promise<void> {
    await this.requests.guarded(
      pane,
      [["copy-mode", "-q", "-t", pane.id], ...commands],
      `#{||:#{||:#{pane_dead},#{pane_input_off}},${unless}}`,
    );
  }

  private async withFreeName(name: string, commands: (session: string) => Command[]): Promise<string> {
    for (let number = 1; ; number++) {
      try {
        return await this.transport.run(commands(sessionNameFor(name) + (number > 1 ? `~${number}` : "")));
      } catch (error) {
        if (!messageOf(error).includes("duplicate session")) throw error;
      }
    }
  }
}
