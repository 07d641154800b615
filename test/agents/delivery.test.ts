import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { KINDS, startRig } from "./rig.ts";
import { has, traitsOf } from "./traits.ts";

const lines = (count) =>
  Array.from({ length: count }, (_, index) => `line ${index}: the quick brown fox, "quoted" 漢字`).join("\n");

const HARD = {
  "many lines": lines(60),
  "code fence": "Fix this:\n```js\nif (a) {\n  return `$b`;\n}\n```\n\nThanks.",
  "shell syntax": "run $(touch pwned) `id` && echo 'a' \"b\"; $HOME #{pane_id} %s",
  "CJK and emoji": "日本語のテスト ⚙️ 👩‍👩‍👧 é",
  CRLF: "first\r\nsecond\r\nthird",
  "leading dash": "- item one\n- item two",
  "trailing @word": "look at @READ",
  "trailing $word": "use $sk",
  "trailing backslash": "ends with \\",
  tab: "a\tb",
  "200 KB": lines(4200),
};

describe.each(KINDS)("%s", (kind) => {
  const traits = traitsOf(kind);

  test("gets each hard prompt whole, as one turn", async () => {
    const rig = await startRig();
    writeFileSync(join(rig.project, "README.md"), "a file for @READ to complete to\n");
    await rig.start(kind);
    for (const [name, text] of Object.entries(HARD)) {
      const before = rig.prompts().length;
      const result = await rig.turn(kind, text);
      const expected = traits.received(text.replaceAll("\r\n", "\n"), name);
      if (expected === null) {
        expect([result.delivery.status, rig.prompts().length], name).toEqual(["refused", before]);
        continue;
      }
      expect(result, name).toMatchObject({ status: 0, delivery: { status: "accepted" }, wait: { state: "done" } });
      const received = rig
        .prompts()
        .slice(before)
        .map((prompt) => prompt.trimEnd());
      expect(received, name).toEqual([expected]);
    }
    for (const text of ["!touch approved", " /exit"]) {
      expect(await rig.prompt(kind, text)).toMatchObject({
        status: 1,
        delivery: { status: "refused", reason: "command" },
      });
    }
    expect(rig.approved()).toBe(false);
  });

  test("takes queued prompts in order, after a draft is cleared, and one steered into a turn", async () => {
    const rig = await startRig();
    const agent = await rig.start(kind);
    await agent.type("-l", "my draft");
    await expect.poll(() => agent.screen()).toContain("my draft");
    const texts = ["one [slow]", "two", "three"];
    for (const text of texts)
      expect((await rig.prompt(kind, text)).delivery).toMatchObject({ status: "queued", reason: "draft" });
    await agent.type(...traits.clearDraft);
    expect((await rig.ok(["agent", "wait", kind])).wait.outcome).toBe("reached");
    expect(rig.prompts()).toEqual(texts);
    expect((await rig.ok(["agent", "read", kind, "--source", "answer"])).text).toBe("PONG");

    await rig.prompt(kind, "four [slow]");
    const { delivery } = await rig.prompt(kind, "five", "--if-busy", "steer");
    if (!has(kind, "steer")) return expect(delivery).toMatchObject({ status: "refused", reason: "cannot-steer" });
    expect(delivery.status).toMatch(/accepted|observed/);
    await expect.poll(() => rig.prompts().at(-1)).toContain("five");
  });

  test("approves nothing when it is prompted or stopped at a permission dialog", async () => {
    const rig = await startRig();
    const agent = await rig.start(kind);
    await rig.turn(kind, "Create the marker [shell]");
    for (const mode of has(kind, "steer") ? ["queue", "steer"] : ["queue"]) {
      expect((await rig.prompt(kind, "yes", "--if-busy", mode)).delivery).toMatchObject({
        status: "refused",
        reason: "blocked:permission",
      });
    }
    await rig.ok(["agent", "answer", kind, "--text", "do it another way"]);
    await expect.poll(() => rig.prompts().at(-1)).toBe("do it another way");

    if (traits.asksQuestions) {
      await rig.turn(kind, "Pick one [ask]");
      await rig.ok(["agent", "answer", kind, "--text", "a flat file will do"]);
      await expect.poll(() => rig.modelSaw("a flat file will do")).toBe(true);
    }

    expect((await rig.turn(kind, "Create it again [shell]")).wait.state).toBe("blocked");
    await rig.ok(["stop", kind]);
    expect(await agent.get()).toMatchObject({ state: "exited", reason: "stopped" });
    expect(rig.approved()).toBe(false);
  });

  test("does a whole job in one line, and leaves nothing", async () => {
    const rig = await startRig();
    expect(await rig.radar(["launch", kind, "--prompt", "hello", "--wait", "--rm"])).toEqual({
      status: 0,
      stdout: "PONG\n",
      stderr: "",
    });
    expect(await rig.agents()).toEqual([]);
    expect((await rig.ok(["pane", "list"])).panes).toEqual([]);
  });
});
