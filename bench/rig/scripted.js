// The scripted agents' own side: what they report through, and the orders that they take.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Values of SCRIPTED_WITNESSES. */
export const WITNESSES = { all: "hooks,status", hooks: "hooks", status: "status", screen: "none" };

export const WORK_FOREVER = { prompt: "[hang]" };
export const ASK_PERMISSION = { permission: { command: "npm publish", toolMs: 3_600_000 } };
/** The same in its two steps. */
export const BEGIN_CALL = { hook: ["PreToolUse", { tool_name: "Bash", tool_input: { command: "npm publish" } }] };
export const OPEN_DIALOG = { askLeave: { command: "npm publish", toolMs: 3_600_000 } };
export const FINISH = { finish: {} };

const RULE = "─".repeat(120);
// A thousand Node processes would not fit in memory, so the agents that only wait are a screen and a `cat`.
export const STILL = `#!/bin/sh\nprintf '%s\\n' '${RULE}' '❯ ' '${RULE}' '  ? for shortcuts'\nexec cat\n`;

/** A shell script that Radar takes for Claude Code. Returns its path. */
export function standIn({ home }, name, script) {
  mkdirSync(join(home, name));
  writeFileSync(join(home, name, "claude"), script, { mode: 0o755 });
  return join(home, name, "claude");
}

const START_MS = 30_000;

const socketOf = (installation, { pid }) => join(installation.env.SCRIPTED_DIR, `${pid}.sock`);

export async function untilListening(installation, agent) {
  for (const deadline = Date.now() + START_MS; !existsSync(socketOf(installation, agent)); await sleep(20))
    if (Date.now() > deadline) throw new Error(`The scripted agent with pid ${agent.pid} did not start.`);
}

/** Resolves once the agent has done it. */
export function order(installation, agent, what) {
  return new Promise((resolve, reject) => {
    createConnection(socketOf(installation, agent))
      .on("error", reject)
      .on("close", resolve)
      .resume()
      .write(`${JSON.stringify(what)}\n`);
  });
}

/** Spread over one frame: real agents do not draw in step, and tmux would serve ten that did in one wake-up. */
export async function setWorking(installation, agents) {
  await Promise.all(
    agents.map((agent, index) =>
      sleep((100 * index) / agents.length).then(() => order(installation, agent, WORK_FOREVER)),
    ),
  );
}

export async function setResting(installation, agents) {
  for (const agent of agents) await order(installation, agent, FINISH);
}
