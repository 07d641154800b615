// A whole installation of the built Radar in a scratch folder: its own HOME, sockets, tmux servers and daemon.
import { spawn, spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { ScratchHome } from "../../scripts/scratch-home.js";
import { Client } from "../../src/client/client.ts";
import { DAEMON_FLAGS } from "../../src/client/daemon-flags.ts";
import { findProgram } from "../../src/system/programs.ts";
import { isAlive } from "./processes.ts";
import { ScriptedAgent } from "./scripted.ts";
import { Terminal } from "./terminal.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const RADAR = join(ROOT, "dist", "radar.js");
export const SCRIPTED = join(ROOT, "dist", "scripted-agent.js");
export const TMUX = findProgram("tmux", process.env.PATH);

export class Fleet extends ScratchHome {
  state = join(this.home, ".local/state/agent-radar");
  configFile = join(this.home, ".config/radar/config.toml");
  servers = new Set(["radar"]);
  children = new Set();
  connection = null;
  starting = null;

  constructor() {
    super("test");
    this.furnish(dirname(this.configFile), { tmux: TMUX, radar: RADAR });
    writeFileSync(join(this.home, ".profile"), `export PATH=${this.env.PATH} SCRIPTED_DIR=${this.env.SCRIPTED_DIR}\n`);
    // Tests put nothing on the desktop of whoever runs them.
    // A notice of two lines is logged as one.
    this.script("notify-send", 'printf "%s\\n" "$(printf %s "$*" | tr "\\n" "|")" >> "$HOME/desktop.log"');
  }

  /** Puts a shell script on the installation's PATH. */
  script(name, body) {
    const path = join(this.bin, name);
    rmSync(path, { force: true });
    writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    return path;
  }

  configure(toml) {
    writeFileSync(this.configFile, toml);
  }

  /** Starts a command. The promise also carries the child, and its output so far. */
  radar(args, { env = {}, cwd = this.project, input = "", program = RADAR } = {}) {
    const child = spawn(process.execPath, [program, ...args], { cwd, env: { ...this.env, ...env } });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"])
      child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
    child.stdin.on("error", () => {}).end(input);
    this.children.add(child);
    const ended = new Promise((resolve) => child.on("close", (status) => resolve({ status, ...output })));
    return Object.assign(ended, { child, output });
  }

  /** A command's JSON, with its exit status as `status`. */
  async json(args, options) {
    const at = args.includes("--") ? args.indexOf("--") : args.length;
    const { status, stdout, stderr } = await this.radar(args.toSpliced(at, 0, "--json"), options);
    expect(stdout, stderr).toMatch(/^\{.*\}\n$/);
    return { status, ...JSON.parse(stdout) };
  }

  /** The JSON of a command that must succeed. */
  async ok(args, options) {
    const result = await this.json(args, options);
    expect(result.status, JSON.stringify(result)).toBe(0);
    return result;
  }

  daemonRecord() {
    try {
      return JSON.parse(readFileSync(join(this.state, "daemon.json"), "utf8"));
    } catch {
      return {};
    }
  }

  /** Asks the running daemon directly, which is quick enough to poll. */
  async call(method, params = {}, id = undefined) {
    const { socket, pid } = this.daemonRecord();
    if (this.connection?.pid !== pid) this.connection = { pid, client: Client.dial(socket) };
    return (await this.connection.client).call(method, params, id);
  }

  async agents() {
    return (await this.call("radar.snapshot")).agents;
  }

  /** Every push from now on, in a list that grows. */
  async subscribe() {
    const pushes = [];
    const client = await Client.dial(this.daemonRecord().socket);
    await client.subscribe((push) => pushes.push(push));
    await expect.poll(() => pushes.length).toBeGreaterThan(0);
    const statesOf = (name) =>
      pushes
        .flatMap((push) => push.agents ?? push.changed ?? [])
        .filter((agent) => agent.name === name)
        .map((agent) => agent.state)
        .filter((state, index, all) => state !== all[index - 1]);
    const announced = () =>
      pushes.filter(({ type }) => type === "attention").map(({ agent }) => `${agent.name} ${agent.state}`);
    return { pushes, statesOf, announced };
  }

  agent(name) {
    return new ScriptedAgent(this, name);
  }

  /** Launches a scripted agent. `witnesses` and `quirks` are its SCRIPTED_ variables. */
  async launch(name, { witnesses, quirks, args = [], env = {}, ...options } = {}) {
    const variables = { SCRIPTED_WITNESSES: witnesses, SCRIPTED_QUIRKS: quirks, ...env };
    const plain = args.length === 0 && Object.keys({ ...env, ...options }).length === 0;
    if (plain && (await this.ensureDaemon())) {
      // What `radar launch` asks, without the cost of its process.
      const given = { kind: "claude", name, cwd: this.project, env: { ...this.env, ...variables } };
      const { agent } = await this.call("radar.agent.launch", given);
      await this.call("radar.agent.ready", { agent: agent.id });
    } else await this.ok(["launch", "claude", "--name", name, ...args], { ...options, env: variables });
    return this.agent(name);
  }

  async killDaemon() {
    const { pid } = this.daemonRecord();
    process.kill(pid, "SIGKILL");
    await expect.poll(() => isAlive(pid)).toBe(false);
  }

  async startDaemon(options) {
    if (options || !(await this.ensureDaemon())) await this.ok(["daemon", "start"], options);
  }

  /** Starts a daemon as a command would, unless one runs. False if that did not work, and a command should say why. */
  ensureDaemon() {
    this.starting ??= this.spawnDaemon().finally(() => (this.starting = null));
    return this.starting;
  }

  async spawnDaemon() {
    const { pid, socket } = this.daemonRecord();
    if (pid && isAlive(pid)) return !!socket && (await this.call("radar.hello").catch(() => null))?.pid === pid;
    mkdirSync(this.state, { recursive: true, mode: 0o700 });
    const log = openSync(join(this.state, "daemon.log"), "a", 0o600);
    const options = { cwd: "/", detached: true, env: this.env, stdio: ["ignore", "ignore", log, "ipc"] };
    const child = spawn(process.execPath, [...DAEMON_FLAGS, RADAR, "daemon"], options);
    closeSync(log);
    const report = await new Promise((resolve) => child.once("message", resolve).once("disconnect", resolve));
    if (child.connected) child.disconnect();
    child.unref();
    return !!report && !report.error;
  }

  /** Runs tmux on one of this installation's servers: `radar`, `default` or any other name. */
  tmux(server, ...args) {
    this.servers.add(server);
    const { status, stdout, stderr } = spawnSync(TMUX, ["-u", "-L", server, ...args], {
      env: this.env,
      cwd: this.project,
      encoding: "utf8",
    });
    if (status !== 0) throw new Error(`tmux ${args.join(" ")}: ${stderr}`);
    return stdout.trimEnd();
  }

  async killServer(server) {
    const pid = Number(this.tmux(server, "display", "-p", "#{pid}"));
    this.tmux(server, "kill-server");
    await expect.poll(() => isAlive(pid)).toBe(false);
  }

  /** A real terminal with a shell in it, outside any tmux as far as its programs can tell. */
  openTerminal(options) {
    return Terminal.open(this, options);
  }

  async dispose() {
    for (const child of this.children) child.kill("SIGKILL");
    const stop = (server) => spawnSync(TMUX, ["-L", server, "kill-server"], { env: this.env, timeout: 5000 });
    // The terminals first: a dashboard would start the daemon again.
    stop("terminal");
    const { pid } = this.daemonRecord();
    if (pid && isAlive(pid)) await this.killDaemon();
    for (const server of this.servers) stop(server);
    // Launchers record their agents' ends for a moment longer.
    await vi.waitFor(() => rmSync(this.home, { recursive: true, force: true }), 10_000);
  }
}

export function startFleet({ config, env } = {}) {
  const fleet = new Fleet();
  symlinkSync(SCRIPTED, join(fleet.bin, "claude"));
  Object.assign(fleet.env, env);
  if (config) fleet.configure(config);
  onTestFinished(() => fleet.dispose());
  return fleet;
}
