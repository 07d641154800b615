// One run of a host's transport command, from its start to its end.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { type Pending, stillUnanswered } from "../../../client/client.ts";
import type { Call } from "../../../daemon/feature.ts";
import { codeOf, RadarError, relayedError } from "../../../model/errors.ts";
import { attempt } from "../../../model/values.ts";
import { LineSplitter } from "../../../protocol/framing.ts";
import { currentBuild } from "../../../system/build.ts";
import { basicEnvironment } from "../../../system/environment.ts";
import { shellQuote } from "../../../system/programs.ts";
import { BRIDGE_REVISION, type FromBridge, type Greeting, type ToBridge } from "../model/bridge.ts";
import type { Pulse } from "../model/pace.ts";
import {
  bridgeScript,
  diagnose,
  mismatch,
  type Route,
  transportCommand,
  transportVariables,
  unstarted,
} from "../model/transport.ts";
import { decodeFrame } from "./frames.ts";

const MAX_FRAME_BYTES = 64 << 20;
const KEPT_STDERR = 8192;
/** A child of the command, such as a proxy, can hold its pipes open after it. */
const DRAIN_MS = 200;
const KILL_AFTER_MS = 2000;

export type News = Exclude<FromBridge, { type: "reply" | "pong" }>;

interface LinkEvents {
  onNews(news: News): void;
  /** Something has come after a silence. */
  onHeard(): void;
  onEnd(why: RadarError): void;
}

/** The request may or may not have arrived. */
export const cutOff = (host: string): RadarError => new RadarError("host_cut", `The link to ${host} was cut.`);

function environmentFor(kept: Record<string, string>): Record<string, string> {
  const { SSH_AUTH_SOCK: agent, ...others } = kept;
  // An SSH agent's socket goes with the login that made it.
  const living: Record<string, string> = agent && existsSync(agent) ? { SSH_AUTH_SOCK: agent } : {};
  const basic = Object.entries(basicEnvironment(process.env)).filter(([name]) => !name.startsWith("RADAR_"));
  return { ...Object.fromEntries(basic), ...transportVariables(process.env), ...others, ...living };
}

export class Link implements Pulse {
  readonly openedAt: number;
  settled = false;
  pingedAt: number;
  silentSince: number | null = null;
  greeting: Greeting | null = null;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly channels = new WeakMap<Call["connection"], number>();
  private readonly open = new Map<number, { pending: Map<string, Pending>; release(): void }>();
  private ended = false;
  private lastChannel = 0;

  constructor(
    private readonly route: Route,
    variables: Record<string, string>,
    now: number,
    private readonly events: LinkEvents,
  ) {
    this.openedAt = now;
    this.pingedAt = now;
    const [program = "", ...args] = transportCommand(route);
    // Detached, it has no terminal on which to ask anything, and its children can be ended with it.
    const child = spawn(program, args, { cwd: homedir(), env: environmentFor(variables), detached: true });
    this.child = child;
    let stderr = "";
    const ended = (status: number | null): void =>
      this.end(diagnose(route, { status, stderr, greeted: !!this.greeting }, currentBuild().version));
    child.on("error", (error) => this.end(unstarted(route, codeOf(error) ?? error.message)));
    // With no descriptor to spare it has no pipes, and that error follows.
    if (!child.stdio) return;
    child.on("close", (status) => ended(status));
    child.on("exit", (status) => setTimeout(ended, DRAIN_MS, status).unref());
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-KEPT_STDERR);
    });
    const lines = new LineSplitter(MAX_FRAME_BYTES);
    child.stdout.on("data", (chunk: Buffer) => {
      const wasSilent = this.silentSince !== null;
      this.silentSince = null;
      for (const line of lines.push(chunk)) if (!this.ended) this.receive(line);
      if (wasSilent) events.onHeard();
    });
    child.stdin.on("error", () => {}).write(bridgeScript(shellQuote(route.radar ?? "radar")));
  }

  send(frame: ToBridge): void {
    if (this.child.stdin?.writable) this.child.stdin.write(`${JSON.stringify(frame)}\n`);
  }

  ping(now: number): void {
    this.pingedAt = now;
    this.silentSince ??= now;
    this.send({ type: "ping" });
  }

  ask({ id, method, params, declared, connection, principal }: Call): Promise<object> {
    return new Promise((resolve, reject) => {
      if (this.ended || connection.closed.aborted) return reject(cutOff(this.route.name));
      const channel = this.channelOf(connection);
      const pending = this.open.get(channel)?.pending;
      if (pending?.has(id)) return reject(stillUnanswered(id));
      pending?.set(id, { resolve: resolve as Pending["resolve"], reject });
      // An id of this machine's means nothing there. What only looks is not recorded, and is asked for too often.
      const isRecorded = !declared || (declared.retry === "same-id" && declared.remote !== "never");
      const from = isRecorded ? { asker: { ...principal.who(), agent: null } } : {};
      this.send({ type: "request", channel, id, method, params, from });
    });
  }

  /** With no reason, nobody is told. */
  end(why?: RadarError): void {
    if (this.ended) return;
    this.ended = true;
    for (const stream of [this.child.stdin, this.child.stdout, this.child.stderr]) stream?.destroy();
    this.signal("SIGTERM");
    setTimeout(() => this.signal("SIGKILL"), KILL_AFTER_MS).unref();
    if (why) this.events.onEnd(why);
    for (const channel of this.open.keys()) this.drop(channel);
  }

  private signal(name: NodeJS.Signals): void {
    const { pid, exitCode, signalCode } = this.child;
    // Once it has been reaped, its id may be anybody's.
    // This fails if it runs as another user, as under sudo. It then ends when it finds its input closed.
    if (pid && exitCode === null && signalCode === null) attempt(() => process.kill(-pid, name));
  }

  private channelOf(connection: Call["connection"]): number {
    const known = this.channels.get(connection);
    if (known !== undefined) return known;
    const channel = ++this.lastChannel;
    this.channels.set(connection, channel);
    const close = (): void => {
      this.send({ type: "close", channel });
      this.drop(channel);
    };
    this.open.set(channel, {
      pending: new Map(),
      release: () => connection.closed.removeEventListener("abort", close),
    });
    connection.closed.addEventListener("abort", close);
    return channel;
  }

  private drop(channel: number): void {
    const open = this.open.get(channel);
    this.open.delete(channel);
    open?.release();
    for (const { reject } of open?.pending.values() ?? []) reject(cutOff(this.route.name));
  }

  private receive(line: Buffer | null): void {
    const { name } = this.route;
    const frame = decodeFrame(line);
    if (frame?.type === "radar-bridge" && !this.greeting) {
      if (frame.revision !== BRIDGE_REVISION)
        return void this.end(mismatch(name, frame.version, currentBuild().version));
      this.greeting = frame;
    }
    // A profile may print, even later from the background.
    if (!frame || !this.greeting || frame.type === "pong") return;
    if (frame.type === "malformed")
      return void this.end(
        new RadarError(
          "radar_mismatched",
          `${name} sent what this Radar cannot read (${frame.why}). Install the same version on both.`,
        ),
      );
    if (frame.type !== "reply") return void this.events.onNews(frame);
    const pending = this.open.get(frame.channel)?.pending;
    const request = pending?.get(frame.id);
    pending?.delete(frame.id);
    if (frame.error) request?.reject(relayedError(frame.error.code, frame.error.message));
    else request?.resolve(frame.result ?? {});
  }
}
