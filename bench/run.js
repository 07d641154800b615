// Runs the named scenarios, or all of them. Progress goes to stderr, and the table to stdout.
import { constants } from "node:os";
import { describeMachine, markdownTable } from "./report.js";
import { Installation } from "./rig/installation.js";
import { adopted } from "./scenarios/adopted.js";
import { busy } from "./scenarios/busy.js";
import { idle } from "./scenarios/idle.js";
import { latency } from "./scenarios/latency.js";
import { leases } from "./scenarios/leases.js";
import { ls } from "./scenarios/ls.js";
import { prompt } from "./scenarios/prompt.js";
import { waits } from "./scenarios/waits.js";

const SCENARIOS = { idle, busy, latency, ls, prompt, waits, adopted, leases };

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const asked = process.argv.slice(2);
if (asked.some((name) => !Object.hasOwn(SCENARIOS, name)))
  refuse(`Usage: npm run bench -- [SCENARIO…]\nScenarios: ${Object.keys(SCENARIOS).join(", ")}`);
if (process.platform !== "linux") refuse("The benchmark reads /proc, so it runs only on Linux.");

let installation = null;
process.on("exit", () => installation?.dispose());
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(signal, () => process.exit(128 + constants.signals[signal]));

const machine = describeMachine();
const rows = [];
for (const name of asked.length > 0 ? asked : Object.keys(SCENARIOS)) {
  console.error(`${name}…`);
  installation = new Installation();
  try {
    installation.prepare();
    rows.push(...(await SCENARIOS[name](installation)));
  } catch (error) {
    console.error(`${name} failed: ${error.stack}`);
    process.exitCode = 1;
  }
  installation.dispose();
  installation = null;
}
console.log(`\n${machine}\n\n${markdownTable(rows)}`);
// A failed scenario may have left timers running.
process.stdout.write("", () => process.exit());
