import fc from "fast-check";
import { expect, test } from "vitest";
import { Rhythm } from "../../src/model/observation/rhythm.ts";

/** For each beat, whether its look is left out. A beat is the sizes of the writes since the last. */
function spared(beats: number[][], sceneAt: (beat: number) => number | null = () => 0): boolean[] {
  const rhythm = new Rhythm();
  const total = { writes: 0, bytes: 0 };
  rhythm.repeats({ ...total }, sceneAt(0));
  return beats.map((sizes, beat) => {
    total.writes += sizes.length;
    for (const size of sizes) total.bytes += size;
    return rhythm.repeats({ ...total }, sceneAt(beat));
  });
}

const SPIN = [400, 400];
const spinning = (beats: number): number[][] => Array(beats).fill(SPIN);

test("a spinner is looked at twice, and then left to turn", () => {
  expect(spared([...spinning(3), [400], [400, 400, 400]])).toEqual([false, false, true, true, true]);
});

test.each([
  ["a dialog beneath the spinner", [400, 90, 400]],
  ["a larger frame", [400, 401]],
  ["one write for two", [800]],
  ["silence", []],
])("%s gets a look at once, and another after it", (_, change) => {
  expect(spared([...spinning(4), change, SPIN, SPIN]).slice(3)).toEqual([true, false, false, true]);
});

test("silence, an agent that is not at work, and a system that keeps no count never spare a look", () => {
  expect(spared(Array(6).fill([]))).not.toContain(true);
  expect(spared(spinning(6), () => null)).not.toContain(true);
  const rhythm = new Rhythm();
  expect(spinning(6).map(() => rhythm.repeats(null, 0))).not.toContain(true);
});

test("what was learnt is forgotten when a look finds news", () => {
  expect(spared(spinning(7), (beat) => (beat < 4 ? 0 : 1)).slice(3)).toEqual([true, false, false, true]);
});

test("a look is left out only for writes that two looks in a row have followed", () => {
  const beat = fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 2 });
  fc.assert(
    fc.property(fc.array(beat, { maxLength: 80, size: "max" }), (beats) => {
      const keys = beats.map((sizes) => sizes.reduce((sum, size) => sum + size, 0) / sizes.length);
      const left = spared(beats);
      for (const [at, key] of keys.entries()) {
        const first = keys.indexOf(key);
        if (left[at]) expect([first < at - 1, left[first], left[first + 1]]).toEqual([true, false, false]);
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});
