import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { ControlClient, ControlParser } from "../../src/mux/tmux/control.ts";
import { TmuxServer } from "../../src/mux/tmux/server.ts";
import { literal, MARK, parseRecords, recordFormat, script } from "../../src/mux/tmux/syntax.ts";
import { runOnce } from "../../src/mux/tmux/transport.ts";
import { LineSplitter } from "../../src/protocol/framing.ts";
import { startFleet, TMUX } from "../support/fleet.ts";

const awkward = fc.constantFrom(
  ";",
  "\\",
  "#",
  "##",
  "[",
  "#{pid}",
  "#(id)",
  "$HOME",
  "~",
  "'",
  '"',
  "%",
  "{",
  "}",
  " ",
  "-",
  "a",
  "漢",
  "😀",
);
const texts = fc.array(awkward, { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));

function cut(text, at) {
  const points = [0, ...at.map((point) => point % (text.length + 1)).sort((a, b) => a - b), text.length];
  return points.slice(1).map((end, index) => text.slice(points[index], end));
}

test("any text reaches a real tmux as it is: by control client, nested, by arguments, and through a format", async () => {
  const socket = join(startFleet().home, "socket");
  const control = new ControlClient(TMUX, socket, ["-f", "/dev/null", "new-session", "--", "sleep", "600"], () => {});
  onTestFinished(() => control.run([["kill-server"]]).catch(() => {}));
  await control.attached;
  const survives = async (text) => {
    const set = (name) => ["set", "-g", "--", name, text];
    await control.run([
      set("@control"),
      ["if", "-F", "1", script([set("@nested")])],
      ["set", "-gF", "--", "@format", literal(text)],
    ]);
    await runOnce(TMUX, socket, [set("@argv")]);
    const [{ fields }] = parseRecords(
      await control.run([["display", "-p", recordFormat("all", ["@control", "@nested", "@format", "@argv"])]]),
    );
    expect(fields).toEqual([text, text, text, text]);
  };
  await fc.assert(fc.asyncProperty(texts, survives), { seed: 4, numRuns: 150 });
});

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

test("closing a workspace's last two tabs at once does not crash the server", async () => {
  const { home } = startFleet();
  const socket = join(home, "socket");
  const sleep = ["sleep", "600"];
  const control = new ControlClient(TMUX, socket, ["-f", "/dev/null", "new-session", "--", ...sleep], () => {});
  onTestFinished(() => control.run([["kill-server"]]).catch(() => {}));
  await control.attached;
  const transport = { reach: async () => true, run: (commands) => control.run(commands) };
  const server = new TmuxServer({ name: "test", socket, own: true, transport, scratch: () => home });
  for (let round = 0; round < 5; round++) {
    const first = await server.openTab({ name: "work", directory: home }, null, sleep);
    const [{ id }] = (await server.inventory()).panes.get(first.id).workspaces;
    const second = await server.openTab({ id }, null, sleep);
    // Paused, it finds whatever has been sent in one batch.
    const { pid } = await server.inventory();
    process.kill(pid, "SIGSTOP");
    const closed = Promise.all([server.closePanes([first]), server.closePanes([second])]);
    await new Promise(setImmediate);
    process.kill(pid, "SIGCONT");
    await closed;
    expect((await server.inventory()).panes.size).toBe(1);
  }
});
