// Streams 20 words a second from the mock model to two real Claude Codes and two real Pis among 50 agents, and the
// same in plain tmux. Ten a side would fill two cores. Needs the real-agent rig, in RIG_DIR or .cache/agents.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const KINDS = ["claude", "pi"];

/** Real agents streaming from the mock model. They and it get a network of their own, so another process measures. */
export async function real() {
  const RIG_DIR = resolve(process.env.RIG_DIR ?? join(ROOT, ".cache", "agents"));
  const missing = KINDS.filter((kind) => !existsSync(join(RIG_DIR, kind, "node_modules", ".bin", kind)));
  if (missing.length > 0) {
    const install = `test/agents/rig/install.sh ${RIG_DIR} ${missing.join(" ")}`;
    console.error(`  Skipped: it needs real agents. Set RIG_DIR to where they are, or run: ${install}`);
    return [];
  }
  const child = spawn(
    join(ROOT, "test/agents/rig/isolated.sh"),
    [process.execPath, join(ROOT, "bench/rig/real-fleet.js")],
    {
      env: { ...process.env, RIG_DIR, RIG_KINDS: KINDS.join(" ") },
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  const end = () => child.kill();
  process.on("exit", end);
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
  process.off("exit", end);
  if (status !== 0) throw new Error("The real agents could not be measured.");
  return JSON.parse(output);
}
