import fc from "fast-check";
import { expect, test } from "vitest";
import { METHODS } from "../../src/entries/methods.ts";
import { CODE_LIFE_MS, codeFrom, MAX_MISSES, PairingCodes } from "../../src/features/devices/model/codes.ts";
import { judge } from "../../src/features/devices/model/holding.ts";
import { isPushService } from "../../src/features/devices/model/push-services.ts";
import { DEVICE_ACTS, DEVICE_READS, refusalOf } from "../../src/features/devices/model/rights.ts";
import { checkAddress, webFlags } from "../../src/model/web-address.ts";

const check = (...property) => fc.assert(fc.property(...property), { seed: 22 });

test("a code is taken once, however it is typed, and only in time and before five misses", () => {
  const elapsed = fc.oneof(fc.integer({ min: -10, max: 2 * CODE_LIFE_MS }), fc.constant(CODE_LIFE_MS));
  check(fc.uint8Array({ minLength: 8, maxLength: 8 }), elapsed, fc.nat(7), (bytes, ms, misses) => {
    const [codes, code] = [new PairingCodes(), codeFrom(bytes)];
    codes.add(code, "grant", 0);
    for (let miss = 0; miss < misses; miss++) codes.take("", 0);
    const typed = ` ${code.toLowerCase().replace("-", " ").replace("0", "o").replace("1", "l")}`;
    const works = ms >= 0 && ms < CODE_LIFE_MS && misses < MAX_MISSES;
    expect([codes.take(typed, ms), codes.take(code, ms)]).toEqual([works ? "grant" : undefined, undefined]);
  });
});

test("a notice is held only after a recent key, and never for more than four quiet periods", () => {
  const time = fc.integer({ min: 0, max: 300_000 });
  check(time, time, fc.array(time), (at, now, keys) => {
    const presences = keys.map((key) => ({ where: "at a dashboard", at: key }));
    const { until } = judge({ at, wasHeld: false }, presences, 30_000, now);
    const isActive = keys.some((key) => key <= now && now - key < 30_000);
    expect(until !== null).toBe(isActive && now >= at && now < at + 120_000);
    if (until !== null) expect(until > now && until <= at + 120_000).toBe(true);
  });
});

test("a device may call only what is listed, a read-only one only what reads, and none what administers", () => {
  for (const [method, { access }] of Object.entries(METHODS)) {
    const may = (readOnly) => refusalOf(readOnly, method, { dialog: "d" }) === null;
    expect([may(true), may(false)], method).toEqual([
      DEVICE_READS.has(method) && access === "read",
      (DEVICE_READS.has(method) || DEVICE_ACTS.has(method)) && access !== "admin",
    ]);
  }
});

test.for([
  ["https://fcm.googleapis.com/fcm/send/x", true],
  ["https://web.push.apple.com/x", true],
  ["https://updates.push.services.mozilla.com/wpush/v2/x", true],
  ["https://wns2-par02p.notify.windows.com/w/?token=x", true],
  ["https://push.example/x", true],
  ["http://fcm.googleapis.com/x", false],
  ["https://fcm.googleapis.com:8443/x", false],
  ["https://fcm.googleapis.com.other.example/x", false],
  ["https://fcm.googleapis.com@other.example/x", false],
  ["https://other.example/web.push.apple.com", false],
  ["https://localhost/x", false],
  ["no address", false],
])("the text %s names a push service: %s", ([endpoint, is]) => {
  expect(isPushService(endpoint, ["https://push.example"])).toBe(is);
});

test("--url is an origin that is private on the wire", () => {
  expect(checkAddress({ url: "https://Desk.example:443/" }).url).toBe("https://desk.example");
  expect(checkAddress({ url: "http://localhost:9000" }).url).toBe("http://localhost:9000");
  for (const url of ["http://desk.example", "desk.example", "", "https://desk.example/radar", "https://a@desk.example"])
    expect(() => checkAddress({ url }), url).toThrow("--url takes");
  expect(() => checkAddress({ port: 65_536 })).toThrow("--port");
  expect(() => webFlags({ port: 1 })).toThrow("--port goes with --web");
});
