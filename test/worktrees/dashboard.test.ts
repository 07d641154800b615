import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { openDashboard } from "../dashboard/real.ts";
import { startRuns, UNTIL_FIXED } from "../runs/rig.ts";
import { Folder, LINES, startRepository } from "./repo.ts";

test("the dashboard launches in a worktree, shows collisions, takes comments, merges and removes", async () => {
  const { fleet, main, branchOff } = startRepository();
  const api = (await branchOff("api")).write({ "a.txt": LINES.replace("line 2\n", "two\n") });
  await fleet.call("radar.worktree.list");
  const { terminal } = await openDashboard(fleet, { columns: 170, rows: 30, sign: "Fleet · current" });
  await terminal.shows(/api .*\+1 -1 .*radar\/api/);
  terminal.press("B");
  await terminal.shows("Launch in a new worktree");
  terminal.press("Enter");
  await terminal.shows(/▌.* claude .*radar\/claude/);
  const other = new Folder(fleet, (await fleet.agent("claude").becomes("idle")).cwd);
  other.write({ "a.txt": LINES.replace("line 2\n", "deux\n") });
  await fleet.agent("claude").order({ prompt: "go" });
  await terminal.shows(/conflicts with claude: a\.txt.*conflicts with api: a\.txt/s);

  terminal.press("k", "V");
  await terminal.shows("2 +two");
  terminal.press("j", "j", "j", "j", "Enter");
  await terminal.shows("a.txt:2");
  terminal.run("Use a digit");
  await terminal.shows("✎ Use a digit");
  terminal.press("S", "S");
  await terminal.shows("Sent 1 comment to api.");
  expect(await fleet.agent("api").prompts()).toEqual([expect.stringContaining("1. a.txt:2\n> two\nUse a digit")]);

  await fleet.agent("api").becomes("done");
  terminal.press("J");
  await terminal.shows("Merge api into main");
  terminal.press("Right", "Enter");
  await terminal.shows("Merged api into main (squash");
  await terminal.shows("api: no changes against main");
  expect(main.read("a.txt")).toBe(api.read("a.txt"));

  terminal.press("Tab", "j", "J");
  await terminal.shows("claude conflicts with main in a.txt.");
  terminal.press("K");
  await terminal.shows("Sent 1 conflict to claude.");
  await fleet.agent("claude").becomes("done");

  terminal.press("Y", "Tab", "Enter");
  await terminal.shows('has no remote "origin"');

  // What it writes after the question was asked has not been given up.
  terminal.press("Z");
  await terminal.shows("1 uncommitted file (a.txt)");
  other.write({ "late.txt": "late" });
  terminal.press("Tab", "Enter");
  await terminal.shows("Removing claude would lose");
  terminal.press("Z");
  await terminal.shows("Remove anyway");
  terminal.press("Tab", "Enter");
  await terminal.shows("Removed the worktree of claude.");
  expect(existsSync(other.path)).toBe(false);
});

test("the Runs view shows each criterion of each attempt, their evidence and diffs, and accepts one", async () => {
  const { fleet, main, start } = startRuns();
  const run = await start(`goal = "Fix it [hang]"\nagent = "claude"\nrounds = 1\nattempts = 2\n${UNTIL_FIXED}`);
  const { terminal } = await openDashboard(fleet, { sign: "Fleet · current" });
  for (const [index, files] of [{ wrong: "no good\n" }, { fixed: "good\n" }].entries()) {
    const [agent, draft] = await run.atWork(index);
    draft.write(files);
    await agent.order({ finish: {} });
  }
  await terminal.shows(/Run failed.*Run passed/s);
  terminal.press("T");
  await terminal.shows(/fixed +✗ failed with status 7 +✓ passed/);
  terminal.press("e");
  await terminal.shows(/\$ sh check\.sh.*no fix/s);
  terminal.press("q", "V");
  await terminal.shows(/│ \+good.*\+no good +│/s);
  terminal.press("q", "a");
  await terminal.shows("Attempt 1 has not passed.");
  terminal.press("Right", "a", "Tab", "Enter");
  await terminal.shows("Accepted as refs/radar/versions/dates/1");
  terminal.press("J");
  await terminal.shows("into main");
  terminal.press("Enter");
  await terminal.shows("(fast-forward");
  expect(main.git("rev-parse", "main")).toBe((await run.get()).version.commit);

  const abandoned = await start(`goal = "[hang]"\nname = "other"\nagent = "claude"\n${UNTIL_FIXED}`);
  await terminal.shows("other · coding");
  terminal.press("k", "x");
  await terminal.shows("Cancel other");
  terminal.press("Tab", "Enter");
  await abandoned.becomes("cancelled");
});
