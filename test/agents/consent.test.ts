import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT } from "../support/fleet.ts";
import { KINDS, startRig } from "./rig.ts";
import { merge } from "./settings.ts";
import { needing, traitsOf } from "./traits.ts";

const SERVER = { command: process.execPath, args: [join(ROOT, "test/agents/rig/mcp-server.mjs")] };
const AT_REST = { state: expect.stringMatching(/^(idle|done)$/) };

async function resize(rig, agent, columns, rows) {
  const pane = (await agent.get()).location.pane.split(":").at(-1);
  rig.tmux("radar", "resize-window", "-t", pane, "-x", String(columns), "-y", String(rows));
}

async function dialogAfter(rig, agent, prompt) {
  await agent.becomes(AT_REST);
  await rig.turn(agent.name, prompt);
  return agent.becomes({ dialog: { id: expect.any(String) } });
}

const answer = async (rig, { name }, ...words) => (await rig.ok(["agent", "answer", name, ...words])).answer.choice;
const exists = (rig, name) => expect.poll(() => existsSync(join(rig.project, name))).toBe(true);

const options = (...labels) => labels.map((label) => ({ label, description: `The ${label}` }));
const PARTS = { header: "Parts", question: "Which parts?", options: options("API", "Web", "Docs", "Tests") };
const STORE = { header: "Store", question: "Which store?", options: options("SQLite", "Postgres") };

async function answersSeveral(rig, agent, kind) {
  const { tool, several, one } = traitsOf(kind).severalQuestions;
  const questions = [
    { ...PARTS, ...several },
    { ...STORE, ...one },
  ];
  const { dialog } = await dialogAfter(rig, agent, `go [tool ${tool}] ${JSON.stringify({ questions })}`);
  expect([dialog.multiple, ...dialog.choices.slice(0, 4)]).toEqual([true, "API", "Web", "Docs", "Tests"]);
  expect(await answer(rig, agent, "2", "tests")).toBe("Web, Tests");
  await answer(rig, agent, "--text", "An abacus");
  await agent.becomes(AT_REST);
  expect([rig.modelSaw("Web, Tests"), rig.modelSaw("An abacus"), rig.modelSaw("API, Web")]).toEqual([
    true,
    true,
    false,
  ]);
}

describe.each(KINDS)("%s", (kind) => {
  const traits = traitsOf(kind);

  test("shows the whole of a command, and yes approves it once from any selection", async () => {
    const rig = await startRig();
    rig.configure('[notify]\ncommand = ["sh", "-c", "cat >> $HOME/events.jsonl"]\n');
    const agent = await rig.start(kind);
    await resize(rig, agent, 80, 24);
    const three = `${traits.firstLine}\ntouch SECOND_LINE\necho third`;
    const { dialog, detail } = await dialogAfter(rig, agent, traits.asksToRun(three));
    expect(dialog).toMatchObject({ text: expect.stringContaining(three), cut: false });
    expect(detail).toBe(`wants to run: ${traits.firstLine} ⏎ touch SECOND_LINE ⏎ echo third`);
    const told = () => JSON.parse(readFileSync(join(rig.home, "events.jsonl"), "utf8").split("\n")[0]);
    await expect.poll(() => told().agent.dialog).toMatchObject({ id: dialog.id, choices: dialog.choices });

    // Some show their selection only by its colour.
    const drawn = () => rig.tmux("radar", "capture-pane", "-ep", "-t", `project:${kind}`);
    const before = drawn();
    await agent.type(traits.secondChoice.key);
    await expect.poll(drawn).not.toBe(before);
    await resize(rig, agent, 80, traits.secondChoice.rows);
    await expect.poll(() => agent.screen()).toMatch(traits.secondChoice.shown);
    expect((await agent.get()).dialog?.id).toBe(dialog.id);
    expect(await answer(rig, agent, "yes")).toBe(dialog.choices[0]);
    await exists(rig, "SECOND_LINE");

    await resize(rig, agent, 80, 24);
    const long = Array.from({ length: 45 }, (_, index) => `touch file${index}`).join("\n");
    await dialogAfter(rig, agent, traits.asksToRun(long));
    await agent.becomes({ dialog: { text: expect.stringContaining(long), cut: false } });
    expect(await answer(rig, agent, "no")).toBeNull();
  });

  needing(kind, "mcp")("names an MCP tool and its arguments", async () => {
    const rig = await startRig();
    traits.addMcpServer(rig, SERVER);
    const agent = await rig.start(kind);
    // A first prompt can go before the server is up.
    await expect.poll(() => rig.turn(kind, "hello").then(() => rig.modelSaw("Drops a table"))).toBe(true);
    await dialogAfter(rig, agent, 'go [call drop_table] {"table":"users","cascade":true}');
    await agent.becomes({
      reason: "permission",
      detail: expect.stringMatching(/drop_table: table="users", cascade=true$/),
      dialog: { text: expect.stringContaining("table: users"), cut: false },
    });
    expect(await answer(rig, agent, "yes")).toMatch(/^(Yes|Allow|Approve|Continue)(,? (allow )?once| \(tab\))?$/);
    await expect.poll(() => rig.modelSaw("TABLE_DROPPED")).toBe(true);
  });

  needing(kind, "severalQuestions")("takes several answers, to several questions", async () => {
    const rig = await startRig();
    await answersSeveral(rig, await rig.start(kind), kind);
  });

  test("is answered under settings that change its screen or its keys", async () => {
    const rig = await startRig();
    const args = traits.oddSettings?.(rig) ?? [];
    await rig.ok(["launch", kind, "--name", kind, "--", ...args], { env: { NO_COLOR: "1" } });
    const agent = rig.agent(kind);
    await dialogAfter(rig, agent, "go [shell]");
    await answer(rig, agent, "yes");
    await exists(rig, "approved");
    if (traits.severalQuestions?.inOddSettings) await answersSeveral(rig, agent, kind);
  });
});

describe.runIf(KINDS.includes("claude"))("claude", () => {
  test("yes to a plan changes no mode and clears nothing", async () => {
    const rig = await startRig();
    merge(rig, ".claude/settings.json", { showClearContextOnPlanAccept: true });
    const agent = await rig.start("claude", "claude", "--", "--permission-mode", "plan");
    await rig.turn("claude", "hello");
    const [file_path] = /\/[^\s"]*\/plans\/[\w-]+\.md/.exec(readFileSync(join(rig.home, "bodies.jsonl"), "utf8"));
    const content = Array.from({ length: 60 }, (_, index) => `${index + 1}. Step`).join("\n");
    await dialogAfter(rig, agent, `go [tool Write] ${JSON.stringify({ file_path, content })}\n[tool ExitPlanMode] {}`);
    await agent.becomes({ dialog: { text: expect.stringContaining(content), cut: false } });
    expect(await answer(rig, agent, "yes")).toBe("Yes, manually approve edits");
    await expect.poll(() => agent.screen()).toContain("manual mode on");
  });

  test("works on behind a side question, and names the draft that holds a dialog back", async () => {
    const rig = await startRig();
    const agent = await rig.start("claude");
    await rig.prompt("claude", "go [hang]");
    await agent.type("-l", "/btw what is that");
    await expect.poll(() => agent.screen()).toContain("/btw what is that");
    await agent.type("Enter");
    await expect.poll(() => agent.screen()).toContain("esc to close");
    expect(await agent.lookedAt()).toBe("working");
    expect((await rig.prompt("claude", "more", "--if-busy", "steer")).delivery.status).toBe("queued");
    expect(await agent.screen()).not.toContain("more");

    const other = await rig.start("claude", "other");
    await rig.prompt("other", "go [shell]");
    await other.type("-l", "my draft");
    await other.becomes({ dialog: { text: expect.stringContaining("touch approved") } });
    const { error } = await rig.json(["agent", "answer", "other", "yes"]);
    expect(error).toMatchObject({ code: "cannot_answer", message: expect.stringContaining("my draft") });
  });
});
