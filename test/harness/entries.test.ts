import fc from "fast-check";
import { expect, test } from "vitest";
import { parseHarnesses } from "../../src/features/harnesses/config/parse.ts";
import { argumentsFor, ignoredKeys, unrunnable } from "../../src/features/harnesses/daemon/arguments.ts";
import { HARNESS_KINDS } from "../../src/features/harnesses/kinds.ts";
import { readEnvFile } from "../../src/features/harnesses/model/env-file.ts";
import { linesAfter, logLines } from "../../src/features/harnesses/model/log-text.ts";
import { Mask, secretsOf } from "../../src/features/harnesses/model/secrets.ts";
import { asTyped, fromTyped, wordsIn } from "../../src/features/harnesses/model/typed.ts";

const read = (text) => parseHarnesses(text, HARNESS_KINDS);

test.each([
  ["[harness.a]\ncmd = 'claude'", "harness is missing.*in place of cmd"],
  ["[harness.a]\nharness = 'cluade'", 'Did you mean "claude"'],
  ["[harness.a]\nharness = 'pi'\nargs = '-c'", "args must be a list"],
  ["[harness.a]\nharness = 'pi'\nrestart = 'on-failure:3'", "restart cannot be"],
  ["[harness.a]\nharness = 'pi'\nrestart_delay = -1", "restart_delay must be a whole number"],
  ["[harness.a]\nharness = 'pi'\nmax_turns = 99999999999999999999", "max_turns must be a whole number"],
  ["[harness.a]\nharness = 'pi'\nenabled = 'yes'", "enabled must be true or false"],
  ["[harness.a]\nharness = 'pi'\nmodel = 'a b'", "model must be one word"],
  ["[harness.a]\nharness = 'pi'\nmcp_allow = ['admin']", "mcp_allow cannot be"],
  ["[harness.a]\nharness = 'pi'\nprompt = ' '", "prompt is blank"],
  ["[harness.a]\nharness = 'pi'\nprompt = 'x'\nprompt_file = 'y'", "prompt_file does not go with prompt"],
  ["[harness.a]\nharness = 'pi'\nprompt = 'x'\nargs = ['y']", "args does not go with a prompt"],
  ["[harness.a]\nharness = 'generic'\nprompt = 'x'", "prompt needs an agent"],
  ["[harness.a]\nharness = 'pi'\nschedule = '@daily'\nenabled = true", "enabled does not go with schedule"],
  ["[harness.a]\nharness = 'pi'\nschedule = '@daily'\nrestart = 'always'", "does not go with schedule"],
  ["[harness.a]\nharness = 'pi'\nschedule = '@daily'\n[profile.p]\nharnesses = ['a']", "Take it out of p"],
  ["[harness.a]\nharness = 'pi'\nHarness = 'pi'", "set twice"],
  ["[harness.'../a']\nharness = 'pi'", "cannot name an agent"],
  ["[harness.a.b]\nharness = 'pi'", 'needs quotes: .harness."a.b"'],
  ["[[harness.a]]\nharness = 'pi'", "must be one table"],
  ["[harness.a]\nharness = 'pi'\n[a]\nharness = 'pi'", "declared twice"],
])("%j fails alone", (text, why) => {
  const [bad, good] = read(`${text}\n[harness.constructor]\nharness = "pi"`).entries;
  expect([bad.faults[0].message, good.faults]).toEqual([expect.stringMatching(why), []]);
});

test("any letter case reads the same, and what Radar does not know is reported", () => {
  const { entries, warnings } = read(
    '[Harness.A]\nHARNESS = "Claude-Code"\nRestart = "NO"\nwork_dir = "x"\n[server]\nenabled = true\n[old]\nharness = "crush"',
  );
  expect(entries).toMatchObject([
    { name: "A", declared: { harness: "claude-code", restart: "no" }, faults: [] },
    { name: "old", faults: [] },
  ]);
  expect([...entries[0].warnings, ...warnings]).toEqual([
    expect.stringMatching(/^work_dir .* Did you mean "workdir"/),
    expect.stringMatching(/^server is neither/),
  ]);
});

test("a file past the limits is refused whole", () => {
  const many = Array.from({ length: 1001 }, (_, index) => `[harness.h${index}]\nharness = "pi"\n`).join("");
  expect(() => read(many)).toThrow("over 1000");
  expect(() => read(`a = ${"[".repeat(5000)}`)).toThrow("line 1");
});

test("each kind gets the flags that it has, and the rest are reported", () => {
  const keys = { prompt: "P", model: "M", auto_accept: true, max_turns: 2, quiet: true };
  const lineOf = (harness) => argumentsFor({ harness, ...keys }, "/w", "P").join(" ");
  const ignored = (harness, given = keys) => ignoredKeys({ harness, ...given }).map((line) => line.split(" ")[0]);
  expect(lineOf("claude-code")).toBe("-p --dangerously-skip-permissions --model M --max-turns 2 -- P");
  expect(lineOf("crush")).toBe("run --model M --quiet P");
  expect(["claude", "codex", "pi"].map((kind) => ignored(kind))).toEqual([
    [],
    ["max_turns", "quiet"],
    ["auto_accept", "max_turns"],
  ]);
  expect(ignored("generic", { model: "M", auto_accept: true })).toEqual(["auto_accept", "model"]);
  expect(unrunnable({ harness: "aider", prompt: "P" })).toContain("aider");
  expect(argumentsFor({ harness: "generic", args: ["{workdir}/{workdir}"] }, "/$&", null)).toEqual(["/$&//$&"]);
});

test("an env file is data", () => {
  const text = "# no\n\nexport A = 'x y' \r\nB=ab#cd=$A\\n\nC=\"odd'\nnothing\n=nameless\nD=";
  expect(readEnvFile(text).variables).toEqual({ A: "x y", B: "ab#cd=$A\\n", C: "\"odd'", D: "" });
});

test("a mask gives the same however the text is cut, and lets no value through", () => {
  const word = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom("a", "b"), minLength, maxLength, size: "max" });
  const property = fc.property(word(6, 7), word(6, 9), fc.array(word(0, 12), { maxLength: 12 }), (A, B, pieces) => {
    const secrets = secretsOf({ A, B, SHORT: "a" });
    const all = [...pieces, A.slice(0, 3), A.slice(3), B];
    const mask = new Mask(secrets);
    const streamed = all.map((piece) => mask.push(piece)).join("") + mask.end();
    expect(streamed).toBe(new Mask(secrets).end(all.join("")));
    expect([streamed.includes(A), streamed.includes(B)]).toEqual([false, false]);
    expect(streamed.replaceAll("[A]", A).replaceAll("[B]", B)).toBe(all.join(""));
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});

test("raw output reads as lines, with nothing left that a terminal would obey", () => {
  const raw = "\x1b]0;title\x07\x1b[31mred\x1b[0m\r\n\r\n10%\r100%\r\n\x1b[2J\x1b[1;1Ha\x1b[2Cb\x1b[2;1Hlast";
  expect(logLines(raw)).toEqual(["red", "", "100%", "a  b", "last"]);
  const unit = fc.constantFrom("\x1b", "[", "]", "\x07", "\x9b", "1", "H", "m", "\r", "\n", "\0", "x");
  const property = fc.property(fc.string({ unit, size: "medium" }), (text) => !/\p{Cc}/u.test(logLines(text).join("")));
  fc.assert(property, { seed: 8 });
  expect(linesAfter(["a", "b", "c", "spin 1"], ["b", "c", "spin 2", "d"])).toEqual(["spin 2", "d"]);
});

test("any list goes into a form's line and comes back the same", () => {
  const word = fc.string({ unit: fc.constantFrom(..."an \"'\\[]\n\t\x01é") });
  const property = fc.property(fc.array(word), (words) => {
    expect(fromTyped({ type: "list" }, asTyped(words))).toEqual(words);
  });
  fc.assert(property, { seed: 8, numRuns: 500, examples: [[["[]"]]] });
  expect(wordsIn(`-c 'echo "a"' "b\\d c"`)).toEqual(["-c", 'echo "a"', "b\\d c"]);
  expect(wordsIn('-c "open')).toBeNull();
});
