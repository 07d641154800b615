import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { expectRestored, openDashboard, RIBBON } from "../dashboard/real.ts";
import { startFleet } from "../support/fleet.ts";

/** The demo's processes all have their HOME in its folder. */
function processesIn(folder) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(`HOME=${folder}/`);
    } catch {
      return false;
    }
  });
}

async function openDemo(fleet) {
  // Short, since sockets go in it.
  const folder = mkdtempSync("/tmp/radar-tmp-");
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const demo = await openDashboard(fleet, {
    args: "demo",
    before: `TMPDIR=${folder}`,
    sign: "demo: scripted agents",
    columns: 160,
    rows: 40,
  });
  // After a failure it still runs, and needs its sockets to end its agents.
  onTestFinished(async () => {
    if (existsSync(`/proc/${demo.pid}`)) process.kill(demo.pid);
    await vi.waitUntil(() => readdirSync(folder).length === 0, 15_000);
  });
  await demo.terminal.shows("lint-sweep");
  expect(processesIn(folder)).not.toEqual([]);
  return { ...demo, leftovers: () => [...processesIn(folder), ...readdirSync(folder)] };
}

test("the demo's agents work, block and finish, q removes it all, and the user's fleet is untouched", async () => {
  const fleet = startFleet();
  await fleet.launch("mine");
  const before = [await fleet.agents(), fleet.daemonRecord()];
  const { terminal, leftovers } = await openDemo(fleet);
  for (const sign of [/◐ § fix-login +blocked/, /◐ § pick-store +blocked/, /[⠁-⣿] § lint-sweep/, /✓ § api-docs +done/])
    await terminal.shows(sign);
  expect(terminal.screen()).not.toContain("mine");

  terminal.press("Enter");
  await terminal.shows(RIBBON("fix-login"));
  await terminal.shows("Scripted agent");
  terminal.press("C-q");
  await terminal.shows("demo: scripted agents");

  // The whole loop: one of two in conflict is finished, and the other once it has resolved that.
  await terminal.shows(/api-docs +done.*\+8 -0.*\$0\.\d\d/);
  await terminal.shows("conflicts with fix-login: CHANGELOG.md");
  await terminal.shows(/0\/4 Clear cart/);
  terminal.press("Enter");
  await terminal.shows(RIBBON("fix-login"));
  terminal.press("1");
  await terminal.shows("always returns a token");
  terminal.press("C-q");
  await terminal.shows("demo: scripted agents");
  const finish = async (sign) => {
    terminal.press("F");
    await terminal.shows(sign);
    terminal.press("Enter");
  };
  await finish(/Message .*Wait for the session at login.*● merge/s);
  await terminal.shows("Finished fix-login");
  terminal.press("/", "api-docs", "Enter");
  await finish("Send the conflicts");
  await terminal.shows("kept the lines of both sides");
  await finish("Merges 2 files into main");
  await terminal.shows("Finished api-docs");
  terminal.press("q");
  await expectRestored(terminal, 0);
  await expect.poll(leftovers).toEqual([]);
  expect([await fleet.agents(), fleet.daemonRecord()]).toEqual(before);
});

test.each(["SIGTERM", "SIGKILL"])("%s leaves nothing behind, even while agents are being launched", async (signal) => {
  const fleet = startFleet();
  const { pid, leftovers } = await openDemo(fleet);
  process.kill(pid, signal);
  await expect.poll(leftovers).toEqual([]);
  expect(existsSync(fleet.state)).toBe(false);
});
