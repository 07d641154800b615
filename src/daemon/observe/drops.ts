// The files that hooks, extensions and the launcher leave in the spool.

import * as z from "zod/mini";
import type { Signal } from "../../model/observation/signals.ts";
import { BLOCK_REASONS } from "../../model/state.ts";
import { checkShape } from "../../protocol/check.ts";
import { guessArguments } from "../../system/processes/arguments.ts";
import { START_TICKS_FIELD, statFields } from "../../system/processes/linux.ts";
import type { Ancestor } from "./locate.ts";

export type Drop = { at: number } & (
  | { type: "hook"; kind: string; payload: unknown; ancestry: Ancestor[] }
  | { type: "signals"; pid: number; signals: Signal[]; args?: string[] | undefined }
  | { type: "started"; run: string; pid: number }
  | { type: "ended"; run: string; launcherPid: number; status: number }
  /** Its pane was still there some seconds after it ended. */
  | { type: "outlived"; run: string }
  /** The spool was full, and something went unrecorded. */
  | { type: "overflow" }
);

const detail = z.optional(z.nullable(z.string()));
const is = <T extends string, S extends z.core.$ZodShape>(type: T, shape: S) =>
  z.object({ type: z.literal(type), ...shape });

// A running agent keeps the extension that it was started with, so this must go on reading older ones.
const SIGNAL = z.discriminatedUnion("type", [
  is("session", { id: z.string() }),
  is("model", { model: z.string(), window: z.catch(z.optional(z.int().check(z.gte(1))), undefined) }),
  is("answer", { text: z.string() }),
  is("prompt", { text: z.nullable(z.string()) }),
  is("turned-away", { reason: z.string() }),
  is("working", { detail }),
  is("blocked", { reason: z.enum(BLOCK_REASONS), detail }),
  is("idle", {
    outcome: z.optional(z.enum(["finished", "interrupted", "error"])),
    detail,
    limited: z.optional(z.boolean()),
  }),
  is("call", {
    id: z.string(),
    call: z.nullable(
      z.object({
        tool: z.string(),
        command: z.nullable(z.string()),
        input: z.record(z.string(), z.unknown()),
        asked: z.optional(z.boolean()),
      }),
    ),
  }),
  is("subagent", { id: z.string(), running: z.boolean() }),
]);
const SIGNALS = z.object({
  at: z.number().check(z.gte(0), z.lte(8e15)),
  signals: z.array(z.unknown()),
  args: z.optional(z.array(z.string())),
});

const PAYLOAD_HEADER = "==> standard input <==\n";
const LAST_HEADER = "\n==> /dev/null <==\n";

/** On Linux a hook writes straight to its file's final name. Everything else is renamed once it is whole. */
export function isBeingWritten(name: string, content: string): boolean {
  if (name.startsWith(".")) return true;
  if (!name.endsWith(".hook")) return false;
  return content === "" || (content.startsWith(PAYLOAD_HEADER) && !content.endsWith(LAST_HEADER));
}

/** From `head` over each ancestor's `stat` and `cmdline`, or from rows of `ps`. */
function parseAncestry(text: string): Ancestor[] {
  if (!text.startsWith("==> ")) {
    const rows = text.split("\n").map((row) => row.trim().split(/ +/));
    return rows.flatMap(([pid, , ...words]) =>
      pid ? { pid: Number(pid), startTicks: null, argv: guessArguments(words) } : [],
    );
  }
  const entries = text.matchAll(
    /==> \/proc\/(\d+)\/stat <==\n(.*?)\n==> \/proc\/\1\/cmdline <==\n(.*?)\n(?===> \/(?:proc|dev)\/)/gs,
  );
  return Array.from(entries, ([, pid, stat = "", cmdline = ""]) => ({
    pid: Number(pid),
    startTicks: Number(statFields(stat)[START_TICKS_FIELD]),
    argv: cmdline.replace(/\0+$/, "").split("\0"),
  }));
}

/** Null for anything malformed, a payload cut off at the spool's bound included. */
export function parseDrop(name: string, content: string, at: number): Drop | null {
  const [first = "", second = "", third] = name.split(".");
  try {
    switch (name.slice(name.lastIndexOf(".") + 1)) {
      case "hook": {
        const start = content.startsWith(PAYLOAD_HEADER) ? PAYLOAD_HEADER.length : 0;
        // JSON can hold neither.
        const end = content.search(/\0|\n==> /);
        const payload: unknown = JSON.parse(content.slice(start, end));
        return { type: "hook", at, kind: second, payload, ancestry: parseAncestry(content.slice(end + 1)) };
      }
      case "signals": {
        const said = SIGNALS.parse(JSON.parse(content));
        const signals = said.signals.flatMap((signal) => checkShape(SIGNAL, signal).data ?? []);
        return { type: "signals", at: said.at, pid: Number.parseInt(first, 10), signals, args: said.args };
      }
      case "started":
        return { type: "started", at, run: first, pid: Number(second) };
      case "ended":
        return { type: "ended", at, run: first, launcherPid: Number(second), status: Number(third) };
      case "outlived":
        return { type: "outlived", at, run: first };
      case "overflow":
        return { type: "overflow", at };
      default:
        return null;
    }
  } catch {
    return null;
  }
}
