// Qwen Code's conversations: `projects/FOLDER/chats/ID.jsonl`, with their subagents' under `subagents/ID/`. Records form
// a tree, as Claude Code's do, and hold messages in Gemini's form.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listFolder } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { firstRecord } from "../../system/tail.ts";
import { field, listAt, textAt, timeAt } from "../json.ts";
import { afterParent, type Decoded, linesConversation, listedFile } from "../json-lines.ts";
import type { Conversation, Transcripts } from "../kind.ts";
import {
  COMPACTED,
  isId,
  type KeyedEntry,
  NOTHING,
  partsText,
  pathsUnder,
  said,
  titled,
  todosOf,
  toolCall,
  toolResult,
  UNKNOWN,
} from "../transcripts.ts";
import { qwenProjects } from "./settings.ts";

const ADDED = /^\s*<(?:system-reminder|qwen:[\w-]+)>/;

export const chatPath = (env: Env, cwd: string, id: string): string =>
  join(qwenProjects(env), cwd.replace(/[^a-zA-Z0-9]/g, "-"), "chats", `${id}.jsonl`);

/** A message's parts of one sort: its calls, or their results. */
export const partsOf = (record: unknown, sort: "functionCall" | "functionResponse"): unknown[] =>
  listAt(record, "message", "parts").flatMap((part) => field(part, sort) ?? []);

export const textOf = (record: unknown): string =>
  textAt(record, "systemPayload", "displayText") ??
  partsText(field(record, "message", "parts"), (part) => !ADDED.test(part));

/** It also files what it tells its model by itself as the user's. */
export const isPrompt = (record: unknown): boolean =>
  field(record, "type") === "user" && /^(?:mid_turn_user_message)?$/.test(textAt(record, "subtype") ?? "");

function result(record: unknown, part: unknown, at: number | null): KeyedEntry {
  const text = textAt(part, "response", "output") ?? textAt(part, "response", "error") ?? "";
  const outcome = field(record, "toolCallResult");
  const failed = field(outcome, "status") === "error" || field(outcome, "resultDisplay", "exitCode");
  return toolResult(text, textAt(part, "id"), at, { failed });
}

function systemRecord(record: unknown, at: number | null): Decoded {
  const payload = field(record, "systemPayload");
  switch (textAt(record, "subtype")) {
    case "rewind":
      return { entries: [], rewindsTo: afterParent(record, "uuid", "parentUuid") };
    case "chat_compression":
      return { entries: said("note", COMPACTED, at) };
    case "custom_title":
      return { entries: [], title: titled(textAt(payload, "customTitle"), field(payload, "titleSource") !== "auto") };
    case "ui_telemetry": {
      const isError = field(payload, "uiEvent", "event.name") === "qwen-code.api_error";
      // A request of its own, as for a title, has an id of another form.
      const isTurns = /#{8}\d+$/.test(textAt(payload, "uiEvent", "prompt_id") ?? "");
      return isError && isTurns ? { entries: said("error", textAt(payload, "uiEvent", "error_message"), at) } : NOTHING;
    }
    default:
      return NOTHING;
  }
}

function decode(record: unknown): Decoded {
  const at = timeAt(record, "timestamp") || null;
  switch (textAt(record, "type")) {
    case "user":
      return isPrompt(record) ? { entries: said("user", textOf(record), at) } : NOTHING;
    case "assistant": {
      const calls = partsOf(record, "functionCall");
      const list = calls.findLast((call) => field(call, "name") === "todo_write");
      const began = calls.map((call) => toolCall(textAt(call, "name"), field(call, "args"), textAt(call, "id"), at));
      return {
        entries: [...said("assistant", textOf(record), at), ...began],
        todos: list ? todosOf(listAt(list, "args", "todos"), "content") : undefined,
      };
    }
    case "tool_result":
      return { entries: partsOf(record, "functionResponse").map((part) => result(record, part, at)) };
    case "system":
      return systemRecord(record, at);
    default:
      return UNKNOWN;
  }
}

const isLog = (path: string): boolean => path.endsWith(".jsonl");

function open(path: string, parent: string | null = null): Conversation | null {
  const first = firstRecord(path);
  const id = parent ? textAt(first, "agentId") : basename(path, ".jsonl");
  if (!id || !textAt(first, "sessionId")) return null;
  const subagents = (): string[] => (parent ? [] : pathsUnder(join(dirname(path), "..", "subagents", id), 0));
  return linesConversation(
    [{ path }],
    { decode },
    {
      ...{ id, parent, cwd: textAt(first, "cwd") },
      subagents: () => subagents().flatMap((file) => (isLog(file) && open(file, id)) || []),
    },
  );
}

const projectFolders = (env: Env): string[] =>
  listFolder(qwenProjects(env)).map((name) => join(qwenProjects(env), name));

export const qwenTranscripts: Transcripts = {
  list: (env) =>
    projectFolders(env).flatMap((project) => [
      ...pathsUnder(join(project, "chats"), 0)
        // Other logs of a session have a second suffix.
        .filter((path) => /\/[\w-]+\.jsonl$/.test(path))
        .map((path) => listedFile(path, open)),
      ...pathsUnder(join(project, "subagents"), 1)
        .filter(isLog)
        .map((path) => listedFile(path, () => open(path, basename(dirname(path))))),
    ]),
  find(id, env) {
    const paths = isId(id) ? projectFolders(env).map((project) => join(project, "chats", `${id}.jsonl`)) : [];
    const path = paths.find((one) => existsSync(one));
    return path ? open(path) : null;
  },
};
