import fc from "fast-check";
import { expect, test } from "vitest";
import { planAnswer } from "../../src/model/answer.ts";
import { boxHolds, boxShowsEnd, boxText, likeness, pastePieces, showsReply } from "../../src/model/input-box.ts";
import { checkName, freeName, suggestion } from "../../src/model/names.ts";
import { refuseText } from "../../src/model/prompt.ts";
import { attentionOrder } from "../../src/model/state.ts";

const check = (...args) => fc.assert(fc.property(...args), { seed: 2 });
const prose = fc
  .array(fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("\n", "\t", " ", "👩‍👩‍👧")), { maxLength: 60 })
  .map((parts) => parts.join(""));

test("pieces that go in apart are measured in bytes, and none but the last ends in a line break", () => {
  check(prose, (text) => {
    const pieces = pastePieces(text, { maxLength: 20, maxLineBreaks: Infinity, most: 1000, apart: true });
    expect(pieces.join("")).toBe(text);
    expect(pieces.slice(0, -1).filter((piece) => piece.endsWith("\n"))).toEqual([]);
  });
  expect(pastePieces("漢字漢字漢", { maxLength: 6, maxLineBreaks: 9, most: 9, apart: true })).toEqual([
    "漢字",
    "漢字",
    "漢",
  ]);
});

test("pieces join to the prompt, each within the limits", () => {
  check(prose, (text) => {
    const pieces = pastePieces(text, { maxLength: 20, maxLineBreaks: 2, most: 1000 });
    expect(pieces.join("")).toBe(text);
    for (const piece of pieces)
      expect([piece.split("\n").length <= 3, piece.length < 40, piece.isWellFormed()]).toEqual([true, true, true]);
  });
  expect(pastePieces("a\n".repeat(50), { maxLength: 20, maxLineBreaks: 2, most: 5 })).toHaveLength(1);
});

test("a box that wraps or scrolls a prompt holds it, and one with other words does not", () => {
  check(fc.stringMatching(/^[a-m \n]{0,80}[a-m]$/), fc.nat(40), (prompt, scrolled) => {
    const visible = prompt.slice(Math.min(scrolled, prompt.length - 1)).replace(/(.{7})/g, "$1\n");
    expect([boxHolds(visible, prompt), boxHolds(`z${visible}`, prompt)]).toEqual([true, false]);
  });
  expect([
    boxHolds("[Pasted text #1 +9 lines]", "x"),
    boxHolds("mine [Pasted Content 900 chars]", "x"),
    boxHolds("", "x"),
  ]).toEqual([true, false, false]);
});

test("only an ending that an input box would act on gains a space", () => {
  expect(["see @READ", "use $sk", "a\\", "(@x", "me@example.org", "costs 5$"].map(boxText)).toEqual([
    "see @READ ",
    "use $sk ",
    "a\\ ",
    "(@x ",
    "me@example.org",
    "costs 5$",
  ]);
});

test("no control character but tab and newline gets through", () => {
  check(
    fc.string({ unit: "binary" }),
    (text) => refuseText(text, true) !== null || !/[\0-\b\v-\x1f\x7f-\x9f]/.test(text),
  );
  expect(refuseText("a\nb\x1b[201~", false).message).toMatch(/^Line 2 .* U\+001B/);
});

test("a command is one whatever unseen characters hide it, and so is a word that quits", () => {
  const unseen = fc.string({
    unit: fc.constantFrom(..."\u200b\u200d\u2060\ufeff\u00ad\ufe0f\u3164\u2800\u{e0041}\u202e \n"),
  });
  const command = fc.constantFrom("/clear", "!rm x", "exit", "QUIT", "e\u200bxit", ":q", ":wq!");
  check(unseen, command, unseen, (before, word, after) => {
    const reasons = [false, true].map((asCommand) => refuseText(before + word + after, asCommand)?.reason);
    expect(reasons).toEqual(["command", undefined]);
  });
  check(unseen, (text) => refuseText(text, true).reason === "empty");
  expect(["exit the loop", "quit?", "a/b", "é!"].map((text) => refuseText(text, false))).toEqual(Array(4).fill(null));
});

test("one key more or less, anywhere, makes another prompt", () => {
  check(fc.stringMatching(/^[a-m ?]{0,60}[a-m]{2}$/), fc.constantFrom(..."z9!."), fc.nat(62), (prompt, key, at) => {
    const typed = prompt.slice(0, at) + key + prompt.slice(at);
    expect([likeness(` ${prompt}\n`, prompt), likeness(typed, prompt), likeness(prompt.slice(0, -1), prompt)]).toEqual([
      "same",
      "changed",
      "cut",
    ]);
    expect(boxHolds(typed, prompt)).toBe(false);
  });
  const ends = ["[Pasted text #1]", "[Pasted text #1]e", "delete branch ol", "branch old"];
  expect(ends.map((draft) => boxShowsEnd(draft, "branch old"))).toEqual([true, false, false, true]);
});

test("a box that has scrolled through short lines still shows the end of its prompt", () => {
  const prompt = "Close these tickets, in this order:\n11\n12\n13\n14\n15";
  const drafts = ["13\n14\n15", "12\n13\n14", "13\n14\n15e", "15"];
  expect(drafts.map((draft) => boxShowsEnd(draft, prompt))).toEqual([true, false, false, false]);
});

test("a prompt that is only echoed has had no reply", () => {
  expect(["", "> fix it", "> fix it\nDone"].map((after) => showsReply("", after, "fix it"))).toEqual([
    false,
    false,
    true,
  ]);
});

test("any hint gives a valid free name", () => {
  check(fc.string({ unit: "binary", maxLength: 200 }), (hint) => {
    const first = freeName(hint, () => false);
    expect(checkName(first)).toBe(first);
    expect(checkName(freeName(hint, (name) => name === first))).toBe(`${first}-2`);
  });
  for (const name of ["", "-a", "a b", "a:b", "a#", "x".repeat(65)])
    expect(() => checkName(name)).toThrow("cannot name an agent");
  expect([checkName("cafe\u0301"), checkName("हिन्दी"), suggestion("zzzzzz", ["api"])]).toEqual(["café", "हिन्दी", ""]);
});

test("blocked comes before lost before done, oldest first", () => {
  const agents = ["done 1", "blocked 3", "idle 0", "lost 4", "blocked 2"].map((name) => ({
    name,
    state: name.split(" ")[0],
    since: `200${name.at(-1)}-01-01T00:00:00Z`,
  }));
  expect(attentionOrder(agents).map(({ name }) => name)).toEqual(["blocked 2", "blocked 3", "lost 4", "done 1"]);
});

test("an answer names exactly one choice, and yes is the narrowest approval", () => {
  const choices = (...labels) => labels.map((label, index) => ({ label, number: index + 1, selected: index === 0 }));
  const permission = choices("Yes, proceed", "Yes, and always", "No, and say why");
  expect(planAnswer(permission, "permission", "yes")).toEqual({ action: "choose", index: 0 });
  expect(planAnswer(permission, "permission", "3", "because")).toEqual({ action: "dismiss", thenSay: "because" });
  expect(() => planAnswer(permission, "permission", "Yes,")).toThrow("exactly one");
  expect(() => planAnswer(permission, "permission", "1", "and more")).toThrow("--text goes with");
  expect(planAnswer(choices("No, exit", "Yes, I trust it"), "trust", "yes")).toEqual({ action: "choose", index: 1 });
  for (const word of ["no", "n", "esc", "cancel"]) {
    expect(planAnswer(choices("Node.js", "Escalate", "Cancel the deployment"), "question", word).action).toBe(
      "dismiss",
    );
  }
  expect(() => planAnswer(choices("Trust folder", "Trust parent"), "trust", "yes")).toThrow("exactly one");
});
