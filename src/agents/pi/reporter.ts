// Runs inside Pi, or a fork of it. It reports every change of state, and takes prompts without going through the editor.

import type { Signal } from "../../model/observation/signals.ts";
import { summaryOf, type ToolCall } from "../../model/screen/request.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { openInbox } from "../extension-inbox.ts";
import { keepStatus, report, reportArguments, safely } from "../extension-reporter.ts";
import { contentText, describeTool, errorMessage, field, textAt } from "../json.ts";
import { wakeWith } from "./message.ts";

interface Context {
  hasUI: boolean;
  model?: { id: string; provider?: string; contextWindow?: number };
  modelRegistry: { hasConfiguredAuth(model: object): boolean };
  sessionManager: { getSessionId(): string };
  isIdle(): boolean;
  hasPendingMessages(): boolean;
}

export interface Pi {
  on(event: string, handler: (event: unknown, context: Context) => void): void;
  sendUserMessage(text: string, options?: { deliverAs: "steer" }): void;
  sendMessage(message: object, options: object): void;
}

// Loaded both by a launch and by the installed integration, only one copy may report.
const shared = globalThis as { radarPiSpeaker?: object | undefined };

const QUEUE_CHECK_MS = 20;
/** Pi may yet find a key that it did not know it had. */
const KEY_CHECK_MS = 1500;
/** No other header leaves Pi: some hold cookies, or name the account. */
const QUOTA_HEADER = /^(x-codex-(primary|secondary)|anthropic-ratelimit-unified-(5h|7d))-/;

/** `home` gives the folder that stands for its account. */
export function reportOn(pi: Pi, { kind, home }: { kind: string; home(): string }): void {
  reportArguments();
  const self = {};
  let closeInbox: (() => void) | undefined;
  let running = false;
  let tool: string | null = null;
  let error: string | null = null;
  let aborted = false;
  /** The tool that began last. Pi asks about each before it begins the next. */
  let call: ToolCall | null = null;

  const on = (name: string, handler: (event: unknown, context: Context) => void): void =>
    pi.on(
      name,
      safely((event, context) => {
        if (name === "session_start" && context.hasUI) shared.radarPiSpeaker ??= self;
        if (shared.radarPiSpeaker === self) handler(event, context);
      }),
    );
  const facts = ({ sessionManager, model }: Context): Signal[] => [
    { type: "session", id: sessionManager.getSessionId() },
    ...(model ? [{ type: "model", model: model.id, window: model.contextWindow } as const] : []),
  ];
  const current = (): Signal => (running ? { type: "working", detail: tool } : { type: "idle" });

  on("session_start", (_event, context) => {
    report(...facts(context), current());
    closeInbox?.();
    closeInbox = openInbox((type, text) => {
      if (type === "message") wakeWith(pi, text);
      else pi.sendUserMessage(text, context.isIdle() ? undefined : { deliverAs: "steer" });
    });
  });
  on("session_shutdown", () => {
    shared.radarPiSpeaker = undefined;
    closeInbox?.();
  });
  on("model_select", (_event, context) => report(...facts(context)));

  on("after_provider_response", (event, { model, sessionManager }) => {
    const all = Object.entries(field(event, "headers") ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
    const [id, headers] = [sessionManager.getSessionId(), all.filter(([name]) => QUOTA_HEADER.test(name))];
    if (headers.length === 0 || !/^[\w-]+$/.test(id)) return;
    keepStatus(`${id}.${kind}`, home(), { provider: model?.provider, headers: Object.fromEntries(headers) });
  });

  // A message that comes during a run fires only `input`, where another extension may still swallow it.
  // It counts once it is in the queue, or has gone from there to the model.
  let offered: NodeJS.Timeout | undefined;
  const taken = (text: string | null): void => {
    if (offered) report({ type: "prompt", text });
    clearInterval(offered);
    offered = undefined;
  };
  on("input", (event, context) => {
    clearInterval(offered);
    const check = safely(() => context.hasPendingMessages() && taken(textAt(event, "text")));
    offered = running ? setInterval(check, QUEUE_CHECK_MS).unref() : undefined;
  });
  // With no key or login it drops a prompt before any turn, and would do so to the whole queue.
  let keyless: NodeJS.Timeout | undefined;
  on("input", (_event, { model, modelRegistry }) => {
    if (running || (model && modelRegistry.hasConfiguredAuth(model))) return;
    const detail = "No API key found for the selected model. Use /login.";
    const fail = (): void =>
      report({ type: "turned-away", reason: detail }, { type: "working" }, { type: "idle", outcome: "error", detail });
    clearTimeout(keyless);
    keyless = setTimeout(fail, KEY_CHECK_MS).unref();
  });
  on("message_start", (event) => {
    if (textAt(event, "message", "role") === "user") taken(contentText(field(event, "message", "content")));
  });
  on("before_agent_start", (event, context) => {
    clearTimeout(keyless);
    const text = textAt(event, "prompt") ?? (contentText(field(event, "message", "content")) || null);
    report(...facts(context), { type: "prompt", text });
  });
  on("agent_start", () => {
    running = true;
    report({ type: "working", detail: error && `retrying: ${error}` });
  });
  on("tool_execution_start", (event) => {
    tool = describeTool(textAt(event, "toolName"), field(event, "args"));
    call = callOf(textAt(event, "toolName"), field(event, "args"));
    report(current());
  });
  on("tool_execution_end", () => {
    [tool, call] = [null, null];
    report(current());
  });
  on("ui_prompt_start", (event) => {
    const reason = !running ? "dialog" : textAt(event, "kind") === "confirm" ? "permission" : "question";
    report(...(call ? callBegan("asked", { ...call, asked: true }) : []), {
      type: "blocked",
      reason,
      detail: summaryOf([textAt(event, "title"), reason === "permission" && tool].filter(Boolean).join(" ")),
    });
  });
  on("ui_prompt_end", () => report(...callEnded("asked"), current()));
  on("turn_end", (event) => {
    aborted = textAt(event, "message", "stopReason") === "aborted";
    const failed = textAt(event, "message", "stopReason") === "error";
    error = failed ? (errorMessage(textAt(event, "message", "errorMessage")) ?? "error") : null;
    const text = contentText(field(event, "message", "content"));
    if (text) report({ type: "answer", text });
  });
  on("agent_settled", (event) => {
    // Older versions say so only of the last reply.
    const outcome = (field(event, "aborted") ?? aborted) ? "interrupted" : error ? "error" : "finished";
    report({ type: "idle", outcome, detail: error, limited: outcome === "error" && /usage limit/i.test(error ?? "") });
    clearInterval(offered);
    [running, tool, error, offered] = [false, null, null, undefined];
  });
}
