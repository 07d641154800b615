import fc from "fast-check";
import { expect, test } from "vitest";
import { obstacle } from "../../src/model/gate.ts";
import { advance, hear, newObservation, shown } from "../../src/model/observation/observation.ts";
import { nextSight } from "../../src/model/observation/sight.ts";
import { runs } from "../support/runs.ts";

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

test("a parent is not done in the gap between its last subagent's spinner and its own", () => {
  const watch = new Watch().hears("hook", PROMPT).sees("spinner");
  watch
    .hears("hook", { ...FINISHED, subagents: ["a"] })
    .waits(8000)
    .sees("spinner");
  watch.hears("hook", { type: "subagent", id: "a", running: false }).sees("box").waits(500);
  watch.hears("transcript", { type: "working" }).sees("spinner").hears("hook", FINISHED);
  expect([watch.states, watch.observation.turn]).toEqual([["working", "done"], 1]);
});

test("a screen that is known to lag behind a turn's end begins no new turn, until it has lagged too long", () => {
  const watch = new Watch().hears("transcript", PROMPT).sees("spinner");
  watch.hears("transcript", { type: "idle", outcome: "interrupted", screenLagMs: 4000 });
  expect(watch.waits(2000).sees("spinner").states).toEqual(["working", "idle"]);
  expect(watch.waits(3000).sees("spinner").state).toBe("working");
});

test("an input box older than the hook does not correct it", () => {
  expect(new Watch().sees("box").hears("hook", PROMPT).waits(20_000).state).toBe("working");
});

test("a dialog outlasts a half-drawn frame, though a report says only that the turn goes on", () => {
  const watch = new Watch().hears("transcript", PROMPT).sees("dialog").sees("blank").waits(200).sees("dialog");
  expect(watch.states).toEqual(["working", "blocked"]);
  expect(watch.sees("blank").waits(2000).state).toBe("working");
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

test("a turn that is over before the screen is read again is done, unless it too met the limit", () => {
  const afterReset = () => new Watch().sees("spinner").sees("limit").waits(7_400_000).hears("hook", PROMPT);
  const finished = afterReset().hears("hook", FINISHED).sees("box");
  expect(finished.states).toEqual(["working", "blocked", "idle", "working", "done"]);
  expect(afterReset().hears("hook", { type: "idle", outcome: "error" }).state).toBe("blocked");
  expect(afterReset().sees("spinner").sees("limit").hears("hook", FINISHED).state).toBe("blocked");
});

test("a status of rest gives way to a screen that goes on working, and counts again from its next word", () => {
  const watch = new Watch().sees("box").hears("status", { type: "idle" });
  for (let frame = 0; frame < 8; frame++) watch.sees("spinner").waits(200);
  expect([watch.state, watch.observation.verdict.source]).toEqual(["working", "screen"]);
  watch.sees("box").waits(1000).hears("status", { type: "working" });
  expect([watch.states, watch.observation.turn]).toEqual([["idle", "working", "done", "working"], 2]);
});

test("a status of rest gives way to a hook that the screen bears out, with no gap in the turn", () => {
  const watch = new Watch().sees("box").hears("status", { type: "idle" }).hears("hook", PROMPT).sees("spinner");
  expect(watch.waits(5000).hears("hook", FINISHED).states).toEqual(["idle", "working", "done"]);
});

test("a status of rest stands against a spinner that has stopped, and against a person typing", () => {
  const watch = new Watch().sees("box").hears("status", { type: "idle" }).sees("spinner").waits(60_000);
  for (const draft of ["a", "ab", "abc"]) watch.sees("spinner", { draft }).waits(1000);
  expect(watch.states).toEqual(["idle"]);
});

test("a status of work gives way to a screen that has come to rest, unless work can go on out of its sight", () => {
  const rested = (changes) => new Watch().hears("status", { type: "working" }).sees("spinner").sees("box", changes);
  expect(rested().waits(9000).state).toBe("working");
  expect(rested().waits(11_000).state).toBe("done");
  expect(rested().hears("hook", FINISHED).waits(3500).state).toBe("done");
  expect(rested({ background: 1 }).waits(60_000).state).toBe("working");
  expect(
    rested()
      .hears("hook", { ...FINISHED, subagents: ["one"] })
      .waits(60_000).state,
  ).toBe("working");
});

test("a status of blocked gives way only once its dialog has been seen to close", () => {
  const asked = () => new Watch().sees("spinner").hears("status", { type: "blocked", reason: "permission" });
  expect(asked().sees("dialog").sees("box").waits(4000).state).toBe("done");
  expect(asked().sees("box").waits(60_000).state).toBe("blocked");
  expect(asked().sees("dialog").sees("box", { draft: "half" }).waits(60_000).state).toBe("blocked");
});

test.each([
  "Login expired · Please run /login",
  "Your usage allocation has been disabled by your admin",
  "Your seat type doesn't include usage credits",
  "Your org is out of usage · contact your admin",
  "Your ANTHROPIC_API_KEY belongs to a disabled organization · Update or unset the environment variable",
  "Your access token could not be refreshed. Please log out and sign in again.",
  "unexpected status 401 Unauthorized: no",
  "Quota exceeded. Check your plan and billing details.",
  "API key not valid. Please pass a valid API key.",
  "No API key for provider: mock",
  "Token refresh failed: 400",
])("an error of the account blocks until something follows it on the screen: %s", (detail) => {
  const watch = new Watch().hears("hook", PROMPT).sees("spinner");
  watch.hears("hook", { type: "idle", outcome: "error", detail }).sees("box", { ending: "error", detail });
  expect(shown(watch.waits(86_400_000).observation, watch.now)).toEqual({
    state: "blocked",
    reason: "account",
    detail,
  });
  expect(watch.sees("dialog").sees("box", { ending: "error", detail }).waits(1000).state).toBe("blocked");
  expect(watch.sees("box", { transcript: "Login successful" }).state).toBe("idle");
});

test.each(["API Error: 400 prompt is too long: 200401 tokens", "500 overloaded", "Request timed out after 401 s"])(
  "an error that the next prompt may not meet is a failed turn: %s",
  (detail) => {
    expect(new Watch().hears("hook", PROMPT).hears("hook", { type: "idle", outcome: "error", detail }).state).toBe(
      "done",
    );
  },
);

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
  fc.assert(fc.property(histories, holds), { seed: 1, numRuns: runs(1500) });
});
