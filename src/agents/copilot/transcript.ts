// Copilot CLI's conversations: `session-state/ID/events.jsonl`. A subagent's events are in its parent's file, with an
// `agentId`. A rewind rewrites the file.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { INTERRUPTED } from "../../model/conversation.ts";
import { attempt } from "../../model/values.ts";
import { listFolder, readText } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { firstRecord } from "../../system/tail.ts";
import { field, textAt, timeAt } from "../json.ts";
import { type Decoded, linesConversation, listedFile, stampOf } from "../json-lines.ts";
import type { Conversation, Transcripts } from "../kind.ts";
import { COMPACTED, isId, NOTHING, said, titled, toolCall, toolResult, UNKNOWN } from "../transcripts.ts";
import { copilotHome } from "./settings.ts";

export const sessionsFolder = (env: Env): string => join(copilotHome(env), "session-state");
export const eventsPath = (env: Env, id: string): string => join(sessionsFolder(env), id, "events.jsonl");

export const isSubagents = (event: unknown): boolean =>
  !!(field(event, "agentId") ?? field(event, "data", "parentToolCallId"));

/** It also files what it tells its model by itself as the user's. */
export const isPrompt = (data: unknown): boolean =>
  (textAt(data, "source") ?? "user") === "user" && !field(data, "isAutopilotContinuation");

function decode(event: unknown): Decoded {
  const [type, data, at] = [textAt(event, "type"), field(event, "data"), timeAt(event, "timestamp") || null];
  if (isSubagents(event)) return NOTHING;
  const call = textAt(data, "toolCallId");
  switch (type) {
    case "user.message":
      return isPrompt(data) ? { entries: said("user", textAt(data, "content"), at) } : NOTHING;
    case "assistant.message":
      return { entries: said("assistant", textAt(data, "content"), at) };
    case "tool.execution_start": {
      const began = toolCall(textAt(data, "toolName"), field(data, "arguments"), call, at);
      const created = field(data, "toolName") === "create" && textAt(data, "arguments", "path");
      return { entries: [created ? { ...began, edits: [created] } : began] };
    }
    case "tool.execution_complete": {
      const text = textAt(data, "result", "content") ?? textAt(data, "error", "message") ?? "";
      const failed = field(data, "success") === false || field(data, "shellExecution", "exitCode");
      return { entries: [toolResult(text.replace(/\n?<shellId: [^>]*>$/, ""), call, at, { failed })] };
    }
    case "session.error":
      return { entries: said("error", textAt(data, "message"), at) };
    case "abort":
      return { entries: said("note", INTERRUPTED, at) };
    case "session.compaction_complete":
      return field(data, "success") ? { entries: said("note", COMPACTED, at) } : NOTHING;
    default:
      // It has some eighty kinds of event, all named so.
      return type?.includes(".") ? NOTHING : UNKNOWN;
  }
}

/** One value of workspace.yaml, which is flat. Null for a value of several lines. */
function valueIn(yaml: string, key: string): string | null {
  const value = new RegExp(`^${key}: (?![|>])(.+)$`, "m").exec(yaml)?.[1];
  if (value?.startsWith('"')) return attempt(() => String(JSON.parse(value)));
  return value?.startsWith("'") ? value.slice(1, -1).replaceAll("''", "'") : (value ?? null);
}

function open(path: string): Conversation | null {
  const start = firstRecord(path);
  if (!start) return null;
  const workspace = join(dirname(path), "workspace.yaml");
  const read = (key: string): string | null => valueIn(attempt(() => readText(workspace)) ?? "", key);
  return linesConversation(
    [{ path }],
    { decode, passesOver: (line) => line.startsWith('{"type":"system.message"') },
    {
      id: basename(dirname(path)),
      parent: null,
      cwd: read("cwd") ?? textAt(start, "data", "context", "cwd"),
      alsoWatched: [workspace],
      version: () => stampOf([workspace, path]).version,
      beside: () => ({ title: titled(read("name"), read("user_named") === "true") }),
    },
  );
}

export const copilotTranscripts: Transcripts = {
  // A session has a folder from its start, and events only from its first prompt.
  list: (env) =>
    listFolder(sessionsFolder(env))
      .map((id) => eventsPath(env, id))
      .filter((path) => existsSync(path))
      .map((path) => ({ ...listedFile(path, open), ...stampOf([join(dirname(path), "workspace.yaml"), path]) })),
  find: (id, env) => (isId(id) ? open(eventsPath(env, id)) : null),
};
