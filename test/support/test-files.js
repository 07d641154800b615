// Sorts the test files by what they import, directly or through other files under test/.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const TESTS = fileURLToPath(new URL("..", import.meta.url));

/** The first match counts. A file that keeps a browser, or changes its process for good, can share no worker. */
const SETS = { alone: ["browser/browser.ts", "library/host.ts"], tmux: ["support/fleet.ts"] };

function reaches(file, targets, seen = new Set()) {
  if (targets.includes(file)) return true;
  if (file.startsWith("../") || seen.has(file)) return false;
  seen.add(file);
  const imports = readFileSync(join(TESTS, file), "utf8").matchAll(/^(?:import|export|\}).* "(\.[^"]+)";$/gm);
  return [...imports].some(([, path]) => reaches(join(dirname(file), path), targets, seen));
}

export function testFiles() {
  const files = { fast: [], tmux: [], alone: [] };
  for (const file of readdirSync(TESTS, { recursive: true })) {
    // The real agents have their own run: see test/agents/run.sh.
    if (file.endsWith(".test.ts") && !file.startsWith("agents/"))
      files[Object.keys(SETS).find((set) => reaches(file, SETS[set])) ?? "fast"].push(`test/${file}`);
  }
  return files;
}
