// The `real` scenario's own process, which the rig's isolated.sh starts. It prints its rows as JSON.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { cpuBesidePlainTmux, memory } from "../measure/footprint.js";
import { FLEET_SIZE, radarProcesses, startRadar } from "./fleet.js";
import { QUIET } from "./plain-tmux.js";
import { withInstallation } from "./scoped.js";
import { STILL, standIn } from "./scripted.js";
import { SIZE, Terminal } from "./terminal.js";

const RIG = fileURLToPath(new URL("../../test/agents/rig", import.meta.url));
/** On each side. Ten would fill two cores, and then draw less than they do in real use. */
const BUSY = 4;
const START_MS = 60_000;

if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("Run this through: npm run bench -- real");

async function measure(installation) {
  const { home, project, bin, env } = installation;
  const log = join(home, "model.jsonl");
  const mock = spawn(process.execPath, [join(RIG, "mock.mjs"), "--log", log]);
  process.on("exit", () => mock.kill());
  const port = /\d+/.exec(String(await once(mock.stdout, "data")))[0];
  // It is a link to the scripted agent, which the rig would write through.
  rmSync(join(bin, "claude"));
  const { RIG_DIR, RIG_KINDS } = process.env;
  installation.run("env", [`RIG_KINDS=${RIG_KINDS}`, join(RIG, "home.sh"), RIG_DIR, home, port, project]);

  const kinds = RIG_KINDS.split(" ");
  const still = standIn(installation, "still", STILL);
  const { client, dashboard } = await startRadar(installation);
  installation.tmux("plain", ...QUIET, ";", "new-session", "-d", ...SIZE, "--", "env", still);
  await client.call("radar.agent.launch", { kind: still, cwd: project, env });
  const add = (kind, args, name) => {
    installation.tmux("plain", "new-window", "-c", project, "--", "env", kind, ...args);
    return client.call("radar.agent.launch", { kind, args, name, cwd: project, env });
  };
  for (let count = 1; count < FLEET_SIZE - BUSY; count++) await add(still, []);
  for (let count = 0; count < BUSY; count++) await add(kinds[count % kinds.length], ["[stream]"], `busy-${count}`);
  const terminal = new Terminal(installation, "plain", ["tmux", "-u", "-L", "plain", "attach"]);

  const streams = () =>
    readFileSync(log, "utf8")
      .split("\n")
      .slice(0, -1)
      .filter((line) => !JSON.parse(line).side).length;
  for (const deadline = Date.now() + START_MS; streams() < 2 * BUSY; await sleep(200))
    if (Date.now() > deadline) throw new Error(`Only ${streams()} of ${2 * BUSY} agents reached the mock model.`);
  await terminal.showsText("of the long answer");
  await dashboard.showsCount("working", BUSY);
  dashboard.type("G");
  await dashboard.showsState(`busy-${BUSY - 1}`, "working");
  await sleep(5000);

  const radar = radarProcesses(installation, dashboard);
  const plain = { server: installation.serverPid("plain"), client: terminal.pid };
  const label = `${BUSY} of ${FLEET_SIZE} agents streaming, real (${kinds.join(", ")})`;
  const cpu = await cpuBesidePlainTmux(`CPU, ${label}`, { radar, plain, durationMs: 12_000 });
  // Had one stopped, the figure would flatter.
  await dashboard.showsCount("working", BUSY);
  return [cpu, memory(`Memory, ${label}`, radar, null)];
}

process.stdout.write(JSON.stringify(await withInstallation(measure)), () => process.exit());
