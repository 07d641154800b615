// One client of the other machine, as the bridge serves it: a connection to the daemon, and at most one run.
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Client } from "../../../client/client.ts";
import { findDaemon } from "../../../client/connect.ts";
import { RadarError } from "../../../model/errors.ts";
import { withoutTilde } from "../../../model/words.ts";
import type { Method, Params } from "../../../protocol/methods.ts";
import type { Sender } from "../../../protocol/request.ts";
import { distFile } from "../../../system/build.ts";
import { withoutIdentity } from "../../../system/environment.ts";
import { loginEnvironment } from "../../../system/login-shell.ts";
import { BridgedProcess } from "./bridged-process.ts";

/** Fills in what only this machine knows. */
async function completed(method: string, params: { cwd?: unknown }): Promise<object> {
  if (typeof params.cwd !== "string") return params;
  const cwd = resolve(homedir(), withoutTilde(params.cwd, homedir()));
  if (method !== "radar.agent.launch" && method !== "radar.tool.spawn_agent") return { ...params, cwd };
  // A container's own variables reach this process, and no login shell of the daemon's.
  const own = withoutIdentity(process.env);
  // They came from a login shell too, and lack only the directory's direnv.
  return { ...params, cwd, env: await loginEnvironment(cwd, own).catch(() => own) };
}

export class Channel {
  private client: Promise<Client> | null = null;
  private run: BridgedProcess | null = null;
  private closed = false;

  async serve(id: string, method: string, params: object, from: Sender): Promise<object> {
    if (method === "radar.host.run") return this.start(params as Params<typeof method>);
    if (method !== "radar.host.read" && method !== "radar.host.write") {
      const [client, whole] = await Promise.all([this.connected(), completed(method, params)]);
      return client.call(method as Method, whole as never, id, from);
    }
    if (!this.run) throw new RadarError("host_cut", "The run ended with the link that it was started on.");
    if (method === "radar.host.read") return this.run.read();
    this.run.write(params);
    return {};
  }

  close(): void {
    this.closed = true;
    this.run?.close();
    this.client?.then(
      (client) => client.close(),
      () => {},
    );
  }

  private async start(params: Params<"radar.host.run">): Promise<object> {
    const { args = [], view: agent, true_colour } = params;
    const opened =
      agent &&
      (await (await this.connected()).call("radar.view.open", { agent, mode: "attach", bare: true, true_colour }));
    if (this.closed) return {};
    this.run?.close();
    this.run = new BridgedProcess(
      opened ? opened.view.argv : [process.execPath, distFile("radar.js"), ...args],
      params,
    );
    return {};
  }

  private connected(): Promise<Client> {
    const forget = (): void => {
      this.client = null;
    };
    this.client ??= findDaemon().then((found) => {
      if (!found) throw new RadarError("disconnected", "The daemon is not running.");
      void found.client.closed.then(forget);
      return found.client;
    });
    return this.client.catch((error) => {
      forget();
      throw error;
    });
  }
}
