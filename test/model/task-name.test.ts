import fc from "fast-check";
import { expect, test } from "vitest";
import { checkName, freeName, refPart } from "../../src/model/names.ts";
import { nameFromPrompt, nameHint } from "../../src/model/task-name.ts";

test.each([
  ["Please fix the flaky login test, and say why it failed", "fix-flaky-login-test"],
  ["\n\n# Don't retry on 404\nIt loops.", "dont-retry-404-loops"],
  ["🚀 Ship it! 👩‍💻", "ship"],
  ["Исправь тест входа", "исправь-тест-входа"],
  ["ログイン画面のテストが不安定なので直してください", "ログイン画面のテストが不"],
  ["लॉगिन ठीक करो", "लॉगिन-ठीक-करो"],
  ["Cafe\u0301 menu", "café-menu"],
  ["Use sk-ant-api03-Zx81kPq0w7 for https://u:p@example.com as me@example.com password: hunter", "use-as-password"],
  ["can you", "can-you"],
  ["🔥🔥 ... \u3164 --", null],
  ["", null],
])("%j is named %j", (prompt, name) => expect(nameFromPrompt(prompt)).toBe(name));

test("any prompt gives a name that an agent and a branch take as it is, and a second gets another", () => {
  const prompts = fc.oneof(
    fc.string({ unit: "binary", maxLength: 80 }),
    fc.string({ unit: "grapheme", maxLength: 80 }),
  );
  fc.assert(
    fc.property(prompts, fc.constantFrom("prompt", "prompt+kind"), (prompt, from) => {
      const hint = nameHint("opencode", prompt, from);
      const second = freeName(hint, (name) => name === hint);
      expect([checkName(hint), refPart(hint), checkName(second), refPart(second)]).toEqual([
        hint,
        hint,
        `${hint}-2`,
        second,
      ]);
    }),
    { seed: 21, numRuns: 500 },
  );
});
