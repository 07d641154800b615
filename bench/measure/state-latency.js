// From the order that makes an agent change, to the dashboard's output that shows it.
import { setTimeout as sleep } from "node:timers/promises";
import { atMost, note } from "../report.js";
import { BEGIN_CALL, FINISH, OPEN_DIALOG, order, WORK_FOREVER } from "../rig/scripted.js";
import { percentile, ranked } from "./percentile.js";

const TURNS_PER_AGENT = 4;

/** Longer than Radar looks eagerly after a change, and random, so that changes fall anywhere in its beat. */
const dwell = () => sleep(400 + Math.random() * 500);

const DIALOG = [
  "─".repeat(120),
  " Bash command",
  " Do you want to proceed?",
  " ❯ 1. Yes",
  "   2. No",
  "",
  " esc to cancel",
];

/** The hardest case for the screen: after a spinner has turned for long enough to be trusted, and with no pause after. */
export async function dialogWhileDrawing(measure, { installation, dashboard, agents, budgetMs }) {
  const samples = [];
  async function takeTurns(agent) {
    await order(installation, agent, WORK_FOREVER);
    for (let turn = 0; turn < TURNS_PER_AGENT; turn++) {
      await order(installation, agent, { screen: null });
      await dashboard.showsState(agent.name, "working");
      await sleep(1500 + Math.random() * 1000);
      const orderedAt = performance.now();
      const [shownAt] = await Promise.all([
        dashboard.showsState(agent.name, "blocked"),
        order(installation, agent, { screen: DIALOG }),
      ]);
      samples.push(shownAt - orderedAt);
    }
  }
  await Promise.all(agents.map(takeTurns));
  return { measure: `${measure}, p95`, ...ranked(samples, 95), unit: "ms", budget: atMost(budgetMs) };
}

/** The agents take their turns side by side. Each must have its row on screen. */
export async function stateLatency(measure, { installation, client, dashboard, agents, budgetMs }) {
  const samples = { start: [], dialog: [], end: [] };

  async function change(agent, what, state) {
    await dwell();
    // An agent announces a call before it finds that it must ask, and is still working then.
    if (what === OPEN_DIALOG) await order(installation, agent, BEGIN_CALL);
    const orderedAt = performance.now();
    const [shownAt] = await Promise.all([dashboard.showsState(agent.name, state), order(installation, agent, what)]);
    return shownAt - orderedAt;
  }

  async function takeTurns(agent) {
    for (let turn = 0; turn < TURNS_PER_AGENT; turn++) {
      samples.start.push(await change(agent, WORK_FOREVER, "working"));
      samples.dialog.push(await change(agent, OPEN_DIALOG, "blocked"));
      await client.call("radar.agent.send_keys", { agent: agent.id, keys: ["Enter"] });
      await dashboard.showsState(agent.name, "working");
      samples.end.push(await change(agent, FINISH, "done"));
    }
  }

  await Promise.all(agents.map(takeTurns));
  const byChange = (rank) =>
    Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, percentile(all, rank)]));
  note(`${measure}; medians`, byChange(50), "ms");
  note(`${measure}; slowest`, byChange(100), "ms");
  return {
    measure: `${measure}, p95`,
    ...ranked(Object.values(samples).flat(), 95),
    unit: "ms",
    budget: atMost(budgetMs),
  };
}
