// Kimi Code's conversations. Its log has each message in several forms, and one of them is read.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { INTERRUPTED } from "../../model/conversation.ts";
import { listFolder, peekJson } from "../../system/files.ts";
import { epochAt, field, listAt, textAt } from "../json.ts";
import { type Decoded, type Earlier, linesConversation, stampOf } from "../json-lines.ts";
import type { Conversation, Transcripts } from "../kind.ts";
import {
  COMPACTED,
  isId,
  type KeyedEntry,
  NOTHING,
  partsText,
  said,
  titled,
  todosOf,
  toolCall,
  toolResult,
  UNKNOWN,
} from "../transcripts.ts";
import { MAIN, sessionFolders, wireOf, workspaceFolders } from "./sessions.ts";

/** Its instructions and tools, which are long. */
const PASSED_OVER = /^\{"type":"(?:profile\.bind|llm\.tools_snapshot)"|^\{"message":/;

function loopEntries(event: unknown, at: number | null): KeyedEntry[] {
  const call = textAt(event, "toolCallId");
  switch (textAt(event, "type")) {
    case "content.part":
      return said("assistant", textAt(event, "part", "text"), at);
    case "tool.call":
      return [toolCall(textAt(event, "name"), field(event, "args"), call, at)];
    case "tool.result":
      return [
        toolResult(partsText(field(event, "result", "output")), call, at, {
          failed: field(event, "result", "isError"),
        }),
      ];
    default:
      return [];
  }
}

/** `/undo` takes back every turn from this one on. */
const turnStart = (turn: unknown) => (earlier: Earlier) =>
  earlier.find('"turn.prompt"', (one) => field(one, "type") === "turn.prompt" && field(one, "turnId") === turn)?.start;

function decode(record: unknown): Decoded {
  const at = epochAt(record, "time") || null;
  switch (textAt(record, "type")) {
    case "turn.prompt":
    case "turn.steer": {
      const isTyped = /^(?:user|system_trigger)$/.test(textAt(record, "origin", "kind") ?? "");
      return { entries: said(isTyped ? "user" : "note", partsText(field(record, "input")), at) };
    }
    case "context.append_loop_event":
      return { entries: loopEntries(field(record, "event"), at) };
    case "turn.ended": {
      const reason = textAt(record, "reason");
      if (reason === "cancelled") return { entries: said("note", INTERRUPTED, at) };
      return {
        entries: said("error", reason === "completed" ? null : (textAt(record, "error", "message") ?? reason), at),
      };
    }
    case "context.apply_compaction":
      return { entries: said("note", COMPACTED, at) };
    case "context.undone":
      return { entries: [], rewindsTo: turnStart(field(record, "fromTurnId")) };
    case "tools.update_store": {
      if (field(record, "key") !== "todo") return NOTHING;
      const items = listAt(record, "value").map((item) => ({
        title: field(item, "title"),
        status: field(item, "status") === "done" ? "completed" : field(item, "status"),
      }));
      return { entries: [], todos: todosOf(items, "title") };
    }
    case null:
      return UNKNOWN;
    // Its log is of all that changes its state, in over fifty sorts of record.
    default:
      return NOTHING;
  }
}

const stateFile = (folder: string): string => join(folder, "state.json");
const versionedFiles = (folder: string, agent: string): string[] => [stateFile(folder), wireOf(folder, agent)];
const agentsIn = (folder: string): string[] => listFolder(join(folder, "agents"));

/** A subagent has no id of its own outside its session. */
function open(folder: string, agent: string): Conversation | null {
  const [path, session, isMain] = [wireOf(folder, agent), basename(folder), agent === MAIN];
  if (!existsSync(path)) return null;
  const state = (): unknown => peekJson(stateFile(folder));
  return linesConversation(
    [{ path }],
    { decode, passesOver: (start) => PASSED_OVER.test(start) },
    {
      id: isMain ? session : `${session}:${agent}`,
      parent: isMain ? null : session,
      cwd: textAt(state(), "cwd"),
      alsoWatched: [stateFile(folder)],
      version: () => stampOf(versionedFiles(folder, agent)).version,
      beside() {
        const now = state();
        // Until it is given one, its title is the first prompt.
        const isGiven = isMain && field(now, "titleKind") !== "replaceable";
        return { title: titled(isGiven ? textAt(now, "title") : null, field(now, "isCustomTitle") === true) };
      },
      subagents: () =>
        isMain ? agentsIn(folder).flatMap((other) => (other !== MAIN && open(folder, other)) || []) : [],
    },
  );
}

export const kimiTranscripts: Transcripts = {
  list: (env) =>
    sessionFolders(env).flatMap((folder) =>
      agentsIn(folder).map((agent) => ({
        key: wireOf(folder, agent),
        ...stampOf(versionedFiles(folder, agent)),
        open: () => open(folder, agent),
      })),
    ),
  find(id, env) {
    const [session = "", agent = MAIN] = id.split(":");
    if (!isId(session) || !isId(agent)) return null;
    const folder = workspaceFolders(env).find((one) => existsSync(wireOf(join(one, session), agent)));
    return folder ? open(join(folder, session), agent) : null;
  },
};
