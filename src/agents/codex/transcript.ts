// Codex's conversations. A rollout has each message twice: as it was shown, and as it went to the model with additions.

import { join } from "node:path";
import { INTERRUPTED } from "../../model/conversation.ts";
import { attempt, parseJson } from "../../model/values.ts";
import { linesAfter, recordOf, stateOf } from "../../system/lines.ts";
import { firstRecord } from "../../system/tail.ts";
import { errorMessage, field, listAt, numberAt, textAt, timeAt } from "../json.ts";
import { type Decoded, type Earlier, linesConversation, pickFrom, stampOf } from "../json-lines.ts";
import type { Conversation, Transcripts } from "../kind.ts";
import {
  COMPACTED,
  type KeyedEntry,
  NOTHING,
  once,
  partsText,
  said,
  titled,
  todosOf,
  toolCall,
  toolResult,
  UNKNOWN,
} from "../transcripts.ts";
import { parentOf, Rollouts } from "./rollouts.ts";
import { codexHome } from "./settings.ts";

const NAMES = "session_index.jsonl";
const BOOKKEEPING = /^(?:turn_context|world_state|token_usage_record|inter_agent_\w+|retained_context)$/;
/** What stands before a command's output. */
const OUTPUT_HEADING = /^(?:Chunk ID|Exit code|Wall time)[\s\S]{0,300}?\nOutput:\n/;
const ADDED = /^\s*(?:<\w+_\w+>|<permissions instructions>|# AGENTS\.md instructions)/;
const MAX_KNOWN_PARENTS = 20_000;

export const toolInput = (payload: unknown): unknown =>
  textAt(payload, "input") ?? parseJson(textAt(payload, "arguments") ?? "");

export function toolName(payload: unknown): string | null {
  const [namespace, name] = [textAt(payload, "namespace"), textAt(payload, "name")];
  return namespace?.startsWith("mcp__") ? `${namespace}__${name}` : name;
}

function itemEntries(item: unknown, at: number | null): KeyedEntry[] {
  const [type, id] = [textAt(item, "type"), textAt(item, "id")];
  if (type === "UserMessage") return said("user", partsText(field(item, "content")), at);
  if (type === "AgentMessage") return said("assistant", partsText(field(item, "content")), at);
  if (type === "Plan") return said("assistant", textAt(item, "text"), at);
  // These two repeat a call, unless a script of the model's made it.
  if (type === "FileChange") {
    const patch = Object.keys(field(item, "changes") ?? {}).map((path) => `*** Update File: ${path}`);
    return [once(toolCall("apply_patch", patch.join("\n"), id, at))];
  }
  if (type !== "CommandExecution") return [];
  const words = listAt(item, "command").map(String);
  const cmd = /^-\w*c$/.test(words[1] ?? "") ? words[2] : words.join(" ");
  const result = toolResult(textAt(item, "aggregated_output") ?? "", id, at, { failed: field(item, "exit_code") });
  return [toolCall("exec_command", { cmd }, id, at), result].map(once);
}

/** Before rewinds had files of their own, one took back a number of prompts. */
function lastPrompts(count: number): (earlier: Earlier) => number | undefined {
  return (earlier) => {
    let left = count;
    return earlier.find('"event_msg"', (record) => {
      if (field(record, "payload", "type") === "thread_rolled_back")
        left += numberAt(field(record, "payload"), "num_turns");
      return decode(record).entries[0]?.role === "user" && --left <= 0;
    })?.start;
  };
}

function event(payload: unknown, at: number | null): Decoded {
  switch (textAt(payload, "type")) {
    case "item_completed":
      return { entries: itemEntries(field(payload, "item"), at) };
    case "user_message":
      return { entries: said("user", textAt(payload, "message"), at) };
    case "agent_message":
      return { entries: said("assistant", textAt(payload, "message"), at) };
    case "turn_aborted":
      return { entries: said("note", INTERRUPTED, at) };
    case "task_complete":
      return { entries: said("error", errorMessage(textAt(payload, "error", "message")), at) };
    case "thread_rolled_back":
      return { entries: [], rewindsTo: lastPrompts(numberAt(payload, "num_turns")) };
    default:
      return NOTHING;
  }
}

function responseItem(payload: unknown, at: number | null): Decoded {
  const [type, call] = [textAt(payload, "type") ?? "", textAt(payload, "call_id")];
  if (type.endsWith("_call_output")) {
    const text = partsText(field(payload, "output"));
    const heading = OUTPUT_HEADING.exec(text)?.[0] ?? "";
    const subagent = /^\{"agent_id":"([\w-]+)"/.exec(text)?.[1];
    return {
      entries: [
        once(toolResult(text.slice(heading.length), call, at, { failed: /code:? -?[1-9]/.test(heading), subagent })),
      ],
    };
  }
  if (!type.endsWith("_call")) return NOTHING;
  const [name, input] = [
    toolName(payload) ?? type.slice(0, -"_call".length),
    toolInput(payload) ?? field(payload, "action"),
  ];
  const todos = name === "update_plan" ? todosOf(listAt(input, "plan"), "step") : undefined;
  return { entries: [once(toolCall(name, input, call, at))], todos };
}

function decode(record: unknown): Decoded {
  const [type, payload, at] = [
    textAt(record, "type") ?? "",
    field(record, "payload"),
    timeAt(record, "timestamp") || null,
  ];
  if (type === "event_msg") return event(payload, at);
  if (type === "response_item") return responseItem(payload, at);
  if (type === "compacted") return { entries: said("note", COMPACTED, at) };
  if (type !== "session_meta") return BOOKKEEPING.test(type) ? NOTHING : UNKNOWN;
  const base = field(payload, "history_base");
  // With no base, a conversation's later file is a rewind to its very start. Older forks copy their parent's heading.
  if (!base) return field(record, "ordinal") === 0 ? { entries: [], rewindsTo: () => 0 } : NOTHING;
  const isBase = (path: string): boolean => path.endsWith(`${textAt(base, "thread_id")}.jsonl`);
  return { entries: [], rewindsTo: (earlier) => earlier.positionIn(isBase, numberAt(base, "end_byte_offset")) };
}

/** For a rollout that has its messages only as they went to the model. Codex's additions begin with a tag or a heading. */
function decodeSent(record: unknown): Decoded {
  const message = sentMessage(record);
  const role = field(message, "role");
  if (role !== "user" && role !== "assistant") return decode(record);
  const text = partsText(field(message, "content"), (part) => role === "assistant" || !ADDED.test(part));
  return { entries: said(role, text, timeAt(record, "timestamp") || null) };
}

/** The first rollouts had no wrapper around an item. */
const sentMessage = (record: unknown): unknown =>
  [field(record, "payload"), record].find((item) => field(item, "type") === "message");

function hasOnlySent(path: string): boolean {
  const isShown = (record: unknown): boolean =>
    field(record, "type") === "event_msg" && decode(record).entries.length > 0;
  const replyFirst = (record: unknown): boolean | null =>
    isShown(record) ? false : field(sentMessage(record), "role") === "assistant" || null;
  // A subagent can begin with a copy of what was sent for its parent.
  return !!pickFrom(path, replyFirst) && !pickFrom(path, (record) => isShown(record) || null, true);
}

let lastNames = { version: "", names: new Map<string | null, string | null>() };

/** The file has a line for each naming, of every conversation. */
function namesIn(home: string): ReadonlyMap<string | null, string | null> {
  const path = join(home, NAMES);
  const version = path + stampOf([path]).version;
  if (version === lastNames.version) return lastNames.names;
  const file = stateOf(path);
  const records = (file && attempt(() => Array.from(linesAfter(file), recordOf))) ?? [];
  lastNames = { version, names: new Map(records.map((one) => [textAt(one, "id"), textAt(one, "thread_name")])) };
  return lastNames.names;
}

/** By the path of a rollout, whose heading never changes. */
const parents = new Map<string, string | null>();

function subagentsOf(id: string, home: string): Conversation[] {
  const rollouts = new Rollouts(home);
  const all = [...rollouts.byId];
  if (parents.size > MAX_KNOWN_PARENTS) parents.clear();
  return all.slice(all.findIndex(([other]) => other === id) + 1).flatMap(([other, [path = ""]]) => {
    const meta = parents.has(path) ? undefined : field(firstRecord(path), "payload");
    if (meta) parents.set(path, parentOf(meta));
    return (parents.get(path) === id && open(other, rollouts)) || [];
  });
}

function open(id: string, rollouts: Rollouts): Conversation | null {
  const { home } = rollouts;
  const own = rollouts.byId.get(id) ?? [];
  const [first, last] = [own[0], own.at(-1)];
  if (!first || !last || !stateOf(last)) return null;
  const meta = field(firstRecord(last), "payload");
  return linesConversation(
    [...rollouts.inheritedBy(first), ...own.map((path) => ({ path }))],
    { decode: !parentOf(meta) && hasOnlySent(first) ? decodeSent : decode },
    {
      ...{ id, parent: parentOf(meta), cwd: textAt(meta, "cwd"), alsoWatched: [join(home, NAMES)] },
      version: () => stampOf(own).version + (namesIn(home).get(id) ?? ""),
      beside: () => ({ title: titled(namesIn(home).get(id), true) }),
      subagents: () => subagentsOf(id, home),
    },
  );
}

export const codexTranscripts: Transcripts = {
  list(env) {
    const rollouts = new Rollouts(codexHome(env));
    const names = namesIn(rollouts.home);
    return [...rollouts.byId].map(([id, own]) => {
      const { version, updatedAt } = stampOf(own);
      return {
        key: `${rollouts.home}/${id}`,
        version: version + (names.get(id) ?? ""),
        updatedAt,
        open: () => open(id, rollouts),
      };
    });
  },
  find: (id, env) => open(id, new Rollouts(codexHome(env))),
};
