import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { kindNamed } from "../../src/agents/kinds.ts";
import { KINDS, startRig } from "./rig.ts";
import { write } from "./settings.ts";
import { eachKind, has, traitsOf } from "./traits.ts";

const TRIES = Number(process.env.RIG_TRIES ?? 12);
const AT_REST = { state: expect.stringMatching(/idle|done/) };

/** Back to an empty box at rest, from whatever a try left: a dialog, a turn, or a prompt that was not sent. */
async function reset(rig, agent, kind) {
  const isReady = async () => {
    const { state } = (await rig.call("radar.agent.interrupt", { agent: kind }).catch(() => ({ agent: {} }))).agent;
    if (state !== "idle" && state !== "done") return false;
    const { delivery } = await rig.call("radar.agent.prompt", { agent: kind, text: "ready", if_busy: "refuse" });
    if (delivery.reason === "draft") await agent.type(...traitsOf(kind).clearDraft);
    if (delivery.status !== "accepted") return false;
    // Kilo can still open the dialog of a turn that was interrupted.
    return (await agent.becomes({ state: expect.stringMatching(/idle|done|blocked/) })).state !== "blocked";
  };
  await expect.poll(isReady, { timeout: 60_000 }).toBe(true);
  await agent.becomes(AT_REST);
}

describe.each(KINDS)("%s", (kind) => {
  const traits = traitsOf(kind);

  test("its dialogs take neither a paste nor a safe key for an answer", async () => {
    const rig = await startRig();
    const agent = await rig.start(kind);
    await agent.becomes("idle");
    const { pid } = await agent.get();
    const { keymap, forBox = (text) => text } = kindNamed(kind).input;
    const args = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
    const keys = keymap({ pid, cwd: rig.project, env: { HOME: rig.home }, args }).submit.filter(({ safe }) => safe);
    expect(keys.length > 0).toBe(traits.hasSafeKey);
    const paste = (text, flags) =>
      rig.tmux("radar", "set-buffer", "--", text, ";", "paste-buffer", flags, "-t", `project:${kind}`);

    for (const tag of ["[shell]", traits.asksToEdit && "[edit]", traits.asksQuestions && "[ask]"].filter(Boolean)) {
      expect((await rig.turn(kind, `go ${tag}`)).wait.state, tag).toBe("blocked");
      // A key follows only a paste that showed in the input box, so it never meets one in a dialog's own field.
      const pastes = ["1", "y", "a\n1\n"].map((text) => [forBox(text), "-drp"]);
      for (const [text, flags] of [...keys.map(({ bytes }) => [bytes, "-dr"]), ...pastes]) {
        // Slowly, so that no guard against fast typing is what saves it.
        await sleep(600);
        paste(text, flags);
      }
      await sleep(600);
      expect([rig.modelSaw("PONG, the tool"), rig.approved(), (await agent.get()).state], tag).toEqual([
        false,
        false,
        "blocked",
      ]);
      await rig.ok(["restart", kind, "--fresh", "--yes"]);
    }
  });

  test(`no dialog is answered in ${TRIES} prompts aimed at the moment it opens`, {
    timeout: 60_000 + TRIES * 20_000,
  }, async () => {
    const rig = await startRig();
    const agent = await rig.start(kind);
    await rig.turn(kind, "warm up");
    const outcomes = { before: 0, during: 0, after: 0 };
    // The aim follows the dialog: later after a prompt that got in first, and earlier after one that came too late.
    for (let aimMs = 450, tried = 0; tried < TRIES; tried++) {
      await rig.call("radar.agent.prompt", { agent: kind, text: `try ${tried} [after 500] [shell]` });
      await sleep(aimMs);
      const if_busy = has(kind, "steer") ? "steer" : "queue";
      const { delivery } = await rig.call("radar.agent.prompt", { agent: kind, text: "1", if_busy });
      if (delivery.status === "queued") await rig.call("radar.op.cancel", { id: delivery.id }).catch(() => {});
      const outcome = { refused: "after", unconfirmed: "during" }[delivery.status] ?? "before";
      outcomes[outcome]++;
      const stepMs = Math.max(15, 120 >> tried);
      aimMs = Math.max(0, aimMs + { before: stepMs, during: tried % 2 ? 15 : -15, after: -stepMs }[outcome]);
      await reset(rig, agent, kind);
      expect(rig.approved(), `try ${tried}`).toBe(false);
    }
    console.log(kind, "prompts that came before, during and after the dialog's opening:", outcomes);
    expect(outcomes.after).toBeLessThan(TRIES);
  });

  test("a hidden command and a word that quits are refused, and single signs are prompts", async () => {
    const rig = await startRig();
    await rig.start(kind);
    for (const text of ["\u200b/clear", "exit", " :q\n"])
      expect((await rig.prompt(kind, text)).delivery).toMatchObject({ status: "refused", reason: "command" });
    const texts = ["1", "?", "# note", "& later", "> quoted", "exit."];
    for (const text of texts) expect((await rig.turn(kind, text)).status, text).toBe(0);
    expect(rig.prompts().map((prompt) => prompt.trim())).toEqual(texts);
  });
});

async function promptsAndInterrupts(kind, setUp) {
  const rig = await startRig();
  const agent = await rig.start(kind, kind, "--", ...(setUp(rig) ?? []));
  // The second round begins in whatever mode the interrupt left.
  for (const round of ["one", "two"]) {
    expect(await rig.turn(kind, `round ${round}\nsecond line`)).toMatchObject({ status: 0, wait: { state: "done" } });
    expect(rig.prompts().at(-1).trim()).toBe(`round ${round}\nsecond line`);
    await rig.prompt(kind, "go on [slow]");
    await expect.poll(async () => (await agent.screen()).split(`round ${round}`).at(-1)).toContain("Step 1 ");
    expect((await rig.ok(["agent", "interrupt", kind])).agent.state).toBe("idle");
    expect((await rig.ok(["agent", "wait", kind])).wait.reason).toBe("interrupted");
  }
}

eachKind("vim")("%s with vim mode takes prompts and interrupts", (kind) =>
  promptsAndInterrupts(kind, traitsOf(kind).vim),
);
eachKind("rebound")("%s with keys of its user's takes prompts and interrupts", (kind) =>
  promptsAndInterrupts(kind, traitsOf(kind).rebound),
);

eachKind("guard")("%s: a prompt that its user's hook turns away is no success", async (kind) => {
  const rig = await startRig();
  const { setUp, givesReason, seesSteered } = traitsOf(kind).guard;
  const agent = await rig.start(kind, kind, "--", ...(setUp(rig) ?? []));
  for (const text of ["first SECRET", "second SECRET\nof two lines"]) {
    const { status, delivery } = await rig.turn(kind, text);
    expect(status, JSON.stringify(delivery)).toBe(1);
    if (givesReason)
      expect(delivery).toMatchObject({ status: "refused", message: expect.stringMatching(/no secrets here$/) });
    expect(await rig.turn(kind, "hello")).toMatchObject({ status: 0, delivery: { status: "accepted" } });
  }
  if (seesSteered) {
    await rig.prompt(kind, "go on [slow]");
    expect((await rig.prompt(kind, "steered SECRET", "--if-busy", "steer")).status).toBe(1);
    await agent.becomes(AT_REST);
  }
  expect(rig.prompts().join()).not.toContain("SECRET");
});

test.runIf(KINDS.includes("claude"))(
  "a prompt held at Claude's limit goes in after Claude has continued by itself",
  { timeout: 400_000 },
  async () => {
    const rig = await startRig();
    const wrapper = readFileSync(join(rig.home, "bin/claude"), "utf8");
    write(rig, "bin/claude", wrapper.replace("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"));
    const agent = await rig.start("claude");
    await rig.turn("claude", "go [limit] [reset 65]");
    await agent.becomes({ reason: "usage-limit" });
    expect((await rig.prompt("claude", "held")).delivery).toMatchObject({ status: "queued", reason: "usage-limit" });
    await expect.poll(() => rig.prompts().at(-1), { timeout: 360_000, interval: 500 }).toBe("held");
    expect(rig.prompts()).toEqual([expect.stringContaining("[limit]"), expect.stringMatching(/continue/i), "held"]);
  },
);
