// The kinds that open no conversation by its id, and whose records name no process.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";
import { has, traitsOf } from "./traits.ts";

const UNRESUMABLE = KINDS.filter((kind) => !has(kind, "resume"));

test.for(UNRESUMABLE)("two of %s in one directory keep their own conversations, and none is resumed", async (kind) => {
  const rig = await startRig();
  const [a, b] = [await rig.start(kind, "a"), await rig.start(kind, "b")];
  const promptsOf = async (agent) => {
    const { stdout } = await rig.radar(["history", "show", agent.name]);
    return stdout.match(/same words|\w+ alone/g);
  };
  mkdirSync(join(rig.home, "other"));
  const far = await rig.start(kind, "far", "--cwd", join(rig.home, "other"));
  await rig.turn("far", "same words");
  await Promise.all([rig.turn("a", "same words"), rig.turn("b", "same words")]);
  const ids = await Promise.all([a, b, far].map(async (agent) => (await agent.get()).session_id));
  expect(new Set([...ids, null]).size).toBe(4);
  await rig.ok(["stop", "far"]);
  await rig.turn("b", "b alone");
  await rig.turn("a", "a alone");
  expect([await promptsOf(a), await promptsOf(b)]).toEqual([
    ["same words", "a alone"],
    ["same words", "b alone"],
  ]);

  const { session_id: first } = await a.get();
  const { newConversation } = traitsOf(kind);
  if (newConversation) await rig.prompt("a", newConversation, "--as-command");
  else await a.type("C-n");
  await a.type("-l", "typed alone [after 3000]");
  await expect.poll(() => a.screen()).toContain("typed alone");
  await a.type("Enter");
  await expect.poll(() => promptsOf(a)).toEqual(["typed alone"]);
  await a.becomes({ state: "done", turn: 3 });

  const refusal = async (...words) => (await rig.json(words)).error;
  const named = expect.stringContaining(`conversation of ${kind}`);
  expect(await refusal("restart", "b")).toMatchObject({ code: "cannot_resume", message: named });
  expect(await refusal("agent", "fork", "b")).toMatchObject({ code: "cannot_fork", message: named });
  expect(await refusal("history", "resume", first)).toMatchObject({ code: "cannot_resume", message: named });
  expect(JSON.stringify(await rig.json(["agent", "sleep", "b"]))).toContain(`cannot resume a conversation of ${kind}`);

  await rig.killDaemon();
  await rig.startDaemon();
  expect(await rig.turn("b", "again alone")).toMatchObject({ delivery: { status: "accepted", turn: 3 } });
  await rig.killDaemon();
  await rig.killServer("radar");
  await rig.startDaemon();
  await b.becomes({ state: "lost", recoverable: false });
  expect(JSON.stringify(await rig.json(["start", "--all"]))).toContain("b cannot be resumed");
  await rig.ok(["start", "b", "--fresh"]);
  await rig.turn("b", "fresh alone");
  expect([rig.requests().at(-1).earlier, await promptsOf(b)]).toEqual([[], ["fresh alone"]]);
});

test.for(UNRESUMABLE)("%s gets 500 lines whole, with the signs that it would rewrite", async (kind) => {
  const rig = await startRig();
  await rig.start(kind);
  const text = Array.from({ length: 500 }, (_, line) => `line ${line}: kill $$ and keep $& $' $\` $1`).join("\n");
  expect((await rig.turn(kind, text)).delivery.status).toBe("accepted");
  expect(rig.prompts().map((prompt) => prompt.trimEnd())).toEqual([text]);
});

test.runIf(KINDS.includes("crush"))(
  "crush's data, where it keeps that by default, is no part of a worktree's work",
  async () => {
    const rig = await startRig();
    const settings = join(rig.home, ".config/crush/crush.json");
    writeFileSync(settings, readFileSync(settings, "utf8").replace(/"data_directory": "[^"]*",/, ""));
    writeFileSync(join(rig.project, "code.c"), "int x;\n");
    const git = (cwd, ...args) =>
      String(execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd }));
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "First"],
    ])
      git(rig.project, ...args);

    const agent = await rig.start("crush", "crush", "--worktree", "--prompt", "hello");
    await agent.becomes({ state: "blocked", detail: "Would you like to initialize this project?", queued: 1 });
    await rig.ok(["agent", "answer", "crush", "Nope"]);
    const { cwd } = await agent.becomes({ state: "done", session_id: expect.any(String) });
    expect((await rig.radar(["history", "show", "crush"])).stdout).toContain("PONG");
    expect(existsSync(join(cwd, ".crush/crush.db"))).toBe(true);
    expect(git(cwd, "add", "--all", "--dry-run")).toBe("");
    expect(JSON.stringify(await rig.ok(["worktree", "diff", "crush"]))).not.toContain(".crush");
    await rig.ok(["stop", "crush"]);
    await rig.ok(["worktree", "remove", "crush"]);
    expect(existsSync(cwd)).toBe(false);
  },
);
