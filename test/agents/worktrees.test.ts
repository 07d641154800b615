import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeRepository } from "../worktrees/repo.ts";
import { KINDS, startRig } from "./rig.ts";
import { needing, traitsOf } from "./traits.ts";

/** Waits for a Run's verdict, and meanwhile answers each dialog as its user would. */
async function attend(rig, id) {
  const over = async () => {
    const { run } = await rig.ok(["run", "get", id]);
    for (const { name, dialog } of (await rig.ok(["ls"])).agents) {
      const choice = Math.max(0, dialog?.choices.findIndex((label) => label.startsWith("Trust parent")) ?? 0) + 1;
      if (dialog) await rig.radar(["agent", "answer", name, String(choice), "--dialog", dialog.id]);
    }
    return run.ended_at ? "ended" : run.progress;
  };
  await expect.poll(over, { timeout: 150_000, interval: 500 }).toBe("ended");
  return rig.json(["run", "wait", id]);
}

function target(rig, toml) {
  writeFileSync(join(rig.home, "target.toml"), toml);
  return join(rig.home, "target.toml");
}

/** No answer holds for other worktrees, so Radar must not say that one does. */
async function asksInEach(rig, kind) {
  for (const name of ["first", "second"]) {
    const agent = await rig.start(kind, name, "--worktree", "--prompt", name);
    const { dialog, detail } = await agent.becomes({ state: "blocked", reason: "trust", queued: 1, dialog: {} });
    expect(detail).not.toContain("once");
    await rig.ok(["agent", "answer", name, String(dialog.choices.findIndex((label) => /^Trust/.test(label)) + 1)]);
    await agent.becomes("done");
  }
  expect(rig.prompts()).toEqual(["first", "second"]);
}

describe.each(KINDS)("%s", (kind) => {
  const traits = traitsOf(kind);

  test("a Run fails its check, sends the failure, passes and is accepted", async () => {
    const rig = await startRig();
    // The tag in the failure is what makes the mock write the file.
    const main = makeRepository(rig, rig.project, {
      "check.sh": 'test -f edited.txt || { echo "edited.txt is missing [edit]"; exit 1; }\n',
    });
    const file = target(
      rig,
      `goal = "Make the check pass"\nagent = "${kind}"\nrounds = 3\n\n[[check]]\nrun = "sh check.sh"\n`,
    );
    const { status, run } = await attend(rig, (await rig.ok(["run", "start", file])).run.id);
    expect([status, run.attempts[0].rounds]).toMatchObject([0, [{ passed: false }, { passed: true }]]);
    expect(rig.prompts()).toEqual([
      expect.stringContaining("Make the check pass"),
      expect.stringContaining("edited.txt is missing"),
    ]);

    const { version } = (await rig.ok(["run", "accept", run.id])).run;
    expect(main.git("show", `${version.ref}:edited.txt`)).toBe("written by the mock");
    await rig.ok(["worktree", "merge", run.attempts[0].draft.name]);
    expect(main.read("edited.txt")).toBe("written by the mock\n");
  });

  test("a prompt that a crash left in the input box is erased, and reaches the model once", async () => {
    const rig = await startRig();
    makeRepository(rig);
    const goal = Array.from({ length: 12 }, (_, index) => `Step ${index + 1} of the goal.`).join("\\n");
    // This installation's daemon dies as soon as its first paste has gone in.
    const crash = `mkdir "$HOME/crashed" 2>/dev/null && kill -9 "$(sed 's/.*"pid": *\\([0-9]*\\).*/\\1/' ${rig.state}/daemon.json)"`;
    rig.script("crash", `${crash}; true`);
    await rig.ok(["workspace", "create", "spare"]);
    const file = target(rig, `goal = "${goal}"\nagent = "${kind}"\nrounds = 1\n[[check]]\nrun = "true"\n`);
    rig.tmux("radar", "set-hook", "-g", "after-paste-buffer", `run-shell ${join(rig.bin, "crash")}`);
    const { run } = await rig.ok(["run", "start", file]);
    const waited = rig.json(["run", "wait", run.id]);
    await attend(rig, run.id);
    expect((await waited).run.reason).toContain("the checks pass");
    expect(rig.prompts()).toEqual([expect.stringMatching(/^The goal:\nStep 1 of/)]);
    expect(existsSync(join(rig.home, "crashed"))).toBe(traits.takesPastes);
    expect(rig.prompts()[0].match(/Step 1 of/g)).toHaveLength(1);
  });

  needing(kind, "trust")("trust carries over to a worktree, or is asked for once", async () => {
    const rig = await startRig();
    const files = { "a.txt": "a\n", ...traits.trustFiles };
    makeRepository(rig, rig.project, files);
    const stranger = makeRepository(rig, join(rig.home, "stranger"), files);
    const byPath = traits.trust === "path";
    if (traits.trust === "each") return asksInEach(rig, kind);
    if (!byPath) expect((await (await rig.start(kind, "known", "--worktree")).get()).state).toBe("idle");

    const where = ["--worktree", "--cwd", byPath ? rig.project : stranger.path];
    const first = await rig.start(kind, "first", ...where, "--prompt", "held until trusted");
    const { dialog, detail } = await first.becomes({ state: "blocked", reason: "trust", queued: 1, dialog: {} });
    expect(detail).toContain(byPath ? 'Choose "Trust parent folder" once' : "Trust it once");
    const lasting = dialog.choices.some((label) => /^Yes, and remember/.test(label)) ? /remember/ : /^(Yes|Trust)/;
    const choice = dialog.choices.findIndex((label) => (byPath ? /^Trust parent/ : lasting).test(label));
    await rig.ok(["agent", "answer", "first", String(choice + 1)]);
    await expect.poll(rig.prompts).toEqual(["held until trusted"]);

    await rig.start(kind, "second", ...where);
    expect((await rig.turn("second", "no question")).status).toBe(0);
  });
});

test.skipIf(!KINDS.includes("claude"))(
  "a real orchestrator starts a coding session and asks to finish, with its own token",
  async () => {
    const rig = await startRig();
    // The mock runs the script in the orchestrator's own shell tool. The brief's tag is built there, so that it is the coder's alone.
    const script =
      'radar run session coding --brief "$(printf "Write it [%s]" edit)" --wait && radar run finish --summary Done\n';
    makeRepository(rig, rig.project, { "direct.sh": script });
    const file = target(
      rig,
      'goal = "Write the file [sh sh direct.sh]"\nagent = "claude"\norchestrator = true\n[[check]]\nrun = "test -f edited.txt"\n',
    );
    const { status, run } = await attend(rig, (await rig.ok(["run", "start", file])).run.id);
    expect([status, run.summary, run.attempts[0].sessions]).toMatchObject([
      0,
      "Done",
      [{ authorised_by: "user" }, { role: "coding", authorised_by: "orchestrator" }],
    ]);
  },
);
