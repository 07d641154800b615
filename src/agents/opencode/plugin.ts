// Radar's OpenCode plugin. One process can run several sessions, subagents among them: it is at work while any is.

import type { Signal } from "../../model/observation/signals.ts";
import { callSummary, summaryOf, type ToolCall } from "../../model/screen/request.ts";
import type { Outcome } from "../../model/state.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { openInbox } from "../extension-inbox.ts";
import { report, safely } from "../extension-reporter.ts";
import { contentText, describeTool, field, listAt, numberAt, textAt } from "../json.ts";

class Sessions {
  private readonly subagents = new Set<string>();
  private readonly busy = new Set<string>();
  /** Prompted, and not yet said to be busy. An idle that comes now is a repeat of the last turn's. */
  private readonly awaited = new Set<string>();
  private readonly retrying = new Set<string>();
  private readonly dialogs = new Map<string, { session: string; signal: Signal }>();
  /** The tools that have been called and have not ended, which a request names by id. */
  readonly calls = new Map<string | null, ToolCall>();
  private ending: { outcome: Outcome; detail: string | null } = { outcome: "finished", detail: null };
  private detail: string | null = null;
  private model: string | null = null;
  private window = 0;

  prompted(input: unknown, output: unknown): void {
    const id = textAt(input, "sessionID");
    if (!id || this.subagents.has(id)) return;
    const model = textAt(input, "model", "modelID");
    this.model = textAt(output, "message", "model", "modelID") ?? model;
    const typed = listAt(output, "parts").filter((part) => !field(part, "synthetic"));
    if (!this.busy.has(id)) this.awaited.add(id);
    this.busy.add(id);
    this.ending = { outcome: "finished", detail: null };
    report({ type: "session", id }, model && { type: "model", model }, { type: "prompt", text: contentText(typed) });
  }

  /** A title or a summary can be asked of another model. */
  asking(input: unknown): void {
    const [model, window] = [textAt(input, "model", "id"), numberAt(field(input, "model", "limit"), "context")];
    const isOwn = model === this.model && !this.subagents.has(textAt(input, "sessionID") ?? "");
    if (model && isOwn && window > 0 && window !== this.window) report({ type: "model", model, window });
    if (isOwn) this.window = window;
  }

  doing(detail: string | null): void {
    if (detail === this.detail) return;
    this.detail = detail;
    if (this.busy.size > 0) report(this.current());
  }

  happened(type: string | null, properties: unknown): void {
    const session = textAt(properties, "sessionID") ?? "";
    switch (type) {
      case "session.created":
      case "session.updated":
        if (textAt(properties, "info", "parentID")) this.subagents.add(textAt(properties, "info", "id") ?? "");
        break;
      case "session.status":
        this.statusChanged(session, field(properties, "status"));
        break;
      case "session.error":
        this.awaited.delete(session);
        if (!this.subagents.has(session)) this.failed(field(properties, "error"));
        break;
      case "permission.asked":
      case "question.asked": {
        const verb = textAt(properties, "permission");
        const question = textAt(properties, "questions", 0, "question");
        const call = this.calls.get(textAt(properties, "tool", "callID"));
        const patterns = `wants to ${verb === "bash" ? "run" : verb}: ${listAt(properties, "patterns").join(", ")}`;
        const detail = question ?? (call && call.tool === verb ? callSummary(call) : summaryOf(patterns));
        const signal: Signal = { type: "blocked", reason: question ? "question" : "permission", detail };
        this.dialogs.set(textAt(properties, "id") ?? "", { session, signal });
        report(...(call ? callBegan(textAt(properties, "id"), { ...call, asked: true }) : []), this.current());
        break;
      }
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        this.dialogs.delete(textAt(properties, "requestID") ?? "");
        // A refusal ends the turn, unless the model goes on to reply.
        if (type === "question.rejected" || textAt(properties, "reply") === "reject")
          this.ending.outcome = "interrupted";
        report(...callEnded(textAt(properties, "requestID")), this.current());
        break;
      case "message.part.updated":
        if (!this.subagents.has(session)) this.partUpdated(field(properties, "part"));
        break;
    }
  }

  private partUpdated(part: unknown): void {
    const text = textAt(part, "type") === "text" && field(part, "time", "end") ? textAt(part, "text") : null;
    if (!text) return;
    if (this.busy.size > 0 && this.ending.detail === null) this.ending.outcome = "finished";
    report({ type: "answer", text });
  }

  private failed(error: unknown): void {
    const aborted = textAt(error, "name") === "MessageAbortedError";
    const detail = textAt(error, "data", "message") ?? textAt(error, "name") ?? "error";
    this.ending = { outcome: aborted ? "interrupted" : "error", detail };
  }

  private statusChanged(session: string, status: unknown): void {
    const type = textAt(status, "type");
    const running = type !== "idle";
    if (type === "retry") this.doing(`retrying: ${textAt(status, "message")}`);
    // Esc in the pause before a retry ends the turn with no error.
    if (!running && this.retrying.has(session) && !this.subagents.has(session) && this.ending.detail === null)
      this.ending.outcome = "interrupted";
    if (type === "retry") this.retrying.add(session);
    else this.retrying.delete(session);
    if (running) this.awaited.delete(session);
    if (running === this.busy.has(session) || this.awaited.has(session)) return;
    if (running) this.busy.add(session);
    else this.busy.delete(session);
    for (const [id, dialog] of this.dialogs) if (!running && dialog.session === session) this.dialogs.delete(id);
    this.detail = null;
    const resting = this.busy.size === 0;
    report(
      this.subagents.has(session) && { type: "subagent", id: session, running },
      resting ? { type: "idle", ...this.ending } : this.current(),
    );
    if (resting) this.calls.clear();
    if (resting) this.ending = { outcome: "finished", detail: null };
  }

  private current(): Signal {
    const [dialog] = this.dialogs.values();
    return dialog?.signal ?? (this.busy.size > 0 ? { type: "working", detail: this.detail } : { type: "idle" });
  }
}

// Loaded both by a launch and by the installed integration, only the latest copy reports.
const shared = globalThis as { radarOpenCodeSpeaker?: Sessions; radarCloseInbox?: () => void };

interface Host {
  client?: { tui?: { submitPrompt?(): Promise<unknown> } };
}

/** Each file in the inbox sends what the input box holds, and does nothing while a dialog has the focus. */
function submitFromInbox(host: Host | undefined): void {
  const tui = host?.client?.tui;
  try {
    shared.radarCloseInbox?.();
    if (tui?.submitPrompt) shared.radarCloseInbox = openInbox(() => tui.submitPrompt?.().catch(() => {}));
  } catch {
    // With no inbox, Radar presses Enter, and only at rest.
  }
}

type Handlers = Record<string, (input: unknown, output: unknown) => Promise<void>>;

export const Radar = async (host?: Host): Promise<Handlers> => {
  const sessions = new Sessions();
  shared.radarOpenCodeSpeaker = sessions;
  submitFromInbox(host);
  // It has no event before its first prompt. Radar must know to wait for word of that one, and not go by the screen.
  report();
  const guarded =
    (handler: (input: unknown, output: unknown) => void) =>
    async (input: unknown, output: unknown): Promise<void> => {
      if (shared.radarOpenCodeSpeaker === sessions) safely(handler)(input, output);
    };
  return {
    "chat.message": guarded((input, output) => sessions.prompted(input, output)),
    "chat.params": guarded((input) => sessions.asking(input)),
    "tool.execute.before": guarded((input, output) => {
      sessions.calls.set(textAt(input, "callID"), callOf(textAt(input, "tool"), field(output, "args")));
      sessions.doing(describeTool(textAt(input, "tool"), field(output, "args")));
    }),
    "tool.execute.after": guarded((input) => {
      sessions.calls.delete(textAt(input, "callID"));
      sessions.doing(null);
    }),
    event: guarded((input) => sessions.happened(textAt(input, "event", "type"), field(input, "event", "properties"))),
  };
};
