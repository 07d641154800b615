import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";
import { write } from "./settings.ts";
import { needing, traitsOf, underWay } from "./traits.ts";

describe.each(KINDS)("%s", (kind) => {
  const traits = traitsOf(kind);

  test("is shown in the right state through turns, dialogs, Esc and errors", async () => {
    const rig = await startRig();
    const agent = await rig.start(kind);
    expect(await agent.get()).toMatchObject({ kind, state: "idle", turn: 0 });
    const { statesOf } = await rig.subscribe();
    /** The states that it goes through, from rest to rest. */
    const story = async (steps) => {
      await rig.call("radar.agent.dismiss", { agent: kind });
      await expect.poll(() => statesOf(kind).at(-1)).toBe("idle");
      const before = statesOf(kind).length;
      await steps();
      await expect.poll(() => statesOf(kind).at(-1)).toBe(await agent.lookedAt());
      return statesOf(kind).slice(before).join(" ");
    };
    const blockedOn = async (prompt, reason, detail) => {
      await rig.prompt(kind, prompt);
      await agent.becomes({
        state: "blocked",
        reason,
        detail: expect.stringContaining(detail),
        dialog: { id: expect.any(String) },
      });
    };

    expect(await story(() => rig.turn(kind, "Explain in steps [slow]"))).toBe("working done");
    expect(await agent.get()).toMatchObject({ turn: 1, model: expect.any(String), session_id: expect.any(String) });

    const approval = await story(async () => {
      await blockedOn("Create the marker [shell]", "permission", "touch approved");
      await rig.ok(["agent", "answer", kind, "yes"]);
      await agent.becomes("done");
    });
    expect(approval).toMatch(/^working blocked (working )?done$/);
    expect(rig.approved()).toBe(true);
    rmSync(join(rig.project, "approved"));

    // A turn that is over after a denial has not finished.
    const { afterDenial } = traits;
    const denial = await story(async () => {
      await blockedOn("Create it again [shell]", "permission", "touch approved");
      await rig.ok(["agent", "answer", kind, "no"]);
      await agent.becomes(afterDenial);
    });
    expect(denial).toMatch(new RegExp(`^working blocked (working )?${afterDenial}$`));
    expect(rig.approved()).toBe(false);

    const escaped = await story(async () => {
      await rig.prompt(kind, "Explain again [slow]");
      await expect.poll(async () => (await agent.screen()).split("Explain again").at(-1)).toContain(underWay(kind));
      await rig.ok(["agent", "interrupt", kind]);
      await agent.becomes("idle");
    });
    expect(escaped).toBe("working idle");

    expect(await story(() => rig.turn(kind, "Show a dialog [tricky]"))).toBe("working done");

    if (traits.asksQuestions) {
      const question = await story(async () => {
        await blockedOn("Pick one [ask]", "question", "Which database");
        await rig.ok(["agent", "answer", kind, "Postgres"]);
        await agent.becomes("done");
      });
      expect(question).toMatch(/^working blocked (working )?done$/);
    }

    expect(await story(() => rig.turn(kind, "Fail please [err400]"))).toBe("working done");
    expect(await agent.get()).toMatchObject({
      reason: "error",
      detail: expect.stringContaining("mock error 400"),
      turn: traits.asksQuestions ? 7 : 6,
    });

    if (traits.hasSubagents) {
      const delegation = await story(async () => {
        await rig.turn(kind, "Delegate this [sub]");
        expect(rig.modelSaw("Step 16 of the slow answer.") && rig.prompts().includes("Survey the project [slow]")).toBe(
          true,
        );
      });
      expect(delegation).toBe("working done");
    }

    if (!traits.retries) return;
    const retrying = await story(async () => {
      await rig.prompt(kind, "Try this [err500]");
      await expect
        .poll(() => rig.prompts().filter((prompt) => prompt === "Try this [err500]").length)
        .toBeGreaterThan(1);
    });
    expect(retrying).toBe("working");
  });

  test("is read right at 50 columns, with a picker open", async () => {
    const rig = await startRig();
    const agent = await rig.start(kind);
    rig.tmux("radar", "resize-window", "-t", `project:${kind}`, "-x", "50", "-y", "20");
    expect((await rig.turn(kind, "Create the marker [shell]")).wait).toMatchObject({
      state: "blocked",
      reason: "permission",
    });
    await rig.ok(["agent", "answer", kind, "1"]);
    await agent.becomes("done");
    expect(rig.approved()).toBe(true);

    if (!traits.modelPicker) return;
    const picker = await rig.prompt(kind, traits.modelPicker, "--as-command");
    // It queues for a moment if the screen still shows the last turn.
    const receipt = async () => (await rig.call("radar.op.get", { id: picker.delivery.id })).operation.delivery.status;
    await expect.poll(receipt).toBe("observed");
    await agent.becomes({ state: "blocked", reason: "dialog" });
    expect((await rig.prompt(kind, "not now")).delivery.status).toBe("refused");
    await rig.ok(["agent", "answer", kind, "cancel"]);
    await agent.becomes({ state: expect.stringMatching(/^(idle|done)$/), turn: 1 });
  });

  needing(kind, "trust")("holds its first prompt through the trust dialog of a new folder", async () => {
    const rig = await startRig();
    const folder = join(rig.home, "other");
    const files = { ".git/HEAD": "ref: refs/heads/main\n", ...traits.trustFiles };
    for (const [path, text] of Object.entries(files)) write(rig, join("other", path), text);
    const agent = await rig.start(kind, kind, "--cwd", folder, "--prompt", "first words");
    const { dialog } = await agent.becomes({
      state: "blocked",
      reason: "trust",
      queued: 1,
      dialog: { id: expect.any(String) },
    });
    expect(rig.prompts()).toEqual([]);
    await rig.ok([
      "agent",
      "answer",
      kind,
      String(dialog.choices.findIndex((label) => /^(Yes|Trust)/.test(label)) + 1),
    ]);
    await agent.becomes({ state: "done", queued: 0 });
    expect(rig.prompts()).toEqual(["first words"]);
  });
});

test.runIf(KINDS.includes("claude"))(
  "claude keeps the user's own hooks and --settings, and counts a background command",
  async () => {
    const rig = await startRig();
    const marks = join(rig.home, "marks");
    const hooks = (word) => ({ Stop: [{ hooks: [{ type: "command", command: `echo ${word} >> ${marks}` }] }] });
    const own = join(rig.home, ".claude/settings.json");
    writeFileSync(own, JSON.stringify({ ...JSON.parse(readFileSync(own, "utf8")), hooks: hooks("file") }));
    const agent = await rig.start("claude", "claude", "--", "--settings", JSON.stringify({ hooks: hooks("flag") }));
    expect(await rig.turn("claude", "Start a server [bg]")).toMatchObject({
      delivery: { status: "accepted" },
      wait: { state: "done" },
    });
    await agent.becomes({ state: "done", background: 1, turn: 1 });
    await expect.poll(() => readFileSync(marks, "utf8").trim().split("\n").sort()).toEqual(["file", "flag"]);
  },
);
