// Gemini CLI's conversations: `tmp/PROJECT/chats/session-TIME-SHORT_ID.jsonl`, with their subagents' under `chats/ID/`.
// A file is a log of edits to what the model is sent. Of its removals, only a rewind takes anything out of the history.

import { basename, dirname, join } from "node:path";
import { INTERRUPTED } from "../../model/conversation.ts";
import { attempt } from "../../model/values.ts";
import { listFolder, peekJson, readText } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { firstRecord } from "../../system/tail.ts";
import { errorMessage, field, listAt, textAt, timeAt } from "../json.ts";
import { type Decoded, type Earlier, linesConversation, listedFile, stampOf } from "../json-lines.ts";
import type { Conversation, Listed, Transcripts } from "../kind.ts";
import {
  COMPACTED,
  isId,
  type KeyedEntry,
  NOTHING,
  once,
  partsText,
  pathsUnder,
  said,
  titled,
  todosOf,
  toolCall,
  toolResult,
  UNKNOWN,
} from "../transcripts.ts";
import { geminiHome } from "./settings.ts";

/** A compaction is filed as a prompt with the summary, and this reply. */
const AFTER_SUMMARY = "Got it. Thanks for the additional context!";
const ADDED = /^\s*<(?:session_context|hook_context|state_snapshot)>/;
const SHORT_ID = 8;
const OWN_NAME = /-[\da-f]{8}\.jsonl$/;

export const isOver = (call: unknown): boolean => /^(success|error|cancelled)$/.test(textAt(call, "status") ?? "");

function callEntries(call: unknown, at: number | null): KeyedEntry[] {
  const id = textAt(call, "id");
  const began = toolCall(textAt(call, "name"), field(call, "args"), id, at);
  if (!isOver(call)) return [began];
  const response = field(call, "result", 0, "functionResponse", "response");
  const output = textAt(response, "output") ?? textAt(response, "error") ?? "";
  const text = output.replace(/^<untrusted_context>\n|\n<\/untrusted_context>$/g, "");
  const failed = field(call, "status") === "error" || /^Exit Code: [1-9]/m.test(text.slice(-300));
  return [began, toolResult(text, id, timeAt(call, "timestamp") || at, { failed, subagent: textAt(call, "agentId") })];
}

/** A reply is written again whenever one of its calls moves on. */
function reply(record: unknown, at: number | null, key: string | undefined): Decoded {
  const text = partsText(field(record, "content"));
  if (text === AFTER_SUMMARY && !field(record, "tokens")) {
    const summary = (earlier: Earlier) => earlier.find('"user"', (one) => field(one, "type") === "user")?.start;
    return { entries: said("note", COMPACTED, at, key), rewindsTo: summary };
  }
  const calls = listAt(record, "toolCalls");
  const list = calls.findLast((call) => field(call, "name") === "write_todos" && field(call, "status") === "success");
  return {
    entries: [...said("assistant", text, at, key), ...calls.flatMap((call) => callEntries(call, at)).map(once)],
    todos: list ? todosOf(listAt(list, "args", "todos"), "description") : undefined,
  };
}

function firstWriting(earlier: Earlier, id: string): number | undefined {
  return earlier.find(id, (record) => field(record, "id") === id)?.start;
}

function decode(record: unknown): Decoded {
  const [at, key] = [timeAt(record, "timestamp") || null, textAt(record, "id") ?? undefined];
  const text = (): string =>
    partsText(field(record, "displayContent") ?? field(record, "content"), (part) => !ADDED.test(part));
  switch (textAt(record, "type")) {
    case "user": {
      // The results of calls come again as a message, with any file that they read.
      const isResult = listAt(record, "content").some((part) => field(part, "functionResponse"));
      return isResult ? NOTHING : { entries: said("user", text(), at, key) };
    }
    case "gemini":
      return reply(record, at, key);
    case "error":
      return { entries: said("error", errorMessage(text()), at, key) };
    case "info":
    case "warning":
      return text() === "Request cancelled." ? { entries: said("note", INTERRUPTED, at, key) } : NOTHING;
    case null:
      break;
    default:
      return UNKNOWN;
  }
  const rewound = textAt(record, "$rewindTo");
  if (rewound) return { entries: [], rewindsTo: (earlier) => firstWriting(earlier, rewound) };
  const heading = field(record, "$set") ?? (field(record, "sessionId") ? record : null);
  if (heading) return { entries: [], title: titled(textAt(heading, "summary"), false) };
  return field(record, "$patch") ? NOTHING : UNKNOWN;
}

function directoryOf(chats: string): string | null {
  const project = dirname(chats);
  const root = attempt(() => readText(join(project, ".project_root")))?.trim();
  if (root) return root;
  const projects = Object.entries(field(peekJson(join(project, "..", "..", "projects.json")), "projects") ?? {});
  return projects.find(([, name]) => name === basename(project))?.[0] ?? null;
}

const idIn = (path: string): string | null => textAt(firstRecord(path), "sessionId");

function open(paths: readonly string[], chats: string, parent: string | null = null): Conversation | null {
  const id = idIn(paths[0] ?? "");
  if (!id) return null;
  const subagentFiles = (): string[] => (isId(id) ? pathsUnder(join(chats, id), 0) : []);
  return linesConversation(
    paths.map((path) => ({ path })),
    { decode },
    {
      ...{ id, parent, cwd: directoryOf(chats) },
      subagents: () => subagentFiles().flatMap((path) => open([path], chats, id) ?? []),
    },
  );
}

function groupedBy(paths: readonly string[], keyOf: (path: string) => string | null): string[][] {
  const groups = new Map<string | null, string[]>();
  for (const path of paths) {
    const key = keyOf(path);
    groups.set(key, [...(groups.get(key) ?? []), path]);
  }
  return [...groups.values()];
}

function listedIn(chats: string): Listed[] {
  const names = listFolder(chats).sort();
  const files = names.filter((name) => name.endsWith(".jsonl")).map((name) => `${chats}/${name}`);
  // A resumed conversation can have a second file. A name holds only the start of the id.
  const conversations = groupedBy(files, (path) => path.slice(-(SHORT_ID + ".jsonl".length)))
    .flatMap((paths) => (paths.length > 1 ? groupedBy(paths, idIn) : [paths]))
    .map((paths) => ({ key: paths[0] ?? "", ...stampOf(paths), open: () => open(paths, chats) }));
  const subagents = names
    .filter((name) => !name.includes("."))
    .flatMap((parent) =>
      pathsUnder(join(chats, parent), 0).map((file) => listedFile(file, (path) => open([path], chats, parent))),
    );
  // Its older format is not read, and must not pass for nothing. A resume converts it, and leaves the old file.
  const older = names
    .filter((name) => /^session-.*\.json$/.test(name) && !files.includes(`${chats}/${name}l`))
    .map((name) => listedFile(`${chats}/${name}`, () => null));
  return [...conversations, ...subagents, ...older];
}

function chatFolders(env: Env): string[] {
  const projects = join(geminiHome(env), "tmp");
  return listFolder(projects).map((name) => join(projects, name, "chats"));
}

export const geminiTranscripts: Transcripts = {
  list: (env) => chatFolders(env).flatMap(listedIn),
  find(id, env) {
    const found = chatFolders(env).flatMap((chats) => {
      const mayBeIts = (name: string): boolean =>
        name.endsWith(OWN_NAME.test(name) ? `-${id.slice(0, SHORT_ID)}.jsonl` : ".jsonl");
      const names = listFolder(chats).filter(mayBeIts);
      const paths = names.sort().map((name) => join(chats, name));
      return (
        open(
          paths.filter((path) => idIn(path) === id),
          chats,
        ) ?? []
      );
    });
    return found.sort((a, b) => b.updatedAt() - a.updatedAt())[0] ?? null;
  },
};
