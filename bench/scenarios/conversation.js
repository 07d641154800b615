// Opens the Conversation page of a 100 MB and of a 0.1 MB transcript, nine times each in a new dashboard, and searches
// the long one once.
import { setTimeout as sleep } from "node:timers/promises";
import { percentile, ranked } from "../measure/percentile.js";
import { atMost } from "../report.js";
import { Dashboard } from "../rig/dashboard.js";
import { startRadar } from "../rig/fleet.js";
import { Transcripts } from "../rig/transcripts.js";

const RUNS = 9;

async function launchOn(installation, client, name, bytes) {
  const { home, project: cwd, env } = installation;
  const conversation = new Transcripts(home, bytes).add("claude", bytes, cwd);
  await client.call("radar.agent.launch", { kind: "claude", name, cwd, env, args: ["--resume", conversation.id] });
  await client.call("radar.agent.ready", { agent: name });
  return conversation;
}

/** Each in a new dashboard, which has yet to load the page's code. */
async function openings(installation, name) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const dashboard = new Dashboard(installation, { name: `${name}-${run}`, peek: true });
    await dashboard.showsText("Screen  Conversation");
    // The head says so only once there is a page under it.
    times.push(await dashboard.timeTo(" live │", "]"));
    installation.tmux("terminal", "kill-session", "-t", `${name}-${run}`);
    // Its mirror has to be gone before the next one attaches.
    await sleep(200);
  }
  return times;
}

export async function conversation(installation) {
  const { client, dashboard } = await startRadar(installation);
  await launchOn(installation, client, "short", 1e5);
  const short = await openings(installation, "short");
  await client.call("radar.agent.stop", { agent: "short" });
  await client.call("radar.agent.forget", { agent: "short" });

  const { word } = await launchOn(installation, client, "long", 100e6);
  const long = await openings(installation, "long");
  await dashboard.showsText("long");
  await dashboard.timeTo(" live │", "t");
  const search = await dashboard.timeTo("1 of 1 │", `/${word}\r`);
  const baseline = { name: "0.1 MB", value: percentile(short, 50) };
  return [
    {
      measure: "Opening a conversation of 100 MB, median",
      ...ranked(long, 50),
      unit: "ms",
      baseline,
      budget: atMost(200),
    },
    { measure: "Searching all of it on its page", value: search, unit: "ms" },
  ];
}
