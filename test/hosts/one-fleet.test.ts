import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBacklog } from "../backlog/rig.ts";
import { openDashboard } from "../dashboard/real.ts";
import { startFleet } from "../support/fleet.ts";
import { Folder } from "../worktrees/repo.ts";
import { hostBecomes, prefixOf, writeConversation } from "./rig.ts";

test("the dashboard shows and acts on another host's Runs, backlog and usage, and asks only while they are open", async () => {
  const { fleet: there, main, add, start, finish, becomes, call } = await startBacklog();
  const here = startFleet();
  writeConversation(here, "Count each quokka", 100_000);
  writeConversation(there, "Count each wombat", 200_000);
  const sent = join(here.home, "sent");
  const through = (name, script) => here.ok(["host", "add", name, "--", "sh", "-c", script, "sh", ...prefixOf(there)]);
  const asked = () => readFileSync(sent, "utf8").match(/(?<="method":"radar\.)[\w.]+/g) ?? [];
  await Promise.all([through("box", `tee ${sent} | "$@"`), add("dates")]);
  await start();
  await finish("dates");
  await becomes("dates", "review");
  await call("pause");
  await add("cart");
  await add("docs", { after: ["cart"] });
  await add("lint");

  const { terminal } = await openDashboard(here, { columns: 140, rows: 30, sign: "Fleet" });
  const look = () => process.env.RADAR_TEST_SCREENSHOTS && console.log(terminal.screen());
  await terminal.shows(/Run passed.*backlog: 1 to review/s);
  look();
  expect(asked().filter((method) => /^(run|backlog|usage|history)\./.test(method))).toEqual([]);

  terminal.press("T");
  await terminal.shows(/box\/dates · passed/);
  look();
  terminal.press("e");
  await terminal.shows(/Evidence of box\/dates.*Round 1, tree/s);
  terminal.press("q");
  terminal.press("q");
  terminal.press("Q");
  await terminal.shows(/Backlog · box\/.*box\/dates.*box\/cart.*box\/docs.*box\/lint/s);
  look();
  terminal.press("G", "K");
  const queued = async () => (await call("list")).items.flatMap(({ name, state }) => (state === "queued" ? name : []));
  await expect.poll(queued).toEqual(["cart", "lint", "docs"]);
  terminal.press("g", "U");
  await terminal.shows("Land box/dates on main?");
  terminal.press("Enter");
  await becomes("dates", "landed");
  expect(main.git("show", "main:dates")).toBe("dates");
  await terminal.shows(/Landed 1/);
  terminal.press("q");
  await terminal.hides("Backlog ·");

  // What a list gave can be given back as it is.
  const { items, backlogs } = await here.call("radar.backlog.list", { host: "box" });
  const { after } = items.find(({ name }) => name === "box/docs");
  expect((await here.call("radar.backlog.edit", { name: "box/lint", after })).item.after).toEqual(["box/cart"]);
  const added = await here.call("radar.backlog.add", { cwd: backlogs[0].repository, name: "more", text: "More" });
  expect(added.item).toMatchObject({ name: "box/more", repository: `box/${main.path}` });
  // There, the second would be box's own.
  await expect(here.call("radar.land", { names: ["box/cart", "docs"] })).rejects.toThrow("different machines");

  const target = `name = "fix"\ngoal = "Fix [hang]"\nagent = "claude"\n[[check]]\nrun = "true"\n`;
  const { run } = await there.call("radar.run.start", { target, file: "fix.toml", cwd: main.path, env: there.env });
  terminal.press("T");
  await terminal.shows(/box\/fix · coding/);
  const attempt = async () => (await there.call("radar.run.get", { run: run.id })).run.attempts[0];
  await expect.poll(async () => (await attempt()).sessions[0]?.state).toBe("working");
  const { draft, sessions } = await attempt();
  new Folder(there, draft.path).write({ fixed: "" });
  await there.agent(sessions[0].agent).order({ finish: {} });
  await terminal.shows(/box\/fix · passed/);
  terminal.press("k", "a");
  await terminal.shows("Accept attempt 1 of box/fix?");
  terminal.press("Tab", "Enter");
  await expect.poll(async () => (await there.call("radar.run.get", { run: run.id })).run.version).not.toBe(null);
  await terminal.shows(/box\/fix · passed · accepted/);
  terminal.press("q");
  terminal.press("$");
  await terminal.shows(/Usage on 2 machines.*local \$1\.50 · box \$3\.00.*7 days +\$4\.50/s);
  look();

  await through("old", '"$@" | sed -u -e s/shares/other/ -e /^..type...sections/d');
  await expect(here.call("radar.tool.spawn_agent", { kind: "claude", host: "old" })).rejects.toThrow("older Radar");
  terminal.press("q");
  terminal.press("Q");
  await terminal.shows("old has an older Radar");
  await here.call("radar.host.remove", { host: "old" });
  await there.ok(["daemon", "stop"]);
  await hostBecomes(here, "box", { status: "stale" });
  await terminal.shows("box is out of touch, so its backlog");
  look();
  for (const key of ["T", "$", "C-f"]) {
    terminal.press("q");
    await terminal.shows("Fleet");
    terminal.press(key);
    await terminal.shows("box is left out: it is out of touch.");
    expect(terminal.screen()).not.toMatch(/No Runs|No conversation/);
    look();
  }
}, 120_000);
