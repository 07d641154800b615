import { join } from "node:path";
import { expect } from "vitest";
import { startBacklog } from "../backlog/rig.ts";
import { addByCommand, writeConversation } from "../hosts/rig.ts";
import { startFleet } from "../support/fleet.ts";
import { startWeb } from "../support/web.ts";
import { accessibilityFaults, browserTest, openDevice, pair } from "./browser.ts";

const SHOTS = process.env.RADAR_TEST_SCREENSHOTS;

browserTest(
  "a phone sees and acts on another host's work, with no more rights than here",
  async () => {
    const { fleet: there, main, add, start, finish, becomes, call, idleIn } = await startBacklog();
    const here = startFleet();
    writeConversation(here, "Count each quokka", 100_000);
    writeConversation(there, "Count each wombat", 200_000);
    await Promise.all([addByCommand(here, "box", there), add("dates")]);
    await start();
    await finish("dates");
    await becomes("dates", "review");
    (await idleIn("left")).write({ "left.txt": "left behind\n" });
    await there.call("radar.agent.stop", { agent: "left" });
    await there.call("radar.agent.forget", { agent: "left" });
    const web = await startWeb(here);
    const page = await pair(await openDevice(web), await web.code());
    async function check(name) {
      if (SHOTS) await page.screenshot({ path: join(SHOTS, `phone-hosts-${name}.png`), animations: "disabled" });
      expect(await accessibilityFaults(page)).toEqual([]);
    }

    await page.link("1 backlog item to review").click();
    await page.button("Pause").click();
    await expect.poll(async () => (await call("list")).backlogs[0].state).toBe("paused");
    await check("backlog");
    await page.getByRole("link", { name: /^box\/dates/ }).click();
    await page.link("See its checks").click();
    await page.shows(/passed in/);
    await page.goBack();
    await page.button("Land").click();
    await page.button("Land", page.sheet).click();
    await becomes("dates", "landed");

    await page.goto("/worktrees");
    await page.shows("box/left");
    await check("worktrees");
    await page.getByRole("link", { name: /^box\/left/ }).click();
    await page.shows("left behind");
    await check("worktree");
    await page.button("Finish").click();
    await page.button("Merge and finish").click();
    await page.getByRole("heading", { name: "Inbox" }).waitFor();
    expect(main.read("left.txt")).toBe("left behind\n");

    await page.goto("/launch");
    await page.getByLabel("Machine").selectOption("box");
    await page.box("Task").fill("Say pong");
    await page.box("Name").fill("far");
    await page.getByRole("radio", { name: "claude" }).waitFor({ state: "attached" });
    await page.getByRole("option", { name: "box:~/project" }).waitFor({ state: "attached" });
    await check("launch");
    await page.button("Launch").click();
    await page.receipt("Launched box/far");
    await there.agent("far").becomes("done");
    await page.goto("/history?q=count");
    await page.shows("claude · box:/work/shop");
    await page.shows("quokka");
    await check("history");
    await page.getByRole("link", { name: /wombat/ }).click();
    await page.shows("Twelve.");
    await page.goto("/usage");
    await page.shows("$4.50");
    await check("usage");

    const [phone, viewer] = await Promise.all([web.pair("other"), web.pair("viewer", { readOnly: true })]);
    const [acting, reading] = await Promise.all([phone.connect(), viewer.connect()]);
    for (const [device, method, params] of [
      [acting, "radar.host.call", { host: "box", method: "radar.run.list", params: {} }],
      [acting, "radar.worktree.remove", { name: "box/far" }],
      [acting, "radar.agent.launch", { host: "box", kind: "claude", cwd: "~", args: ["--version"] }],
      [acting, "radar.land", { names: ["box/far"], no_verify: true }],
      [reading, "radar.backlog.start", { cwd: `box/${main.path}` }],
    ])
      expect((await device.call(method, params)).error?.code, method).toBe("forbidden");

    await page.goto("/runs");
    await page.shows("box/dates");
    await check("runs");
    await there.ok(["daemon", "stop"]);
    await page.shows("box is left out: it is out of touch.");
    expect(await page.getByText("No Runs yet").count()).toBe(0);
    await check("runs-down");
  },
  300_000,
);
