import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { createConnection } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { socketOf } from "../../src/mux/tmux/install.ts";
import { ROOT, startFleet, TMUX } from "../support/fleet.ts";
import { faultOf, hasSchema } from "./schema.ts";

/** The tmux server behind the stand-in's terminals. */
const TERMINALS = "herdr-terminals";

/** The stand-in, as a test sees it. When the test ends, all that crossed its socket is checked against the schema. */
export class StandIn {
  child = null;

  constructor(fleet, socket = join(fleet.home, ".config/herdr/herdr.sock")) {
    Object.assign(this, { fleet, socket, transcript: join(fleet.home, "herdr.jsonl") });
    mkdirSync(dirname(socket), { recursive: true });
    mkdirSync(dirname(socketOf(TERMINALS, fleet.env)), { recursive: true, mode: 0o700 });
    fleet.servers.add(TERMINALS);
    onTestFinished(() => {
      this.child?.kill("SIGKILL");
      if (hasSchema) expect(this.messages().map(faultOf).filter(Boolean)).toEqual([]);
    });
  }

  async start() {
    const { env, project } = this.fleet;
    rmSync(this.socket, { force: true });
    const args = [this.socket, this.transcript, TMUX, socketOf(TERMINALS, env)];
    this.child = fork(join(ROOT, "test/herdr/stand-in.js"), args, { env, cwd: project, execArgv: [] });
    await this.order("listen");
    return this;
  }

  /** It leaves its socket behind, and its panes go with it. */
  async crash() {
    this.child.kill("SIGKILL");
    await once(this.child, "exit");
    await this.fleet.killServer(TERMINALS);
  }

  async order(...order) {
    this.child.send(order);
    await once(this.child, "message");
  }

  /** A request of some other client's. */
  async ask(method, params = {}) {
    const connection = createConnection(this.socket);
    connection.write(`${JSON.stringify({ id: "test", method, params })}\n`);
    const [line] = await once(createInterface({ input: connection }), "line");
    connection.destroy();
    const { result, error } = JSON.parse(line);
    expect(error).toBeUndefined();
    return result;
  }

  async snapshot() {
    return (await this.ask("session.snapshot")).snapshot;
  }

  /** A workspace with a shell in it, and a line typed there. Gives the pane's id. */
  async open(label, line) {
    const { pane_id } = (await this.ask("workspace.create", { label, cwd: this.fleet.project })).root_pane;
    if (line) await this.ask("pane.send_text", { pane_id, text: `${line}\r` });
    return pane_id;
  }

  messages() {
    const lines = readFileSync(this.transcript, { encoding: "utf8", flag: "a+" }).split("\n");
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  /** The methods that Radar has called. */
  asked() {
    return this.messages().flatMap(({ message: { id, method } }) => (id === "radar" && method ? method : []));
  }
}

export async function startOnHerdr(options = { env: { RADAR_CONTROL_BACKEND: "herdr" } }) {
  const fleet = startFleet(options);
  return { fleet, herdr: await new StandIn(fleet).start() };
}
