// Which test files need tmux: those that import fleet.ts, directly or through other files under test/.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const TESTS = fileURLToPath(new URL("..", import.meta.url));

function reachesFleet(file, seen = new Set()) {
  if (file === "support/fleet.ts") return true;
  if (file.startsWith("../") || seen.has(file)) return false;
  seen.add(file);
  const imports = readFileSync(join(TESTS, file), "utf8").matchAll(/^(?:import|export|\}).* "(\.[^"]+)";$/gm);
  return [...imports].some(([, path]) => reachesFleet(join(dirname(file), path), seen));
}

export function testFiles() {
  const files = { fast: [], tmux: [] };
  for (const file of readdirSync(TESTS, { recursive: true })) {
    // The real agents have their own run: see test/agents/run.sh.
    if (file.endsWith(".test.ts") && !file.startsWith("agents/"))
      files[reachesFleet(file) ? "tmux" : "fast"].push(`test/${file}`);
  }
  return files;
}
