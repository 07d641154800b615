import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { escapeFrom, openDashboard } from "../dashboard/real.ts";
import { addByCommand, hostBecomes } from "../hosts/rig.ts";
import { connectTools } from "../orchestration/client.ts";
import { startFleet } from "../support/fleet.ts";
import { LINES, startRepository } from "./repo.ts";

const TITLED = { env: { SCRIPTED_WITNESSES: "hooks,status,messages" } };

/** All that a refused finish must leave as it was. */
const standing = async (fleet, main, tree) => ({
  refs: main.git("for-each-ref"),
  status: [main.git("status", "--porcelain"), tree.git("status", "--porcelain")],
  agents: (await fleet.agents()).map(({ name, pid }) => [name, pid]),
});

async function withTitle({ fleet, branchOff }, name, title) {
  const tree = await branchOff(name, TITLED);
  await fleet.ok(["agent", "prompt", name, title, "--wait"]);
  await expect.poll(async () => (await fleet.call("radar.agent.get", { agent: name })).agent.title).toBe(title);
  return tree;
}

test("finish merges under the conversation's title, stops, removes and forgets, once", async () => {
  const repository = startRepository();
  const { fleet, main } = repository;
  const api = await withTitle(repository, "api", "Add the health route");
  api.commit({ "b.txt": "b\n" }, "Add b");
  api.write({ "c.txt": "c\n", "notes.local": "mine\n" });
  const { pid } = (await fleet.agents())[0];

  const before = await standing(fleet, main, api);
  expect((await fleet.ok(["worktree", "finish", "api", "--check"])).finish).toMatchObject({
    message: "Add the health route",
    merge: { files: 2, uncommitted: 1, into: "main" },
    ...{ stops: "api", forgets: ["api"], branch_deleted: true, kept: ["notes.local"], refusal: null },
  });
  expect(await standing(fleet, main, api)).toEqual(before);

  const args = ["worktree", "finish", "api", "--squash", "--request-id", "once"];
  const { finish } = await fleet.ok(args);
  expect(finish).toMatchObject({ merge: { how: "squash" }, notes: [expect.stringContaining("notes.local")] });
  expect(main.git("log", "--format=%B")).toBe("Add the health route\n\n* Add b\n\nFirst");
  expect(main.changed("HEAD^")).toEqual(["b.txt", "c.txt"]);
  expect([existsSync(api.path), existsSync(`/proc/${pid}`), main.git("branch")]).toEqual([false, false, "* main"]);
  expect([await fleet.agents(), (await fleet.call("radar.worktree.list")).worktrees]).toEqual([[], []]);
  expect((await fleet.ok(args)).finish).toEqual(finish);
});

test("a finish of which any step would be refused changes nothing, and its trial says so", async () => {
  const { fleet, main, branchOff, refusal } = startRepository();
  const api = (await branchOff("api", { args: ["--orchestrator"] })).write({
    "a.txt": LINES.replace("line 2\n", "two\n"),
    "new.txt": "new\n",
  });
  api.git("add", "a.txt");
  const agent = fleet.agent("api");
  const refused = async (code, words, { foreseen = true, ...params } = {}) => {
    const before = await standing(fleet, main, api);
    const expected = { code, message: expect.stringContaining(words) };
    const { finish } = await fleet.call("radar.worktree.try_finish", { name: "api" });
    expect(finish.refusal).toEqual(foreseen ? expected : null);
    expect(await refusal("radar.worktree.finish", { name: "api", ...params })).toEqual(expected);
    expect(await standing(fleet, main, api)).toEqual(before);
  };

  await fleet.ok(["agent", "prompt", "api", "[hang]"]);
  await refused("agent_working", "api is working");
  await fleet.ok(["agent", "interrupt", "api"]);
  await fleet.ok(["agent", "prompt", "api", "[shell]"]);
  await agent.becomes("blocked");
  await refused("agent_working", "api is blocked");
  await fleet.ok(["agent", "interrupt", "api"]);

  const { spawn } = await connectTools(fleet, { as: agent });
  await spawn("helper", "[hang]", { worktree: true });
  await refused("agent_working", "workers that still run: helper");
  await fleet.ok(["stop", "helper"]);
  // The news of that quotes the worker's prompt, and so hangs too.
  await agent.becomes("working");
  await fleet.ok(["agent", "interrupt", "api"]);

  // Text in its box keeps a prompt in the queue.
  await fleet.ok(["agent", "send-keys", "api", "x"]);
  const { delivery } = await fleet.call("radar.agent.prompt", { agent: "api", text: "more" }, "queued");
  expect(delivery.status).toBe("queued");
  await refused("agent_working", "1 queued prompt");
  await fleet.call("radar.op.cancel", { id: "queued" });

  await fleet.call("radar.agent.launch", {
    kind: "sleep",
    args: ["600"],
    name: "guest",
    cwd: api.path,
    env: fleet.env,
  });
  await refused("worktree_in_use", "in use by guest");
  await fleet.call("radar.agent.stop", { agent: "guest" });

  main.git("worktree", "lock", api.path);
  await refused("worktree_locked", "is locked");
  main.git("worktree", "unlock", api.path);

  api.git("update-index", "--skip-worktree", ".gitignore");
  api.write({ ".gitignore": "*.local\nhidden\n" });
  await refused("would_lose_work", "hidden by skip-worktree");
  api.git("update-index", "--no-skip-worktree", ".gitignore");

  await refused("work_changed", "has changed since", { foreseen: false, revision: "0".repeat(40) });
  const seen = await fleet.call("radar.worktree.try_finish", { name: "api", seen: "older" });
  expect(seen.finish.refusal.code).toBe("work_changed");

  // These two come after Radar's commit of the agent's files.
  main.commit({ "other.txt": "other\n" });
  main.executable(".git/hooks/pre-merge-commit", "echo no >&2; exit 1");
  await refused("hook_failed", "no", { foreseen: false });
  main.executable(".git/hooks/pre-merge-commit", `echo later > ${api.path}/new.txt`);
  await refused("work_changed", "since the merge began", { foreseen: false });
  expect(api.read("new.txt")).toBe("later\n");
  rmSync(join(main.path, ".git/hooks/pre-merge-commit"));

  main.commit({ "a.txt": LINES.replace("line 2\n", "deux\n") });
  await refused("merge_conflict", "a.txt");
  main.git("reset", "--quiet", "--hard", "HEAD^");

  const { finish } = await fleet.call("radar.worktree.finish", { name: "api", message: "Mine" });
  expect(finish).toMatchObject({ stops: "api", forgets: ["api", "guest"], merge: { how: "merge" } });
  expect(main.git("log", "-1", "--format=%s")).toBe("Mine");
});

test("what is written after the merge stays, and after that or a crash a second finish does the rest", async () => {
  const { fleet, main, idleIn, refusal } = startRepository();
  await fleet.startDaemon();
  const late = (await idleIn("late")).write({ "one.txt": "1\n" });
  main.executable(".git/hooks/post-merge", `echo 2 > ${late.path}/two.txt`);
  expect(await refusal("radar.worktree.finish", { name: "late" })).toEqual({
    code: "partly_finished",
    message: expect.stringMatching(/merged into main, and it is stopped.*two\.txt/),
  });
  expect([late.read("two.txt"), main.changed("HEAD^")]).toEqual(["2\n", ["one.txt"]]);

  main.executable(".git/hooks/post-merge", `kill -9 ${fleet.daemonRecord().pid}`);
  const args = ["worktree", "finish", "late", "--squash"];
  await fleet.radar([...args, "--request-id", "cut"]);
  expect((await fleet.json([...args, "--request-id", "cut"])).error.code).toBe("outcome_unknown");
  const merged = main.git("rev-parse", "HEAD");
  expect((await fleet.ok(args)).finish).toMatchObject({ merge: null, branch_deleted: true });
  expect([main.git("rev-parse", "HEAD"), main.read("two.txt"), existsSync(late.path)]).toEqual([merged, "2\n", false]);

  // As a crash leaves it between the removal and the forgetting.
  const gone = await idleIn("gone");
  main.git("worktree", "remove", gone.path);
  main.git("branch", "-D", "radar/gone");
  await fleet.ok(["worktree", "finish", "gone"]);
  expect([await fleet.agents(), (await fleet.call("radar.worktree.list")).worktrees]).toEqual([[], []]);
});

test("a merged agent says so and needs nobody, and F works wherever it is shown, also while it sleeps", async () => {
  const repository = startRepository();
  const { fleet, main } = repository;
  const api = (await withTitle(repository, "api", "Add the route")).write({ "b.txt": "b\n" });
  await fleet.ok(["worktree", "merge", "api"]);
  expect(main.git("log", "-1", "--format=%s")).toBe("Add the route");
  await expect.poll(() => fleet.agents()).toMatchObject([{ state: "idle", git: { merged: "main" } }]);
  const { terminal } = await openDashboard(fleet, { columns: 80, rows: 24, sign: /api +(✓ )?merged/ });

  api.write({ "c.txt": "c\n" });
  expect((await fleet.call("radar.worktree.get", { name: "api" })).worktree.merged).toBeNull();
  await fleet.ok(["agent", "prompt", "api", "More", "--wait"]);
  await terminal.shows(/api +done/);
  const { terminal: popup } = await openDashboard(fleet, { args: "--popup", sign: /api +done/ });
  for (const [where, keys, sign] of [
    [popup, [], "api"],
    [terminal, ["I"], "dismiss"],
    [terminal, ["I", "V"], "c.txt"],
  ]) {
    if (keys.length > 0) where.press(...keys);
    await where.shows(sign);
    where.press("F");
    await where.shows("Merges 1 file into main");
    await escapeFrom(where, "Finish api?");
  }
  await fleet.ok(["agent", "sleep", "api"]);
  terminal.press("F");
  await terminal.shows(/Finish api\?.*Merges 1 file into main.*Add the route/s);
  terminal.run(" again");
  await terminal.shows("Finished api: merged 1 file into main");
  expect(main.git("log", "-1", "--format=%s")).toBe("Add the route again");
  expect(await fleet.agents()).toEqual([]);
});

test("a worktree whose agent was forgotten has a row, also on another host, with its changes and its finish", async () => {
  const repository = startRepository();
  const { fleet: there, main } = repository;
  (await withTitle(repository, "api", "Add the route")).write({ "b.txt": "the new line\n" });
  await there.ok(["stop", "api"]);
  await there.ok(["agent", "forget", "api"]);
  await there.killDaemon();
  const { terminal: own } = await openDashboard(there, { columns: 120, sign: /api +no agent/ });
  await own.shows("the new line");
  own.press("i");
  await own.shows("api has no agent. V reviews it, F finishes it and Z removes it.");

  const here = startFleet();
  await addByCommand(here, "box", there);
  await hostBecomes(here, "box", { status: "current" });
  expect([await there.agents(), await here.agents()]).toEqual([[], []]);
  expect((await here.ok(["worktree", "finish", "box/api", "--check"])).finish.message).toBe("Add the route");
  const { terminal } = await openDashboard(here, { columns: 120, sign: "no agent" });
  await terminal.shows("the new line");
  terminal.press("F");
  await terminal.shows("Merges 1 file into main");
  terminal.press("Enter");
  await terminal.shows("Finished box/api");
  expect(main.git("log", "-1", "--format=%s")).toBe("Add the route");
  await Promise.all([terminal.hides("no agent"), own.hides(/api +no agent/)]);
});
