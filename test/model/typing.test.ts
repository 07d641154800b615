import fc from "fast-check";
import { expect, test } from "vitest";
import { NO_WORD, pasting, sending, watchBox, watchTurn } from "../../src/model/typing.ts";
import { runs } from "../support/runs.ts";

const TEXT = "delete branch old";
const KEY = { bytes: "\t", safe: true };
const DIALOG = { reason: "blocked:permission", message: "It asks.", passing: false };
const READY = { draft: TEXT, hazard: null, keys: [KEY], turn: 0, inTurn: false, loading: false, running: true };
const look = (now, facts) => ({ ...READY, reportsPrompts: true, recordsPrompts: true, now, ...facts });
const start = (facts) =>
  sending({ text: TEXT, command: false, turnBefore: 0, wasWorking: false, byBox: true, ...facts }, 0);

const anyLook = fc.record({
  draft: fc.constantFrom(null, "", TEXT, `${TEXT}e`, TEXT.slice(0, -1), `!${TEXT}`),
  hazard: fc.constantFrom(null, null, DIALOG, { ...DIALOG, reason: "unknown" }),
  keys: fc.constantFrom([], [KEY]),
  turn: fc.nat(1),
  inTurn: fc.boolean(),
});

test("whatever is seen, a key goes only to a box that shows exactly the prompt, and a receipt always comes", () => {
  const looks = fc.array(anyLook, { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(looks, fc.boolean(), (seen, wasWorking) => {
      let [state, step] = [start({ wasWorking }), null];
      for (let now = 0; !step?.status; now += 200) {
        const facts = seen[Math.min(now / 200, seen.length - 1)];
        [state, step] = watchTurn(state, NO_WORD, look(now, facts));
        if (step === KEY)
          expect([facts.draft, facts.keys, facts.hazard?.reason === "unknown"]).toEqual([TEXT, [KEY], false]);
        expect(now).toBeLessThan(70_000);
      }
      expect(step.status).not.toBe("accepted");
      if (state.presses === 0) expect(step.status).toBe("unconfirmed");
    }),
    { seed: 1, numRuns: runs(300) },
  );
});

test("a key is repeated at a box that still holds the prompt only for an agent that would not send that twice", () => {
  const pressesOf = (facts) => {
    let [state, step] = [start(facts), null];
    const keys = [KEY, { bytes: "\r", safe: false }];
    for (let now = 0; !step?.status; now += 200) [state, step] = watchTurn(state, NO_WORD, look(now, { keys }));
    expect(step.reason).toBe("enter-ignored");
    return state.presses;
  };
  expect(pressesOf({ bearsRepeats: true })).toBeGreaterThan(1);
  expect(pressesOf({})).toBe(1);
});

test("a key that was seen to become a line break is followed by one more", () => {
  const pressedAt = [];
  let [state, step] = [start(), null];
  for (let now = 0; !step?.status; now += 200) {
    [state, step] = watchTurn(state, NO_WORD, look(now, { blankRows: now < 2000 ? 1 : 2 }));
    if (step === KEY) pressedAt.push(now);
  }
  expect(pressedAt).toEqual([0, 2000]);
});

test("a paste has not landed in a box that is empty, or has a key more or less", () => {
  const verdictFor = (draft) => {
    let [state, verdict] = [pasting(TEXT, 80, 0), null];
    for (let now = 0; !verdict; now += 20) [state, verdict] = watchBox(state, look(now, { draft }));
    return verdict.reason ?? verdict;
  };
  const drafts = [TEXT, "", `${TEXT}?`, TEXT.slice(0, -1), null];
  expect(drafts.map(verdictFor)).toEqual(["landed", "dropped", "draft", "draft", "no-input-box"]);
});

test("a hook's report is no receipt while the user's own hooks may still object", () => {
  const [pressed] = watchTurn(start(), NO_WORD, look(0));
  const heard = { likeness: "same", turn: 1, final: false, refusal: null };
  const stepAt = (now, word) =>
    watchTurn({ ...pressed, lookedAt: now }, word, look(now, { draft: "", turn: 1, inTurn: true }))[1];
  expect(stepAt(30_000, heard)).toBeNull();
  expect(stepAt(30_000, { ...heard, final: true })).toMatchObject({ status: "accepted", turn: 1 });
  expect(stepAt(30_000, { ...heard, refusal: "no" })).toMatchObject({ status: "refused", reason: "hook" });
  expect(stepAt(70_000, heard)).toMatchObject({ status: "unconfirmed", reason: "hook" });
});

test("a slow first prompt may stay in the box after its key, and its turn has time to begin once it has left", () => {
  const receipt = (leavesAt, reportedAt, slowMs) => {
    let [state, step] = [start(), null];
    for (let now = 0; !step?.status; now += 100) {
      const begun = now >= reportedAt;
      const word = begun ? { likeness: "same", turn: 1, final: true, refusal: null } : NO_WORD;
      const facts = { draft: now < leavesAt ? TEXT : "", turn: Number(begun), recordsPrompts: false, slowMs };
      [state, step] = watchTurn(state, word, look(now, facts));
    }
    return step.reason ?? step.status;
  };
  expect(receipt(9000, 10_000, 20_000)).toBe("accepted");
  expect(receipt(24_000, 35_000, 20_000)).toBe("accepted");
  expect(receipt(9000, 10_000, 0)).toBe("enter-ignored");
  expect(receipt(Infinity, Infinity, 20_000)).toBe("enter-ignored");
  expect(receipt(1000, Infinity, 20_000)).toBe("no-turn");
});

test("time in which Radar itself was held up counts against no deadline, and a wait still ends", () => {
  const [pressed] = watchTurn(start(), NO_WORD, look(0));
  const [woken, step] = watchTurn(pressed, NO_WORD, look(60_000, { draft: "" }));
  expect(step).toBeNull();
  const heard = { likeness: "same", turn: 1, final: true, refusal: null };
  expect(watchTurn(woken, heard, look(60_200, { draft: "", turn: 1 }))[1].status).toBe("accepted");
  expect(watchBox(pasting(TEXT, 0, 0), look(60_000, { draft: "" }))[1]).toBeNull();

  let [state, last] = [pressed, null];
  for (let looks = 1; looks <= 4; looks++)
    [state, last] = watchTurn(state, NO_WORD, look(looks * 60_000, { draft: "" }));
  expect(last.reason).toBe("no-turn");
});
