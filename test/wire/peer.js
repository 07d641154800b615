// A publisher of protocol 2, revision 2, as a stranger would write one. It shares no code with Radar.
import { randomUUID } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { createConnection } from "node:net";
import { basename, dirname } from "node:path";

export function socketPaths(env) {
  const folder = `${env.XDG_RUNTIME_DIR}/agent-radar`;
  return {
    control: env.RADAR_CONTROL_SOCKET || `${folder}/control.sock`,
    bus: env.RADAR_SOCKET || `${folder}/radar.sock`,
  };
}

function checkTrust(path) {
  const [folder, socket] = [lstatSync(dirname(path)), lstatSync(path)];
  const mine = folder.uid === process.getuid() && socket.uid === process.getuid();
  if (!mine || !folder.isDirectory() || (folder.mode & 0o777) !== 0o700 || !socket.isSocket())
    throw new Error(`${path} is not private`);
}

/** A connection, with the lines that it has received and a promise of its end. */
export function open(path, onLine = () => {}) {
  checkTrust(path);
  const socket = createConnection(path).setEncoding("utf8");
  const lines = [];
  let rest = "";
  socket.on("data", (text) => {
    const parts = (rest + text).split("\n");
    rest = parts.pop();
    for (const part of parts) {
      lines.push(JSON.parse(part));
      onLine(lines.at(-1), Buffer.byteLength(part));
    }
  });
  const closed = new Promise((resolve) => socket.on("error", () => {}).on("close", resolve));
  const send = (message) => socket.write(`${typeof message === "string" ? message : JSON.stringify(message)}\n`);
  return { socket, lines, closed, send };
}

/** Dials for one call. */
export function call(path, method, params = {}, id = randomUUID()) {
  return new Promise((resolve, reject) => {
    const { socket, closed, send } = open(path, (reply, bytes) => {
      socket.destroy();
      if (reply.id !== id || bytes > 1 << 20) reject(new Error(`a reply of ${bytes} bytes to ${reply.id}`));
      else if ("error" in reply) reject(Object.assign(new Error(reply.error.message), { code: reply.error.code }));
      else resolve(reply.result);
    });
    closed.then(() => reject(new Error("no reply")));
    send({ version: 2, id, method, params });
  });
}

export function birthOf(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const start_ticks = Number(stat.slice(stat.lastIndexOf(")") + 2).split(" ")[22 - 3]);
  return { boot_id: readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim(), pid, start_ticks };
}

export class Peer {
  constructor(env) {
    this.env = env;
    this.publisher = { source: "herdsman-pi", incarnation: randomUUID() };
    this.writers = {};
  }

  call(method, params, id) {
    return call(socketPaths(this.env).control, method, params, id);
  }

  /** Inside the daemon's own server it waits until its pane is listed. Anywhere else it has no location. */
  async locate() {
    const { backend, instance } = await this.call("daemon.ping");
    if (basename(this.env.TMUX?.split(",")[0] ?? "") !== instance) return undefined;
    const pane = `tmux:${instance}:${this.env.TMUX_PANE}`;
    for (;;) {
      const { inventory } = await this.call("mux.observe");
      const found = inventory.panes.find(({ location }) => location.pane_id === pane)?.location;
      if (found) return { backend, instance, workspace: found.workspace_id, tab: found.tab_id, pane };
    }
  }

  async register(extra = {}) {
    const location = await this.locate();
    const { registration } = await this.call("agent.register", { ...this.publisher, location, ...extra });
    this.agent_id = registration.agent_id;
    return registration;
  }

  async acquire(channel, replace) {
    const { agent_id, publisher } = this;
    const { writer } = await this.call("agent.acquire", { agent_id, channel, publisher, replace });
    this.writers[channel] = { ...writer };
    return writer;
  }

  lease(writer) {
    return { sequence: ++writer.sequence, lease_ms: 30_000, observed_at: new Date().toISOString() };
  }

  async publish(channel, snapshot, extra = {}) {
    if (!this.writers[channel]) await this.acquire(channel);
    const writer = this.writers[channel];
    const address = { agent_id: this.agent_id, channel, writer_handle: writer.handle };
    return (await this.call("agent.publish", { ...address, ...this.lease(writer), snapshot, ...extra })).channel;
  }

  async retire(channel) {
    const writer_handle = this.writers[channel].handle;
    return (await this.call("agent.retire", { agent_id: this.agent_id, channel, writer_handle })).channel;
  }

  async context(session, extra = {}) {
    const { agent_id, publisher } = this;
    const writer = this.writers.context ?? { sequence: 0 };
    const params = { agent_id, publisher, writer_handle: writer.handle, ...this.lease(writer), context: { session } };
    const result = await this.call("agent.context", { ...params, ...extra });
    this.writers.context = { ...result.writer };
    return result;
  }

  async get() {
    return (await this.call("agent.get", { agent_id: this.agent_id })).agent;
  }
}
