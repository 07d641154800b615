import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KEYS } from "../../src/features/harnesses/model/fields.ts";
import { openDashboard } from "../dashboard/real.ts";
import { harnessFleet, shell } from "./rig.ts";

const WIDE = { columns: 120, rows: 36 };

test("rows say how each harness stands; a profile filters them, and starts but never stops", async () => {
  const toml = [
    shell("crasher", "echo boom; exit 3"),
    shell("alpha", "exec sleep 600"),
    shell("beta", "exec sleep 600", ""),
    shell("nightly", "true", 'schedule = "@every 50m"'),
    shell("broken", "true", 'workdir = "/nowhere"'),
    '[profile.ops]\ndescription = "night shift"\nharnesses = ["beta"]\n',
  ].join("");
  const fleet = harnessFleet();
  const { terminal } = await openDashboard(fleet, { columns: 170, rows: 40 });
  await fleet.declare(toml);
  await terminal.shows(/◐ +crasher +degraded.*\n.*exit 3 · restart in <?\ds · l logs +↻\d/);
  await terminal.shows(/● +alpha +running.*\n.*exec sl.*native · pid.* up \d+s/);
  await terminal.shows(/◔ +nightly +scheduled.*\n.*next in \d\dm/);
  await terminal.shows("◔ 1 scheduled");
  expect((await fleet.radar(["harness", "list"])).stdout).toMatch(/nightly .*◔ scheduled/);
  await terminal.shows(/✖ +broken +failed.*\n.*workdir \/nowhere is not/);
  await terminal.shows(/✖ 1 failed {2}● \d running/);
  terminal.press("/", "broken", "Enter", "G", "Enter");
  await terminal.shows("broken cannot start: workdir /nowhere");
  terminal.press("Escape");
  await terminal.shows("alpha");
  terminal.press("/", "crasher", "Enter", "G", "l");
  await terminal.shows(/── started .*\n.*boom/);
  terminal.press("q", "x");
  await terminal.shows("Stop crasher?");
  terminal.press("Tab", "Enter");
  await terminal.shows(/○ +crasher +stopped/);

  terminal.press("Escape");
  await terminal.shows("alpha");
  terminal.press("P");
  await terminal.shows(/ops +1 member · night shift/);
  terminal.press("Enter");
  await terminal.shows("Start 1 stopped member of ops?");
  terminal.press("Tab", "Enter");
  await terminal.shows(/radar · ops[\s\S]*● +beta +running/);
  expect(terminal.screen()).not.toContain("alpha");
  terminal.press("H");
  await terminal.shows(/radar · all[\s\S]*● +alpha +running/);

  writeFileSync(fleet.file, `\n\n= ${toml}`);
  await terminal.shows(/Using the last good harness.toml. Line 3, column \d[\s\S]*● +alpha +running/);
});

test("the form creates, checks in place, changes only what was typed, and deletes", async () => {
  const fleet = harnessFleet(undefined, { config: '[keys]\npreset = "harness"\n' });
  const editor = fleet.script("scribe", `printf '# by hand\\r\\n' >> "$1"`);
  const { terminal } = await openDashboard(fleet, { ...WIDE, before: `EDITOR=${editor}` });
  const text = () => readFileSync(fleet.file, "utf8");
  let at = 0;
  const fill = (key, ...keys) => {
    const steps = KEYS.indexOf(key) - at;
    at += steps;
    terminal.press("--", ...Array(Math.abs(steps)).fill(steps > 0 ? "Down" : "Up"), ...keys);
  };
  await terminal.shows(/n +Keep one running/);
  terminal.press("n");
  await terminal.shows(new RegExp(["name", ...KEYS, "profiles"].join(" .*\\n.* ")));
  terminal.press("api", "Down");
  fill("schedule", "0 25 * * *", "Enter");
  await terminal.shows('schedule "0 25 * * *" is not valid');
  fill("schedule", "C-u");
  fill("env_file", "~/absent", "Enter");
  await terminal.shows("absent does not exist");
  fill("env_file", "C-u");
  fill("enabled", "Space", "Enter");
  await terminal.shows(/api +● running/);
  expect(text()).toBe('[harness.api]\nharness = "claude"\nworkdir = "~/project"\nenabled = true\n');

  const original =
    `\uFEFF${text()}mcp_allow = [] # locked\ncolour = 'red'\nargs = ['--name', """a\n b"""]\n`.replaceAll("\n", "\r\n");
  await fleet.declare(original);
  terminal.press("e");
  await terminal.shows(/Edit api[\s\S]*mcp_allow +\[\]/);
  at = 0;
  writeFileSync(fleet.file, `${original}model = "theirs"\r\n`);
  fill("description", "mine", "Enter");
  const edited = `${original}model = "theirs"\r\ndescription = "mine"\r\n`;
  await expect.poll(text).toBe(edited);
  await terminal.hides("Edit api");

  terminal.press("e");
  await terminal.shows("Edit api");
  terminal.press("C-g");
  await expect.poll(text).toBe(`${edited}# by hand\r\n`);
  await terminal.shows(/api +● running/);
  terminal.press("D");
  await terminal.shows("Delete api?");
  terminal.press("Tab", "Enter");
  await terminal.shows("Deleted api.");
  expect([text(), await fleet.agents()]).toEqual(["\uFEFF# by hand\r\n", []]);
});
