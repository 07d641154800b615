// A real daemon's socket. Each line gets one reply, none is an internal error, and the daemon serves on.
import { once } from "node:events";
import { connect } from "node:net";
import { setImmediate } from "node:timers/promises";
import { METHODS } from "../../src/entries/methods.ts";
import { ENVELOPE_VERSION, LineSplitter, MAX_LINE_BYTES } from "../../src/protocol/framing.ts";
import { decodeRequest } from "../../src/protocol/request.ts";
import { chunksOf, deepened, oddText, size, spoilBytes, spoilJson, times } from "../mutate.ts";
import { callFor, isSafe, WAITS } from "../requests.ts";
import { type Context, must, type Random } from "../worker.ts";

const PATIENCE_MS = 120_000;
const LAST = { version: ENVELOPE_VERSION, id: "last", method: "radar.hello" };

function lineFor(random: Random): Buffer {
  const json = JSON.stringify({ version: ENVELOPE_VERSION, ...callFor(random) });
  if (random.chance(0.7)) return Buffer.from(json);
  if (random.chance(0.002)) return Buffer.from(json.padEnd(MAX_LINE_BYTES + random.between(-1, 1)));
  return random.pick([
    () => Buffer.from(spoilJson(random, json)),
    () => Buffer.from(deepened(random, json)),
    () => spoilBytes(random, Buffer.from(json)),
    () => Buffer.from(oddText(random)),
  ])();
}

const NEWLINE = Buffer.from("\n");
const ended = (line: Buffer): Buffer => Buffer.concat([line, NEWLINE]);

export default function open({ site, count }: Context) {
  return {
    make(random: Random) {
      // Damage can put line ends inside a line.
      const made = Buffer.concat(times(size(random, 40), () => ended(lineFor(random))));
      const lines = [...new LineSplitter(Infinity).push(made)].filter(isSafe);
      const requests = lines.flatMap(
        (line) => decodeRequest(METHODS, line.length > MAX_LINE_BYTES ? null : line) ?? [],
      );
      const chunks = chunksOf(random, Buffer.concat([...lines, Buffer.from(JSON.stringify(LAST))].map(ended)));
      return { requests: [...requests, LAST], chunks, ending: random.pick(["stay", "stay", "stay", "end", "drop"]) };
    },
    async check({ requests, chunks, ending }) {
      const socket = connect(site.socket);
      await once(socket, "connect");
      const [open, splitter] = [[...requests], new LineSplitter(Infinity)];
      const owed = () => open.filter(({ method = "" }) => !WAITS.test(method));
      const answered = {};
      answered.promise = new Promise((resolve) => Object.assign(answered, { resolve }));
      const take = (line: Buffer): void => {
        const { id, result, error, push } = JSON.parse(line.toString());
        if (push) return;
        const at = open.findIndex((request) => request.id === id);
        must(at >= 0, "a reply answers no request");
        const [request] = open.splice(at, 1);
        must(error?.code !== "internal", `${request.method} failed inside: ${error?.message.slice(0, 200)}`);
        must(result || (error.code && error.message), "a reply has no result and no reason");
        count(result ? "served" : "error" in request ? "malformed" : "refused");
      };
      socket.on("error", () => {}).on("close", () => answered.resolve("closed its connection"));
      socket.on("data", (chunk) => {
        try {
          for (const line of splitter.push(chunk)) take(line);
          if (owed().length === 0) answered.resolve();
        } catch (error) {
          answered.resolve(error);
        }
      });
      const timer = setTimeout(answered.resolve, PATIENCE_MS, "fell silent");
      try {
        for (const chunk of ending === "drop" ? chunks.slice(0, -1) : chunks) {
          socket.write(chunk);
          await setImmediate();
        }
        if (ending === "drop") return;
        if (ending === "end") socket.end();
        const outcome = await answered.promise;
        if (outcome instanceof Error) throw outcome;
        must(!outcome, `the daemon ${outcome}, and owes a reply to ${owed()[0]?.method ?? "a bad line"}`);
      } finally {
        clearTimeout(timer);
        socket.destroy();
      }
    },
  };
}
