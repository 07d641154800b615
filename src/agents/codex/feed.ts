// Codex holds a rollout file open for each conversation and subagent, and records every turn in it.

import { type Heard, isFact, type Signal } from "../../model/observation/signals.ts";
import { firstRecord, JsonTail } from "../../system/tail.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { answerFact } from "../hooks.ts";
import { contentText, describeTool, errorMessage, field, listAt, textAt, timeAt } from "../json.ts";
import type { Feed, ObservedAgent } from "../kind.ts";
import { isRollout, parentOf } from "./rollouts.ts";
import { SharedRollouts } from "./shared-server.ts";
import { toolInput, toolName } from "./transcript.ts";

interface Thread {
  id: string;
  isSubagent: boolean;
  tail: JsonTail;
}

/** On macOS a list of open files can be two seconds old, and a short turn has stopped drawing by then. */
const RELIST = { everyMs: 2100, forMs: 8000 };
/** A turn that ended this long ago has been seen to end on the screen. */
const SEEN_MS = 500;

/** The tool call that a record of a rollout begins or ends. */
function rolloutCalls(record: unknown): Signal[] {
  const payload = field(record, "payload");
  const [type, id] = [textAt(payload, "type"), textAt(payload, "call_id")];
  if (type?.endsWith("_call_output")) return callEnded(id);
  if (type !== "function_call" && type !== "custom_tool_call") return [];
  return callBegan(id, callOf(toolName(payload), toolInput(payload)));
}

function turnEnded(payload: unknown): Signal[] {
  const error = errorMessage(textAt(payload, "error", "message"));
  const refused = /^unauthorized$|_spend_limit_exceeded$/.test(textAt(payload, "error", "codex_error_info") ?? "");
  if (error) return [{ type: "idle", outcome: "error", detail: error, limited: /usage limit/i.test(error), refused }];
  return [...answerFact(textAt(payload, "last_agent_message")), { type: "idle", outcome: "finished" }];
}

function itemSignals(item: unknown): Signal[] {
  if (textAt(item, "type") === "UserMessage") return [{ type: "prompt", text: contentText(field(item, "content")) }];
  if (textAt(item, "tool") !== "spawn_agent") return [];
  // The subagent's own file can appear after its parent's turn has ended.
  return listAt(item, "receiver_thread_ids").map((id) => ({ type: "subagent", id: String(id), running: true }));
}

export function conversationSignals(id: string, record: unknown): Signal[] {
  const payload = field(record, "payload");
  const model = textAt(record, "type") === "turn_context" ? textAt(payload, "model") : null;
  if (model) return [{ type: "model", model }];
  switch (textAt(payload, "type")) {
    case "task_started":
      return [{ type: "session", id }, { type: "working" }];
    case "item_completed":
      return itemSignals(field(payload, "item"));
    case "function_call":
    case "custom_tool_call":
      return [{ type: "working", detail: describeTool(textAt(payload, "name"), toolInput(payload)) }];
    case "task_complete":
      return turnEnded(payload);
    case "turn_aborted":
      return [{ type: "idle", outcome: "interrupted" }];
    default:
      return [];
  }
}

function subagentSignals(id: string, record: unknown): Signal[] {
  const type = textAt(record, "payload", "type") ?? "";
  const marksTurn = ["task_started", "task_complete", "turn_aborted"].includes(type);
  return marksTurn ? [{ type: "subagent", id, running: type === "task_started" }] : [];
}

/** For a rollout that was found late: the screen has counted those turns, and they must not begin again. */
function withoutSeenStarts(heard: Heard[], now: number): Heard[] {
  const endedAt = heard.findLast(({ signal, at }) => signal.type === "idle" && at < now - SEEN_MS)?.at ?? 0;
  return heard.filter(({ signal, at }) => at > endedAt || (signal.type !== "working" && signal.type !== "prompt"));
}

export function openCodexFeed(agent: ObservedAgent, mayShare: boolean): Feed {
  const shared = mayShare ? new SharedRollouts(agent) : null;
  const threads = new Map<string, Thread>();
  let first = true;

  function discover(open: ReadonlySet<string>, now: number): Heard[] {
    const heard: Heard[] = [];
    for (const path of open) {
      const meta = threads.has(path) ? undefined : field(firstRecord(path), "payload");
      const id = textAt(meta, "id");
      if (!id) continue;
      const isSubagent = parentOf(meta) !== null;
      threads.set(path, { id, isSubagent, tail: new JsonTail(path) });
      // Opening a conversation is switching to it. Among those already open, the last to start a task is current.
      if (!isSubagent) heard.push({ source: "transcript", at: first ? 0 : now, signal: { type: "session", id } });
    }
    first = false;
    return heard;
  }

  return {
    get reportsPrompts() {
      return threads.size > 0;
    },
    files: () => [...threads.keys()],
    poll(now) {
      const own = agent.openFiles().filter(isRollout);
      const open = new Set(own.length > 0 ? own : shared?.files(now));
      const isLate = !first && own.some((path) => !threads.has(path));
      if (now < (agent.lastActiveAt() ?? 0) + RELIST.forMs) agent.pollAt(now + RELIST.everyMs);
      const heard = discover(open, now);
      for (const [path, { id, isSubagent, tail }] of threads) {
        for (const record of tail.read()) {
          const at = timeAt(record, "timestamp") || now;
          const signals = [
            ...rolloutCalls(record),
            ...(isSubagent ? subagentSignals : conversationSignals)(id, record),
          ];
          const fresh = signals.filter((signal) => isFact(signal) || at >= (shared?.since ?? 0));
          heard.push(...fresh.map((signal): Heard => ({ source: "transcript", at, signal })));
        }
        if (open.has(path)) continue;
        threads.delete(path);
        if (isSubagent) heard.push({ source: "transcript", at: now, signal: { type: "subagent", id, running: false } });
      }
      return isLate ? withoutSeenStarts(heard, now) : heard;
    },
  };
}
