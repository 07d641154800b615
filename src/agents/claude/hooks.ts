import type { Signal } from "../../model/observation/signals.ts";
import { answerFact, sessionFacts, toolSignals } from "../hooks.ts";
import { field, listAt, textAt } from "../json.ts";

export const CLAUDE_EVENTS = [
  "SessionStart",
  "SessionEnd",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PermissionRequest",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "StopFailure",
];

const USAGE_LIMIT = /(hit|reached) your [\w\s-]{0,30}limit|limit (reached|will reset)|out of (extra )?usage/i;

const ACCOUNT_ERROR =
  /^(authentication_failed|billing_error|oauth_org_not_allowed|account_on_hold|cloud_credential_error)$/;

/** A turn that ended in an API error, from its message and Claude's own name for it. */
export function apiError(message: string | null, code: string | null): Signal {
  const detail = message || code;
  const limited = USAGE_LIMIT.test(detail ?? "");
  return { type: "idle", outcome: "error", detail, limited, refused: ACCOUNT_ERROR.test(code ?? "") };
}

function stopped(payload: unknown): Signal[] {
  const running = listAt(payload, "background_tasks").filter((task) => textAt(task, "status") === "running");
  const subagents = running
    .filter((task) => textAt(task, "type") === "subagent")
    .map((task) => textAt(task, "id") ?? "");
  const crons = field(payload, "session_crons");
  const counts = {
    background: running.length - subagents.length,
    ...(Array.isArray(crons) && { scheduled: crons.length }),
  };
  return [
    ...answerFact(textAt(payload, "last_assistant_message")),
    { type: "idle", outcome: "finished", subagents, ...counts },
  ];
}

function signalsOf(event: string | null, payload: unknown): Signal[] {
  switch (event) {
    case "SessionStart":
      // Compaction starts a session in the middle of a turn.
      return textAt(payload, "source") === "compact" ? [] : [{ type: "idle", subagents: [] }];
    case "SessionEnd":
      return textAt(payload, "reason") === "prompt_input_exit" ? [{ type: "quit" }] : [];
    case "UserPromptSubmit": {
      const text = textAt(payload, "prompt");
      return [text?.startsWith("<task-notification>") ? { type: "working" } : { type: "prompt", text }];
    }
    case "Stop":
      return stopped(payload);
    case "StopFailure":
      return [apiError(textAt(payload, "last_assistant_message"), textAt(payload, "error"))];
    default:
      return toolSignals(event, payload);
  }
}

export function decodeClaudeHook(payload: unknown): Signal[] {
  const event = textAt(payload, "hook_event_name");
  // On /clear the old conversation's end can be read after the new one's start.
  return [...(event === "SessionEnd" ? [] : sessionFacts(payload)), ...signalsOf(event, payload)];
}
