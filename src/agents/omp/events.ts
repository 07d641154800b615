// Runs inside omp. Its extensions have Pi's form, but it has other events for dialogs, a turn's end and a new conversation.
import { field, textAt } from "../json.ts";

type Handler = (event: unknown, context: unknown) => unknown;

export interface Omp {
  on(event: string, handler: Handler): void;
  sendUserMessage(text: string, options?: object): void;
  registerTool(tool: object): void;
}

/** Events that reach a handler only as this file puts them. */
const RETOLD = new Set(["input", "ui_prompt_start", "ui_prompt_end", "agent_settled", "model_select"]);

/** omp, as an extension that was written for Pi expects it. */
export function asPi<Pi>(omp: Omp): Pi {
  const handlers: { name: string; handler: Handler }[] = [];
  const tell = (name: string, event: object, context: unknown): void => {
    for (const one of handlers) if (one.name === name) one.handler(event, context);
  };
  /** The calls that have not ended, and those of them that wait for a person, by id and tool. */
  const calls = new Map<string, object>();
  const dialogs = new Map<string, { kind: string; title: string | null }>();
  const keyOf = (event: unknown): string => `${textAt(event, "toolCallId")} ${textAt(event, "toolName")}`;
  let running = false;
  let latest: unknown;

  /** Pi's dialog is about the call that began last. Of several at once, Radar cannot tell which is on the screen. */
  function tellDialog(context: unknown): void {
    const [first] = dialogs;
    if (dialogs.size !== 1) tell("ui_prompt_end", {}, context);
    if (!first) return;
    const call = dialogs.size === 1 && calls.get(first[0]);
    tell(call ? "tool_execution_start" : "tool_execution_end", call || {}, context);
    tell("ui_prompt_start", first[1], context);
  }
  function settle(aborted: boolean | undefined, context: unknown): void {
    calls.clear();
    dialogs.clear();
    if (running) tell("agent_settled", { aborted }, context);
    running = false;
  }

  const own: Record<string, Handler> = {
    session_start: (_event, context) => {
      latest = context;
    },
    agent_start: (_event, context) => {
      [running, latest] = [true, context];
    },
    // It also goes on by itself after a retry's pause, and when a background job or a subagent ends.
    agent_end: (event, context) => field(event, "willContinue") || settle(undefined, context),
    auto_retry_end: (event, context) => /cancelled/i.test(textAt(event, "finalError") ?? "") && settle(true, context),
    tool_call: (event) => calls.set(keyOf(event), { toolName: field(event, "toolName"), args: field(event, "input") }),
    tool_execution_start(event, context) {
      calls.set(keyOf(event), event as object);
      tell("tool_execution_start", event as object, context);
      if (textAt(event, "toolName") === "ask")
        dialogs.set(keyOf(event), { kind: "select", title: textAt(event, "args", "questions", 0, "question") });
      if (dialogs.size > 0) tellDialog(context);
    },
    tool_execution_end(event, context) {
      calls.delete(keyOf(event));
      const wasAsking = dialogs.size > 0;
      dialogs.delete(keyOf(event));
      tell("tool_execution_end", event as object, context);
      if (wasAsking) tellDialog(context);
    },
    tool_approval_requested(event, context) {
      dialogs.set(keyOf(event), { kind: "confirm", title: "Allow" });
      tellDialog(context);
    },
    tool_approval_resolved(event, context) {
      dialogs.delete(keyOf(event));
      tellDialog(context);
    },
  };
  own.session_switch = own.session_branch = (event, context) => {
    latest = context;
    settle(true, context);
    tell("session_start", event as object, context);
  };
  // What a handler returns can block a call.
  for (const [name, handler] of Object.entries(own)) omp.on(name, (event, context) => void handler(event, context));

  const changed = {
    on(name: string, handler: Handler): void {
      handlers.push({ name, handler });
      if (!RETOLD.has(name) && !name.startsWith("tool_execution_")) omp.on(name, handler);
    },
    // Its own `input` is for what a person types, commands too.
    sendUserMessage(text: string, options?: object): void {
      tell("input", { text }, latest);
      omp.sendUserMessage(text, options);
    },
    // Otherwise its model would have to search for the tool first.
    registerTool: (tool: object) => omp.registerTool({ ...tool, loadMode: "essential" }),
  };
  return new Proxy(omp, {
    get(target, key) {
      const value = Reflect.get(key in changed ? changed : target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
  }) as Pi;
}
