// How each kind saves a conversation, with the fields and the repeats of the real agent's records.
// Each takes `{ id, cwd, home, work, now }` and gives the file's `path`, its `heading`, and the records of a `turn`.
import { join } from "node:path";

const iso = (at) => new Date(at).toISOString();
const stamp = (at) => iso(at).replace(/[:.]/g, "-");
const texts = (text, type = "text") => (text ? [{ type, text }] : []);

function claude({ id: sessionId, cwd, home, work, now }) {
  let last = null;
  const linked = (type, fields) => {
    const parentUuid = last;
    last = work.uuid();
    const place = { userType: "external", entrypoint: "cli", cwd, sessionId, version: "2.1.358", gitBranch: "main" };
    return { parentUuid, isSidechain: false, ...fields, type, uuid: last, timestamp: iso(now()), ...place };
  };
  const blob = (message) => ({ type: "api-request-blob", sessionId, hash: work.hex(64), message });
  function* request({ id, thought, text, call, usage }) {
    const params = { model: "claude-sonnet-4-5", max_tokens: 128000, thinking: { type: "adaptive" } };
    yield { type: "api-request", sessionId, id: work.uuid(), timestamp: iso(now()), params, tail: [work.hex(64)] };
    const content = [
      ...(thought ? [{ type: "thinking", thinking: thought, signature: work.hex(200) }] : []),
      ...texts(text),
      ...(call ? [{ type: "tool_use", id: `toolu_${call.id}`, name: "Bash", input: { command: call.command } }] : []),
    ];
    const counts = { input_tokens: usage.input, cache_creation_input_tokens: 0, cache_read_input_tokens: usage.cached };
    const reply = { id: `msg_${id}`, type: "message", role: "assistant", model: params.model };
    const end = { stop_reason: call ? "tool_use" : "end_turn", usage: { ...counts, output_tokens: usage.output } };
    for (const block of content)
      yield linked("assistant", { message: { ...reply, content: [block], ...end }, requestId: `req_${id}` });
    yield blob({ role: "assistant", content });
    if (!call) return;
    const result = { tool_use_id: `toolu_${call.id}`, type: "tool_result", content: call.output, is_error: false };
    const message = { role: "user", content: [result] };
    yield linked("user", { message, toolUseResult: { stdout: call.output, stderr: "", interrupted: false } });
    yield blob(message);
  }
  return {
    path: join(home, ".claude", "projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"), `${sessionId}.jsonl`),
    heading: [{ type: "ai-title", aiTitle: work.sentence().slice(0, 50), sessionId }],
    *turn({ prompt, requests }) {
      const message = { role: "user", content: prompt };
      yield linked("user", { message, origin: { kind: "human" } });
      yield linked("attachment", { attachment: { type: "environment" }, rendered: [{ content: work.source(600) }] });
      yield blob(message);
      for (const one of requests) yield* request(one);
      yield linked("system", { subtype: "turn_duration", durationMs: 9000 });
    },
  };
}

function codex({ id, cwd, home, work, now }) {
  let ordinal = 0;
  const total = {
    input_tokens: 0,
    cached_input_tokens: 0,
    output_tokens: 0,
    reasoning_output_tokens: 0,
    total_tokens: 0,
  };
  const record = (type, payload) => ({ timestamp: iso(now()), ordinal: ordinal++, type, payload });
  const began = now();
  const meta = { id, session_id: id, timestamp: iso(began), cwd, originator: "codex-tui", cli_version: "0.177.3" };
  return {
    path: join(
      home,
      ".codex",
      "sessions",
      ...iso(began).slice(0, 10).split("-"),
      `rollout-${stamp(began).slice(0, 19)}-${id}.jsonl`,
    ),
    heading: [record("session_meta", { ...meta, source: "cli", base_instructions: { text: work.source(12_000) } })],
    *turn({ prompt, requests }) {
      const [turn_id, model] = [work.uuid(), "gpt-5"];
      const event = (type, fields) => record("event_msg", { type, turn_id, ...fields });
      const shown = (item) => event("item_completed", { thread_id: id, item });
      const sent = (type, fields) => record("response_item", { type, ...fields });
      yield event("task_started", { model_context_window: 258400 });
      yield record("turn_context", { turn_id, cwd, model });
      yield sent("message", { role: "user", content: texts(prompt, "input_text") });
      yield shown({ type: "UserMessage", id: work.uuid(), content: texts(prompt) });
      for (const { id: response, thought, text, call, usage } of requests) {
        if (thought) yield shown({ type: "Reasoning", id: `rs_${response}`, summary_text: [thought] });
        if (thought)
          yield sent("reasoning", { summary: texts(thought, "summary_text"), encrypted_content: work.hex(600) });
        if (text) yield shown({ type: "AgentMessage", id: `msg_${response}`, content: texts(text, "Text") });
        if (text) yield sent("message", { role: "assistant", content: texts(text, "output_text") });
        if (call) {
          const [call_id, command] = [`call_${call.id}`, ["/bin/bash", "-lc", call.command]];
          yield sent("function_call", {
            name: "exec_command",
            arguments: JSON.stringify({ cmd: call.command }),
            call_id,
          });
          yield shown({ type: "CommandExecution", id: call_id, command, aggregated_output: call.output, exit_code: 0 });
          yield sent("function_call_output", { call_id, output: `Wall time: 0.1 seconds\nOutput:\n${call.output}` });
        }
        const input_tokens = usage.input + usage.cached;
        const last = {
          input_tokens,
          cached_input_tokens: usage.cached,
          output_tokens: usage.output,
          reasoning_output_tokens: 0,
          total_tokens: input_tokens + usage.output,
        };
        for (const name of Object.keys(total)) total[name] += last[name];
        const sum = { ...total };
        yield record("token_usage_record", {
          thread_id: id,
          turn_id,
          response_id: `resp_${response}`,
          model,
          usage: last,
          thread_token_usage: sum,
        });
        yield event("token_count", {
          info: { total_token_usage: sum, last_token_usage: last, model_context_window: 258400 },
        });
      }
      yield event("task_complete", { last_agent_message: requests.at(-1).text });
    },
  };
}

function gemini({ id: sessionId, cwd, home, work, now }) {
  const began = iso(now());
  const project = join(home, ".gemini", "tmp", cwd.split("/").at(-1));
  const message = (type, content) => ({ id: work.uuid(), timestamp: iso(now()), type, content });
  return {
    path: join(project, "chats", `session-${stamp(began).slice(0, 16)}-${sessionId.slice(0, 8)}.jsonl`),
    beside: { [join(project, ".project_root")]: cwd },
    heading: [{ sessionId, projectHash: work.hex(64), startTime: began, lastUpdated: began, kind: "main" }],
    *turn({ prompt, requests }) {
      yield message("user", [{ text: prompt }]);
      for (const { thought, text, call, usage } of requests) {
        const [input, { output, cached }] = [usage.input + usage.cached, usage];
        const tokens = { input, output, cached, thoughts: 0, tool: 0, total: input + output };
        const thoughts = thought ? [{ subject: "Thinking", description: thought }] : [];
        const reply = { ...message("gemini", text), thoughts, tokens, model: "gemini-2.5-pro" };
        yield reply;
        yield { $set: { lastUpdated: reply.timestamp } };
        if (!call) continue;
        const tool = { id: call.id, name: "run_shell_command" };
        const result = [{ functionResponse: { ...tool, response: { output: call.output } } }];
        const made = { ...tool, args: { command: call.command }, timestamp: reply.timestamp, displayName: "Shell" };
        yield { ...reply, toolCalls: [{ ...made, status: "scheduled" }] };
        yield { ...reply, toolCalls: [{ ...made, status: "success", result, resultDisplay: call.output }] };
        yield message("user", result);
      }
    },
  };
}

function pi({ id, cwd, home, work, now }) {
  let last = null;
  const message = (role, content, fields) => {
    const [parentId, at] = [last, now()];
    last = work.hex(8);
    return {
      type: "message",
      id: last,
      parentId,
      timestamp: iso(at),
      message: { role, content, ...fields, timestamp: at },
    };
  };
  return {
    path: join(home, ".pi", "agent", "sessions", `-${cwd.replaceAll("/", "-")}--`, `${stamp(now())}_${id}.jsonl`),
    heading: [{ type: "session", version: 3, id, timestamp: iso(now()), cwd }],
    *turn({ prompt, requests }) {
      yield message("user", texts(prompt));
      for (const {
        id: responseId,
        thought,
        text,
        call,
        usage: { input, output, cached },
      } of requests) {
        const content = [
          ...(thought ? [{ type: "thinking", thinking: thought }] : []),
          ...texts(text),
          ...(call ? [{ type: "toolCall", id: call.id, name: "bash", arguments: { command: call.command } }] : []),
        ];
        const cost = { input: input * 3e-6, output: output * 15e-6, cacheRead: cached * 3e-7, cacheWrite: 0 };
        cost.total = cost.input + cost.output + cost.cacheRead;
        const usage = { input, output, cacheRead: cached, cacheWrite: 0, totalTokens: input + output + cached, cost };
        const model = { api: "anthropic-messages", provider: "anthropic", model: "claude-sonnet-4-5" };
        yield message("assistant", content, { ...model, usage, stopReason: call ? "toolUse" : "stop", responseId });
        if (call)
          yield message("toolResult", texts(call.output), { toolCallId: call.id, toolName: "bash", isError: false });
      }
    },
  };
}

export const OPENCODE_TABLES = `
  CREATE TABLE IF NOT EXISTS session (id text PRIMARY KEY, project_id text, parent_id text, directory text, title text,
    version text, revert text, time_created integer, time_updated integer, time_archived integer);
  CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id text, time_created integer, time_updated integer, data text);
  CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY, message_id text, session_id text, time_created integer,
    time_updated integer, data text);
  CREATE TABLE IF NOT EXISTS todo (session_id text, content text, status text, priority text, position integer);
  CREATE INDEX IF NOT EXISTS message_session_time_created_id_idx ON message (session_id, time_created, id);
  CREATE INDEX IF NOT EXISTS part_message_id_id_idx ON part (message_id, id);
  CREATE INDEX IF NOT EXISTS part_session_idx ON part (session_id);
  CREATE INDEX IF NOT EXISTS session_parent_idx ON session (parent_id)`;

/** Its records are rows: a table's name, then the values. */
function opencode({ id: session, cwd, home, work, now }) {
  const newId = (prefix) => `${prefix}_${now().toString(16)}${work.hex(14)}`;
  function* message(data, parts) {
    const [id, at] = [newId("msg"), now()];
    const time = { created: at, ...(data.role === "assistant" && { completed: at }) };
    yield ["message", id, session, at, at, JSON.stringify({ ...data, time })];
    for (const part of parts) yield ["part", newId("prt"), id, session, at, at, JSON.stringify(part)];
  }
  return {
    path: join(home, ".local", "share", "opencode", "opencode.db"),
    heading: [
      ["session", session, "global", null, cwd, work.sentence().slice(0, 50), "1.19.5", null, now(), now(), null],
    ],
    *turn({ prompt, requests }) {
      yield* message({ role: "user", agent: "build" }, texts(prompt));
      for (const {
        thought,
        text,
        call,
        usage: { input, output, cached },
      } of requests) {
        const tokens = {
          total: input + output + cached,
          input,
          output,
          reasoning: 0,
          cache: { write: 0, read: cached },
        };
        const spent = { cost: input * 3e-6 + output * 15e-6 + cached * 3e-7, tokens };
        const model = { modelID: "claude-sonnet-4-5", providerID: "anthropic", path: { cwd, root: cwd } };
        const state = call && {
          status: "completed",
          input: { command: call.command },
          output: call.output,
          metadata: { output: call.output, exit: 0 },
        };
        yield* message(
          { role: "assistant", agent: "build", ...model, ...spent, finish: call ? "tool-calls" : "stop" },
          [
            { type: "step-start", snapshot: work.hex(40) },
            ...texts(thought, "reasoning"),
            ...texts(text),
            ...(call ? [{ type: "tool", tool: "bash", callID: call.id, state }] : []),
            { type: "step-finish", snapshot: work.hex(40), ...spent },
          ],
        );
      }
    },
  };
}

export const FORMATS = { claude, codex, gemini, opencode, pi };
