import { expect, test } from "vitest";
import { Fleet } from "../../src/daemon/fleet/fleet.ts";
import { Tracker } from "../../src/daemon/observe/tracker.ts";
import { newProcess, newRecord } from "../../src/model/agent.ts";
import { systemClock } from "../../src/system/clock.ts";

const began = Date.now() - 60_000;
const SIGNALS = ["prompt", "idle", "prompt", "idle"].map((type, index) => ({
  source: "transcript",
  at: began + 1000 * (index + 1),
  signal: { type, text: "go" },
}));

/** One daemon's life over a stored record. Returns the times of the signals that it took in. */
function follow(record, crashAfter = Number.POSITIVE_INFINITY) {
  const fleet = new Fleet({ load: () => [record], save() {}, censorOf: () => undefined });
  const heard = [];
  const onHeard = ({ at }) => {
    if (heard.push(at) === crashAfter) throw new Error("crashed");
  };
  const server = { paneAt: () => undefined, status: "running" };
  const tracker = new Tracker(record, record.run, server, { fleet, clock: systemClock, onHeard });
  tracker.setFeed({ poll: () => SIGNALS, files: () => [] }, began);
  if (crashAfter <= SIGNALS.length) expect(() => tracker.hear([])).toThrow("crashed");
  else tracker.hear([]);
  return heard;
}

test.each([1, 2, 3, 4])("after a crash at signal %i of an agent's files, each is taken in once", (crashAfter) => {
  const record = newRecord({ id: "a", name: "a", recipe: { kind: "claude" } }, began);
  record.run = newProcess("run", true, began);
  const heard = [...follow(record, crashAfter), ...follow(structuredClone(record))];
  expect(heard).toEqual(SIGNALS.map(({ at }) => at));
});

test("a turn that a slow daemon finds whole in the status file, with its hooks still in the spool, counts once", () => {
  const record = newRecord({ id: "a", name: "a", recipe: { kind: "claude" } }, began);
  record.run = { ...newProcess("run", true, began), hooked: true };
  const now = Date.now();
  const heard = (source, ago, signal) => ({ source, at: now - ago, signal });
  const spool = [
    heard("hook", 90, { type: "prompt", text: "go" }),
    heard("hook", 30, { type: "idle", outcome: "finished" }),
  ];
  const status = [heard("status", 80, { type: "working" }), heard("status", 20, { type: "idle" })];
  const takeReports = () => {
    for (const report of spool.splice(0)) tracker.hear([report]);
  };
  const fleet = new Fleet({ load: () => [record], save() {}, censorOf: () => undefined });
  const services = { fleet, clock: systemClock, settings: { screenSpec: () => ({}) }, onHeard() {}, takeReports };
  const tracker = new Tracker(record, record.run, { paneAt: () => undefined, status: "running" }, services);
  tracker.setFeed({ poll: () => status.splice(0), files: () => [] }, began);

  tracker.update(null);
  takeReports();
  expect([record.state, record.observation.turn]).toEqual(["done", 1]);
});
