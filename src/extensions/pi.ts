// Radar's Pi extension: it reports every change of state, and takes prompts without going through the editor.
import { type FSWatcher, mkdirSync, readdirSync, readFileSync, rmSync, unlinkSync, watch } from "node:fs";
import { join } from "node:path";
import { contentText, describeTool, errorMessage, field, textAt } from "../agents/json.ts";
import type { Signal } from "../model/observation/signals.ts";
import { wakeWith } from "./pi-message.ts";
import { report, STATE_DIR, tellArguments } from "./reporter.ts";

interface Context {
  hasUI: boolean;
  model?: { id: string };
  sessionManager: { getSessionId(): string };
  isIdle(): boolean;
}

interface Pi {
  on(event: string, handler: (event: unknown, context: Context) => void): void;
  sendUserMessage(text: string, options?: { deliverAs: "steer" }): void;
  sendMessage(message: object, options: object): void;
}

const INBOX = join(STATE_DIR, "inbox", String(process.pid));

// Loaded both by a launch and by the installed integration, only one copy may speak.
const shared = globalThis as { radarPiSpeaker?: object | undefined };

function takePrompts(pi: Pi, context: Context): void {
  try {
    for (const name of readdirSync(INBOX).filter((entry) => /\.(prompt|message)$/.test(entry))) {
      const text = readFileSync(join(INBOX, name), "utf8");
      // Whoever removes the file owns the prompt: this, or the daemon taking it back.
      unlinkSync(join(INBOX, name));
      if (name.endsWith(".message")) wakeWith(pi, text);
      else pi.sendUserMessage(text, context.isIdle() ? undefined : { deliverAs: "steer" });
    }
  } catch {
    // The daemon sees that no turn began, and says so in the receipt.
  }
}

export default function radar(pi: Pi): void {
  tellArguments();
  const self = {};
  let inbox: FSWatcher | undefined;
  let running = false;
  let tool: string | null = null;
  let error: string | null = null;

  const on = (name: string, handler: (event: unknown, context: Context) => void): void =>
    pi.on(name, (event, context) => {
      try {
        if (name === "session_start" && context.hasUI) shared.radarPiSpeaker ??= self;
        if (shared.radarPiSpeaker === self) handler(event, context);
      } catch {
        // Nothing of Radar's may break Pi.
      }
    });
  const facts = ({ sessionManager, model }: Context): Signal[] => [
    { type: "session", id: sessionManager.getSessionId() },
    ...(model ? [{ type: "model", model: model.id } as const] : []),
  ];
  const current = (): Signal => (running ? { type: "working", detail: tool } : { type: "idle" });

  on("session_start", (_event, context) => {
    report(...facts(context), current());
    inbox?.close();
    rmSync(INBOX, { recursive: true, force: true });
    mkdirSync(INBOX, { recursive: true, mode: 0o700 });
    inbox = watch(INBOX, { persistent: false }, () => takePrompts(pi, context)).on("error", () => {});
  });
  on("session_shutdown", () => {
    shared.radarPiSpeaker = undefined;
    inbox?.close();
    rmSync(INBOX, { recursive: true, force: true });
  });
  on("model_select", (_event, context) => report(...facts(context)));

  // A message queued during a run fires only `input`; at rest, another extension may still swallow that.
  on("input", (event) => running && report({ type: "prompt", text: textAt(event, "text") }));
  on("before_agent_start", (event, context) => {
    const text = textAt(event, "prompt") ?? (contentText(field(event, "message", "content")) || null);
    report(...facts(context), { type: "prompt", text });
  });
  on("agent_start", () => {
    running = true;
    report({ type: "working", detail: error && `retrying: ${error}` });
  });
  on("tool_execution_start", (event) => {
    tool = describeTool(textAt(event, "toolName"), field(event, "args"));
    report(current());
  });
  on("tool_execution_end", () => {
    tool = null;
    report(current());
  });
  on("ui_prompt_start", (event) => {
    const reason = !running ? "dialog" : textAt(event, "kind") === "confirm" ? "permission" : "question";
    report({
      type: "blocked",
      reason,
      detail: [textAt(event, "title"), reason === "permission" && tool].filter(Boolean).join(" "),
    });
  });
  on("ui_prompt_end", () => report(current()));
  on("turn_end", (event) => {
    const failed = textAt(event, "message", "stopReason") === "error";
    error = failed ? (errorMessage(textAt(event, "message", "errorMessage")) ?? "error") : null;
    const text = contentText(field(event, "message", "content"));
    if (text) report({ type: "answer", text });
  });
  on("agent_settled", (event) => {
    const outcome = field(event, "aborted") ? "interrupted" : error ? "error" : "finished";
    report({ type: "idle", outcome, detail: error, limited: outcome === "error" && /usage limit/i.test(error ?? "") });
    [running, tool, error] = [false, null, null];
  });
}
