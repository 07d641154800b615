import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { escapeFrom, openDashboard, runRadar } from "../dashboard/real.ts";
import { addByCommand, startFleets } from "../hosts/rig.ts";
import { Folder, LINES, makeRepository, startRepository } from "./repo.ts";

/** The methods of one agent's review. */
function reviewOf(fleet, name) {
  const call = (method, params = {}) => fleet.call(`radar.review.${method}`, { name, ...params });
  const get = async (params) => (await call("get", params)).review;
  const patch = async (path, since = false) => (await call("file", { path, since })).file.patch;
  const view = async (path) => {
    const { version } = (await get()).files.find((file) => file.path === path);
    return call("mark", { path, version, viewed: true });
  };
  return { call, get, patch, view };
}

const changedLines = (patch) => patch.split("\n").filter((line) => /^[+-](?!\+\+|--)/.test(line));

test("a file stays viewed until it changes, and then shows what changed since, also after a restart", async () => {
  const { fleet, main, idleIn, refusal } = startRepository();
  const first = LINES.replace("line 2\n", "two\n");
  await fleet.startDaemon();
  const work = (await idleIn("api")).write({ "a.txt": first, "b.txt": "b\n", "gone.txt": "soon\n" });
  const { get, patch, view } = reviewOf(fleet, "api");
  const objects = main.git("count-objects");
  await get();
  expect(existsSync(join(fleet.state, "reviews")), "a look alone keeps nothing").toBe(false);
  for (const path of ["a.txt", "b.txt", "gone.txt"]) await view(path);
  const { version } = (await get()).files[0];
  expect((await get({ since: true })).files).toEqual([]);

  await fleet.killDaemon();
  await fleet.startDaemon();
  work.write({ "a.txt": first.replace("line 15\n", "fifteen\n"), "c.txt": "c\n" });
  rmSync(join(work.path, "gone.txt"));
  expect((await get()).files).toMatchObject([
    { path: "a.txt", viewed: false, updated: true },
    { path: "b.txt", viewed: true, updated: false },
    { path: "c.txt", viewed: false, updated: false },
  ]);
  expect((await get({ since: true })).files.map(({ path }) => path)).toEqual(["a.txt", "c.txt", "gone.txt"]);
  expect(changedLines(await patch("a.txt", true))).toEqual(["-line 15", "+fifteen"]);
  expect(changedLines(await patch("a.txt"))).toHaveLength(4);
  expect(await refusal("radar.review.mark", { name: "api", path: "a.txt", version, viewed: true })).toMatchObject({
    code: "work_changed",
  });
  expect(main.git("count-objects")).toBe(objects);

  // A commit changes no file.
  work.commit({});
  expect((await get()).files[1].viewed).toBe(true);
  await fleet.call("radar.review.comment", { name: "api", path: "a.txt", text: "Late" });
  const { worktree } = await fleet.call("radar.worktree.remove", { name: "api", force: true });
  expect(worktree.notes).toContain("1 unsent comment went with the worktree.");
  expect(readdirSync(join(fleet.state, "reviews"))).toEqual([]);
});

test("each file gets its own diff, whatever its name or kind", async () => {
  const { fleet, idleIn } = startRepository({
    "a.txt": LINES,
    link: "plain\n",
    "dir/x": "x\n",
    "old.txt": "1\n2\n3\n",
  });
  await fleet.startDaemon();
  const work = await idleIn("api");
  for (const path of ["link", "dir"]) rmSync(join(work.path, path), { recursive: true });
  symlinkSync("a.txt", join(work.path, "link"));
  work.git("mv", "old.txt", "new.txt");
  work.write({ "*": "star\n", ":(glob)": "glob\n", dir: "file\n", "new\nline": "diff --git a/x b/x\n", z: "last\n" });
  writeFileSync(Buffer.concat([Buffer.from(`${work.path}/m`), Buffer.from([0xff])]), "latin\n");
  const { get, patch, call, view } = reviewOf(fleet, "api");
  const found = {};
  for (const { path } of (await get()).files) found[path] = changedLines(await patch(path));
  expect(found).toEqual({
    "*": ["+star"],
    ":(glob)": ["+glob"],
    dir: ["+file"],
    "dir/x": ["-x"],
    link: ["-plain", "+a.txt"],
    "m\ufffd": ["+latin"],
    "new\nline": ["+diff --git a/x b/x"],
    "new.txt": [],
    z: ["+last"],
  });
  expect((await call("search", { term: "la" })).matches.map(({ path }) => path)).toEqual(["link", "m\ufffd", "z"]);
  for (const path of Object.keys(found)) if (path !== "m\ufffd") await view(path);
  expect((await get({ since: true })).files.map(({ path }) => path)).toEqual(["m\ufffd"]);
});

test("a comment follows its line, stays until the agent has it, and is sent once", async () => {
  const { fleet, branchOff, refusal } = startRepository();
  const work = (await branchOff("api")).write({ "b.js": "one\ntwo\nthree\n" });
  const agent = fleet.agent("api");
  const { call, get } = reviewOf(fleet, "api");
  await get();
  await call("comment", { path: "b.js", line: 2, quote: "two", text: "Moves" });
  await call("comment", { path: "b.js", line: 3, quote: "three", text: "Goes" });
  work.write({ "b.js": "zero\nhalf\none\n  two\n3\n" });
  expect((await get()).comments).toMatchObject([
    { text: "Goes", line: 3, outdated: true },
    { text: "Moves", line: 4 },
  ]);

  // Withdrawn from the queue, they are unsent again.
  await agent.order({ prompt: "[hang]" });
  await agent.becomes("working");
  const { delivery } = await call("send");
  expect(delivery.status).toBe("queued");
  expect(await refusal("radar.review.send", { name: "api" })).toMatchObject({ code: "no_comments" });
  await fleet.call("radar.op.cancel", { id: delivery.id });
  await expect.poll(async () => (await agent.get()).review.unsent).toBe(2);

  await call("send", { revision: (await get()).revision });
  await fleet.killDaemon();
  await fleet.startDaemon();
  expect((await get()).comments.map(({ state }) => state)).toEqual(["queued", "queued"]);
  await agent.order({ finish: {} });
  await expect.poll(async () => (await get()).comments).toEqual([]);
  expect((await agent.prompts()).filter((text) => text.includes("review"))).toEqual([
    expect.stringContaining("1. b.js:3 (the line has changed since)\n> three\nGoes\n\n2. b.js:4\n> two\nMoves"),
  ]);
  expect((await get({ since: true })).files).toEqual([]);
});

test("another host's agent is reviewed there", async () => {
  const [here, there] = startFleets();
  makeRepository(there).write({ "a.txt": "far\n" });
  const agent = await there.launch("api");
  await addByCommand(here, "box", there);
  const { call, get, patch, view } = reviewOf(here, "box/api");
  await view("a.txt");
  expect(await patch("a.txt")).toContain("+far");
  await call("comment", { id: "mine", path: "a.txt", line: 1, text: "Nearer" });
  expect(await get()).toMatchObject({ name: "box/api", files: [{ viewed: true }], comments: [{ id: "mine" }] });
  await expect.poll(async () => (await here.agents()).map(({ review }) => review?.unsent)).toEqual([1]);
  expect((await call("send")).delivery.agent).toBe("box/api");
  expect(await agent.prompts()).toEqual([expect.stringContaining("1. a.txt:1\n> far\nNearer")]);
});

test("at 80x24 the page marks, searches, edits and comments, and all of it outlasts the dashboard", async () => {
  const { fleet, branchOff } = startRepository();
  const odd = "it's $(touch ran).py";
  const work = (await branchOff("api")).write({
    "a.txt": LINES.replace("line 2\n", "two\n"),
    "b.ts": 'const role = "user\u202e\x1b[2J";\n',
    [odd]: `${"pass\n".repeat(60)}needle = 1\n`,
  });
  const home = new Folder(fleet, fleet.home);
  home.executable("my tools/code", 'printf "%s\\n" "$@" > "$HOME/opened"');
  const before = `VISUAL= EDITOR='"$HOME/my tools/code" --wait'`;
  const { terminal } = await openDashboard(fleet, { before });
  await terminal.shows(/api .*idle/);
  terminal.press("V");
  await terminal.shows(/0\/3 viewed.*2 \+two/s);
  terminal.press("v");
  await terminal.shows('+const role = "user‹U+202E›^[[2J";');

  terminal.press("z", "/");
  terminal.run("needle");
  await terminal.shows(/1 line in 1 file.*▌61 \+needle = 1/s);
  terminal.press("e");
  await expect
    .poll(() => existsSync(join(home.path, "opened")) && home.read("opened"))
    .toBe(`--wait\n--goto\n${work.path}/${odd}:61\n`);
  await terminal.shows("▌61 +needle");
  terminal.press("Enter");
  terminal.run("Name it");
  await terminal.shows("✎ Name it");
  await escapeFrom(terminal, "1 line in 1 file");
  await expect.poll(async () => (await fleet.agent("api").get()).review.unsent).toBe(1);
  terminal.press("C-c");
  await terminal.shows(/ready\$$/);

  work.write({ "a.txt": work.read("a.txt").replace("line 15\n", "fifteen\n"), [odd]: "import os\nneedle = 1\n" });
  await runRadar(terminal, { sign: "1 unsent" });
  terminal.press("V");
  await terminal.shows("1 updated");
  terminal.press("u");
  await terminal.shows(/since your last review.*\+fifteen/s);
  await terminal.hides("+two");
  terminal.press("f");
  terminal.run("touch");
  await terminal.shows(/2 \+needle = 1.*\n.*✎ Name it/);
  terminal.press("S", "S");
  await terminal.shows(/no changes since your last review.*Sent 1 comment to api/s);
  expect(await fleet.agent("api").prompts()).toEqual([expect.stringContaining(`${odd}:2\n> needle = 1\nName it`)]);
});

test("the end of a long file, and all of a line that is taller than the page, can be reached", async () => {
  const { fleet, branchOff } = startRepository();
  const long = Array.from({ length: 30_000 }, (_, index) => `const n${index + 1} = 0;\n`).join("");
  (await branchOff("api")).write({ "b.js": `begin ${"x".repeat(1500)} finish\n${"(".repeat(1e6)}\n`, "c.js": long });
  const { terminal } = await openDashboard(fleet, { columns: 50, rows: 20 });
  await terminal.shows(/api .*\ds/);
  terminal.press("V");
  await terminal.shows("1 +begin");
  terminal.press("-N", "32", "j");
  await terminal.shows("x finish");
  terminal.press("G");
  await terminal.shows("‹998000 more");
  terminal.press("j");
  await terminal.shows("1 +const n1 =");
  terminal.press("G");
  await terminal.shows("▌30000 +const n30000 =");
});
