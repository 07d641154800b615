// Three agents share one hook format: the same settings block, and much the same payloads.
import { join } from "node:path";
import type { Signal } from "../model/observation/signals.ts";
import { callSummary } from "../model/screen/request.ts";
import { shellQuote } from "../system/programs.ts";
import { callBegan, callEnded, callOf } from "./calls.ts";
import { describeTool, field, textAt } from "./json.ts";

export function hookCommand(assets: string, kind: string): string {
  const script = shellQuote(join(assets, "hook.sh"));
  // An installed hook can outlive the state folder, and must not fail then.
  return `[ ! -r ${script} ] || /bin/sh ${script} ${kind}`;
}

export function hookGroup(command: string): object {
  return { hooks: [{ type: "command", command }] };
}

export function sessionFacts(payload: unknown): Signal[] {
  const id = textAt(payload, "session_id");
  // A subagent's events carry its own model.
  const model = textAt(payload, "agent_id") ? null : textAt(payload, "model");
  return [...(id ? [{ type: "session", id } as const] : []), ...(model ? [{ type: "model", model } as const] : [])];
}

/** A decoder of payloads, from what each event means. */
export function hookDecoder(
  signalsOf: (event: string | null, payload: unknown) => Signal[],
): (payload: unknown) => Signal[] {
  return (payload) => [...sessionFacts(payload), ...signalsOf(textAt(payload, "hook_event_name"), payload)];
}

export function answerFact(text: string | null): Signal[] {
  return text ? [{ type: "answer", text }] : [];
}

/** A tool's start, its request for permission, and a subagent's start and end. */
export function toolSignals(event: string | null, payload: unknown): Signal[] {
  const tool = describeTool(textAt(payload, "tool_name"), field(payload, "tool_input"));
  const question = textAt(payload, "tool_input", "questions", 0, "question");
  const subagent = textAt(payload, "agent_id");
  // A request names no call, and each agent or subagent has one at a time.
  const asking = `asked ${subagent}`;
  switch (event) {
    case "PermissionRequest": {
      const call = callOf(textAt(payload, "tool_name"), field(payload, "tool_input"));
      return [
        ...callBegan(asking, { ...call, asked: true }),
        { type: "blocked", reason: question ? "question" : "permission", detail: question ?? callSummary(call) },
      ];
    }
    // A subagent's tools say nothing of its parent, which may be at rest.
    case "PreToolUse":
      return subagent ? [] : [{ type: "working", detail: tool }];
    case "PostToolUse":
    case "PostToolUseFailure":
      return [...callEnded(asking), ...(subagent ? [] : [{ type: "working" } as const])];
    case "SubagentStart":
    case "SubagentStop":
      return subagent ? [{ type: "subagent", id: subagent, running: event === "SubagentStart" }] : [];
    default:
      return [];
  }
}
