import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectFolder } from "../../src/agents/claude/transcript.ts";
import { RADAR } from "../support/fleet.ts";
import { append, reply } from "../usage/rig.ts";
import { CHECK, startBacklog } from "./rig.ts";

test("items are added, imported, edited, moved and removed, and bad input loses nothing", async () => {
  const { fleet, main, call, add, refusal, start } = await startBacklog();
  const cwd = main.path;
  const names = async () => (await call("list", { cwd })).items.map(({ name }) => name);
  const refused = (verb, params) => refusal(`radar.backlog.${verb}`, params);
  await add("parser");
  expect((await fleet.ok(["backlog", "add", "Accept leap days", "--after", "parser"])).item).toMatchObject({
    ...{ name: "accept-leap-days", state: "queued", after: ["parser"], run: null, cost_usd: null },
    waits_for: "parser to land",
  });
  expect(
    await Promise.all([
      refused("add", { cwd, text: "x", after: ["parsr"] }),
      refused("add", { cwd, text: "x", name: "self", after: ["self"] }),
      refused("edit", { name: "parser", text: "Changed", after: ["accept-leap-days"] }),
      refused("add", { cwd, text: "x", name: "parser" }),
      refused("add", { cwd, text: "x", agent: "/bin/sh" }),
      refused("import", { cwd, items: [{ text: "Fine" }, { text: "a\x1b", line: 7 }] }),
      refused("remove", { name: "parser" }),
      refused("retry", { name: "parser" }),
    ]),
  ).toMatchObject([
    { code: "bad_after", message: expect.stringContaining('Did you mean "parser"') },
    { code: "bad_after" },
    { code: "bad_after", message: expect.stringContaining("parser, accept-leap-days, parser") },
    { code: "name_taken" },
    { code: "bad_item" },
    { code: "bad_item", message: expect.stringContaining("line 7") },
    { code: "bad_after" },
    { code: "item_state" },
  ]);
  expect((await call("get", { name: "parser" })).item).toMatchObject({ text: "Do parser [hang]", after: [] });

  const input = "# Tonight\r\n- [ ] One\r\n  - in detail\r\n- [x] Done\r\n2. Accept leap days\r\n";
  expect(await fleet.ok(["backlog", "import", "-"], { input })).toMatchObject({
    items: [{ name: "one", text: "One\n- in detail" }],
    skipped: ["accept-leap-days"],
  });
  fleet.script(
    "gh",
    `printf %s '{"title":"It crashes","body":"Badly<!-- hidden -->\\u001b[2J","url":"https://example.com/issues/7"}'`,
  );
  expect((await fleet.ok(["backlog", "add", "--issue", "#7"])).item).toMatchObject({
    name: "issue-7",
    text: "It crashes\n\nBadly",
    source: "issue",
  });
  await call("move", { name: "issue-7", to: 1 });
  await call("move", { name: "parser", behind: "one" });
  await call("remove", { name: "accept-leap-days" });
  await fleet.killDaemon();
  await fleet.ok(["daemon", "start"]);
  expect(await names()).toEqual(["issue-7", "one", "parser"]);

  main.commit({ ".radar.toml": `${CHECK}[backlog]\nagent = "claude"\nargs = "--dangerously-skip-permissions"\n` });
  await expect(start()).rejects.toMatchObject({ code: "untrusted" });
  main.commit({ ".radar.toml": "[backlog]\n" });
  await fleet.call("radar.worktree.trust", { cwd });
  await expect(start()).rejects.toMatchObject({ code: "no_checks" });
  expect([await names(), await fleet.agents()]).toEqual([["issue-7", "one", "parser"], []]);
});

test("what passes waits for review, goes round again with comments, and lands for what comes after it", async () => {
  const { fleet, main, call, get, add, start, becomes, finish, atWork } = await startBacklog();
  for (const [name, after] of [["api"], ["broken"], ["client", ["api"]], ["held", ["broken"]]])
    await add(name, { after });
  await start();
  await finish("broken", { bad: "" });
  const [agent] = await finish("api");
  expect((await becomes("broken", "failed")).reason).toBe("after 1 round, 1 of 1 check failed: sh check.sh");
  await fleet.agent("broken").becomes({ state: "exited", failure: { seen: false } });
  expect((await get("held")).waits_for).toContain("broken, which failed");
  const { run } = await becomes("api", "review");
  await agent.becomes({ state: "done", title: "Do api [hang]", item: { name: "api", state: "review" } });
  expect((await fleet.call("radar.land", { names: ["client"] })).landings).toMatchObject([{ state: "failed" }]);

  await call("comment", { name: "api", text: "More [hang]" });
  await finish("api", { api: "second" });
  await becomes("api", { state: "review", rounds: 2, run });
  await fleet.call("radar.worktree.review", { name: "api", comments: [{ path: "api", text: "And more [hang]" }] });
  const [, folder] = await finish("api", { api: "third" });
  await becomes("api", { state: "review", rounds: 3 });

  // What was not there when it passed does not land unseen.
  folder.write({ api: "fourth" });
  expect(await fleet.json(["land", "api", "--wait"])).toMatchObject({
    status: 1,
    landings: [{ code: "work_changed" }],
  });
  await becomes("api", { state: "review", rounds: 4 });
  expect((await get("client")).state).toBe("queued");
  expect(await fleet.json(["land", "api", "--wait"])).toMatchObject({
    status: 0,
    landings: [{ name: "api", state: "landed" }],
  });
  await becomes("api", { state: "landed", commit: main.git("rev-parse", "HEAD"), worktree: null, agent: null });
  const [, next] = await atWork("client");
  expect([main.read("api"), next.read("api")]).toEqual(["fourth", "fourth"]);

  next.write({ half: "done" });
  expect(await call("reject", { name: "client" })).toMatchObject({
    item: { state: "cancelled" },
    notes: [expect.stringContaining("kept")],
  });
  expect(next.read("half")).toBe("done");
  expect((await call("stats")).stats).toMatchObject([
    { kind: "claude", runs: 2, pass_rate: 0.5, landed: 1, rounds: 5 },
  ]);
  expect((await fleet.radar(["recap"])).stdout).toContain(
    "Backlog: 1 landed (api) · 1 failed (broken) · 1 cancelled (client)",
  );
  await call("retry", { name: "broken" });
  const [, fresh] = await atWork("broken");
  expect(fresh.git("status", "--porcelain")).toBe("");
});

test("--land leaves a person what an agent asked for, and what changes a check", async () => {
  const { fleet, main, add, start, becomes, finish, atWork, get } = await startBacklog(
    'agent = "claude"\nparallel = 3',
  );
  for (const name of ["plain", "cheat"]) await add(name);
  await start(true);
  const [agent] = await atWork("plain");
  const radar = `${process.execPath} ${RADAR}`;
  await agent.order({
    run: `${radar} tool backlog_add 'Extra [hang]'; ${radar} backlog start --land --json > ${main.path}/.git/said`,
  });
  await expect.poll(() => main.read(".git/said")).toContain("not_permitted");
  await finish("extra-hang");
  await finish("cheat", { "check.sh": "true\n" });
  await becomes("extra-hang", { state: "review", source: "agent", added_by: "plain" });
  await becomes("cheat", { state: "review", needs_review: [expect.stringContaining("check.sh")] });
  await finish("plain");
  await becomes("plain", "landed");
  expect([main.git("ls-files").split("\n"), main.read("check.sh")]).toEqual([
    [".radar.toml", "check.sh", "plain"],
    "test ! -f bad\n",
  ]);
  expect([(await get("cheat")).state, main.git("log", "-1", "--format=%s")]).toEqual(["review", "Do plain [hang]"]);

  await fleet.call("radar.worktree.finish", { name: "extra-hang" });
  await becomes("extra-hang", { state: "landed", commit: main.git("rev-parse", "HEAD") });
});

test("what goes back to an agent from the queue keeps to protect, to a review and to a pause", async () => {
  const { fleet, main, call, add, start, becomes, finish, atWork } = await startBacklog(
    'agent = "claude"\nrounds = 1\nparallel = 4\nprotect = ["frozen"]',
    { "check.sh": 'test -f clash && test -f base && { echo "[hang]"; exit 1; }; true\n', frozen: "" },
  );
  const issue = { number: 1, url: "https://example.com/issues/1" };
  for (const name of ["thaws", "paused", "rejected"]) await add(name);
  await add("foreign", { issue });
  await start(true);
  const returned = async (name) => {
    const agent = fleet.agent(name);
    await agent.becomes({ state: "working", landing: { state: "returned" } });
    return async (folder, files) => {
      rmSync(join(folder.write(files).path, "clash"));
      await agent.order({ finish: {} });
    };
  };
  for (const name of ["thaws", "paused", "rejected", "foreign"]) await atWork(name);
  const tip = main.commit({ base: "" });
  const folders = {};
  for (const name of ["thaws", "paused", "foreign"]) [, folders[name]] = await finish(name, { clash: "" });

  await (await returned("thaws"))(folders.thaws, { frozen: "thawed" });
  await becomes("thaws", { state: "failed", reason: expect.stringContaining("protected paths: frozen") });

  await becomes("foreign", "review");
  await fleet.call("radar.land", { names: ["foreign"], env: fleet.env });
  await (await returned("foreign"))(folders.foreign, { unseen: "" });
  await becomes("foreign", { state: "review", rounds: 2 });

  // An agent brings back what a person has rejected, and prompts another item's agent.
  const fix = await returned("paused");
  await call("reject", { name: "rejected" });
  await call("pause", { cwd: main.path });
  await fix(folders.paused, { late: "" });
  await becomes("paused", { state: "review", rounds: 2, needs_review: [] });
  await fleet.agent("foreign").order({ run: "radar backlog retry rejected; radar agent prompt paused 'Also [hang]'" });
  await becomes("rejected", { state: "queued", source: "agent", added_by: "foreign" });
  await becomes("paused", { state: "running", source: "agent" });
  expect(main.git("rev-parse", "HEAD")).toBe(tip);
}, 180_000);

test("a blocked item gives up its place, and one at a usage limit goes to the next on the list", async () => {
  const agents = '[{ kind = "claude", model = "one" }, { kind = "claude", model = "two" }]';
  const { fleet, add, start, becomes, atWork, get, finish } = await startBacklog(
    `agent = ${agents}\nparallel = 1\nmax_blocked = 1`,
  );
  await add("asks", { text: "Ask [shell]" });
  await add("limited");
  await add("last");
  await start();
  await becomes("asks", { state: "running", waits_for: expect.stringContaining("blocked: permission") });
  const [first, folder] = await atWork("limited");
  const { run, agent: id } = await get("limited");
  expect((await get("last")).waits_for).toContain("1 at a time");
  folder.write({ half: "" });
  await fleet.call("radar.agent.interrupt", { agent: first.name });
  await first.order({ prompt: "[limit]" });
  await becomes("limited", { run, agent: expect.not.stringContaining(id) });
  const [second] = await finish("limited");
  await becomes("limited", { state: "review", rounds: 1, changes: { files: 2 } });
  expect(await second.prompts()).toEqual([expect.stringMatching(/Do limited.*sh check.sh.*met a usage limit/s)]);
  expect([(await first.get()).state, (await fleet.agent("asks").get()).reason]).toEqual(["exited", "permission"]);
  expect((await second.log("start"))[0].args).toContain("two");
  expect((await (await atWork("last"))[0].log("start"))[0].args).toContain("two");
});

test("a check that hangs or fails on the branch itself is named, and a branch that is deleted holds the queue", async () => {
  const checks = '[[check]]\nname = "hangs"\nrun = "sleep 600"\ntimeout = 0.2';
  const { main, add, start, becomes, finish } = await startBacklog(
    `agent = "claude"\nrounds = 1\nparallel = 1\n${checks}`,
    { bad: "" },
  );
  for (const name of ["first", "second"]) await add(name);
  await start(true);
  const tip = main.git("rev-parse", "HEAD");
  main.git("checkout", "--quiet", "--detach");
  main.git("branch", "-D", "main");
  await finish("first");
  expect((await becomes("first", "failed")).reason).toContain(
    "Failing already on main, without its work: sh check.sh, hangs",
  );
  await becomes("second", { state: "queued", waits_for: expect.stringContaining("main") });
  main.git("branch", "main", tip);
  await add("third");
  await becomes("second", "running");
});

test("nothing starts once the budget is spent, until a person starts it anew", async () => {
  const { fleet, call, add, start, becomes, atWork, finish } = await startBacklog(
    'agent = "claude"\nparallel = 1\nbudget = 1.5',
  );
  fleet.configure('[prices]\n"own-1" = { input = 1000, output = 0 }\n');
  await fleet.call("radar.daemon.reload");
  for (const name of ["dear", "next"]) await add(name);
  await start();
  const { session_id, cwd, budget } = await (await atWork("dear"))[0].get();
  expect(budget).toMatchObject({ usd: 1.5, owner: "the backlog of project" });
  const replies = [1, 2].map(() => reply(Date.now(), {}, { model: "own-1" }));
  append(join(fleet.home, ".claude/projects", projectFolder(cwd), `${session_id}.jsonl`), ...replies);
  await finish("dear");
  await becomes("dear", { state: "review", cost_usd: 2 });
  await becomes("next", { state: "queued", waits_for: expect.stringContaining("$2.00 of $1.50 is spent") });
  await call("comment", { name: "dear", text: "More [hang]" });
  await fleet.agent("dear").becomes({ reason: "budget" });
  await start();
  await fleet.agent("dear").becomes({ state: "working", budget: { usd: 3.5, exceeded: false } });
  await becomes("next", "running");
  expect((await call("list")).backlogs).toMatchObject([{ spent_usd: 0 }]);
});
