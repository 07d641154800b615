// omp's conversations are Pi's, behind a first line for the title. A subagent's is in a folder named after its parent's file.

import { dirname, isAbsolute, resolve } from "node:path";
import { withoutTilde } from "../../model/words.ts";
import type { Env } from "../../system/paths.ts";
import { firstRecord } from "../../system/tail.ts";
import { type FlagSpec, flagValue } from "../arguments.ts";
import { field, listAt, textAt } from "../json.ts";
import { type Decoded, linesConversation, listedFile, pickFrom } from "../json-lines.ts";
import type { Conversation, Transcripts } from "../kind.ts";
import { decode as decodePi } from "../pi/transcript.ts";
import { NOTHING, pathsUnder, titled, todosOf } from "../transcripts.ts";
import { sessionsFolder } from "./home.ts";

const BOOKKEEPING =
  /^(?:title|title_change|model_usage|service_tier_change|reset_boundary|ttsr_injection|credential_pin|session_init|mode_change)$/;
/** Subagents can start their own. */
const MAX_NESTING = 3;

function decode(record: unknown): Decoded {
  const decoded = decodePi(record);
  const phases = field(record, "message", "toolName") === "todo" && field(record, "message", "details", "phases");
  if (phases) {
    const tasks = listAt(phases).flatMap((phase) => listAt(phase, "tasks"));
    const kept = tasks.filter((task) => field(task, "status") !== "abandoned");
    return { ...decoded, todos: todosOf(kept, "content") };
  }
  return BOOKKEEPING.test(textAt(record, "type") ?? "") ? { ...NOTHING, rewindsTo: decoded.rewindsTo } : decoded;
}

const transcriptsUnder = (folder: string, depth: number): string[] =>
  pathsUnder(folder, depth).filter((path) => path.endsWith(".jsonl"));

const headingOf = (path: string): unknown =>
  pickFrom(path, (record) => (field(record, "type") === "session" ? record : null), false, 2);

function open(path: string): Conversation | null {
  const heading = headingOf(path);
  const id = textAt(heading, "id");
  if (!id) return null;
  return linesConversation(
    [{ path }],
    { decode },
    {
      id,
      parent: textAt(headingOf(`${dirname(path)}.jsonl`), "id"),
      cwd: textAt(heading, "cwd"),
      // It writes the first line again in place.
      beside: () => ({ title: titled(textAt(firstRecord(path), "title"), true) }),
      subagents: () => transcriptsUnder(path.replace(/\.jsonl$/, ""), 0).flatMap((child) => open(child) ?? []),
    },
  );
}

function filesIn(env: Env, nesting: number): string[] {
  const chosen = withoutTilde(env.PI_CODING_AGENT_SESSION_DIR ?? "", env.HOME ?? "");
  // Pi reads the same two variables, and its files have no line for the title.
  const isOwn = (path: string): boolean => field(firstRecord(path), "type") === "title";
  const elsewhere = isAbsolute(chosen) ? transcriptsUnder(chosen, nesting).filter(isOwn) : [];
  const usual = transcriptsUnder(sessionsFolder(env), 1 + nesting);
  return [...new Set([...elsewhere, ...(env.PI_CODING_AGENT_DIR ? usual.filter(isOwn) : usual)])];
}

export const ompTranscripts = (flags: FlagSpec): Transcripts => ({
  list: (env) => filesIn(env, MAX_NESTING).map((path) => listedFile(path, open)),
  find(id, env) {
    // A subagent's file is named after its job.
    const isSubagent = (one: string): boolean =>
      !/_[\da-f-]{36}\.jsonl$/.test(one) && textAt(headingOf(one), "id") === id;
    const path =
      filesIn(env, 0).find((one) => one.endsWith(`_${id}.jsonl`)) ?? filesIn(env, MAX_NESTING).find(isSubagent);
    return path ? open(path) : null;
  },
  homeOf({ args, env, cwd }): Record<string, string> {
    const profile = flagValue(flags, args, "--profile");
    const folder = flagValue(flags, args, "--session-dir") || env.PI_CODING_AGENT_SESSION_DIR;
    return {
      ...(profile && { OMP_PROFILE: profile }),
      ...(folder && { PI_CODING_AGENT_SESSION_DIR: resolve(cwd, withoutTilde(folder, env.HOME ?? "")) }),
    };
  },
});
