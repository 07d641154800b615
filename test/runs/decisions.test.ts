import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTarget } from "../../src/features/runs/config/target.ts";
import { afterRound, deadlineOf } from "../../src/features/runs/model/judge.ts";
import { failurePrompt } from "../../src/features/runs/model/prompts.ts";
import { nextStep } from "../../src/features/runs/model/step.ts";
import { refuseText } from "../../src/model/prompt.ts";

const check = (...args) => fc.assert(fc.property(...args), { seed: 10 });
const HEAD = 'goal = """\nAccept leap days\nin dates"""\nagent = "claude"\n';
const CHECK = '[[check]]\nrun = "npm test"\n';
const parse = (text) => parseTarget(text, "/x/leap days.toml");

test("the smallest Target has its defaults, however its file was saved", () => {
  const target = parse(HEAD + CHECK);
  expect(target).toMatchObject({
    name: "leap-days",
    rounds: 3,
    attempts: 1,
    checks: [{ name: "npm test", timeoutMs: 600_000 }],
  });
  expect(
    parse(`\ufeff${HEAD}${CHECK}`.replaceAll("\n", "\r\n").replace("goal", "Goal").replace("[check]", "[CHECK]")),
  ).toEqual(target);
  expect(
    parse(`goal = "x"\nmodel = "m"\nagent = ["pi", { kind = "codex", model = "n" }]\n${CHECK}timeout = "1m30s"`),
  ).toMatchObject({
    attempts: 2,
    agents: [
      { kind: "pi", model: "m" },
      { kind: "codex", model: "n" },
    ],
    checks: [{ timeoutMs: 90_000 }],
  });
});

test.each([
  [HEAD, "no success criteria"],
  [`${HEAD}check = []`, "no success criteria"],
  [`${HEAD}[[check]]\nrun = " "`, "check[1].run must be text"],
  [`${HEAD}[[checks]]\nrun = "x"`, 'Did you mean "check"'],
  [`${HEAD}${CHECK}rounds = 2`, "check[1].rounds is not a key here"],
  [`${HEAD}${CHECK}timeout = 0`, "check[1].timeout must be"],
  [`${HEAD}${CHECK}timeout = "5 minutes"`, "check[1].timeout must be"],
  [`${HEAD}rounds = 0\n${CHECK}`, "from 1 to 20"],
  [`${HEAD}protect = ["../x"]\n${CHECK}`, "inside the repository"],
  [`${HEAD}env = { "A B" = "x" }\n${CHECK}`, "env.A B"],
  [`${HEAD}evaluator = "pi"\n${CHECK}`, "only by an orchestrator"],
  [`agent = "pi"\n${CHECK}`, "goal is missing"],
  [`goal = "x"\n${CHECK}`, "agent is missing"],
  ["goal = ", "line 1"],
])("a fault refuses the whole Target, by name: %j", (text, words) => {
  expect(() => parse(text)).toThrow(words);
});

test("any value under any key gives a Target with criteria, or a refusal", () => {
  const key = fc.constantFrom(
    ..."name model args orchestrator env protect rounds attempts timeout base check".split(" "),
  );
  const value = fc.constantFrom(
    '""',
    '"x"',
    "-1",
    "1.5",
    "nan",
    "inf",
    "true",
    "[]",
    "[[1]]",
    "{}",
    "[{}]",
    "{ run = 1 }",
    "2020-01-01",
    '"\\u0000"',
  );
  check(key, value, (name, given) => {
    let outcome = null;
    try {
      outcome = parse(`${HEAD}${name} = ${given}\n${name === "check" ? "" : CHECK}`).checks.length;
    } catch (error) {
      outcome = error.code;
    }
    expect([1, "bad_target"]).toContain(outcome);
  });
});

test("a round passes only with every criterion passed, on a settled tree, with nothing protected changed", () => {
  const target = { rounds: 2, checks: [{ name: "a" }, { name: "b" }] };
  const results = fc.array(fc.record({ outcome: fc.constantFrom("passed", "passed", "failed", "timed_out") }), {
    maxLength: 2,
  });
  const paths = fc.constantFrom([], [], ["x"]);
  check(fc.record({ number: fc.constantFrom(1, 2), results, violated: paths, unsettled: paths }), (round) => {
    const proven =
      round.results.filter(({ outcome }) => outcome === "passed").length === 2 && round.unsettled.length === 0;
    const expected =
      round.violated.length > 0 ? "failed" : proven ? "passed" : round.number === 2 ? "failed" : "working";
    expect(afterRound(round, target).phase).toBe(expected);
  });
});

test("after a pass the others get as long again, unless the Target says otherwise", () => {
  const run = (at, target = {}) => ({
    createdAt: 0,
    target,
    attempts: [
      { phase: "working", rounds: [] },
      { phase: at ? "passed" : "working", rounds: [{ at }] },
    ],
  });
  expect(deadlineOf(run(null))).toBeNull();
  expect(
    [run(1000), run(600_000), run(1000, { graceMs: 5 }), run(600_000, { timeoutMs: 700_000 })].map(deadlineOf),
  ).toMatchObject([
    { at: 31_000, phase: "cancelled" },
    { at: 1_200_000 },
    { at: 1005 },
    { at: 700_000, phase: "failed" },
  ]);
});

test("whatever a check prints, its failure can be delivered as a prompt", () => {
  check(fc.string({ unit: "binary" }), fc.nat(3000), (text, times) => {
    const evidence = [{ outcome: "failed", exit_status: 1, command: "x", output: text.repeat(times) }];
    const prompt = failurePrompt({ rounds: 2 }, { number: 1, unsettled: [] }, evidence);
    expect([refuseText(prompt, false), prompt.isWellFormed(), prompt.length < 13_000]).toEqual([null, true, true]);
  });
});

test("a turn counted after a delivery was cut short spends no round until the input box has been looked at", () => {
  const observation = { turn: 1, turnStartedAt: null, ending: { outcome: "finished" } };
  const facts = {
    agent: { name: "a", state: "done", wasReady: true, observation, endings: [] },
    delivery: { status: "unconfirmed", reason: "daemon-stopped", turn: null },
    queued: 0,
  };
  const stepWith = (prompt) =>
    nextStep({ phase: "working", sessions: [{ role: "coding", launched: true, prompt }] }, () => facts).do;
  expect(stepWith({ afterTurn: 0, repairs: 0, looked: false })).toBe("repair");
  expect(stepWith({ afterTurn: 0, repairs: 1, looked: true })).toBe("check");
  expect(stepWith({ afterTurn: 1, repairs: 5, looked: true })).toBe("wait");

  const stepAfter = (reason) => {
    facts.delivery.reason = reason;
    return stepWith({ afterTurn: 1, repairs: 0, looked: false });
  };
  const reasons = ["lost", "exited", "server_gone", "EMFILE", "no-turn", "draft"];
  expect(reasons.map(stepAfter)).toEqual(["repair", "repair", "repair", "repair", "wait", "wait"]);
});
