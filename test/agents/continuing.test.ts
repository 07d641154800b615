import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { kindNamed } from "../../src/agents/kinds.ts";
import { shellQuote } from "../../src/system/programs.ts";
import { Folder, makeRepository } from "../worktrees/repo.ts";
import { KINDS, startRig } from "./rig.ts";
import { has, needing, traitsOf } from "./traits.ts";

const earlier = (rig) =>
  rig
    .requests()
    .at(-1)
    .earlier.map((text) => text.trim());

async function trust(rig, name) {
  if ((await rig.agent(name).get()).reason !== "trust") return;
  const { dialog } = await rig.agent(name).becomes({ dialog: {} });
  const choice = dialog.choices.findIndex((label) => /^(Yes|Trust)/.test(label));
  await rig.ok(["agent", "answer", name, String(choice + 1)]);
  await rig.agent(name).becomes("idle");
}

/** The agent must ask first: a copy has no more leave than its original. */
async function touchApproved(rig, name) {
  await rig.turn(name, "mine [shell]");
  await rig.agent(name).becomes({ state: "blocked", reason: "permission", dialog: {} });
  await rig.ok(["agent", "answer", name, "1"]);
  await rig.agent(name).becomes("done");
}

describe.each(KINDS)("%s", (kind) => {
  const traits = traitsOf(kind);

  needing(kind, "forkElsewhere")(
    "a fork remembers, also after a restart with no turn, and writes in its own worktree",
    async () => {
      const rig = await startRig();
      const main = makeRepository(rig);
      const original = await rig.start(kind, "a", "--model", traits.forkModel ?? traits.otherModel);
      await rig.turn("a", "the word is walrus");
      // It is in the middle of a turn, with a call that has no result yet.
      await rig.turn("a", "[shell]");
      const { session_id, pid } = await original.becomes({ state: "blocked", dialog: {} });
      main.write({ "draft.txt": "unsaved\n" });

      const { agent } = await rig.ok(["agent", "fork", "a", "--name", "b", "--worktree"]);
      const copy = new Folder(rig, agent.cwd);
      expect([copy.read("draft.txt"), rig.requests().length]).toEqual(["unsaved\n", 2]);
      expect(agent.session_id).not.toBe(session_id);
      await trust(rig, "b");
      expect((await rig.ok(["restart", "b"])).agent).toMatchObject({ session_id: agent.session_id, state: "idle" });

      await touchApproved(rig, "b");
      expect(earlier(rig)[0]).toBe("the word is walrus");
      const lines = readFileSync(join(rig.home, "bodies.jsonl"), "utf8").split("\n");
      const { path, body } = JSON.parse(
        lines.findLast((line) => line.includes("mine [shell]") && line.includes('"tools"')),
      );
      expect(body.model ?? path).toMatch(/mock-2|flash/);
      expect([existsSync(join(copy.path, "approved")), existsSync(join(main.path, "approved"))]).toEqual([true, false]);
      expect((await rig.ok(["worktree", "diff", "b"])).diff.files.map(({ path }) => path)).toEqual([
        "approved",
        "draft.txt",
      ]);

      expect(await original.get()).toMatchObject({ state: "blocked", session_id, pid });
      await rig.ok(["restart", "a"]);
      await rig.turn("a", "still here");
      expect(earlier(rig).join()).toMatch(/walrus/);
      expect(earlier(rig).join()).not.toMatch(/mine \[shell/);
    },
  );

  needing(kind, "fork")(
    "a fork in the same directory takes its prompt, and one that cannot start is not kept",
    async () => {
      const rig = await startRig();
      await rig.start(kind, "a");
      await rig.turn("a", "first");
      await rig.ok(["agent", "fork", "a", "--prompt", "second"]);
      await rig.agent("a-fork").becomes({ state: "done", last_prompt: "second" });
      expect(earlier(rig)).toEqual(["first"]);
      await rig.ok(["stop", "a-fork"]);

      const program = join(rig.bin, kind);
      rig.script(kind, `[ -t 0 ] && exit 3\nexec bash -c ${shellQuote(readFileSync(program, "utf8"))} ${kind} "$@"`);
      const { error } = await rig.json(["agent", "fork", "a", "--name", "broken"]);
      expect(error.code).toBe("agent_exited");
      const { discard } = await kindNamed(kind).fork();
      expect(error.message.includes("stays among")).toBe(!discard);
      expect((await rig.agents()).map(({ name }) => name).sort()).toEqual(["a", "a-fork"]);
      await rig.turn("a", "third");
      expect(earlier(rig)).toEqual(["first"]);
    },
  );

  needing(
    kind,
    "resume",
    "transcripts",
  )("a forgotten conversation is resumed once, and as a copy when its directory has gone", async () => {
    const rig = await startRig();
    const agent = await rig.start(kind, "a");
    await rig.turn("a", "the word is walrus");
    const { session_id } = await agent.get();
    await rig.ok(["stop", "a"]);
    await rig.ok(["agent", "forget", "a"]);

    const resume = (...flags) => rig.json(["history", "resume", session_id, ...flags], { cwd: rig.home });
    const both = await Promise.all([resume(), resume()]);
    expect(both.map(({ how }) => how).sort()).toEqual(["launched", "running"]);
    expect(await rig.agents()).toMatchObject([{ name: kind, cwd: realpathSync(rig.project), session_id }]);
    await rig.turn(kind, "again");
    expect(earlier(rig)).toEqual(["the word is walrus"]);

    if (!has(kind, "forkElsewhere")) return;
    await rig.ok(["stop", kind]);
    const elsewhere = join(rig.home, "elsewhere");
    mkdirSync(elsewhere);
    rmSync(rig.project, { recursive: true });
    expect((await resume()).error.code).toBe("no_such_directory");
    expect((await resume("--cwd", elsewhere, "--name", "moved")).agent.cwd).toBe(elsewhere);
    mkdirSync(rig.project);
    await trust(rig, "moved");
    await touchApproved(rig, "moved");
    expect([earlier(rig), existsSync(join(elsewhere, "approved"))]).toEqual([["the word is walrus", "again"], true]);
  });

  needing(kind, "transcripts")(
    "its work is handed to another kind while it is blocked, and it can still be resumed",
    async () => {
      const rig = await startRig();
      const main = makeRepository(rig, rig.project, { "check.sh": "echo two tests broke >&2; exit 1\n" });
      const other = KINDS[(KINDS.indexOf(kind) + 1) % KINDS.length];
      await rig.start(kind, "old");
      await rig.turn("old", "the word is walrus");
      // An agent with a sandbox runs it there, unasked.
      if ((await rig.turn("old", "[sh sh check.sh]")).wait.state === "blocked")
        await rig.ok(["agent", "answer", "old", "1"]);
      await rig.agent("old").becomes("done");
      main.write({ "half.txt": "done\n" });
      await rig.prompt("old", "[after 1500] [shell]");
      const { delivery } = await rig.prompt("old", "and then this");
      await rig.agent("old").becomes({ state: "blocked", queued: 1 });

      const { briefing } = await rig.ok(["agent", "handoff", "old", other, "--dry-run"]);
      expect(briefing).toMatch(/walrus.*added: half\.txt.*Command: sh check\.sh.*two tests broke/s);
      const handed = await rig.ok(["agent", "handoff", "old", other, "--name", "new"]);
      expect(handed).toMatchObject({ agent: { kind: other }, from: { state: "exited", queued: 0 }, pending: false });
      // The briefing quotes the tag, so the mock asks the new agent to run the same command.
      await rig.agent("new").becomes({ state: "blocked", dialog: {} });
      await rig.ok(["agent", "answer", "new", "1"]);
      await expect
        .poll(() =>
          rig
            .prompts()
            .slice(3)
            .map((text) => text.trim()),
        )
        .toEqual([expect.stringMatching(/taking over.*walrus.*two tests broke/s), "and then this"]);
      await expect
        .poll(async () => (await rig.ok(["op", "get", delivery.id])).operation)
        .toMatchObject({ outcome: "completed", target: "new" });

      if (!has(kind, "resume")) return;
      await rig.ok(["start", "old"]);
      await rig.turn("old", "back again");
      // The new agent may have asked the model something since.
      const resumed = rig.requests().findLast(({ prompt }) => prompt.includes("back again"));
      expect(resumed.earlier[0].trim()).toBe("the word is walrus");
    },
  );
});

test.runIf(KINDS.includes("pi"))("a conversation that a Pi has open outside any pane is not opened again", async () => {
  const rig = await startRig();
  await rig.startDaemon();
  const terminal = await rig.openTerminal();
  const conversations = async () => (await rig.ok(["history", "list"])).conversations;
  terminal.run(`cd ${rig.project}; pi -p older; pi newer`);
  await expect.poll(conversations).toHaveLength(2);
  const [newer, older] = await conversations();
  expect((await rig.json(["history", "resume", newer.id])).error).toMatchObject({ code: "already_running" });
  expect((await rig.ok(["history", "resume", older.id])).how).toBe("launched");
  await rig.turn("pi", "written later");
  expect((await rig.json(["history", "resume", newer.id])).error).toMatchObject({ code: "already_running" });
});
