// Claude Code's conversations: `projects/FOLDER/ID.jsonl`, with their subagents' under `ID/subagents/`.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { INTERRUPTED, type Said } from "../../model/conversation.ts";
import { listFolder, peekJson } from "../../system/files.ts";
import { stateOf } from "../../system/lines.ts";
import { field, listAt, textAt, timeAt } from "../json.ts";
import { afterParent, type Decoded, type Format, linesConversation, listedFile, pickFrom } from "../json-lines.ts";
import type { Conversation, Listed, Transcripts } from "../kind.ts";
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
import { claudeHome } from "./settings.ts";

const MAX_PROJECT_LENGTH = 200;
const SUBAGENT_DEPTH = 3;
const MAX_TASKS = 1000;
/** The requests that belong to no turn, such as a compaction's. */
const MODEL_CALLS = "calls.jsonl.record";

/** Most of a file is copies of what was sent to the model. */
const REPEATS = /^\{"type":"(?:api-request|file-history)|"attachment":\{"type":"(?!queued_command|model_call)\w+"/;
const BOOKKEEPING =
  /^(?:(?:api|file-history|agent|attribution|content|marble|worktree|bridge|pr|call|artifact)-.*|attachment|progress|mode|permission-mode|atis-latch|last-prompt|cost-state|tools-used|queue-operation|tag|relocated)$/;

/** The folder of a directory's conversations. A long name is cut, and ends in Java's hash of the whole path. */
export function projectFolder(cwd: string): string {
  const name = cwd.replace(/[^a-zA-Z0-9]/g, "-");
  if (name.length <= MAX_PROJECT_LENGTH) return name;
  const hash = cwd.split("").reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, MAX_PROJECT_LENGTH)}-${Math.abs(hash).toString(36)}`;
}

/** Notices and errors are filed as replies of the model `<synthetic>`. */
export const isNotice = (record: unknown): boolean => !!textAt(record, "message", "model")?.startsWith("<");

function tagged(text: string, tag: string): string {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start === -1 || end < start ? "" : text.slice(start + tag.length + 2, end);
}

/** What was typed, or arrived as if it had been. Commands and their output are filed in tags. */
function typed(content: unknown, origin: string | null, at: number | null): KeyedEntry[] {
  const text = partsText(content, (part) => !/^<(system-reminder|ide_\w+)>/.test(part));
  if (text.startsWith("[Request interrupted")) return said("note", INTERRUPTED, at);
  if (text.startsWith("<task-notification>")) return said("note", tagged(text, "summary") || "A task has ended.", at);
  if (text.startsWith("<bash-input>")) return said("note", `! ${tagged(text, "bash-input")}`, at);
  if (/^<(local-command|bash)-/.test(text)) return [];
  if (!text.startsWith("<command-"))
    return said(
      origin && origin !== "human" ? "note" : "user",
      text.replace(/<\/?pasted_content\b[^<>]*>\n?/g, ""),
      at,
    );
  // A command that stands for a prompt, such as a skill, has its message first.
  const command = `${tagged(text, "command-name")} ${tagged(text, "command-args")}`.trim();
  return said(text.startsWith("<command-message>") ? "user" : "note", command, at);
}

function userRecord(record: unknown, at: number | null): Decoded {
  const content = field(record, "message", "content");
  const results = listAt(content).filter((part) => field(part, "type") === "tool_result");
  const subagent = textAt(record, "toolUseResult", "agentId");
  const result = (part: unknown): KeyedEntry =>
    toolResult(partsText(field(part, "content")), textAt(part, "tool_use_id"), at, {
      failed: field(part, "is_error"),
      subagent,
    });
  // Calls that run side by side branch too, so only a prompt's parent tells of a rewind.
  if (results.length > 0) return { entries: results.map(result) };
  if (field(record, "isCompactSummary")) return NOTHING;
  const entries = field(record, "isMeta") ? [] : typed(content, textAt(record, "origin", "kind"), at);
  return { entries, rewindsTo: afterParent(record, "uuid", "parentUuid") };
}

function assistantRecord(record: unknown, at: number | null): Decoded {
  const content = field(record, "message", "content");
  if (isNotice(record))
    return field(record, "isApiErrorMessage") ? { entries: said("error", partsText(content), at) } : NOTHING;
  const calls = listAt(content).filter((part) => field(part, "type") === "tool_use");
  const list = calls.findLast((call) => field(call, "name") === "TodoWrite");
  return {
    entries: [
      ...said("assistant", partsText(content), at),
      ...calls.map((call) => toolCall(textAt(call, "name"), field(call, "input"), textAt(call, "id"), at)),
    ],
    todos: list ? todosOf(listAt(list, "input", "todos"), "content") : undefined,
  };
}

function decode(record: unknown): Decoded {
  const [type, at] = [textAt(record, "type") ?? "", timeAt(record, "timestamp") || null];
  if (type === "user") return userRecord(record, at);
  if (type === "assistant") return assistantRecord(record, at);
  if (type === "custom-title") return { entries: [], title: titled(textAt(record, "customTitle"), true) };
  if (type === "ai-title" || type === "summary")
    return { entries: [], title: titled(textAt(record, "aiTitle") ?? textAt(record, "summary"), false) };
  if (type === "system")
    return field(record, "subtype") === "compact_boundary" ? { entries: said("note", COMPACTED, at) } : NOTHING;
  // A prompt that came in the middle of a turn.
  const queued = field(record, "attachment", "type") === "queued_command" ? field(record, "attachment") : null;
  if (queued)
    return {
      entries: field(queued, "isMeta") ? [] : typed(field(queued, "prompt"), textAt(queued, "origin", "kind"), at),
    };
  return BOOKKEEPING.test(type) ? NOTHING : UNKNOWN;
}

const passesOver = (start: string): boolean => REPEATS.test(start);
const SUBAGENT: Format = { decode, passesOver };
const MAIN: Format = { decode: (record) => (field(record, "isSidechain") ? NOTHING : decode(record)), passesOver };

/** A fork's first records are its parent's, and a shell can move. The folder is named for where it was started. */
function directoryOf(path: string): string | null {
  const cwdIn = (fromEnd: boolean): string | null => pickFrom(path, (record) => textAt(record, "cwd"), fromEnd);
  const isOwn = (cwd: string | null): boolean => !!cwd && projectFolder(cwd) === basename(dirname(path));
  const first = cwdIn(false);
  const last = isOwn(first) ? null : cwdIn(true);
  return isOwn(last) ? last : first;
}

function tasksOf(home: string, id: string): Pick<Said, "todos"> {
  const folder = join(home, "tasks", id);
  const names = listFolder(folder).filter((name) => /^\d+\.json$/.test(name));
  const tasks = names.sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10)).slice(-MAX_TASKS);
  return tasks.length > 0
    ? {
        todos: todosOf(
          tasks.map((name) => peekJson(join(folder, name))),
          "subject",
        ),
      }
    : {};
}

function subagentFiles(folder: string): string[] {
  const isTranscript = (path: string): boolean =>
    /^agent-.*\.jsonl$/.test(basename(path)) || path.endsWith(MODEL_CALLS);
  return pathsUnder(join(folder, "subagents"), SUBAGENT_DEPTH).filter(isTranscript);
}

function openSubagent(path: string, parent: string): Conversation | null {
  const isCalls = path.endsWith(MODEL_CALLS);
  const id = isCalls ? `${parent}:model-calls` : basename(path, ".jsonl").slice("agent-".length);
  const cwd = pickFrom(path, (record) => textAt(record, "cwd"));
  return (
    stateOf(path) && linesConversation([{ path }], isCalls ? { decode: () => NOTHING } : SUBAGENT, { id, parent, cwd })
  );
}

function open(path: string, home: string): Conversation | null {
  const id = basename(path, ".jsonl");
  if (!stateOf(path)) return null;
  return linesConversation([{ path }], MAIN, {
    ...{ id, parent: null, cwd: directoryOf(path) },
    beside: () => tasksOf(home, id),
    subagents: () => subagentFiles(join(dirname(path), id)).flatMap((file) => openSubagent(file, id) ?? []),
  });
}

/** The file that was written last, if a conversation that moved has left a copy behind. */
export function transcriptPath(home: string, id: string): string | null {
  const projects = join(home, "projects");
  const paths = listFolder(projects).map((folder) => join(projects, folder, `${id}.jsonl`));
  const files = paths.flatMap((path) => (isId(id) && existsSync(path) && stateOf(path)) || []);
  return files.sort((a, b) => b.writtenAt - a.writtenAt)[0]?.path ?? null;
}

export const claudeTranscripts: Transcripts = {
  list(env) {
    const home = claudeHome(env);
    const listedIn = (folder: string, name: string): Listed[] =>
      name.endsWith(".jsonl")
        ? [listedFile(`${folder}/${name}`, (path) => open(path, home))]
        : subagentFiles(join(folder, name)).map((file) => listedFile(file, (path) => openSubagent(path, name)));
    return listFolder(join(home, "projects"))
      .map((project) => join(home, "projects", project))
      .flatMap((folder) => listFolder(folder).flatMap((name) => listedIn(folder, name)));
  },
  find(id, env) {
    const path = transcriptPath(claudeHome(env), id);
    return path ? open(path, claudeHome(env)) : null;
  },
};
