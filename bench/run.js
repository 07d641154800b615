// Runs the named scenarios, or all of them. Progress goes to stderr, and the table to stdout.
import { readdirSync } from "node:fs";
import { constants } from "node:os";
import { basename } from "node:path";
import { describeMachine, markdownTable } from "./report.js";
import { Installation } from "./rig/installation.js";

// Each file of scenarios/ exports a function of its own name.
const SCENARIOS = readdirSync(new URL("scenarios", import.meta.url)).map((file) => basename(file, ".js"));

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const asked = process.argv.slice(2);
if (asked.some((name) => !SCENARIOS.includes(name)))
  refuse(`Usage: npm run bench -- [SCENARIO…]\nScenarios: ${SCENARIOS.join(", ")}`);
if (process.platform !== "linux") refuse("The benchmark reads /proc, so it runs only on Linux.");

let installation = null;
process.on("exit", () => installation?.dispose());
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(signal, () => process.exit(128 + constants.signals[signal]));

const machine = describeMachine();
const rows = [];
for (const name of asked.length > 0 ? asked : SCENARIOS) {
  console.error(`${name}…`);
  installation = new Installation();
  try {
    installation.prepare();
    const { [name]: scenario } = await import(`./scenarios/${name}.js`);
    rows.push(...(await scenario(installation)));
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
