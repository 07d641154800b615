// Whether what Radar shows is what the agents are doing.
import { setTimeout as sleep } from "node:timers/promises";
import { ASK_PERMISSION, FINISH, order, WORK_FOREVER } from "../bench/rig/scripted.js";
import { SITTERS } from "./workload.js";

/** A state that is still wrong after this long is not late, but untrue. */
export const PATIENCE_MS = 12_000;
const LOOK_MS = 30;
const SHOWN_AS = { done: "idle", exited: "ended", lost: "ended" };
const NEXT_ORDER = { idle: [WORK_FOREVER], working: [ASK_PERMISSION, FINISH], blocked: [FINISH] };

/** Changes what each sitter does, so that a Radar that has stopped looking is wrong about it. */
export function stirSitters(site, ledger, random) {
  const orders = ledger.lives.update().flatMap((life) => {
    const isSitter = ledger.nameOf(life.agent) in SITTERS && life.doing in NEXT_ORDER;
    return isSitter ? order(site, life, random.pick(NEXT_ORDER[life.doing])).catch(() => {}) : [];
  });
  return Promise.all(orders);
}

/**
 * Returns how long it took until each agent's row had been seen true, and Radar had a row for each that lives.
 * A row that says `starting` before its process has come up is true, and must still move on within the patience.
 */
export async function untilTrue(site, ledger, patienceMs = PATIENCE_MS, isForeign = () => false) {
  const began = performance.now();
  let wrong = new Map([["the daemon", "does not answer"]]);
  let doubted = null;
  const seen = new Map();
  const launching = new Set();
  let tookMs = null;
  ledger.longestWrong = "the daemon did not answer";
  for (; performance.now() < began + patienceMs; await sleep(LOOK_MS)) {
    const before = ledger.lives.update().map((life) => ({ ...life }));
    const timeout = sleep(began + patienceMs - performance.now(), null, { ref: false });
    const snapshot = await Promise.race([site.ask("radar.snapshot").catch(() => null), timeout]);
    if (!snapshot) continue;
    const moments = [before, ledger.lives.update()];
    const rows = snapshot.agents.filter((row) => !isForeign(row));
    doubted ??= new Set([...rows.map(({ id }) => id), ...before.map(({ agent }) => agent)]);
    wrong = new Map();
    for (const id of doubted) {
      const row = snapshot.agents.find((agent) => agent.id === id);
      const shown = row?.asleep && !row.pid ? "ended" : (SHOWN_AS[row?.state] ?? row?.state ?? "ended");
      const truths = moments.map((lives) => lives.find(({ agent }) => agent === id)?.doing ?? "ended");
      if (shown === "starting" && truths.some((truth) => /ended|starting/.test(truth))) launching.add(id);
      if (truths.includes(shown)) doubted.delete(id);
      else wrong.set(ledger.nameOf(id), `is ${truths[1]}, and shown as ${row?.state} (${row?.detail})`);
    }
    if ([...doubted].every((id) => launching.has(id))) tookMs ??= performance.now() - began;
    if (wrong.size === 0) return tookMs;
    const told = [...wrong].map((pair) => pair.join(" ")).join("; ");
    seen.set(told, (seen.get(told) ?? 0) + 1);
    if (seen.get(told) > (seen.get(ledger.longestWrong) ?? 0)) ledger.longestWrong = told;
  }
  for (const [name, how] of wrong) ledger.breach("untrue", `${name} ${how} after ${ledger.context}`);
  return patienceMs;
}
