import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { notification } from "../../src/terminal/notify.ts";
import { clip, pad, sanitise, textWidth, wrap } from "../../src/terminal/text.ts";

const PIECES = [
  "a",
  " ",
  "日",
  "한",
  "я",
  "⚙️",
  "👩‍👩‍👧",
  "e\u0301",
  "\x1b",
  "[",
  "]",
  "m",
  "\x07",
  "\n",
  "\x9b",
  "\u202e",
];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 30 });

test.each([
  ["\x1b[31mred\x1b[0m", "red"],
  ["a\x1b]0;title\x07b\x1b]8;;http://x\x1b\\c", "abc"],
  ["one\r\ntwo\tthree", "one two three"],
  ["gpj.\u202eexe\0", "gpj.exe"],
  ["half \ud83d", "half \ufffd"],
  ["日本 👩‍👩‍👧", "日本 👩‍👩‍👧"],
])("%j is shown as %j", (text, shown) => {
  expect(sanitise(text)).toBe(shown);
});

test("sanitised text holds no controls, and clips and wraps within its columns", () => {
  const property = fc.property(hostile, fc.nat(12), (raw, columns) => {
    const text = sanitise(raw);
    expect(text).not.toMatch(/[\p{Control}\p{Bidi_Control}]/u);
    expect(textWidth(text)).toBe(stringWidth(text));
    expect(textWidth(pad(clip(text, columns), columns))).toBe(columns);
    for (const line of wrap(text, columns, 3)) expect(textWidth(line)).toBeLessThanOrEqual(columns);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the short cuts measure every character as the library does", () => {
  const wrong: string[] = [];
  for (let code = 0x20; code < 0xd800; code += code < 0x3100 ? 1 : 37) {
    const text = sanitise(String.fromCharCode(code));
    if (textWidth(text) !== stringWidth(text)) wrong.push(code.toString(16));
  }
  expect(wrong).toEqual([]);
});

test("clipping keeps graphemes whole, and wrapping prefers spaces", () => {
  expect(clip("fits", 4)).toBe("fits");
  expect(clip("日本語", 4)).toBe("日…");
  expect(clip("👩‍👩‍👧👩‍👩‍👧", 3)).toBe("👩‍👩‍👧…");
  expect(wrap("run npm publish now or never", 11, 2)).toEqual(["run npm", "publish no…"]);
});

test("a notification carries its text as text", () => {
  const body = "a;b\x07\x1b[2Jc";
  expect(notification("bell", "Radar", body)).toBe("\x07");
  expect(notification("osc9", "Radar", body)).toBe("\x1b]9;Radar: a,bc\x1b\\");
  expect(notification("osc777", "Radar", body)).toBe("\x1b]777;notify;Radar;a,bc\x1b\\");
  expect(notification("none", "Radar", body)).toBe("");
});
