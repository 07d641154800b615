// Runs the named scenarios, or all of them. Progress goes to stderr, and the table to stdout.
import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { describeMachine, markdownTable, medianOfRuns } from "./report.js";
import { withInstallation } from "./rig/scoped.js";

// Each file of scenarios/ exports a function of its own name.
const SCENARIOS = readdirSync(new URL("scenarios", import.meta.url)).map((file) => basename(file, ".js"));

function refuse(message) {
  console.error(`${message}\nUsage: npm run bench -- [--runs N] [SCENARIO…]\nScenarios: ${SCENARIOS.join(", ")}`);
  process.exit(2);
}

function readArguments() {
  try {
    return parseArgs({ options: { runs: { type: "string", default: "1" } }, allowPositionals: true });
  } catch (error) {
    return refuse(error.message);
  }
}

const { values, positionals: asked } = readArguments();
const unknown = asked.find((name) => !SCENARIOS.includes(name));
if (unknown !== undefined) refuse(`There is no scenario "${unknown}".`);
if (!/^[1-9]\d?$/.test(values.runs)) refuse("--runs takes a whole number from 1 to 99.");
if (process.platform !== "linux") refuse("The benchmark reads /proc, so it runs only on Linux.");

const count = Number(values.runs);
const machine = describeMachine();
const rows = [];
for (const name of asked.length > 0 ? asked : SCENARIOS) {
  const runs = [];
  for (let run = 1; run <= count; run++) {
    console.error(count > 1 ? `${name}, run ${run} of ${count}…` : `${name}…`);
    const startedAt = performance.now();
    try {
      const { [name]: scenario } = await import(`./scenarios/${name}.js`);
      runs.push(await withInstallation(scenario));
    } catch (error) {
      console.error(`${name} failed: ${error.stack}`);
      process.exitCode = 1;
    }
    console.error(`  took ${Math.round((performance.now() - startedAt) / 1000)} s`);
  }
  rows.push(...(count > 1 ? medianOfRuns(runs, count) : runs.flat()));
}
const method = count > 1 ? ` The median of ${count} runs; the spread is that of the runs.` : "";
console.log(`\n${machine}${method}\n\n${markdownTable(rows)}`);
// A failed scenario may have left timers running.
process.stdout.write("", () => process.exit());
