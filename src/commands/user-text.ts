import { createReadStream } from "node:fs";
import { codeOf, RadarError } from "../model/errors.ts";

/** A UTF-8 file's text without any byte-order mark; `-` is standard input. It stops reading past the limit. */
export async function readUserText(file: string, maxBytes: number): Promise<string> {
  const name = file === "-" ? "Standard input" : file;
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > maxBytes) break;
    }
  } catch (error) {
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
