import { once } from "node:events";
import { Duplex } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Fleet } from "../../src/daemon/fleet/fleet.ts";
import { Connection } from "../../src/daemon/server/connection.ts";
import { dispatch } from "../../src/daemon/server/dispatch.ts";
import { METHODS } from "../../src/entries/methods.ts";
import { newProcess, newRecord } from "../../src/model/agent.ts";
import { reduce } from "../../src/model/changes.ts";
import { Debouncer } from "../../src/system/clock.ts";

const born = (id) => newRecord({ id, name: id, recipe: { kind: "claude" } }, 0);
const launched = (id) => ({ type: "launched", kind: "claude", socket: "s", run: newProcess(id, true, 1), upBy: 9 });
const END = { at: 5, code: 1, signal: null, lost: null, pane: null, pendingServer: null };

function frozen(value) {
  if (value && typeof value === "object") for (const inner of Object.values(Object.freeze(value))) frozen(inner);
  return value;
}

function fleetOf(...ids) {
  const saves = [];
  const fleet = new Fleet({
    load: () => ids.map(born),
    save: (_, json) => saves.push(json),
    censorOf: () => undefined,
  });
  return [fleet, saves, ...fleet.all()];
}

test("no change touches the record that it is given, and an agent never both runs and has ended", () => {
  const change = fc.constantFrom(
    launched("one"),
    { type: "ended", end: END },
    { type: "ended", end: { ...END, lost: "pane" } },
    { type: "heard", heard: { source: "hook", at: 2, signal: { type: "prompt", text: "" } }, watched: false },
    { type: "session", session: { id: "s", used: false } },
    { type: "answered", kept: true },
    { type: "dialog", digest: "d", followsAnother: true },
    { type: "process", hooked: true },
    { type: "clock-set-back", ms: 1 },
    ...["stopped", "stop-failed", "vacated", "seen", "pane-released"].map((type) => ({ type })),
  );
  fc.assert(
    fc.property(fc.array(change), (changes) => {
      const { run, end, state } = changes.reduce(
        (record, one) => reduce(frozen(record), one),
        reduce(born("a"), launched("first")),
      );
      expect([run === null, ["exited", "lost"].includes(state)]).toEqual([end !== null, end !== null]);
    }),
    { seed: 1 },
  );
});

test("every subscriber hears an event before any hears what it caused, even if one fails", () => {
  const [fleet, , a, b] = fleetOf("a", "b");
  const heard = [];
  fleet.subscribe(({ type, record }) => {
    if (record === a) fleet.apply(b, { type: "renamed", name: "c" });
    heard.push(`first ${type}`);
    if (record === a) throw new Error("a subscriber's fault, on purpose");
  });
  fleet.subscribe(({ type }) => heard.push(`second ${type}`));
  fleet.apply(a, launched("one"));
  expect(heard).toEqual(["first launched", "second launched", "first renamed", "second renamed"]);
});

test("evidence is stored with the next transition, and whoever holds a process sees it", () => {
  const [fleet, saves, record] = fleetOf("a");
  fleet.apply(record, launched("one"));
  const { run } = record;
  fleet.apply(record, { type: "process", hooked: true });
  expect([run.hooked, saves.length]).toEqual([true, 1]);
  fleet.apply(record, { type: "stopped" });
  expect(JSON.parse(saves[1])).toMatchObject({ stopped: true, run: { hooked: true } });
});

test("a burst is one call, on the clock that was given", () => {
  const [due, calls] = [[], []];
  const clock = { after: (ms, act) => due.push([ms, act]) && (() => {}) };
  const debouncer = new Debouncer(clock, 20, () => calls.push("act"));
  for (let count = 0; count < 3; count++) debouncer.soon();
  expect(due.map(([ms]) => ms)).toEqual([20]);
  due[0][1]();
  debouncer.flush();
  expect(calls).toEqual(["act"]);
});

test("a client on any stream gets no more than its access", async () => {
  const handlers = { "radar.op.get": () => ({ ran: true }), "radar.op.cancel": () => ({ ran: true }) };
  const stream = new Duplex({
    read() {},
    write: (line, _encoding, done) => stream.emit("reply", JSON.parse(line)) && done(),
  });
  const answer = (request, connection) =>
    dispatch([], handlers, { ...request, declared: METHODS[request.method], connection, principal: connection });
  new Connection(stream, { methods: METHODS, dispatch: answer }, "read");
  const ask = async (method) => {
    const replied = once(stream, "reply");
    stream.push(`${JSON.stringify({ version: 2, id: method, method, params: { id: "x" } })}\n`);
    return (await replied)[0];
  };
  expect(await ask("radar.op.get")).toMatchObject({ result: { ran: true } });
  expect(await ask("radar.op.cancel")).toMatchObject({ error: { code: "forbidden" } });
});
