import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { hookCommand, hookGroup } from "../../src/agents/hooks.ts";
import { hasHooks, withHooks, withoutHooks } from "../../src/setup/hook-settings.ts";
import { runs } from "../support/runs.ts";

const EVENTS = ["Stop", "PreToolUse"];
const COMMAND = hookCommand("/home/o'brien/state/agent-radar/assets", "claude");
const add = (text, command = COMMAND) => withHooks(text, "settings.json", EVENTS, command);
const remove = (text) => withoutHooks(text, "settings.json");

function read(text) {
  const errors = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  expect(errors, text).toEqual([]);
  return value;
}

const groups = fc.array(fc.string().map(hookGroup), { minLength: 1, maxLength: 2 });
const hooks = fc.dictionary(fc.constantFrom(...EVENTS, "Other"), groups, { minKeys: 1 });
const settings = fc.record({ model: fc.string(), hooks, env: fc.constant({ A: [1, 2] }) }, { requiredKeys: [] });
const styles = fc.subarray([
  (text) => text.replace(/([^[{,])\n(\s*[\]}])/g, "$1,\n$2"),
  (text) => text.replaceAll("\n", (_end, at) => ` // note ${at}\n`),
  (text) => `/* note 0 */\n${text}\n`,
  (text) => text.replaceAll("\n", "\r\n"),
]);
const files = fc
  .tuple(settings, fc.constantFrom(0, 2, 4, "\t"), styles)
  .map(([value, indent, chosen]) => chosen.reduce((text, style) => style(text), JSON.stringify(value, null, indent)));
const notes = (text) => text.match(/note \d+/g);

test("in any style of file, hooks go in once and come out again, and every setting and comment stays", () => {
  fc.assert(
    fc.property(files, (text) => {
      const added = add(text);
      expect(hasHooks(added, "settings.json", EVENTS, COMMAND)).toBe(true);
      expect(read(add(added))).toEqual(read(added));
      for (const event of EVENTS)
        expect(read(added).hooks[event]).toEqual([...(read(text).hooks?.[event] ?? []), hookGroup(COMMAND)]);
      expect(read(remove(added))).toEqual(read(text));
      expect([notes(added), notes(remove(added))]).toEqual([notes(text), notes(text)]);
      if (text.includes("\r\n")) expect(added).not.toMatch(/[^\r]\n/);
      // An agent that reads strict JSON must go on reading it, also after it has rewritten the file.
      expect(JSON.parse(remove(JSON.stringify(read(added))))).toEqual(read(text));
    }),
    { seed: 20_240_607, numRuns: runs(300) },
  );
});

test("a hook that points at an earlier state folder is replaced", () => {
  const earlier = add("{}", hookCommand("/old/agent-radar/assets", "claude"));
  expect(read(add(earlier))).toEqual(read(add("{}")));
});

test("what the user put beside Radar's hook stays, comments too", () => {
  const [ours, theirs] = [COMMAND, "say done"].map((command) => JSON.stringify(hookGroup(command).hooks[0]));
  const file = (...entries) => `{"hooks":{"Stop":[{"hooks":[\n${entries.join("\n")}\n]}]}}`;
  expect(remove(file(`${ours},`, "// mine", theirs))).toBe(file("// mine", theirs));
  expect(remove(file(`${theirs}, // mine`, ours))).toBe(file(`${theirs} // mine`));
});

test.each([
  ['{\n"model": }', "is not valid JSON (ValueExpected at line 2)"],
  ["[]", "is not an object"],
  ["null", "is not an object"],
  ['{"hooks": []}', "is not an object"],
  ['{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"],
  ['{"hooks": {}, "hooks": {}}', 'has "hooks" twice'],
  ['{"hooks": {"Stop": [], "Stop": []}}', 'has "Stop" twice'],
])("%j is refused", (text, why) => {
  expect(() => add(text)).toThrow(why);
});
