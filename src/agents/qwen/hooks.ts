// Qwen Code's hooks have Claude Code's names, and mostly its payloads.
import type { Signal } from "../../model/observation/signals.ts";
import { apiError, CLAUDE_EVENTS, decodeClaudeHook } from "../claude/hooks.ts";
import { answerFact, sessionFacts } from "../hooks.ts";
import { listAt, textAt } from "../json.ts";

export const QWEN_EVENTS = [...CLAUDE_EVENTS, "PostToolUseFailure"];

// Its screen shows work for as long as any hook for the end runs, and one of the user's may make it go on.
const ENDING: Signal = { type: "working", silentEnd: true };

/** A subagent's last hook runs before its report is filed and handed to its parent, who then always wakes. */
const WIND_UP_MS = 8000;

function stopped(payload: unknown): Signal[] {
  const tasks = listAt(payload, "background_tasks").map((task) => ({
    id: textAt(task, "id") ?? "",
    running: textAt(task, "status") === "running",
  }));
  const subagents = tasks.flatMap(({ id, running }) => (running ? id : []));
  const end: Signal[] =
    subagents.length > 0
      ? [{ type: "idle", outcome: "finished", subagents }]
      : [...tasks.map((task) => ({ type: "subagent", ...task }) as const), ENDING];
  return [...sessionFacts(payload), ...answerFact(textAt(payload, "last_assistant_message")), ...end];
}

export function decodeQwenHook(payload: unknown): Signal[] {
  const event = textAt(payload, "hook_event_name");
  if (event === "Stop") return stopped(payload);
  if (event === "StopFailure") {
    const message = textAt(payload, "error_details") ?? textAt(payload, "last_assistant_message");
    return [...sessionFacts(payload), apiError(message, textAt(payload, "error"))];
  }
  // It fires after each tool's result too, with no text.
  if (event === "UserPromptSubmit" && !textAt(payload, "prompt"))
    return textAt(payload, "agent_id") ? [] : [{ type: "working" }];
  return decodeClaudeHook(payload).map((signal) =>
    signal.type === "subagent" && !signal.running ? { ...signal, earlyMs: WIND_UP_MS } : signal,
  );
}
