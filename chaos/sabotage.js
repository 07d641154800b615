// Proof that each check can fail: the installation's copy of Radar is broken on purpose, one way at a time.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bytecodeFile } from "../scripts/loader.cjs";
import { PARTS } from "./parts.js";

/** By the check that it trips, unless `check` names that: what is wrong, the fault that shows it, and the change. */
const SABOTAGE = {
  died: {
    flaw: "a new daemon ends the agents of the last",
    only: /kill daemon/,
    find: "if (record.run && record.stopped)",
    put: "if (record.run?.process) process.kill(record.run.process.pid); $&",
  },
  twins: {
    flaw: "a restart stops nothing",
    only: /pause dashboard/,
    find: "throw notSettled(record); await this.stopper.halt(record);",
    put: "throw notSettled(record);",
  },
  twice: {
    flaw: "a prompt is not marked before it is typed",
    only: /kill daemon/,
    find: "operations.store.update({ ...entry, state:",
    put: "void ({ state:",
  },
  cut: {
    flaw: "the end of a prompt is dropped",
    only: /pause dashboard/,
    find: "new Typist(this.core, tracker, input, keymap, text)",
    put: "new Typist(this.core, tracker, input, keymap, text.slice(0, -1))",
  },
  astray: {
    flaw: "every prompt goes to the first agent",
    only: /pause dashboard/,
    find: "queue.submit(call, fleet.find(agent),",
    put: "queue.submit(call, fleet.all()[0],",
  },
  dialog: {
    flaw: "nothing holds a prompt back",
    only: /pause dashboard/,
    find: "function obstacle(facts, { steer = false, command = false } = {}) {",
    put: "$& if (facts.reading?.dialog) return null;",
  },
  vanished: {
    flaw: "a new daemon drops the record of operations",
    only: /kill daemon/,
    find: "this.statements.pruneOld.run([completedBefore]);",
    put: "this.statements.pruneOld.run([2 * completedBefore]);",
  },
  untrue: {
    flaw: "a blocked agent is shown as blocked for good",
    only: /pause dashboard/,
    find: "function showing(record, shown, now) {",
    put: '$& if (record.state === "blocked" && record.name.startsWith("sit")) return {};',
  },
  late: {
    flaw: "the daemon takes five seconds to start",
    only: /kill daemon/,
    find: "resumeAfterRestart(runtime);",
    put: "$& await new Promise((resolve) => setTimeout(resolve, 5000));",
  },
  leaked: {
    flaw: "the pane of an ended agent is never closed",
    only: /kill agent/,
    find: "await server.mux.closePanes([pane]);",
    put: ";",
    faults: 2,
  },
};

export function spoil({ dist }, { find, put }) {
  // The build may put a number after a name, and breaks lines anywhere.
  const tokens = find.match(/\w+|\S/g).map((token) => (/\w/.test(token) ? `${token}\\d*` : `\\${token}`));
  const pattern = new RegExp(tokens.join("\\s*"));
  // Other bundles hold copies of the daemon's code, and a change to those alone would prove nothing.
  const files = readdirSync(dist).flatMap((name) =>
    /^(?!bare-|library|mcp).*\.js$/.test(name) ? join(dist, name) : [],
  );
  const holders = files.filter((file) => pattern.test(readFileSync(file, "utf8")));
  if (holders.length === 0) throw new Error(`The build no longer holds "${find}". Mend chaos/sabotage.js.`);
  const spoilt = (found) =>
    put.replace(/\w+/g, (name) => new RegExp(`\\b${name}\\d+\\b`).exec(found)?.[0] ?? name).replace("$&", found);
  for (const file of holders) {
    writeFileSync(file, readFileSync(file, "utf8").replace(pattern, spoilt));
    rmSync(bytecodeFile(file), { force: true });
  }
}

const listOf = (sabotages, parts) =>
  Object.entries(sabotages).map(([name, sabotage]) => ({ name, check: name, parts, ...sabotage }));

/** Those that are named, or whose part is; with no name, the campaign's own and those of the given parts. */
export function chooseSabotages(names, parts) {
  const all = [...listOf(SABOTAGE, []), ...PARTS.flatMap((part) => listOf(part.sabotages ?? {}, [part]))];
  if (names.length === 0) return all.filter((sabotage) => sabotage.parts.every((part) => parts.includes(part)));
  return names.flatMap((wanted) => {
    const found = all.filter(({ name, parts: [part] }) => name === wanted || part?.name === wanted);
    if (found.length > 0) return found;
    throw new Error(`--prove takes a part or ${all.map(({ name }) => name).join(", ")}, and not "${wanted}".`);
  });
}

/** Returns the exit status. */
export async function prove(options, runTrial) {
  const rows = {};
  for (const { name, check, parts, flaw, only, faults = 40, ...change } of options.sabotages) {
    const withinMs = check === "late" ? 4000 : Number.POSITIVE_INFINITY;
    const settings = {
      ...options,
      parts,
      only,
      faults,
      prompts: 0,
      withinMs,
      holdMs: 400,
      patienceMs: 6000,
      until: check,
    };
    const { trial, strikes } = await runTrial(settings, (site) => spoil(site, change));
    const caught = trial.ledger.breaches.some((breach) => breach.check === check);
    rows[name] = { flaw, caught, "after faults": strikes.length };
  }
  console.table(rows);
  return Object.values(rows).every(({ caught }) => caught) ? 0 : 1;
}
