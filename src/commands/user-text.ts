import { open } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, RadarError } from "../model/errors.ts";
import { WITHOUT_WAITING } from "../system/files.ts";

/** How long a named pipe may go without anyone opening it to write. A writer may then take as long as it likes. */
const WRITER_MS = 2000;
const POLL_MS = 10;

async function* chunksOf(path: string): AsyncGenerator<Buffer> {
  const file = await open(path, WITHOUT_WAITING);
  try {
    let awaitedUntil = (await file.stat()).isFIFO() ? Date.now() + WRITER_MS : null;
    for (;;) {
      // Null: there is a writer, and it has written nothing more yet.
      const read = await file.read().catch((error) => (codeOf(error) === "EAGAIN" ? null : Promise.reject(error)));
      if (read?.bytesRead !== 0) awaitedUntil = null;
      else if (awaitedUntil === null) return;
      else if (Date.now() > awaitedUntil)
        throw new RadarError("unreadable_file", `${path} is a pipe that nothing writes to. Start its writer first.`);
      if (read?.bytesRead) yield read.buffer.subarray(0, read.bytesRead);
      else await sleep(POLL_MS);
    }
  } finally {
    await file.close();
  }
}

/** A UTF-8 file's text without any byte-order mark; `-` is standard input. It stops reading past the limit. */
export async function readUserText(file: string, maxBytes: number): Promise<string> {
  const name = file === "-" ? "Standard input" : file;
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : chunksOf(file)) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > maxBytes) break;
    }
  } catch (error) {
    if (error instanceof RadarError) throw error;
    const why =
      { ENOENT: "does not exist", EISDIR: "is a directory" }[codeOf(error) ?? ""] ??
      `cannot be read (${codeOf(error)})`;
    throw new RadarError("unreadable_file", `${name} ${why}. Check the path.`);
  }
  if (bytes > maxBytes)
    throw new RadarError("too_large", `${name} is over ${maxBytes >> 20} MiB, far more than can be used here.`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new RadarError("not_utf8", `${name} is not UTF-8 text. Save it as UTF-8.`);
  }
}
