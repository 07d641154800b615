// Pi's conversations: `sessions/FOLDER/TIME_ID.jsonl`, whose records form a tree.

import { isAbsolute, join, resolve } from "node:path";
import { INTERRUPTED } from "../../model/conversation.ts";
import { withoutTilde } from "../../model/words.ts";
import { peekJson } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { firstRecord } from "../../system/tail.ts";
import { type FlagSpec, flagValue } from "../arguments.ts";
import { errorMessage, field, listAt, textAt, timeAt } from "../json.ts";
import { afterParent, type Decoded, linesConversation, listedFile } from "../json-lines.ts";
import type { Conversation, Transcripts } from "../kind.ts";
import {
  COMPACTED,
  type KeyedEntry,
  NOTHING,
  partsText,
  pathsUnder,
  said,
  titled,
  toolCall,
  toolResult,
  UNKNOWN,
} from "../transcripts.ts";
import { piHome } from "./settings.ts";

const OWN_NAME = /Z_[\da-f-]{36}\.jsonl$/;
const BOOKKEEPING = /^(?:model_change|thinking_level_change|branch_summary|context_edit|custom|label|usage)$/;

function messageEntries(message: unknown, at: number | null): KeyedEntry[] {
  const text = partsText(field(message, "content"));
  switch (textAt(message, "role")) {
    case "user":
      return said("user", text, at);
    case "toolResult":
      return [toolResult(text, textAt(message, "toolCallId"), at, { failed: field(message, "isError") })];
    case "bashExecution":
      return said("note", `! ${textAt(message, "command") ?? ""}`, at);
    case "assistant": {
      const calls = listAt(message, "content").filter((part) => field(part, "type") === "toolCall");
      const stop = textAt(message, "stopReason");
      return [
        ...said("assistant", text, at),
        ...calls.map((call) => toolCall(textAt(call, "name"), field(call, "arguments"), textAt(call, "id"), at)),
        ...said("note", stop === "aborted" ? INTERRUPTED : null, at),
        ...said("error", stop === "error" ? (errorMessage(textAt(message, "errorMessage")) ?? "error") : null, at),
      ];
    }
    default:
      return [];
  }
}

function saidIn(record: unknown): Decoded {
  const [type, at] = [textAt(record, "type") ?? "", timeAt(record, "timestamp") || null];
  if (type === "message") return { entries: messageEntries(field(record, "message"), at) };
  if (type === "compaction") return { entries: said("note", COMPACTED, at) };
  if (type === "session_info") return { entries: [], title: titled(textAt(record, "name"), true) };
  if (type === "custom_message")
    return { entries: said("note", field(record, "display") ? partsText(field(record, "content")) : null, at) };
  return type === "session" || BOOKKEEPING.test(type) ? NOTHING : UNKNOWN;
}

export function decode(record: unknown): Decoded {
  // These always follow the record before them, and are most of a file.
  const follows = /^(assistant|toolResult)$/.test(textAt(record, "message", "role") ?? "");
  return { ...saidIn(record), rewindsTo: follows ? undefined : afterParent(record, "id", "parentId") };
}

function open(path: string): Conversation | null {
  const heading = firstRecord(path);
  const id = field(heading, "type") === "session" ? textAt(heading, "id") : null;
  return id ? linesConversation([{ path }], { decode }, { id, parent: null, cwd: textAt(heading, "cwd") }) : null;
}

const settingIn = (folder: string): string | null => textAt(peekJson(join(folder, "settings.json")), "sessionDir");

function filesIn(env: Env): string[] {
  const chosen = [env.PI_CODING_AGENT_SESSION_DIR, settingIn(piHome(env))]
    .map((folder) => withoutTilde(folder ?? "", env.HOME ?? ""))
    .filter((folder) => isAbsolute(folder));
  const paths = [...chosen.flatMap((folder) => pathsUnder(folder, 0)), ...pathsUnder(join(piHome(env), "sessions"), 1)];
  return [...new Set(paths)].filter((path) => path.endsWith(".jsonl"));
}

export const piTranscripts = (flags: FlagSpec): Transcripts => ({
  list: (env) => filesIn(env).map((path) => listedFile(path, open)),
  find(id, env) {
    const files = filesIn(env);
    // `--session` can give a file any name.
    const isRenamed = (one: string): boolean => !OWN_NAME.test(one) && textAt(firstRecord(one), "id") === id;
    const path = files.find((one) => one.endsWith(`_${id}.jsonl`)) ?? files.find(isRenamed);
    return path ? open(path) : null;
  },
  homeOf({ args, env, cwd }): Record<string, string> {
    const located = (folder: string): string => resolve(cwd, withoutTilde(folder, env.HOME ?? ""));
    const given = flagValue(flags, args, "--agent-dir");
    const home = given ? { PI_CODING_AGENT_DIR: located(given) } : undefined;
    const folder =
      flagValue(flags, args, "--session-dir") ||
      env.PI_CODING_AGENT_SESSION_DIR ||
      (settingIn(join(cwd, ".pi")) ?? settingIn(piHome({ ...env, ...home })));
    return { ...home, ...(folder && { PI_CODING_AGENT_SESSION_DIR: located(folder) }) };
  },
});
