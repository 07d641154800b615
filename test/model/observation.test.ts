import fc from "fast-check";
import { expect, test } from "vitest";
import { obstacle } from "../../src/model/gate.ts";
import { advance, hear, newObservation, shown } from "../../src/model/observation/observation.ts";
import { nextSight } from "../../src/model/observation/sight.ts";

const BLANK = {
  activity: null,
  reason: null,
  detail: null,
  rule: null,
  weak: false,
  draft: null,
  dialog: null,
  ending: null,
  transcript: "",
};
const SCREENS = {
  blank: BLANK,
  box: { ...BLANK, activity: "idle", draft: "" },
  draft: { ...BLANK, activity: "idle", draft: "half", weak: true },
  spinner: { ...BLANK, activity: "working", draft: "" },
  interrupted: { ...BLANK, activity: "idle", draft: "", ending: "interrupted", transcript: "Interrupted" },
  dialog: { ...BLANK, activity: "blocked", reason: "permission", dialog: { text: "Proceed?", choices: [] } },
  limit: {
    ...BLANK,
    activity: "blocked",
    reason: "usage-limit",
    detail: "limit reached, resets in 2 hours",
    draft: "",
  },
};

/** One agent's observation on a clock of the test's own, rechecked when it asks to be. */
class Watch {
  now = 1_000_000;
  observation = newObservation(0, null);
  sight = null;
  recheckAt = null;
  states = [];

  settle() {
    [this.observation, this.recheckAt] = advance(this.observation, {
      sight: this.sight,
      foreground: true,
      watched: false,
      now: this.now,
    });
    if (this.state !== this.states.at(-1)) this.states.push(this.state);
    return this;
  }

  get state() {
    return shown(this.observation, this.now).state;
  }

  sees(name, changes = {}) {
    this.sight = nextSight(this.sight, { ...SCREENS[name], ...changes }, true, ++this.now);
    return this.settle();
  }

  hears(source, signal) {
    this.observation = hear(this.observation, { source, at: ++this.now, signal }, false);
    return this.settle();
  }

  waits(ms) {
    const end = this.now + ms;
    for (let rechecks = 0; this.recheckAt !== null && this.recheckAt <= end; rechecks++) {
      expect(rechecks, "rechecks without end").toBeLessThan(10);
      this.now = Math.max(this.now, this.recheckAt);
      this.sight &&= nextSight(this.sight, this.sight.reading, false, this.now);
      this.settle();
    }
    this.now = end;
    return this;
  }
}

const PROMPT = { type: "prompt", text: "go" };
const FINISHED = { type: "idle", outcome: "finished" };

test("with no evidence the state is unknown", () => {
  expect(new Watch().sees("blank").waits(60_000).states).toEqual(["unknown"]);
});

test("an interruption that sends no hook ends the turn within 2 s, unannounced", () => {
  for (const screen of ["interrupted", "box", "draft"]) {
    expect(new Watch().hears("hook", PROMPT).sees("spinner").sees(screen).waits(2000).states).toEqual([
      "working",
      "idle",
    ]);
  }
});

test("a Stop that comes after the screen was believed still makes it done", () => {
  const watch = new Watch().hears("hook", PROMPT).sees("box").waits(5000).hears("hook", FINISHED);
  expect([watch.states, watch.observation.turn]).toEqual([["working", "idle", "done"], 1]);
});

test("an input box older than the hook does not correct it", () => {
  expect(new Watch().sees("box").hears("hook", PROMPT).waits(20_000).state).toBe("working");
});

test("an agent that freezes over a prompt that its transcript has is working", () => {
  const watch = new Watch().hears("transcript", PROMPT).sees("box").waits(5000).sees("spinner");
  watch.hears("transcript", { type: "working", silentEnd: true }).sees("box").waits(200);
  expect([watch.states, watch.observation.turn]).toEqual([["working", "done"], 1]);
});

test("a reply that streams under a draft is not idle", () => {
  const watch = new Watch().sees("spinner");
  for (let word = 0; word < 20; word++) watch.sees("draft", { transcript: `word ${word}` }).waits(1000);
  expect(watch.states).toEqual(["working"]);
  expect(watch.waits(1000).state).toBe("done");
});

test("a status that rests between a subagent's end and its parent's waking is one turn", () => {
  const watch = new Watch()
    .hears("status", { type: "working" })
    .hears("hook", { ...FINISHED, subagents: ["one"] })
    .waits(8000);
  watch.hears("hook", { type: "subagent", id: "one", running: false }).hears("status", { type: "idle" }).waits(900);
  watch
    .hears("hook", { type: "working" })
    .hears("status", { type: "working" })
    .hears("hook", FINISHED)
    .hears("status", { type: "idle" });
  expect([watch.states, watch.observation.turn]).toEqual([["working", "done"], 1]);
});

test("a spinner that is no turn keeps an agent starting, and finishes nothing", () => {
  const watch = new Watch();
  watch.observation = newObservation(0, watch.now + 10_000);
  watch
    .sees("spinner", { chore: true })
    .waits(2000)
    .sees("box")
    .waits(2000)
    .sees("spinner", { chore: true })
    .sees("box")
    .waits(2000);
  expect([watch.states, watch.observation.turn]).toEqual([["starting", "idle", "working", "idle"], 0]);
});

test("a usage limit holds until its reset, though its notice stays on the screen", () => {
  const watch = new Watch().sees("spinner").sees("limit").waits(7_000_000);
  expect(watch.state).toBe("blocked");
  expect(watch.waits(400_000).sees("limit").waits(1000).states).toEqual(["working", "blocked", "idle"]);
});

const signals = fc.constantFrom(
  PROMPT,
  FINISHED,
  { type: "working" },
  { type: "idle" },
  { type: "idle", outcome: "error" },
  { type: "blocked", reason: "permission" },
  { type: "subagent", id: "one", running: true },
  { type: "subagent", id: "one", running: false },
);
const histories = fc.array(
  fc.oneof(
    fc.tuple(fc.constant("sees"), fc.constantFrom(...Object.keys(SCREENS))),
    fc.tuple(fc.constant("hears"), fc.constantFrom("status", "transcript", "hook"), signals),
    fc.tuple(fc.constant("waits"), fc.constantFrom(1, 100, 900, 5000, 60_000)),
  ),
  { maxLength: 30 },
);

test("whatever came before, a dialog on screen is blocked, and nothing is typed unless every witness agrees", () => {
  const holds = (history) => {
    const watch = new Watch().settle();
    for (const [step, ...args] of history) {
      const { turn } = watch.observation;
      const { observation, sight, state } = watch[step](...args);
      expect(observation.turn).toBeGreaterThanOrEqual(turn);
      if (sight?.reading.dialog) expect(state).toBe("blocked");
      const record = { name: "a", kind: "k", stopped: false, observation, ...shown(observation, watch.now) };
      if (obstacle({ record, reading: sight?.reading ?? null, takesPrompts: true }, false)) continue;
      expect([sight.reading.draft, ["idle", "done"].includes(state)]).toEqual(["", true]);
      for (const witness of [observation.status, observation.report]) expect(witness?.activity ?? "idle").toBe("idle");
    }
  };
  fc.assert(fc.property(histories, holds), { seed: 1, numRuns: 1500 });
});
