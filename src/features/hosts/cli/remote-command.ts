// This end of a run on another machine: its output comes here, and this process's input goes there.
import { once } from "node:events";
import type { Client } from "../../../client/client.ts";
import type { Params } from "../../../protocol/methods.ts";
import { colourDepth } from "../../../terminal/style.ts";

/** Reads kept outstanding, so that output never waits for a round trip. */
const WINDOW = 8;
// What a program that was cut off would have undone: the alternate screen, the mouse, paste, focus and key modes.
const RESTORE =
  "\x1b[?1049l\x1b[?1000;1002;1003;1004;1006;2004l\x1b[>4m\x1b[?1l\x1b[?7h\x1b[?25h\x1b[m\x1b7\x1b[r\x1b8";

export interface RemoteCommand extends Pick<Params<"radar.host.run">, "host" | "args" | "view"> {
  input: "none" | "piped" | "terminal";
  onOutput?(): void;
}

const sizeHere = (): { columns: number; rows: number } => ({
  columns: process.stdout.columns || 80,
  rows: process.stdout.rows || 24,
});

/** Returns the function that stops it. */
function passInput(client: Client, { host, input }: RemoteCommand): () => void {
  if (input === "none") return () => {};
  const { stdin, stdout } = process;
  // A write that fails means a cut, which the reads report.
  const write = (params: object): Promise<unknown> =>
    client.call("radar.host.write", { host, ...params }).catch(() => {});
  const onData = (bytes: Buffer): void => {
    const written = write({ data: bytes.toString("base64") });
    if (input !== "piped") return;
    stdin.pause();
    void written.then(() => stdin.resume());
  };
  const onEnd = (): void => void write({ end: true });
  const onResize = (): void => void write({ terminal: sizeHere() });
  stdin.on("data", onData).on("end", onEnd).resume();
  if (input === "terminal") {
    stdin.setRawMode(true);
    stdout.on("resize", onResize);
    onResize();
  }
  return () => {
    stdin.off("data", onData).off("end", onEnd).pause();
    stdout.off("resize", onResize);
    if (input === "terminal") stdin.setRawMode(false);
  };
}

/** Resolves with its exit status. Rejects with `host_cut` if the link goes first. */
export async function runRemotely(client: Client, run: RemoteCommand): Promise<number> {
  const { host, args, view, input, onOutput } = run;
  const terminal = input === "terminal" && { terminal: sizeHere(), true_colour: colourDepth(process.env) === "true" };
  await client.call("radar.host.run", { host, args, view, ...terminal });
  const stopInput = passInput(client, run);
  const read = () => {
    const reading = client.call("radar.host.read", { host });
    reading.catch(() => {});
    return reading;
  };
  const restore = (): void => void (terminal && process.stdout.write(RESTORE));
  const onSignal = (): void => {
    restore();
    process.exit(143);
  };
  process.on("SIGTERM", onSignal);
  try {
    for (const reads = Array.from({ length: WINDOW }, read); ; reads.push(read())) {
      const output = await (reads.shift() ?? read());
      if ("status" in output) return output.status;
      onOutput?.();
      const stream = output.stream === "stderr" ? process.stderr : process.stdout;
      if (!stream.write(Buffer.from(output.data, "base64"))) await once(stream, "drain");
    }
  } catch (error) {
    restore();
    throw error;
  } finally {
    process.off("SIGTERM", onSignal);
    stopInput();
  }
}
