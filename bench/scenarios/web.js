// In Chromium at 390×844: loads the inbox five times at 1.6 Mbit/s and 150 ms with nothing cached, idles for a minute,
// times 30 dialogs beside the dashboard, and scrolls 5,000 entries and 1,000 rows at 60 pixels a frame. The CPU is not
// slowed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findChromium, launchChromium } from "../../scripts/chromium.js";
import { percentile, ranked } from "../measure/percentile.js";
import { atMost, note } from "../report.js";
import { launchFleet } from "../rig/fleet.js";
import { RADAR } from "../rig/installation.js";
import { ASK_PERMISSION, FINISH, order } from "../rig/scripted.js";
import { Transcripts } from "../rig/transcripts.js";

const [AGENTS, ROWS, ENTRIES] = [5, 1000, 5000];
const [LOADS, CHANGES, FRAMES] = [5, 30, 300];
const IDLE_MS = 60_000;
/** Lighthouse's "slow 4G". */
const SLOW_4G = { offline: false, latency: 150, downloadThroughput: 1.6e6 / 8, uploadThroughput: 750e3 / 8 };
/** A frame that misses one refresh at 60 Hz takes 33 ms. */
const SMOOTH = atMost(20);

/** Notes when the page first holds `selector`, on the clock that Node shares. */
function watchFor(selector) {
  window.seen = new Promise((resolve) => {
    const watch = new MutationObserver(() => {
      if (!document.querySelector(selector)) return;
      watch.disconnect();
      requestAnimationFrame(() => resolve(performance.timeOrigin + performance.now()));
    });
    watch.observe(document, { childList: true, subtree: true });
  });
}

async function coldLoad(context) {
  const page = await context.newPage();
  const tools = await context.newCDPSession(page);
  let bytes = 0;
  tools.on("Network.loadingFinished", ({ encodedDataLength }) => (bytes += encodedDataLength));
  tools.on("Network.webSocketFrameReceived", ({ response }) => (bytes += response.payloadData.length));
  await tools.send("Network.enable");
  await tools.send("Network.clearBrowserCache");
  await tools.send("Network.emulateNetworkConditions", SLOW_4G);
  await page.addInitScript(watchFor, ".columns");
  await page.goto("/", { waitUntil: "commit" });
  const ms = await page.evaluate(async () => (await window.seen) - performance.timeOrigin);
  await page.close();
  return { ms, kilobytes: bytes / 1000 };
}

async function lags(page, { installation, client, dashboard, agents }) {
  const samples = [];
  for (let change = 0; change < CHANGES; change++) {
    const agent = agents[change % agents.length];
    await page.evaluate(watchFor, ".request");
    const shown = dashboard.showsState(agent.name, "blocked");
    await order(installation, agent, ASK_PERMISSION);
    const onDashboard = performance.timeOrigin + (await shown);
    samples.push(Math.max(0, (await page.evaluate(() => window.seen)) - onDashboard));
    await order(installation, agent, FINISH);
    await dashboard.showsState(agent.name, "done");
    await client.call("radar.agent.dismiss", { agent: agent.id });
    await page.getByText("Nothing needs you").waitFor();
    await sleep(200 + Math.random() * 200);
  }
  return samples;
}

/** The time of each frame, at 3,600 pixels a second, through parts that have not been laid out before. */
const scrollFrames = (page, step) =>
  page.locator(".page .scroller").evaluate(
    async (box, [pixels, count]) => {
      const times = [];
      while (times.length <= count) {
        times.push(await new Promise(requestAnimationFrame));
        box.scrollBy(0, pixels);
      }
      return times.slice(1).map((time, index) => time - times[index]);
    },
    [step, FRAMES],
  );

async function idleTraffic(page) {
  const tools = await page.context().newCDPSession(page);
  const count = { other: 0, alive: 0 };
  await tools.send("Network.enable");
  await page.reload();
  await page.getByText("Nothing needs you").waitFor();
  await sleep(2000);
  tools.on("Network.requestWillBeSent", ({ request }) => (count.other += request.url.length));
  for (const event of ["Network.webSocketFrameReceived", "Network.webSocketFrameSent"])
    tools.on(event, ({ response: { payloadData } }) => {
      count[payloadData === '{"alive":true}' ? "alive" : "other"] += payloadData.length;
    });
  await sleep(IDLE_MS);
  note("An idle page, in a minute", { "keep-alives": count.alive }, "B");
  return count.other;
}

async function longConversation(page, { installation, client }) {
  const { home, project: cwd } = installation;
  const { id, path } = new Transcripts(home).add("claude", 1, cwd);
  const answer = "It was the **cache**, in `src/cart.ts`:\n\n- one\n- two\n\n```ts\nconst total = sum(items);\n```";
  for (let count = 0; count < ENTRIES; count++) {
    const [type, content] = count % 2 ? ["assistant", answer] : ["user", `Why does check ${count} fail?`];
    appendFileSync(path, `${JSON.stringify({ type, cwd, timestamp: new Date(), message: { content } })}\n`);
  }
  await client.call("radar.history.list");
  await page.goto(`/history/${id}`);
  await page.locator(".bubble").first().waitFor();
  const reading = await scrollFrames(page, -60);
  const box = page.locator(".page .scroller");
  while ((await page.locator(".bubble, .markdown").count()) < ENTRIES) {
    await box.evaluate((one) => one.scrollTo(0, -one.scrollHeight));
    await sleep(50);
  }
  await box.evaluate((one) => one.scrollTo(0, -one.scrollHeight / 2));
  return [...reading, ...(await scrollFrames(page, -60))];
}

async function manyRows(page, { installation, client }) {
  const launch = () =>
    client.call("radar.agent.launch", { kind: "cat", cwd: installation.project, env: installation.env });
  for (let count = AGENTS; count < ROWS; count += AGENTS) await Promise.all(Array.from({ length: AGENTS }, launch));
  // Radar keeps checking on agents that have just started.
  await sleep(12_000);
  await page.goto("/fleet");
  await page.getByText(`${ROWS} agents`).waitFor();
  return scrollFrames(page, 60);
}

export async function web(installation) {
  if (!findChromium()) throw new Error("This scenario needs Chromium.");
  const rig = { installation, ...(await launchFleet(installation, [], AGENTS)) };
  const server = spawn(installation.node, [RADAR, "web", "--port", "0", "--json"], { env: installation.env });
  const browser = await launchChromium(installation.home);
  try {
    const { web: served, pairing } = JSON.parse((await once(server.stdout, "data"))[0]);
    const phone = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
    const context = await browser.newContext({ ...phone, baseURL: served.url, serviceWorkers: "block" });
    const page = await context.newPage();
    await page.goto(pairing.url);
    await page.getByRole("button", { name: "Pair this device" }).click();
    await page.getByText("Nothing needs you").waitFor();

    const loads = [];
    while (loads.length < LOADS) loads.push(await coldLoad(context));
    const of = (key) => loads.map((load) => load[key]);
    const idle = await idleTraffic(page);
    const behind = await lags(page, rig);
    const conversation = await longConversation(page, rig);
    const rows = await manyRows(page, rig);
    const frame = (what, times) => ({
      measure: `Web: a frame while scrolling ${what}, p95`,
      ...ranked(times, 95),
      unit: "ms",
      budget: SMOOTH,
    });
    return [
      {
        measure: "Web: received before the inbox shows",
        value: percentile(of("kilobytes"), 50),
        unit: "KB",
        budget: atMost(150),
      },
      {
        measure: "Web: the inbox on slow 4G, nothing cached, median",
        ...ranked(of("ms"), 50),
        unit: "ms",
        budget: atMost(1500),
      },
      {
        measure: "Web: a change, after the dashboard shows it, p95",
        ...ranked(behind, 95),
        unit: "ms",
        budget: atMost(100),
      },
      frame("1,000 rows", rows),
      frame("5,000 entries", conversation),
      { measure: "Web: an idle minute's traffic, but for keep-alives", value: idle, unit: "B", budget: atMost(0) },
    ];
  } finally {
    server.kill();
    await browser.close();
  }
}
