// Its own `--fork` leaves the copy running commands in the original's directory. An export with new ids does not.

import { randomBytes } from "node:crypto";
import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { type FlagSpec, lastingFlags, withoutFlags } from "../arguments.ts";
import type { Copying, Forking } from "../forking.ts";

interface Exported {
  info: { id: string };
  messages: { info: { id: string; role: string; time: { completed?: number } }; parts: { id: string }[] }[];
}

const MAX_EXPORT_BYTES = 128 << 20;
/** An id is `msg_`, twelve digits that order it, and random ones. */
const ORDERED_LENGTH = 16;
const randomEnd = (): string => randomBytes(7).toString("hex");
/** Sessions count down, so that the newest sorts first. */
const sessionId = (now: number): string =>
  `ses_${BigInt.asUintN(48, ~(BigInt(now) * 4096n))
    .toString(16)
    .padStart(12, "0")}${randomEnd()}`;

/** Messages keep their times: being older than their session is what marks them as paid for elsewhere. */
export function renumbered(
  exported: Exported,
  own: { directory: string; title: string },
  now: number,
): { id: string; json: string } {
  const id = sessionId(now);
  // A reply that is still being written would look like a turn that never ends.
  const last = exported.messages.at(-1)?.info;
  const messages = exported.messages.slice(0, last?.role === "assistant" && !last.time.completed ? -1 : undefined);
  const ids = new Map([[exported.info.id, id]]);
  for (const { info, parts } of messages)
    for (const one of [info, ...parts]) ids.set(one.id, one.id.slice(0, ORDERED_LENGTH) + randomEnd());
  const info = { ...exported.info, ...own, share: undefined, time: { created: now, updated: now } };
  return { id, json: JSON.stringify({ info, messages }, (_key, value) => ids.get(value) ?? value) };
}

/** A short command can exit with a lock held in its state folder, and every OpenCode would then wait a minute to start. */
const runCommand = ({ run, folder }: Copying, ...args: string[]): Promise<string> =>
  run([...args, "--pure"], { XDG_STATE_HOME: folder });

export const opencodeForking = (flags: FlagSpec): Forking => ({
  async copy(copying) {
    const { source, cwd, title, folder } = copying;
    const output = await runCommand(copying, "export", source.id);
    if ((await stat(output)).size > MAX_EXPORT_BYTES)
      throw new RadarError(
        "too_large",
        'This conversation is over 128 MiB, too large to copy. Use "radar agent handoff".',
      );
    const { id, json } = renumbered(JSON.parse(await readFile(output, "utf8")), { directory: cwd, title }, Date.now());
    const file = join(folder, "copy.json");
    await writeFile(file, json);
    await runCommand(copying, "import", file);
    return id;
  },
  discard: (id, copying) => runCommand(copying, "session", "delete", id),
  // Its one bare argument is a directory, and Kilo's flag names another.
  staying: (args) => withoutFlags(flags, lastingFlags(flags, args), "--worktree"),
});
