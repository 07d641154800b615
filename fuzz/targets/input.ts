// What a terminal sends: the decoder, however the text is split, and the fields that its inputs edit.
import { isDeepStrictEqual } from "node:util";
import { edit, field, MAX_FIELD_LENGTH, scrolled } from "../../src/terminal/field.ts";
import { type Input, InputDecoder } from "../../src/terminal/input.ts";
import { editArea, layOutArea, moveLine } from "../../src/terminal/text-area.ts";
import { chunksOf, oddText, PIECES, size, spoilText, times } from "../mutate.ts";
import { type Context, must, type Random } from "../worker.ts";

const NUMBERS = [
  "",
  0,
  1,
  2,
  3,
  5,
  9,
  13,
  15,
  27,
  32,
  64,
  65,
  97,
  127,
  128,
  155,
  223,
  0xd800,
  0x10ffff,
  0x110000,
  "9".repeat(400),
];
const OPENINGS = [
  "\x1b",
  "\x1b[",
  "\x1bO",
  "\x1b[[",
  "\x1b[<",
  "\x1b]",
  "\x1bP",
  "\x1b_",
  "\x1b[200~",
  "\x1b[201~",
  "\x1b\\",
];
const EDITS = [
  "\x01",
  "\x05",
  "\x0b",
  "\x15",
  "\x17",
  "\x7f",
  "\x1bb",
  "\x1bf",
  ..."ABCD".split("").map((key) => `\x1b[${key}`),
];

function sequence(random: Random): string {
  const numbers = (count: number): string => times(count, () => random.pick(NUMBERS)).join(";");
  return random.pick([
    () => random.pick(PIECES),
    () => random.pick(EDITS),
    () => random.pick(OPENINGS),
    () => `\x1b[${numbers(random.between(0, 3))}${random.pick([..."ABDHPRZu~~ucm"])}`,
    () => `\x1b[<${numbers(3)}${random.pick(["M", "m"])}`,
    () => `\x1b[200~${oddText(random)}\x1b[201~`,
    () =>
      `\x1b]11;rgb:${times(3, () => random.between(0, 0xffff).toString(16)).join("/")}${random.pick(["\x07", "\x1b\\"])}`,
    () => String.fromCodePoint(random.between(0, random.pick([0xff, 0x10ffff]))),
  ])();
}

function decode(chunks: string[]): Input[] {
  const decoder = new InputDecoder();
  const inputs = [...chunks.flatMap((chunk) => decoder.push(chunk)), ...decoder.flush()];
  must(decoder.patienceMs === null, "the decoder holds something after a flush");
  return inputs;
}

function checkInput(input: Input): void {
  if (input.type === "mouse")
    must(
      [input.x, input.y].every((at) => Number.isSafeInteger(at) && at >= 0),
      "a mouse is at no cell",
    );
  if (input.type !== "key") return;
  must(input.name !== "", "a key has no name");
  must(!/[\p{Cc}\p{Cs}]/u.test(input.name + input.text), "a key has a control character or half a character");
}

export default function open({ count }: Context) {
  return {
    slowMs: 1000,
    make(random: Random) {
      let text = times(size(random, 60), () => sequence(random)).join("");
      if (random.chance(0.3)) text = spoilText(random, text, 1000);
      // Node hands on whole characters.
      const chunks = chunksOf(random, [...text.toWellFormed()]).map((characters) => characters.join(""));
      return { chunks, width: random.between(1, 200), height: random.between(1, 20) };
    },
    check({ chunks, width, height }) {
      const inputs = decode(chunks);
      must(isDeepStrictEqual(inputs, decode([chunks.join("")])), "the inputs depend on how the text was split");
      let [line, area] = [field(""), field("")];
      for (const input of inputs) {
        count(input.type);
        checkInput(input);
      }
      // A person's keys come one frame apart, so the time of thousands together says nothing.
      for (const input of inputs.slice(-200)) {
        const direction = input.type === "key" && { up: -1, down: 1 }[input.name];
        [line, area] = [edit(line, input), (direction && moveLine(area, direction)) || editArea(area, input)];
        for (const { text, cursor } of [line, area])
          must(cursor >= 0 && cursor <= text.length, "a cursor is outside its text");
      }
      must(
        line.text.length <= MAX_FIELD_LENGTH && !/\p{Cc}/u.test(line.text),
        "a field is too long, or has a control character",
      );
      must(scrolled(line, width).column < width, "a field's cursor is out of sight");
      const { rows, cursor } = layOutArea(area, { width, height });
      must(rows.length <= height && cursor.y < height, "an area overflows");
      must(!/\p{Cc}/u.test(rows.join("")), "an area would draw a control character");
    },
  };
}
