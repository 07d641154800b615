import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { startWeb } from "../support/web.ts";
import { accessibilityFaults, browserTest, DESKTOP, openDevice, PHONE, pair } from "./browser.ts";
import { startScene } from "./scene.ts";

const SHOTS = process.env.RADAR_TEST_SCREENSHOTS;

/** Each layout and each palette is checked once. Screenshots are of all four pairs. */
const LOOKS = [
  ["phone", { ...PHONE, deviceScaleFactor: SHOTS ? 2 : 1 }, "light", "dark"],
  ["desktop", DESKTOP, "dark", "light"],
];

browserTest(
  "every view has an address, fits its screen and passes the accessibility check",
  async () => {
    const { fleet, run, ids, past } = await startScene();
    const web = await startWeb(fleet);
    const views = [
      ["inbox", "/", "npm publish --access public"],
      ["fleet", "/fleet", "62%"],
      ["conversation", `/agents/${ids.fix}`, "An unknown token no longer throws"],
      ["request", `/agents/${ids.release}`, "I will publish it now"],
      ["screen", `/agents/${ids.lint}/screen`, "Working…"],
      ["changes", `/agents/${ids.fix}/changes`, "expiresAt is in seconds"],
      ["details", `/agents/${ids.fix}/details`, "Receipts"],
      ["launch", "/launch", /^claude$/],
      ["runs", "/runs", "Parse every ISO date"],
      ["run", `/runs/${run.id}`, "Attempt 1"],
      ["recap", "/recap?since=1h", "Users are logged out"],
      ["history", "/history?q=token", "Fix the logout on refresh"],
      ["past", `/history/${past}`, "An unknown token no longer throws"],
      ["more", "/more", "Read and act"],
    ];
    if (SHOTS) mkdirSync(SHOTS, { recursive: true });
    const faults = [];
    for (const [size, options, colorScheme, other] of LOOKS) {
      const page = await openDevice(web, { ...options, colorScheme });
      async function check(name) {
        const overflow = await page.evaluate(() =>
          [...document.querySelectorAll("html, .scroller, dialog")].some((box) => box.scrollWidth > box.clientWidth),
        );
        const found = [...(await accessibilityFaults(page)), ...(overflow ? ["it is wider than the screen"] : [])];
        faults.push(...found.map((fault) => `${name}, ${size}: ${fault}`));
        for (const theme of SHOTS ? [other, colorScheme] : []) {
          await page.emulateMedia({ colorScheme: theme });
          await page.screenshot({ path: join(SHOTS, `${size}-${theme}-${name}.png`), animations: "disabled" });
        }
      }
      // As a link does, which spares loading the checker for each view.
      const go = (path) =>
        page.evaluate((to) => {
          history.pushState(1, "", to);
          dispatchEvent(new PopStateEvent("popstate"));
        }, path);

      await page.goto("/fleet");
      await page.shows("Pair with Radar");
      await check("pair");
      await pair(page, await web.code());
      for (const [name, path, text] of views) {
        await go(path);
        await page.shows(text, page.locator(".page"));
        if (SHOTS) await page.locator(".request :disabled, .keys :disabled").first().waitFor({ state: "detached" });
        await check(name);
      }

      await go(`/agents/${ids.fix}/changes`);
      await page.reload();
      await page.getByRole("button", { name: /expiresAt is in seconds/ }).click();
      await page.box("Comment").fill("Name the unit in the field instead.");
      await check("comment");
      await page.button("Save comment").click();
      await page.shows(/Send \d comment/);
      await page.button("Finish").click();
      await page.shows("unsent comment");
      await check("finish");
      await page.keyboard.press("Escape");
      await page.goBack();
      await page.shows("Read and act");
      await go("/");
      await page.context().setOffline(true);
      await page.shows("Offline.");
      await check("offline");
    }
    expect(faults).toEqual([]);
  },
  300_000,
);
