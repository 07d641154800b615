// A fleet with something of everything in it, for looking at every view.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { projectFolder } from "../../src/agents/claude/transcript.ts";
import { startFleet } from "../support/fleet.ts";
import { Folder, makeRepository } from "../worktrees/repo.ts";

/** Adds to a scripted agent's transcript, as Claude Code would write it. */
export function transcriptOf(fleet, { cwd, session_id }) {
  const folder = join(fleet.home, ".claude/projects", projectFolder(cwd));
  mkdirSync(folder, { recursive: true });
  const write = (record) =>
    appendFileSync(
      join(folder, `${session_id}.jsonl`),
      `${JSON.stringify({ cwd, timestamp: new Date(), ...record })}\n`,
    );
  const reply = (content, usage) =>
    write({ type: "assistant", message: { id: crypto.randomUUID(), model: "claude-sonnet-4-5", content, usage } });
  return {
    title: (aiTitle) => write({ type: "ai-title", aiTitle }),
    asks: (content) => write({ type: "user", message: { content } }),
    says: (text, tokens) =>
      reply([{ type: "text", text }], tokens && { input_tokens: tokens, output_tokens: Math.floor(tokens / 9) }),
    calls(name, input, content, is_error = false) {
      const id = crypto.randomUUID();
      reply([{ type: "tool_use", id, name, input }]);
      write({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: id, content, is_error }] } });
    },
  };
}

const SESSION = `import { store } from "./store";

export async function refresh(token: string) {
  const session = await store.find(token);
  if (session.expiresAt < Date.now()) return null;
  return session;
}
`;
const FIXED = SESSION.replace(
  "  if (session.expiresAt < Date.now()) return null;\n",
  "  if (!session) return null;\n  // expiresAt is in seconds.\n  if (session.expiresAt * 1000 < Date.now()) return null;\n",
);
const TEST =
  'test("a fresh session survives a refresh", async () => {\n  expect(await refresh(await logIn())).not.toBeNull();\n});\n';
const ANSWER = `Sessions now survive a refresh. \`expiresAt\` is in **seconds**, and was compared with milliseconds.

- An unknown token no longer throws
- A new test covers the refresh

\`\`\`ts
if (session.expiresAt * 1000 < Date.now()) return null;
\`\`\`

| Suite | Before | After |
| --- | --- | --- |
| auth | 2 failed | 14 passed |
| checkout | 31 passed | 31 passed |`;

export async function startScene() {
  const fleet = startFleet();
  const files = {
    "src/session.ts": SESSION,
    "check.sh": "echo 'dates.test.ts: 1 failed, 13 passed'\ntest -f src/dates.ts\n",
  };
  const [shop, ledger] = ["shop", "ledger"].map((name) => makeRepository(fleet, join(fleet.home, name), files));
  await fleet.startDaemon();

  async function launch(name, { path }, prompt, worktree) {
    const workspace = path.split("/").at(-1);
    await fleet.call("radar.agent.launch", { kind: "claude", name, cwd: path, workspace, env: fleet.env, worktree });
    const agent = fleet.agent(name);
    const row = await agent.becomes({ state: "idle", session_id: expect.any(String) });
    const [transcript, folder] = [transcriptOf(fleet, row), new Folder(fleet, row.cwd)];
    return { agent, row, folder, transcript, prompt };
  }
  const all = await Promise.all([
    launch("release", shop, "Release the login fix"),
    launch("fix-login", shop, "Users are logged out on every refresh. Find out why, and fix it.", {}),
    launch("lint-sweep", shop, "Clear every lint warning", {}),
    launch("pick-store", ledger, "Set up storage for the ledger"),
  ]);
  const [release, fix, lint, store] = all;
  for (const { agent, transcript, prompt } of all) {
    await agent.order({ prompt: agent === store.agent ? "[ask]" : "[hang]" });
    transcript.asks(prompt);
  }
  release.transcript.says("The tests pass and the changelog is written. I will publish it now.", 41_000);
  store.transcript.says("There are two good ways to do this.", 12_000);
  lint.transcript.says("Starting with the unused exports.", 148_000);
  lint.folder.write({ "src/cart.ts": "export {};\n".repeat(31) });
  fix.transcript.title("Fix the logout on refresh");
  fix.transcript.says("I will start with how a session is refreshed.");
  fix.transcript.calls("Read", { file_path: "src/session.ts" }, SESSION);
  fix.transcript.calls("Bash", { command: "npm test -- auth" }, "2 failed, 11 passed", true);
  fix.transcript.calls("Edit", { file_path: "src/session.ts" }, "Edited.");
  fix.transcript.calls("Bash", { command: "npm test" }, "45 passed");
  fix.folder.write({ "src/session.ts": FIXED, "test/session.test.ts": TEST });
  fix.transcript.says(ANSWER, 76_000);
  await fix.agent.order({ finish: { last_assistant_message: ANSWER } });
  await release.agent.order({ permission: { command: "npm publish --access public", toolMs: 0 } });

  const resets_at = Math.floor(Date.now() / 1000) + 7500;
  const rate_limits = {
    five_hour: { used_percentage: 62, resets_at },
    seven_day: { used_percentage: 18, resets_at: resets_at + 3 * 86_400 },
  };
  for (const { row } of all) {
    const status = { session_id: row.session_id, context_window: { context_window_size: 200_000 }, rate_limits };
    writeFileSync(
      join(fleet.state, "status", `${row.session_id}.claude`),
      `${fleet.home}/.claude/\n${JSON.stringify(status)}\n`,
    );
  }

  const target = join(fleet.home, "parse-dates.toml");
  writeFileSync(
    target,
    `goal = "Parse every ISO date"\nagent = "claude"\nrounds = 1\n[[check]]\nname = "types"\nrun = "true"\n[[check]]\nname = "tests"\nrun = "sh check.sh"\n`,
  );
  const { run } = await fleet.ok(["run", "start", target], { cwd: ledger.path });
  await fleet.call("radar.run.wait", { run: run.id });
  await fix.agent.becomes({ state: "done", git: { files: 2 } });
  return { fleet, run, ids: { fix: fix.row.id, release: release.row.id, lint: lint.row.id }, past: fix.row.session_id };
}
