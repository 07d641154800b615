import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { onTestFailed, onTestFinished } from "vitest";
import { Fleet, ROOT } from "../support/fleet.ts";
import { endSharedServers } from "./shared-servers.ts";

const RIG = join(ROOT, "test/agents/rig");

export const KINDS = (process.env.RIG_KINDS ?? "").split(" ");

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** The token counts of these replies, in Radar's terms. */
export function sumOf(served) {
  const sum = (key) => served.reduce((total, reply) => total + reply[key], 0);
  const output = sum("output") + sum("reasoning");
  return { input: sum("input"), cache_read: sum("cacheRead"), cache_write: sum("cacheWrite"), output };
}

/** A fleet whose HOME has the real agents, set up to talk to a mock model of its own. */
export async function startRig() {
  if (!process.env.RIG_DIR || Object.keys(networkInterfaces()).join() !== "lo")
    throw new Error("Run these through npm run test:agents.");
  const fleet = new Fleet();
  const [log, dump] = [join(fleet.home, "model.jsonl"), join(fleet.home, "bodies.jsonl")];
  const usage = join(fleet.home, "usage.jsonl");
  const mock = spawn(process.execPath, [join(RIG, "mock.mjs"), "--log", log, "--dump", dump, "--usage", usage]);
  const screens = [];
  onTestFailed(() => console.log(screens.join("\n")));
  onTestFinished(async () => {
    for (const { name } of await fleet.agents().catch(() => [])) {
      screens.push(
        (await fleet.radar(["agent", "explain", name])).stdout,
        await fleet
          .agent(name)
          .screen()
          .catch(() => ""),
      );
      await fleet.call("radar.agent.stop", { agent: name }).catch(() => {});
    }
    mock.kill();
    await endSharedServers(fleet.home);
    await fleet.dispose();
  });
  const port = /\d+/.exec(String(await once(mock.stdout, "data")))[0];
  execFileSync(join(RIG, "home.sh"), [process.env.RIG_DIR, fleet.home, port, fleet.project]);

  /** The turns that reached the model, without titles, summaries and tool results. */
  const requests = () =>
    readFileSync(log, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter(({ side, followup }) => !side && !followup);

  return Object.assign(fleet, {
    requests,
    /** The token counts of every reply. */
    served: () =>
      readFileSync(usage, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    prompts: () => requests().map(({ prompt }) => prompt),
    modelSaw: (text) => readFileSync(dump, "utf8").includes(text),
    approved: () => existsSync(join(fleet.project, "approved")),
    async start(kind, name = kind, ...args) {
      await fleet.ok(["launch", kind, "--name", name, ...args]);
      return fleet.agent(name);
    },
    prompt: (name, text, ...flags) => fleet.json(["agent", "prompt", name, "--file", "-", ...flags], { input: text }),
    /** Sends a prompt and waits for its turn to end or block. */
    turn: (name, text) =>
      fleet.json(["agent", "prompt", name, "--file", "-", "--wait", "--timeout", "60000"], { input: text }),
  });
}
