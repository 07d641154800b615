import fc from "fast-check";
import { expect, test } from "vitest";
import { readEnvFile } from "../../src/features/harnesses/model/env-file.ts";
import { secretsOf } from "../../src/features/harnesses/model/secrets.ts";
import { censorFor } from "../../src/model/censor.ts";

const KEY = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEF\n\nq+Zr/zebra9w==\n-----END KEY-----";

test.each([
  [`K="${KEY}"\nB=1`, { K: KEY, B: "1" }],
  [`export K = '${KEY}' # prod\r\nB=1`.replaceAll(/\r?\n/g, "\r\n"), { K: KEY, B: "1" }],
  ['K="\n# kept\nA=b\n"', { K: "\n# kept\nA=b\n" }],
  ['K="{\n  "a": "b",\n  "c": "\\""\n}"', { K: '{\n  "a": "b",\n  "c": "\\""\n}' }],
  ['A="open\nB="x"\nC=2', { A: '"open', B: "x", C: "2" }],
  ['A="x" # note\nB=5"', { A: '"x" # note', B: '5"' }],
  ['A="open\nB="two\nlines"', { A: '"open', B: "two\nlines" }],
  ['A="C:\\dir\\"\nB=5"', { A: "C:\\dir\\", B: '5"' }],
])("a quoted value may span lines, and a stray quote stays on its own: %j", (text, variables) => {
  expect(readEnvFile(text).variables).toEqual(variables);
});

test("a line that may be part of a value is known only by its number", () => {
  expect(readEnvFile("K=first\nq+Zr/zebra9w==")).toEqual({ variables: { K: "first" }, oddLines: [2] });
});

test("a PIN is hidden and a switch is not, and hiding twice changes nothing", () => {
  const censor = censorFor(secretsOf({ DOOR: "4821", A: "1", B: "true", C: "false", PORT: "3000", MY_WORD: "WORD" }));
  const once = censor("pin4821 1 true false :3000 48 21 WORD");
  expect([once, censor(once)]).toEqual(Array(2).fill("pin[DOOR] 1 true false :3000 48 21 [MY_WORD]"));
});

test("no part of a value shows, wherever a screen wraps, colours or cuts it", () => {
  const value = fc.string({ unit: fc.constantFrom(..."0123456789"), minLength: 12, maxLength: 60, size: "max" });
  const gap = fc.constantFrom("\n", "  \n  ", " │\n│ ", " ⏎ ", "\x1b[1;31m", "\x1b[m\n\x1b[1m");
  const property = fc.property(value, gap, fc.integer({ min: 1, max: 20 }), fc.nat(6), (V, between, width, cut) => {
    const censor = censorFor(secretsOf({ V }));
    const laid = (text) => text.match(new RegExp(`.{1,${width}}`, "g")).join(between);
    for (const text of [`a ${laid(V)} b`, `a ${laid(V.slice(0, V.length - cut))}… b`, `${laid(V.slice(cut))} b`]) {
      expect(censor(text).replace(/\x1b\[[\d;]*m/g, "")).not.toMatch(/\d/);
      expect(censor(text).split("\n")).toHaveLength(text.split("\n").length);
    }
  });
  fc.assert(property, { seed: 17, numRuns: 300 });
});

test("a value in backticks spans lines, and one on a single line keeps them", () => {
  expect(readEnvFile("K=`first\nZebra9w=\nlast`\nB=`x`").variables).toEqual({ K: "first\nZebra9w=\nlast", B: "`x`" });
});

test.each(["-----BEGIN KEY-----", '"unclosed', "first\nMIIEvQIB"])(
  "the padded end of a key that no quotes hold is not taken for a name: %j",
  (start) => {
    const { variables, oddLines } = readEnvFile(`K=${start}\nZebra9w=\nB=1\nmyEmpty=`);
    expect([Object.keys(variables), oddLines.length]).toEqual([["K", "B", "myEmpty"], 1]);
  },
);
