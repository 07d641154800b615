// A fork for an agent whose own program cannot make one without a terminal.
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { attempt } from "../model/values.ts";

type Fields = Record<string, unknown>;

/** Copies a JSON Lines file whole or not at all. A line that is damaged, or still being written, is left out. */
export async function copyRecords(from: string, to: string, change: (record: Fields) => Fields): Promise<void> {
  await mkdir(dirname(to), { recursive: true, mode: 0o700 });
  const draft = `${to}.draft`;
  const source = await open(from);
  try {
    const copy = await open(draft, "wx", 0o600);
    try {
      for await (const line of createInterface({ input: source.createReadStream() })) {
        const record: unknown = attempt(() => JSON.parse(line));
        if (record && typeof record === "object")
          await copy.appendFile(`${JSON.stringify(change(record as Fields))}\n`);
      }
    } finally {
      await copy.close();
    }
    await rename(draft, to);
  } finally {
    await source.close();
    await rm(draft, { force: true });
  }
}
