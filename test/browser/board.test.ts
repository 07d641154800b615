import { join } from "node:path";
import { expect } from "vitest";
import { startBacklog } from "../backlog/rig.ts";
import { startWeb } from "../support/web.ts";
import { accessibilityFaults, browserTest, DESKTOP, openDevice, PHONE, pair } from "./browser.ts";

const SHOTS = process.env.RADAR_TEST_SCREENSHOTS;

browserTest(
  "a phone adds, reorders, reviews and lands items, and lands only the diff that it showed",
  async () => {
    const { fleet, main, add, start, finish, becomes, call, get, idleIn } = await startBacklog();
    await add("dates", { text: "Parse every ISO date, with and without a zone [hang]" });
    await add("cart", { text: "Round the cart's totals to whole cents [hang]" });
    await add("docs", { text: "Document the six order endpoints", after: ["cart"] });
    await start();
    await finish("dates", { "dates.ts": "export const zone = 0;\n" });
    await finish("cart", { bad: "" });
    await Promise.all([becomes("dates", "review"), becomes("cart", "failed")]);
    const web = await startWeb(fleet);
    const page = await pair(await openDevice(web), await web.code());
    async function check(name) {
      for (const [size, { viewport }, colorScheme] of [
        ["desktop", DESKTOP, "dark"],
        ["phone", PHONE, "light"],
      ]) {
        await page.setViewportSize(viewport);
        await page.emulateMedia({ colorScheme });
        if (SHOTS) await page.screenshot({ path: join(SHOTS, `${size}-${name}.png`), animations: "disabled" });
      }
      expect(await accessibilityFaults(page)).toEqual([]);
    }

    await page.card("dates").waitFor();
    await check("backlog-inbox");
    await page.link("1 backlog item to review").click();
    await page.button("Pause").click();
    await page.button("Add an item").click();
    await page.box("Task").fill("Clear every lint warning");
    await page.box("Name").fill("lint");
    await page.button("Add").click();
    await page.button("Move lint up").click();
    const queued = async () =>
      (await call("list")).items.flatMap(({ name, state }) => (state === "queued" ? name : []));
    await expect.poll(queued).toEqual(["lint", "docs"]);
    await page.shows(/Waits for cart/);
    await check("backlog");

    await page.getByRole("link", { name: /^dates/ }).click();
    await page.button("Land").waitFor();
    await check("backlog-item");
    await page.link("Review").click();
    await page.shows("export const zone");
    await page.button("Land").click();
    await page.shows("Land dates on main?");
    await check("backlog-land");
    await page.button("Land", page.sheet).click();
    await becomes("dates", "landed");
    expect(main.git("show", "main:dates.ts")).toBe("export const zone = 0;");

    await page.goto("/backlog/cart");
    await page.button("Retry").click();
    await becomes("cart", "queued");

    const plain = (await idleIn("plain")).write({ "plain.txt": "as shown\n" });
    await fleet.call("radar.worktree.get", { name: "plain" });
    await page.goto("/agents/plain/changes");
    await page.shows("as shown");
    await check("backlog-plain");
    await page.button("Land").click();
    await page.shows("Land plain on main?");
    plain.write({ "plain.txt": "slipped in\n" });
    await page.button("Land", page.sheet).click();
    await page.receipt(/plain did not land/);
    expect([main.git("ls-tree", "main", "plain.txt"), (await get("docs")).state]).toEqual(["", "queued"]);
  },
  240_000,
);
