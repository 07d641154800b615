import fc from "fast-check";
import { expect, test } from "vitest";
import { METHODS } from "../../src/entries/methods.ts";
import { decodeBusLine } from "../../src/features/registry/model/bus-lines.ts";
import { LineSplitter } from "../../src/protocol/framing.ts";
import { decodeRequest } from "../../src/protocol/request.ts";

const holds = (arbitrary, check) => fc.assert(fc.property(arbitrary, check), { seed: 5, numRuns: 500 });
const lineOf = (value) => Buffer.from(JSON.stringify(value));
const text = fc.string({
  unit: fc.oneof(fc.constantFrom("\x1b", "\n", "\x9b", "[", "😀"), fc.string({ unit: "binary" })),
});
const anything = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.uuid(), text);
const noise = fc.oneof(
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  anything.map(lineOf),
);

test("any line is a request, an error of the protocol, or blank", () => {
  holds(noise, (line) => {
    const decoded = decodeRequest(METHODS, line);
    if (decoded) expect(decoded).toMatchObject({ id: "", error: { code: "bad_request" } });
    else expect(line.toString().trim()).toBe("");
  });
});

test("any params are taken or called bad, under the request's own id", () => {
  const requests = fc.constantFrom(...Object.keys(METHODS)).chain((method) => {
    const keys = fc.constantFrom("__proto__", ...Object.keys(METHODS[method].params.shape));
    const params = fc.oneof(anything, fc.dictionary(keys, anything));
    return fc.record({ version: fc.constant(2), id: fc.uuid(), method: fc.constant(method), params });
  });
  holds(requests, (request) => {
    const { id, method, error } = decodeRequest(METHODS, lineOf(request));
    expect(id).toBe(request.id);
    expect([request.method, "bad_params"]).toContain(error?.code ?? method);
  });
});

test("lines come out the same however the stream is cut, and an overlong one costs only itself", () => {
  const lines = fc.array(text.map((line) => line.replaceAll("\n", "")));
  holds(fc.tuple(lines, fc.integer({ min: 1, max: 50 })), ([sent, size]) => {
    const stream = Buffer.from(sent.map((line) => `${line}\n`).join(""));
    const splitter = new LineSplitter(40);
    const received = [];
    for (let at = 0; at < stream.length; at += size) received.push(...splitter.push(stream.subarray(at, at + size)));
    expect(received.map((line) => line?.toString())).toEqual(
      sent.map((line) => (Buffer.byteLength(line) > 40 ? undefined : line)),
    );
  });
});

test("the bus takes no noise for a hello or a list", () => {
  holds(noise, (line) => void expect([undefined, "other"]).toContain(decodeBusLine(line)?.type));
});

test("whatever a task's optional fields hold, what is kept is bounded and printable", () => {
  const long = text.map((part) => part.repeat(40));
  const task = fc.record({ id: fc.uuid(), state: fc.constant("running"), command: long, cwd: anything, pid: anything });
  holds(fc.array(task, { maxLength: 3 }), (tasks) => {
    const decoded = decodeBusLine(lineOf({ type: "tasks", tasks })).tasks;
    expect(decoded.map(({ id }) => id)).toEqual(tasks.map(({ id }) => id));
    for (const { command, cwd = "", pid = 0 } of decoded) {
      for (const kept of [command, cwd]) expect(kept).toMatch(/^\P{Cc}{0,256}$/u);
      expect(Number.isSafeInteger(pid)).toBe(true);
    }
  });
});
