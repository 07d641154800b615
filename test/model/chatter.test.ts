import fc from "fast-check";
import { expect, test } from "vitest";
import { unchattered } from "../../src/model/chatter.ts";

function withoutChatter(given) {
  const lines = given.map((line) => line.trimEnd());
  return unchattered(lines).map((index) => lines[index]);
}

test.each([
  [["✻ Working (3s)", "✻ Working (4s)"]],
  [["✻ Working… (59s · ↓ 1.2k tokens)", "", "· Working… (1m 0s · ↑ 1.3k tokens)", "✢ Working… (1m 1s · ↓ 980 tokens)"]],
  [["⠋ Thinking.", "⠙ Thinking..", "⠹ Thinking..."]],
  [["⠋ Indexing 3/100", "⠙ Indexing 40/100"]],
  [["• Working (9s • esc to interrupt)", "• Working (10s • esc to interrupt)"]],
  [["Downloading [=>      ] 12%", "Downloading [=====>  ] 70%"]],
  [["| building...", "/ building...", "- building..."]],
  [["Running (00:59)", "Running (01:00)"]],
])("%j is one line", (lines) => {
  expect(withoutChatter(["Bash(make)", ...lines, "done"])).toEqual(["Bash(make)", lines.at(-1), "done"]);
});

test.each([
  [["ok 1 - parses", "ok 2 - parses"]],
  [["test 1 passed (3s)", "test 2 passed (4s)"]],
  [["✓ case 1 (3ms)", "✓ case 2 (3ms)", "✓ case 2 (4ms)"]],
  [["file1.txt", "file2.txt", "10s.log", "20s.log"]],
  [["[1/3] test passed", "[2/3] test passed"]],
  [["12:00:01 ping", "12:00:02 ping"]],
  [["- item", "- item", "* item"]],
  [["}", "}"]],
  [["took 9s", "took 2s"]],
  [["sleep 1s", "sleep 2s"]],
  [["CPU 10%", "CPU 20%"]],
])("%j all stay", (lines) => {
  expect(withoutChatter(lines)).toEqual(lines);
});

test("nothing is reordered or made up, and the last line stays", () => {
  const line = fc.string({ unit: fc.constantFrom("✻ ", "Working", "…", " ", "(", ")", "3s", "4s", "5%", "x") });
  const property = fc.property(fc.array(line), (lines) => {
    const given = lines.map((one) => one.trimEnd()).filter(Boolean);
    const kept = withoutChatter(lines);
    let at = 0;
    for (const one of kept) {
      at = given.indexOf(one, at) + 1;
      expect(at).toBeGreaterThan(0);
    }
    expect(kept.at(-1)).toBe(given.at(-1));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
