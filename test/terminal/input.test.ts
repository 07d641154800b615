import fc from "fast-check";
import { expect, test } from "vitest";
import { edit, field, scrolled } from "../../src/terminal/field.ts";
import { type Input, InputDecoder } from "../../src/terminal/input.ts";

const key = (name: string, text = ""): Input => ({ type: "key", name, text });

const SAMPLES: [sent: string, meant: Input | null][] = [
  ["j", key("j", "j")],
  ["G", key("G", "G")],
  [" ", key("space", " ")],
  ["日", key("日", "日")],
  ["🫠", key("🫠", "🫠")],
  ["\r", key("enter")],
  ["\x7f", key("backspace")],
  ["\x03", key("ctrl-c")],
  ["\x1bx", key("alt-x")],
  ["\x1b\x7f", key("alt-backspace")],
  ["\x1b[A", key("up")],
  ["\x1bOB", key("down")],
  ["\x1b[1;5C", key("ctrl-right")],
  ["\x1b[6~", key("pagedown")],
  ["\x1b[Z", key("shift-tab")],
  ["\x1b[13;2u", key("shift-enter")],
  ["\x1b[27;5;99~", key("ctrl-c")],
  ["\x1b[200~q\x1b[Ax\r\x1b[201~", { type: "paste", text: "q\x1b[Ax\r" }],
  ["\x1b[<0;5;3M", { type: "mouse", action: "press", button: "left", x: 4, y: 2 }],
  ["\x1b[<2;300;3m", { type: "mouse", action: "release", button: "right", x: 299, y: 2 }],
  ["\x1b[<65;1;1M", { type: "mouse", action: "wheel-down", button: null, x: 0, y: 0 }],
  // Replies to what tmux asks on attaching, focus reports and function keys.
  ["\x1b[?62;4c", null],
  ["\x1b[>0;276;0c", null],
  ["\x1b[?2026;2$y", null],
  ["\x1b[12;40R", null],
  ["\x1bP>|XTerm(379)\x1b\\", null],
  ["\x1b]11;rgb:0000/0000/0000\x07", null],
  ["\x1b[I", null],
  ["\x1b[15~", { type: "key", name: "f5", text: "" }],
  ["\x1b[[A", null],
  // No cell, no character, and controls that a terminal would act on.
  ["\x1b[<0;0;0M", null],
  [`\x1b[<0;${"9".repeat(400)};1M`, null],
  ["\x1b[55296u", null],
  ["\x9b", null],
  ["\x1b\x9b", null],
  ["\x1b[155;2u", null],
];

test("inputs decode the same however they are split", () => {
  const property = fc.property(
    fc.array(fc.constantFrom(...SAMPLES), { maxLength: 12 }),
    fc.infiniteStream(fc.integer({ min: 1, max: 9 })),
    (samples, lengths) => {
      const decoder = new InputDecoder();
      const characters = [...samples.map(([sent]) => sent).join("")];
      const inputs: Input[] = [];
      while (characters.length > 0) inputs.push(...decoder.push(characters.splice(0, lengths.next().value).join("")));
      expect(inputs).toEqual(samples.flatMap(([, meant]) => meant ?? []));
      expect(decoder.patienceMs).toBeNull();
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("keys work again after any rubbish", () => {
  const rubbish = fc.string({ unit: fc.constantFrom(..."\x1b\x1b[]OP<;0129u~M\\\x07\x03") });
  const property = fc.property(rubbish, (text) => {
    const decoder = new InputDecoder();
    decoder.push(text);
    decoder.flush();
    expect(decoder.push("q")).toEqual([key("q", "q")]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a lone Esc is a key once nothing has followed it", () => {
  const decoder = new InputDecoder();
  expect(decoder.push("\x1b\x1b")).toEqual([key("escape")]);
  expect(decoder.patienceMs).toBeLessThan(50);
  expect(decoder.flush()).toEqual([key("escape")]);
});

test("a paste that never ends is still text, and Ctrl-c gets through an unfinished reply", () => {
  const decoder = new InputDecoder();
  expect(decoder.push("\x1b[200~quit and stop")).toEqual([]);
  expect(decoder.flush()).toEqual([{ type: "paste", text: "quit and stop" }]);
  expect(decoder.push("\x1b]11;rgb\x03")).toEqual([key("ctrl-c")]);
});

test("a field edits by grapheme and takes a paste as one line", () => {
  const after = (text: string, ...inputs: Input[]): string => inputs.reduce(edit, field(text)).text;
  expect(after("a👩‍👩‍👧", key("backspace"))).toBe("a");
  expect(after("a日", key("left"), key("b", "b"), key("delete"))).toBe("ab");
  expect(after("~/code/shop/", key("ctrl-w"))).toBe("~/code/");
  expect(after("old", key("ctrl-u"), { type: "paste", text: "a\nb\x1b[2J" })).toBe("a b");
  expect(scrolled(field("/a/long/path"), 6)).toEqual({ text: "/path", column: 5 });
});
