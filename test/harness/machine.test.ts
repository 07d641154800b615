import fc from "fast-check";
import { expect, test } from "vitest";
import { dueAt, isActive, newJob, step, supervisionOf } from "../../src/features/harnesses/model/machine.ts";
import { parseSchedule } from "../../src/features/harnesses/model/schedule.ts";

const HOUR = 3_600_000;
const RESIDENT = {
  enabled: true,
  autostart: false,
  oneShot: false,
  restart: "always",
  delayMs: 0,
  schedule: null,
  catchUp: false,
  ready: true,
};
const HOURLY = { enabled: false, oneShot: true, restart: "no", schedule: parseSchedule("TZ=UTC @hourly") };

/** A harness with a clock of its own, whose spawns always work. */
function simulate(policy = {}) {
  const world = { now: 0, job: newJob(0), policy: { ...RESIDENT, ...policy }, spawns: 0, outcomes: [] };
  const send = (type, facts) => {
    const [job, effects] = step(world.job, { type, ...facts }, world.policy, world.now);
    world.job = job;
    world.outcomes.push(...effects.flatMap(({ execution }) => execution?.outcome ?? []));
    if (!effects.some((effect) => effect.type === "spawn")) return;
    world.spawns++;
    send("spawned", { at: world.now });
  };
  const pass = (ms) => {
    world.now += ms;
    send("clock");
  };
  const exit = (code, facts) => send("exited", { at: world.now, code, lost: false, unwatched: false, ...facts });
  /** Runs for a while, exits, and returns the seconds until the next start. */
  const cycle = (ranMs, code) => {
    pass(ranMs);
    exit(code);
    const waitMs = (world.job.retryAt ?? world.now) - world.now;
    pass(waitMs);
    return isActive(world.job) ? waitMs / 1000 : world.job.phase;
  };
  const edit = (change) => {
    Object.assign(world.policy, change);
    send("configured");
  };
  edit({});
  return Object.assign(world, {
    send,
    pass,
    exit,
    cycle,
    edit,
    word: () => supervisionOf(world.job, world.policy.ready),
  });
}

const cycles = (world, count, ranMs, code) => Array.from({ length: count }, () => world.cycle(ranMs, code));

test("an instant crasher backs off and is given up on, until it is started", () => {
  const world = simulate();
  expect(cycles(world, 6, 0, 1)).toEqual([0, 0, 1, 2, 4, "failed"]);
  for (const event of ["clock", "configured", "rebooted"]) world.send(event);
  expect([world.word(), world.job.restarts]).toEqual(["failed", 5]);
  world.send("start");
  expect(cycles(world, 3, 0, 1)).toEqual([0, 0, 1]);
});

test("clean exits flap up to 30 s and never fail, and ten quiet seconds end it", () => {
  const world = simulate();
  expect(cycles(world, 9, 0, 0)).toEqual([0, 0, 1, 2, 4, 8, 16, 30, 30]);
  expect([world.word(), dueAt(world.job)]).toEqual(["degraded", world.now + 10_000]);
  world.pass(10_000);
  expect(world.word()).toBe("running");
});

test("a slow failure is given up on too, unless its runs last over five minutes", () => {
  expect(cycles(simulate({ delayMs: 5000 }), 6, 40_000, 1)).toEqual([5, 5, 5, 5, 5, "failed"]);
  expect(cycles(simulate(), 20, 301_000, 1)).toEqual(Array(20).fill(0));
  expect(cycles(simulate({ delayMs: 3000 }), 5, 0, 1)).toEqual([3, 3, 3, 3, 4]);
});

test.each([
  ["no", ["stopped", "stopped"]],
  ["on-failure", ["stopped", 0]],
  ["always", [0, 0]],
  ["unless-stopped", [0, 0]],
])("restart = %s, after a clean exit and a crash", (restart, expected) => {
  expect([0, 1].map((code) => simulate({ restart }).cycle(1, code))).toEqual(expected);
});

test("a stop outlasts reloads, reboots and profiles, and gives way to enabled being written anew", () => {
  const world = simulate();
  world.send("stop");
  world.exit(143);
  world.send("rebooted");
  world.edit({ autostart: true });
  world.edit({ enabled: false });
  expect([world.word(), world.spawns]).toEqual(["stopped", 1]);
  world.edit({ enabled: true });
  expect(world.word()).toBe("running");
  world.edit({ enabled: false, autostart: false });
  expect([world.word(), world.cycle(1, 1)]).toEqual(["running", "stopped"]);
});

test("a resident that went down unwatched comes back whatever its policy, and a one-shot is not repeated", () => {
  const words = [false, true].map((oneShot) => {
    const world = simulate({ restart: "no", oneShot });
    world.exit(null, { lost: true, unwatched: true });
    return world.word();
  });
  expect(words).toEqual(["running", "stopped"]);
});

test("a run that holds up its schedule fails once it is an hour old, until it succeeds", () => {
  const world = simulate({ ...HOURLY, schedule: parseSchedule("@every 30m") });
  for (const _ of [1, 2]) world.pass(HOUR / 2);
  expect([world.outcomes, world.job.failingSince]).toEqual([["skipped"], undefined]);
  for (const _ of [1, 2]) world.pass(HOUR / 2);
  expect(world.job.failingSince).toBe(1.5 * HOUR);
  world.exit(0);
  expect(world.job.failingSince).toBeUndefined();
});

test("firings never overlap, and those missed in a sleep count once", () => {
  const world = simulate(HOURLY);
  world.pass(HOUR);
  world.pass(HOUR);
  world.exit(1);
  world.pass(5.5 * HOUR);
  expect([world.outcomes, world.spawns, world.job.fireAt]).toEqual([["skipped", "failed", "missed"], 1, 8 * HOUR]);
  // Woken just after a firing, that one is on time.
  world.pass(2.5 * HOUR + 30_000);
  expect([world.outcomes.at(-1), world.spawns]).toEqual(["missed", 2]);

  const eager = simulate({ ...HOURLY, catchUp: true });
  eager.pass(5.5 * HOUR);
  eager.exit(0);
  eager.pass(1);
  expect([eager.outcomes, eager.spawns]).toEqual([["missed", "success"], 1]);
});

test("a reload keeps an interval's countdown, and a restart of a scheduled harness runs it once", () => {
  const world = simulate({ ...HOURLY, schedule: parseSchedule("@every 1h") });
  world.pass(1000);
  world.edit({});
  expect(world.job.fireAt).toBe(HOUR);
  world.send("restart");
  expect([world.cycle(1, 0), world.spawns, world.job.fireAt]).toEqual(["stopped", 1, HOUR]);
});

test("whatever happens, nothing starts twice or after a stop, and nothing stays due", () => {
  const policies = fc.record({
    restart: fc.constantFrom("no", "on-failure", "always"),
    delayMs: fc.constantFrom(0, 5000),
    catchUp: fc.boolean(),
    schedule: fc.constantFrom(null, parseSchedule("@every 30s")),
  });
  const acts = fc.constantFrom(
    "start",
    "stop",
    "restart",
    "rebooted",
    "configured",
    "mend",
    "break",
    0,
    1,
    2000,
    200_000,
  );
  const property = fc.property(policies, fc.array(acts, { maxLength: 60, size: "max" }), (policy, script) => {
    const world = simulate({ ...policy, enabled: !policy.schedule });
    let held = false;
    for (const act of script) {
      const [before, running] = [world.spawns, isActive(world.job)];
      if (act === 0 || act === 1) world.exit(act);
      else if (typeof act === "number") world.pass(act);
      else if (act === "mend" || act === "break") world.edit({ ready: act === "mend" });
      else world.send(act);
      held = act === "stop" || (held && act !== "start" && act !== "restart");
      const room = held || (running && act !== 0 && act !== 1) ? 0 : 1;
      expect(world.spawns - before).toBeLessThanOrEqual(room);
      expect(dueAt(world.job)).toBeGreaterThan(world.now);
    }
  });
  fc.assert(property, { seed: 8, numRuns: 200 });
});
