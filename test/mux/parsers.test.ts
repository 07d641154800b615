import fc from "fast-check";
import { expect, test } from "vitest";
import { ControlParser } from "../../src/mux/tmux/control.ts";
import { MARK } from "../../src/mux/tmux/syntax.ts";
import { LineSplitter } from "../../src/protocol/framing.ts";

function cut(text, at) {
  const points = [0, ...at.map((point) => point % (text.length + 1)).sort((a, b) => a - b), text.length];
  return points.slice(1).map((end, index) => text.slice(points[index], end));
}

test("control replies come out whole however they are cut, whatever a screen holds", () => {
  const rows = fc.array(fc.constantFrom("%end 1 1 1", "%error 9 9 1", "%exit", "%begin 2 2 1", "", "text"), {
    minLength: 1,
  });
  const parses = (body, at) => {
    const block = (guard, lines) => `%begin ${guard}\n${lines.join("\n")}\n%end ${guard}\n`;
    const stream = `${block("5 5 0", ["a hook"])}%sessions-changed\n${block("5 6 1", body)}${block("5 7 1", [`${MARK}end`])}`;
    const heard = [];
    const parser = new ControlParser(
      (reply) => heard.push(reply),
      (line) => heard.push(line),
    );
    for (const piece of cut(stream, at)) parser.push(piece);
    expect(heard).toEqual(["%sessions-changed", { output: `${body.join("\n")}\n`, complaint: null }]);
  };
  fc.assert(fc.property(rows, fc.array(fc.nat()), parses), { seed: 5 });
});

test("lines come out the same however the bytes are cut, and a long one as null", () => {
  const splits = (lines, at) => {
    const splitter = new LineSplitter(8);
    const pieces = cut(Buffer.from(lines.map((line) => `${line}\n`).join("")), at);
    const got = pieces.flatMap((piece) => [...splitter.push(piece)]).map((line) => line?.toString() ?? null);
    expect(got).toEqual(lines.map((line) => (Buffer.byteLength(line) > 8 ? null : line)));
  };
  fc.assert(fc.property(fc.array(fc.string({ unit: "grapheme", maxLength: 5 })), fc.array(fc.nat()), splits), {
    seed: 6,
  });
});
