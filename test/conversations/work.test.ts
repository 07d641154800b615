import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectFolder } from "../../src/agents/claude/transcript.ts";
import { startFleet } from "../support/fleet.ts";

const NOTHING = { title: null, last_prompt: null, last_answer: null, plan: null };
const turn = (fleet, name, text) => fleet.json(["agent", "prompt", name, text, "--wait"]);
const textOf = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");

test.each(["hooks", "status,messages", "hooks,status,messages"])(
  "by %s, a row has its prompt and answer, and never an old answer",
  async (witnesses) => {
    const fleet = startFleet();
    const agent = await fleet.launch("api", { witnesses });
    await agent.becomes({ state: "idle", ...NOTHING });
    await turn(fleet, "api", "Fix the\nlogin");
    await agent.becomes({ title: "Fix the login", last_prompt: "Fix the login", last_answer: "PONG" });
    await turn(fleet, "api", `[error 50] ${"😀".repeat(150)}`);
    await agent.becomes({ title: "Fix the login", last_prompt: `[error 50] ${"😀".repeat(94)}…`, last_answer: null });
    await fleet.ok(["agent", "prompt", "api", "/clear", "--as-command"]);
    await agent.becomes(NOTHING);
  },
);

test("the title and the plan follow the transcript, and outlast it, the agent and the daemon", async () => {
  const fleet = startFleet();
  const home = join(fleet.home, "other-account");
  const agent = await fleet.launch("api", { witnesses: "status,messages", env: { CLAUDE_CONFIG_DIR: home } });
  await turn(fleet, "api", "Fix the login");
  const { session_id } = (await fleet.ok(["agent", "get", "api"])).agent;
  const tasks = join(home, "tasks", session_id);
  mkdirSync(tasks, { recursive: true });
  for (const [id, status] of Object.entries({ 2: "completed", 9: "in_progress", 10: "pending", 11: "deleted" }))
    writeFileSync(join(tasks, `${id}.json`), JSON.stringify({ subject: `Step ${id}`, status }));
  const transcript = join(home, "projects", projectFolder(fleet.project), `${session_id}.jsonl`);
  appendFileSync(transcript, '{"type":"ai-title","aiTitle":"Login \\u001b[31mrepair"}\n');
  const work = { title: "Login [31mrepair", last_answer: "PONG", plan: { done: 1, total: 3, current: "Step 9" } };
  await agent.becomes(work);
  expect((await fleet.radar(["agent", "get", "api"])).stdout).toMatch(
    /last prompt +Fix the login\nlast answer +PONG\nplan +1\/3 Step 9/,
  );

  await fleet.ok(["stop", "api"]);
  await fleet.killDaemon();
  rmSync(home, { recursive: true });
  expect((await fleet.ok(["agent", "get", "api"])).agent).toMatchObject({ state: "exited", ...work });
});

test("ls, the row, the inbox, the desktop's notice and notify.command say what finished", async () => {
  const fleet = startFleet();
  const events = join(fleet.home, "events");
  fleet.configure(`[notify]\ndesktop = true\ncommand = ["${fleet.script("notified", `cat >> ${events}`)}"]\n`);
  await fleet.launch("api");
  await fleet.ok(["agent", "prompt", "api", "Fix <the> login"]);
  await expect
    .poll(() => textOf(join(fleet.home, "desktop.log")))
    .toContain("api is done &gt; Fix &lt;the&gt; login|PONG");
  await expect.poll(() => textOf(events)).toMatch(/"last_prompt":"Fix <the> login","last_answer":"PONG"/);
  expect((await fleet.radar(["ls"])).stdout).toMatch(/api +claude +done .* Fix <the> login · PONG/);
  const terminal = await fleet.openTerminal();
  terminal.run("radar");
  await terminal.shows(/api +done.*\n│. +PONG/);
  terminal.press("I");
  await terminal.shows(/> Fix <the> login +│\n│ PONG/);
});
