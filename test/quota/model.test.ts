import { expect, test } from "vitest";
import { reader as pi } from "../../src/agents/pi/quota.ts";
import { quotasFrom } from "../../src/features/quota/daemon/remote.ts";
import { nextStep, resetOf } from "../../src/features/quota/model/continuation.ts";
import { type Kept, take } from "../../src/features/quota/model/windows.ts";
import { windowFrom } from "../../src/model/quota.ts";
import { resetTime } from "../../src/model/screen/reset-time.ts";
import { agent, ago, blocked, Driver, NOW } from "../dashboard/driver.ts";

const HOUR = 3600;
const quota = (used_percent, facts = {}) => ({
  host: "local",
  kind: "claude",
  account: "/home/me/.claude",
  scope: null,
  window_minutes: 300,
  used_percent,
  resets_at: ago(-HOUR),
  seen_at: ago(0),
  ...facts,
});

test("absurd figures give no window, and an absurd reset gives none", () => {
  const read = (facts) => windowFrom({ minutes: 300, percent: 42, resetsAtSeconds: NOW / 1000 + 60, ...facts }, NOW);
  expect(read({})).toEqual([{ scope: null, minutes: 300, percent: 42, resetsAt: NOW + 60_000 }]);
  for (const percent of [-1, 900, Number.NaN, "42", null, undefined]) expect(read({ percent })).toEqual([]);
  for (const minutes of [0, -5, 1.5, 1e12, null]) expect(read({ minutes })).toEqual([]);
  for (const resetsAtSeconds of [0, NOW, NOW / 1000 + 86_400, "soon", null])
    expect(read({ resetsAtSeconds })).toMatchObject([{ percent: 42, resetsAt: null }]);
  const headers = { "x-codex-primary-used-percent": "", "x-codex-primary-window-minutes": "300" };
  expect(pi.inStatus({ headers }, NOW).windows).toEqual([]);
  expect(quotasFrom("box", [7, quota(-1), quota(1, { host: "far" }), quota(2, { seen_at: "x" }), quota(3)])).toEqual([
    quota(3, { host: "box" }),
  ]);
});

test("figures of unknown age count only if they are further on", () => {
  const kept = { quota: quota(80, { seen_at: ago(60) }), noticedUntil: null };
  const taken = (next, maybeOld) => take(kept, next, maybeOld, NOW) !== null;
  expect(taken(quota(42), true)).toBe(false);
  expect(taken(quota(80), true)).toBe(false);
  expect(taken(quota(99, { resets_at: ago(HOUR) }), true)).toBe(false);
  expect(taken(quota(81), true)).toBe(true);
  expect(taken(quota(1, { resets_at: ago(-5 * HOUR) }), true)).toBe(true);
  expect(taken(quota(42), false)).toBe(true);
  expect(taken(quota(99, { seen_at: ago(120) }), false)).toBe(false);
  // The clock was set back by an hour.
  expect(take(kept, quota(81, { seen_at: ago(HOUR) }), false, NOW - HOUR * 1000)).not.toBeNull();
  expect(take(kept, quota(5, { seen_at: ago(2 * HOUR) }), false, NOW - HOUR * 1000)).toBeNull();
});

test("each window has one notice, though its figure dips and its reset wanders", () => {
  let kept: Kept | undefined;
  const noticed = (percent, second, resetsIn) => {
    const facts = { seen_at: ago(-second), resets_at: resetsIn && ago(-resetsIn) };
    const taken = take(kept, quota(percent, facts), false, NOW + second * 1000);
    kept = taken.kept;
    return taken.notice;
  };
  expect([noticed(89.9, 0, HOUR), noticed(90, 1, HOUR), noticed(88, 2, HOUR)]).toEqual([false, true, false]);
  expect([noticed(95, 3, HOUR + 20), noticed(96, HOUR + 5, HOUR + 20)]).toEqual([false, false]);
  expect([noticed(91, 2 * HOUR, 6 * HOUR), noticed(92, 3 * HOUR, null)]).toEqual([true, false]);
  expect([noticed(92, 7 * HOUR, null), noticed(93, 11 * HOUR, null)]).toEqual([true, false]);
});

test("a notice names a minute, so the reset is the spent window's, or that minute's end", () => {
  expect(resetTime("try again at 12:00 PM (UTC)", NOW + 10_000)).toBe(NOW + 60_000);
  expect(resetOf(NOW, [])).toBe(NOW + 65_000);
  expect(resetOf(NOW, [quota(100, { resets_at: ago(-20) }), quota(17)])).toBe(NOW + 25_000);
  expect(resetOf(NOW, [quota(100)])).toBe(NOW + 65_000);
  expect(resetOf(null, [quota(17)])).toBeNull();
});

test("a continuation goes in only at rest, after the reset, and with nothing else to start a turn", () => {
  const step = ({ state = "idle", turn = 3, id = "s", ...facts }) =>
    nextStep(
      { at: NOW, turn: 3, session: "s" },
      { record: { state, session: { id }, observation: { turn } }, goesOnAlone: false, queued: 0, now: NOW, ...facts },
    ).do;
  expect(step({})).toBe("send");
  for (const facts of [
    { now: NOW - 1 },
    { goesOnAlone: true },
    { queued: 1 },
    { state: "blocked" },
    { state: "unknown" },
  ])
    expect(step(facts)).toBe("wait");
  expect(step({ state: "blocked", isHeld: true })).toBe("lift");
  for (const facts of [{ turn: 4 }, { id: "cleared" }, { state: "exited" }]) expect(step(facts)).toBe("drop");
});

test("the header shortens its quota to fit, gives an old figure's age, and drops one whose reset has passed", () => {
  const week = { window_minutes: 10_080, resets_at: ago(-48 * HOUR) };
  const quotas = [quota(62.9), quota(17, week), quota(18, { ...week, kind: "codex", seen_at: ago(2 * HOUR) })];
  const driver = new Driver([blocked("a"), agent("b"), agent("c", { state: "working" })], { sections: { quotas } });
  const header = (width) => driver.resize(width, 24).screen.split("\n")[0];
  expect(header(140)).toMatch(/1 idle +claude 5h 62% 7d 17% · codex 7d 18% \(2h ago\)$/);
  expect(header(80)).toMatch(/^ radar · all · local +◐ 1 blocked .* claude 5h 62%$/);
  driver.now += HOUR * 1000;
  expect(header(140)).toMatch(/ claude 7d 17% \(1h ago\) · codex 7d 18% \(3h ago\)$/);
});

test("the inbox offers to wait, to continue and to hand off, and no continuation where Radar would send none", () => {
  const limited = (facts) => blocked("api", { reason: "usage-limit", dialog: null, ...facts });
  const opened = (item) => {
    const driver = new Driver([item]);
    driver.type("I");
    return driver;
  };
  const waiting = new Driver([limited({ continuation: { by: "radar", at: ago(-2 * HOUR + 30) } })]);
  expect(waiting.screen).toContain("continues in 1h 59m");
  const driver = opened(limited());
  expect(driver.screen).toMatch(/w Wait.*\n.*c Continue at the reset.*\n.*h Hand off/);
  expect(driver.asks("wc")).toEqual([
    ["radar.attention.snooze", { agent: "api" }],
    ["radar.quota.continue", { agent: "api" }],
  ]);
  expect(opened(limited({ continuation: { by: "radar", at: ago(-60) } })).asks("c")[0][0]).toBe("radar.quota.cancel");
  for (const item of [
    limited({ continuation: { by: "agent", at: null } }),
    limited({ dialog: { id: "1", choices: ["Keep trying", "Stop"] } }),
    blocked("api"),
  ])
    expect(opened(item).asks("c")).toEqual([]);
});
