// Radar's own server: started on demand, set up by Radar, and spoken to over one control client.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf, RadarError } from "../../model/errors.ts";
import type { Birth } from "../../model/process.ts";
import { checkPrivateFolder, ensurePrivateFolder, readText } from "../../system/files.ts";
import { living, type ProcessSource, signalBirth } from "../../system/processes/source.ts";
import { NEW_SERVER_VARIABLE } from "../../system/service-manager.ts";
import { ControlClient } from "./control.ts";
import { probeSocket } from "./install.ts";
import { HOLD_FOREVER, HOLDER, VIEWER_PREFIX } from "./names.ts";
import { CLOSE_HOOK } from "./quiet-close.ts";
import { startAsUnit } from "./standalone.ts";
import type { Command } from "./syntax.ts";
import { runOnce, type Transport } from "./transport.ts";

/** Set on a new server, before the user's file for it. */
const DEFAULTS: Command[] = [
  ["set", "-s", "escape-time", "10"],
  ["set", "-s", "focus-events", "on"],
  ["set", "-s", "extended-keys", "on"],
  ["set", "-sq", "extended-keys-format", "csi-u"],
  // Before 3.3 the default is `screen`, which has eight colours.
  ["set", "-sF", "default-terminal", "#{s/^screen$/screen-256color/:default-terminal}"],
  // Some agents ask for the mouse only if this is on.
  ["set", "-g", "mouse", "on"],
  ["set", "-g", "history-limit", "50000"],
  ["set", "-gw", "automatic-rename", "off"],
  ["set", "-g", "status-right", "#{@radar_status} %H:%M "],
  ["set", "-g", "status-right-length", "100"],
];

// A control client hears nothing of these. Renaming the holder's window is something that it does hear of.
// In braces it is parsed once. As a string, tmux would parse it at every close, and never free it.
const ANNOUNCE = `run -bC { rename-window -t =${HOLDER}:^ changed }`;
const SILENT_EVENTS = ["after-split-window", "pane-exited", "pane-died", "after-kill-pane"];

/** Set at every connection, over whatever the user's file says. */
const REQUIRED: Command[] = [
  ["set", "-s", "exit-unattached", "off"],
  ["set", "-g", "destroy-unattached", "off"],
  // A global `manual` crashes the server at its next new session.
  ["set", "-gw", "window-size", "latest"],
  ["set", "-gw", "aggressive-resize", "on"],
  // Keeps what is sent to agents out of `show-messages`.
  ["set", "-s", "message-limit", "0"],
  ...SILENT_EVENTS.map((event) => ["set-hook", "-g", `${event}[77]`, ANNOUNCE]),
  ["set-hook", "-g", "pane-died[78]", CLOSE_HOOK],
];

interface OwnServerOptions {
  socket: string;
  binary: string;
  /** The user's tmux settings for this server, if they have any. */
  userConfig: string;
  processes: ProcessSource;
  /** The server's process as last known, even from before a restart of the daemon. */
  lastProcess(): Birth | null;
  onProblem(message: string): void;
}

export class OwnTransport implements Transport {
  onChange = (_notification?: string): void => {};
  private control: ControlClient | null = null;
  private turn: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(private readonly options: OwnServerOptions) {}

  binary(): string {
    const { processes, lastProcess, binary } = this.options;
    const server = living(processes, lastProcess());
    return (server && processes.executable(server.birth.pid)) ?? binary;
  }

  reach(): Promise<boolean> {
    return this.connect(false);
  }

  async start(): Promise<void> {
    await this.connect(true);
  }

  run(commands: readonly Command[]): Promise<string> {
    return (
      this.control?.run(commands) ??
      Promise.reject(new RadarError("server_gone", "Radar's tmux server is not running."))
    );
  }

  close(): void {
    this.closed = true;
    this.control?.close();
  }

  /** One at a time: overlapping control clients can crash the server. */
  private connect(create: boolean): Promise<boolean> {
    const attempt = this.turn.then(async () => {
      await this.restoreSocket();
      if (this.control?.alive) return true;
      if (this.closed) return false;
      const { socket } = this.options;
      const running = (await probeSocket(socket)) === "listening" || (create && (await startAsUnit(socket)));
      if (running || create) await this.attach(running);
      return running || create;
    });
    this.turn = attempt.catch(() => {});
    return attempt;
  }

  /** With its socket file deleted, the next start would make a second server. On SIGUSR1 tmux binds it again. */
  private async restoreSocket(): Promise<void> {
    const { socket, processes, lastProcess } = this.options;
    const server = existsSync(socket) ? null : living(processes, lastProcess());
    if (!server) return;
    ensurePrivateFolder(dirname(socket));
    signalBirth(processes, server.birth, "SIGUSR1");
    for (let attempt = 0; attempt < 50 && !existsSync(socket); attempt++) await sleep(20);
  }

  private async attach(running: boolean): Promise<void> {
    const { socket } = this.options;
    checkPrivateFolder(dirname(socket));
    ensurePrivateFolder(dirname(socket));
    if (running) await this.checkAnswers();
    const join = ["new-session", "-A", "-E", "-s", HOLDER, "-f", "no-output,ignore-size", "--", ...HOLD_FOREVER];
    const control = new ControlClient(
      this.binary(),
      socket,
      [...(running ? ["-N"] : ["-f", "/dev/null"]), ...join],
      (line) => this.onChange(line),
    );
    try {
      await control.attached;
      if (!running || (await isNewFromUnit(control))) await this.configure(control);
      await control.run(REQUIRED);
      await dropIdleViewers(control);
    } catch (error) {
      control.close();
      throw error;
    }
    this.control = control;
  }

  /**
   * tmux crashes if it has news while a control client is still introducing itself, and the end of an earlier one is
   * such news. So none is left waiting at a paused server: a plain client goes first.
   */
  private async checkAnswers(): Promise<void> {
    await runOnce(this.binary(), this.options.socket, [["start-server"]]).catch((error) => {
      if (codeOf(error) === "server_unresponsive") throw error;
    });
  }

  private async configure(control: ControlClient): Promise<void> {
    const { userConfig, onProblem } = this.options;
    await control.run(DEFAULTS);
    try {
      // tmux would wait for ever on a pipe, and read a device without end.
      if (!readText(userConfig)) return;
    } catch (error) {
      return onProblem(messageOf(error));
    }
    // Options that would end the server or its sessions are undone before tmux gets to act on them.
    const source = ["source-file", userConfig.replace(/[\\*?[]/g, "\\$&")];
    await control.run([source, ...REQUIRED]).catch((error) => onProblem(`${userConfig}: ${messageOf(error)}`));
  }
}

/** True once for each server that systemd started, with no settings at all. */
async function isNewFromUnit(control: ControlClient): Promise<boolean> {
  const mark = await control.run([
    ["display", "-p", `#{${NEW_SERVER_VARIABLE}}`],
    ["set-environment", "-gu", NEW_SERVER_VARIABLE],
  ]);
  return mark.trim() !== "";
}

/** A daemon that died between making a viewer and its client's arrival leaves one behind. */
async function dropIdleViewers(control: ControlClient): Promise<void> {
  const idle = `#{&&:#{m:${VIEWER_PREFIX}*,#{session_name}},#{==:#{session_attached},0}}`;
  const ids = await control.run([["list-sessions", "-f", idle, "-F", "#{session_id}"]]);
  for (const id of ids.split("\n").filter(Boolean)) await control.run([["kill-session", "-t", id]]).catch(() => {});
}
