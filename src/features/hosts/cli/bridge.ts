// `radar bridge`: this machine's end of another's link. It speaks model/bridge.ts on its standard input and output.
import { homedir, hostname, userInfo } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../../../client/client.ts";
import { readDaemonRecord } from "../../../client/daemon-record.ts";
import { follow } from "../../../client/follow.ts";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import { attempt } from "../../../model/values.ts";
import { LineSplitter } from "../../../protocol/framing.ts";
import type { Agent, Push } from "../../../protocol/views.ts";
import { currentBuild } from "../../../system/build.ts";
import { resolvePaths } from "../../../system/paths.ts";
import { BRIDGE_REVISION, type FromBridge, SHARED_SECTIONS, type ToBridge } from "../model/bridge.ts";
import { LOCAL } from "../model/names.ts";
import type { HostProblem } from "../protocol.ts";
import { Channel } from "./channel.ts";

/** The other end pings every four seconds. Silent this long, it has gone without closing, as a laptop does. */
const ABANDONED_MS = 60_000;
const STOPPED_POLL_MS = 500;

const isOwn = ({ host }: Agent): boolean => host === LOCAL;
const problemOf = (error: unknown): HostProblem => ({ code: codeOf(error) ?? "internal", message: messageOf(error) });

/** A container can run under an id that has no name. */
const userName = (): string => attempt(() => userInfo().username) ?? String(process.getuid?.());

class Bridge {
  private readonly channels = new Map<number, Channel>();
  private readonly ending = new AbortController();
  private subscribed: Client | null = null;
  private lastProblem = "";

  async run(): Promise<void> {
    const { signal } = this.ending;
    const end = (): void => this.ending.abort();
    const abandoned = setTimeout(end, ABANDONED_MS);
    const lines = new LineSplitter(Number.POSITIVE_INFINITY);
    process.stdin.on("end", end).on("data", (chunk: Buffer) => {
      abandoned.refresh();
      for (const line of lines.push(chunk)) this.handle(JSON.parse(String(line)) as ToBridge);
    });
    for (const name of ["SIGHUP", "SIGTERM"]) process.on(name, end);
    process.on("exit", () => {
      for (const channel of this.channels.values()) channel.close();
    });
    // The daemon then holds nothing for this reader, and sends a snapshot when it reads again.
    process.stdout.on("drain", () => this.subscribed?.setPaused(false));
    // A profile may have left a line unfinished.
    process.stdout.write("\n");
    const { version } = currentBuild();
    const who = { user: userName(), hostname: hostname(), home: homedir() };
    this.send({ type: "radar-bridge", revision: BRIDGE_REVISION, version, ...who, shares: SHARED_SECTIONS });
    await new Promise((resolve) => signal.addEventListener("abort", resolve));
  }

  private send(frame: FromBridge): void {
    process.stdout.write(`${JSON.stringify(frame)}\n`);
    if (process.stdout.writableNeedDrain) this.subscribed?.setPaused(true);
  }

  private handle(frame: ToBridge): void {
    if (frame.type === "follow") void this.follow(frame.start);
    else if (frame.type === "ping") void this.pong();
    else if (frame.type === "close") {
      this.channels.get(frame.channel)?.close();
      this.channels.delete(frame.channel);
    } else if (frame.type === "request") {
      const { channel: number, id, method, params, from = {} } = frame;
      const channel = this.channels.get(number) ?? new Channel();
      this.channels.set(number, channel);
      channel.serve(id, method, params, from).then(
        (result) => this.send({ type: "reply", channel: number, id, result }),
        (error) => this.send({ type: "reply", channel: number, id, error: problemOf(error) }),
      );
    }
  }

  /** Through the daemon, so that one that hangs is not taken for one with nothing to say. */
  private async pong(): Promise<void> {
    await this.subscribed?.call("radar.hello", {}).catch(() => {});
    this.send({ type: "pong" });
  }

  private down(problem: HostProblem): void {
    this.subscribed = null;
    if (problem.message !== this.lastProblem) this.send({ type: "down", problem });
    this.lastProblem = problem.message;
  }

  private async follow(start: boolean): Promise<void> {
    while (!start && readDaemonRecord(resolvePaths()).stopped) {
      this.down({ code: "daemon_stopped", message: "The daemon was stopped." });
      await sleep(STOPPED_POLL_MS);
    }
    const onConnected = (client: Client): void => {
      this.subscribed = client;
      this.lastProblem = "";
    };
    await follow(
      { onConnected, onPush: (push) => this.pass(push), onDown: (error) => this.down(problemOf(error)) },
      this.ending.signal,
    );
  }

  /** Only this machine's own agents, so that machines can follow each other. */
  private pass(push: Push): void {
    if (push.type === "snapshot") {
      const paths = resolvePaths();
      const daemon = { pid: readDaemonRecord(paths).pid ?? 0, state_dir: paths.stateDir };
      this.send({ type: "snapshot", agents: push.agents.filter(isOwn), ...daemon });
    } else if (push.type === "changes") {
      const [changed, removed] = [push.changed.filter(isOwn), push.removed.filter((id) => !id.includes("/"))];
      if (changed.length + removed.length > 0) this.send({ type: "changes", changed, removed });
    } else if (push.type === "attention" && isOwn(push.agent)) this.send({ type: "attention", id: push.agent.id });
    const { sections = {} } = push.type === "attention" ? {} : push;
    // What a snapshot lacks is gone, whatever an earlier daemon had.
    const all = {
      ...(push.type === "snapshot" && Object.fromEntries(SHARED_SECTIONS.map((name) => [name, []]))),
      ...sections,
    };
    const shared = Object.entries(all).filter(([name]) => SHARED_SECTIONS.some((one) => one === name));
    if (shared.length > 0) this.send({ type: "sections", sections: Object.fromEntries(shared) });
  }
}

export async function runBridge(): Promise<void> {
  if (process.stdin.isTTY)
    throw new RadarError("usage", 'Another machine\'s Radar runs this by itself. See "radar host add --help".');
  // The script that started this set it, and agents have no use for it.
  delete process.env.RADAR_PROGRAM;
  await new Bridge().run();
}
