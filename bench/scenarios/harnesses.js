// Kills a harness 20 times, holds 200 on schedules beside an installation with none, and has one print 100 MB.
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ranked } from "../measure/percentile.js";
import { cpuPercent, pssMegabytes, sum } from "../measure/usage.js";
import { atMost, overBaseline } from "../report.js";
import { dial } from "../rig/client.js";
import { Installation } from "../rig/installation.js";

const CRASHES = 20;
const HARNESSES = 200;
const CPU_MS = 8000;
const LOG_BOUND_MB = (6 * (8 << 20)) / 1e6;

const table = (name, line, more) => `[harness.${name}]\nharness = "generic"\nargs = ["-c", '${line}']\n${more}\n`;
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(`h${index}`));

async function open(installation) {
  installation.radar("daemon", "start");
  const { pid, socket } = installation.daemon();
  const client = await dial(socket);
  await client.call("radar.server.start");
  const declare = (tables) => {
    writeFileSync(join(installation.env.XDG_CONFIG_HOME, "radar", "harness.toml"), tables.join(""));
    return client.call("radar.daemon.reload");
  };
  const until = async (harness, test, everyMs) => {
    while (!test((await client.call("radar.harness.get", { harness })).harness)) await sleep(everyMs);
  };
  return { pid, client, declare, until };
}

/** From SIGKILL until the supervisor has the exit and has set the time of the restart. */
async function crashes({ client, declare, until }) {
  await declare(numbered(CRASHES, (name) => table(name, "exec sleep 600", "enabled = true\nrestart_delay = 600")));
  const names = numbered(CRASHES, String);
  for (const name of names) await until(name, ({ state }) => state === "running", 20);
  const samples = [];
  for (const name of names) {
    const { agent } = await client.call("radar.agent.ready", { agent: name });
    const killedAt = performance.now();
    process.kill(agent.pid, "SIGKILL");
    await until(name, ({ state }) => state === "restarting", 2);
    samples.push(performance.now() - killedAt);
  }
  return {
    measure: "A harness's crash is noticed, p95",
    ...ranked(samples, 95),
    unit: "ms",
    budget: atMost(200),
  };
}

async function flood({ pid, client, declare, until }) {
  const line = 'yes "$(printf %099d 0)" | head -c 100000000; echo; echo the end';
  await declare([table("flood", line, 'restart = "no"')]);
  const before = pssMegabytes({ pid }).pid;
  let peak = before;
  await client.call("radar.agent.start", { agent: "flood" });
  const ended = ({ last_exit }) => {
    peak = Math.max(peak, pssMegabytes({ pid }).pid);
    return last_exit;
  };
  await until("flood", ended, 200);
  const { text } = await client.call("radar.harness.logs", { harness: "flood", lines: 1 });
  if (text !== "the end\n") throw new Error(`The log ends with ${JSON.stringify(text)}`);
  const { logs } = await client.call("radar.harness.get", { harness: "flood" });
  const disk = sum(readdirSync(logs).map((name) => statSync(join(logs, name)).size)) / 1e6;
  return [
    {
      measure: "Daemon's peak memory while a harness prints 100 MB",
      value: peak,
      unit: "MB",
      baseline: { name: "before", value: before },
      budget: overBaseline(3),
    },
    { measure: "Its log on disk", value: disk, unit: "MB", budget: atMost(Math.floor(LOG_BOUND_MB)) },
  ];
}

/** Beside a second installation that has none, over the same stretch of time. */
async function waiting({ pid, declare }, bare) {
  await declare(numbered(HARNESSES, (name) => table(name, "true", 'schedule = "TZ=Europe/Paris 0 3 29 2 *"')));
  await sleep(2000);
  const cpu = await cpuPercent({ with: pid, without: bare.pid }, CPU_MS);
  return {
    measure: "Daemon's CPU, 200 harnesses waiting on schedules",
    value: cpu.with,
    unit: "%",
    baseline: { name: "none declared", value: cpu.without },
    budget: overBaseline(0.05),
  };
}

export async function harnesses(installation) {
  const other = new Installation();
  const dispose = () => other.dispose();
  process.on("exit", dispose);
  try {
    other.prepare();
    const [radar, bare] = [await open(installation), await open(other)];
    const idle = await waiting(radar, bare);
    return [await crashes(radar), idle, ...(await flood(radar))];
  } finally {
    process.off("exit", dispose);
    dispose();
  }
}
