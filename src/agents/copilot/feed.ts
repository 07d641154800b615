// Copilot CLI's own log has all that its hooks would tell, and also denials and interruptions. So Radar adds no hooks.
// A lock in a session's folder names the process that has it open.

import { join } from "node:path";
import { type Heard, type Signal, STOPPING_DETAIL } from "../../model/observation/signals.ts";
import type { ToolCall } from "../../model/screen/request.ts";
import { peekJson } from "../../system/files.ts";
import { type FileState, stateOf } from "../../system/lines.ts";
import { JsonTail } from "../../system/tail.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { answerFact } from "../hooks.ts";
import { describeTool, field, listAt, numberAt, textAt, timeAt } from "../json.ts";
import type { Feed, ObservedAgent } from "../kind.ts";
import { isId } from "../transcripts.ts";
import { copilotHome } from "./settings.ts";
import { eventsPath, isPrompt, isSubagents, sessionsFolder } from "./transcript.ts";

/** A process's start is known only to the second. */
const START_SLACK_MS = 2000;

const working = (detail: string | null = null): Signal => ({ type: "working", detail });
// A reply with no calls need not be the last: hooks, autopilot and subagents all go on after one. The screen says.
const MAYBE_OVER: Signal = { type: "working", silentEnd: true };
// After Esc its screen can show work for seconds more, which would count as a new turn. So the screen ends this one, and
// the log does only if the screen has not by then.
const STOPPING: Signal = working(STOPPING_DETAIL);
const STOPPING_MS = 4000;
const INTERRUPTED: Signal = { type: "idle", outcome: "interrupted", subagents: [], screenLagMs: STOPPING_MS };

/** `calls`: those that have begun and not ended. A request for permission names one only by its id. */
function callSignals(type: string | null, data: unknown, calls: Map<string | null, ToolCall>): Signal[] {
  const id = textAt(data, "toolCallId") ?? textAt(data, "permissionRequest", "toolCallId");
  const known = calls.get(id);
  if (type === "tool.execution_start") {
    const call = callOf(textAt(data, "toolName"), field(data, "arguments"));
    calls.set(id, call);
    return callBegan(id, call);
  }
  if (type === "permission.requested") return known ? callBegan(id, { ...known, asked: true }) : [];
  if (type === "abort") calls.clear();
  if (type === "tool.execution_complete") return calls.delete(id) ? callEnded(id) : [];
  const isSubagent = id && /^subagent\.(started|completed|failed)$/.test(type ?? "");
  return isSubagent ? [{ type: "subagent", id, running: type === "subagent.started" }] : [];
}

function turnSignals(type: string | null, data: unknown): Signal[] {
  switch (type) {
    case "user.message":
      return isPrompt(data) ? [{ type: "prompt", text: textAt(data, "content") }] : [];
    case "assistant.turn_start":
      return [working()];
    case "assistant.message":
      return [listAt(data, "toolRequests").length > 0 ? working() : MAYBE_OVER, ...answerFact(textAt(data, "content"))];
    case "tool.execution_start":
      return [working(describeTool(textAt(data, "toolName"), field(data, "arguments")))];
    case "session.model_change":
    case "session.usage_record": {
      const model = textAt(data, "newModel") ?? textAt(data, "usage", "model");
      const isOwn = /^(?:conversation-agent)?$/.test(textAt(data, "usage", "interactionType") ?? "");
      const window = numberAt(field(data, "usage"), "maxPromptTokens") || undefined;
      return model && isOwn ? [{ type: "model", model, window }] : [];
    }
    case "abort":
      return [field(data, "reason") === "user_abort" ? STOPPING : INTERRUPTED];
    case "session.error": {
      const sort = textAt(data, "errorType") ?? "";
      const [limited, refused] = [sort === "quota", /^auth/.test(sort)];
      const detail = textAt(data, "message");
      return [{ type: "idle", outcome: "error", detail, limited, refused, screenLagMs: STOPPING_MS }];
    }
    default:
      return [];
  }
}

function eventSignals(event: unknown, calls: Map<string | null, ToolCall>): Signal[] {
  const [type, data] = [textAt(event, "type"), field(event, "data")];
  return [...callSignals(type, data, calls), ...(isSubagents(event) ? [] : turnSignals(type, data))];
}

/** One session's events. It writes the file afresh to take a turn out: on a rewind, and on Esc before any output. */
class EventLog {
  private readonly calls = new Map<string | null, ToolCall>();
  private tail: JsonTail;
  private file: FileState | null = null;
  private lastAt = 0;
  private awaitsReply = false;
  /** When a turn that is stopping counts as over. */
  stopsAt: number | null = null;

  constructor(
    readonly id: string,
    readonly path: string,
  ) {
    this.tail = new JsonTail(path);
  }

  read(now: number): Heard[] {
    const [before, file] = [this.file, stateOf(this.path)];
    if (!file) return [];
    this.file = file;
    const isRewritten = !!before && (file.inode !== before.inode || file.size < before.size);
    if (isRewritten) this.tail = new JsonTail(this.path);
    const readUntil = isRewritten ? this.lastAt : 0;
    const isTakenBack = isRewritten && this.awaitsReply && file.size < before.size;
    const heard = this.tail.read().flatMap((event) => {
      const at = timeAt(event, "timestamp") || now;
      if (at <= readUntil) return [];
      this.lastAt = at;
      return eventSignals(event, this.calls).map((signal): Heard => ({ source: "transcript", at, signal }));
    });
    if (isTakenBack) heard.unshift({ source: "transcript", at: heard[0]?.at ?? now, signal: INTERRUPTED });
    const last = heard.findLast(({ signal }) => /^(?:prompt|working|idle)$/.test(signal.type))?.signal;
    if (last) this.awaitsReply = last.type !== "idle" && last !== MAYBE_OVER;
    if (last) this.stopsAt = last === STOPPING ? this.lastAt + STOPPING_MS : null;
    if (this.stopsAt !== null && now >= this.stopsAt) {
      heard.push({ source: "transcript", at: this.stopsAt, signal: INTERRUPTED });
      [this.stopsAt, this.awaitsReply] = [null, false];
    }
    return heard;
  }
}

export class CopilotFeed implements Feed {
  private readonly list: string;
  private listedAt: number | undefined;
  /** Each session that it has had open, with when its lock was taken. */
  private readonly locks = new Map<string, number>();
  private current: EventLog | null = null;

  constructor(private readonly agent: ObservedAgent) {
    this.list = join(copilotHome(agent.env), "open-sessions-state.json");
  }

  get reportsPrompts(): boolean {
    return this.current !== null;
  }

  files(): string[] {
    return [this.list, ...(this.current ? [this.current.path] : [])];
  }

  poll(now: number): Heard[] {
    const heard = this.current?.read(now) ?? [];
    if (this.current?.stopsAt) this.agent.pollAt(this.current.stopsAt);
    const listedAt = stateOf(this.list)?.writtenAt;
    if (this.current && listedAt === this.listedAt) return heard;
    this.listedAt = listedAt;
    const id = this.findSession();
    if (!id || id === this.current?.id) return heard;
    this.current = new EventLog(id, eventsPath(this.agent.env, id));
    const at = Math.max(Math.min(this.locks.get(id) ?? now, now), ...heard.map((one) => one.at));
    return [...heard, { source: "transcript", at, signal: { type: "session", id } }, ...this.current.read(now)];
  }

  /** It can hold several: the one that it left by /new stays open behind. It is in the one that it last opened or wrote to. */
  private findSession(): string | null {
    const { env, pid, startedAt } = this.agent;
    const listed = Object.keys(peekJson(this.list) ?? {}).filter(isId);
    const held = this.agent.openFiles().flatMap((path) => /\/([\w-]+)\/inuse\.\d+\.\w+$/.exec(path)?.[1] ?? []);
    for (const id of new Set([...listed, ...held, ...this.locks.keys()])) {
      const lockedAt = stateOf(join(sessionsFolder(env), id, `inuse.${pid}.lock`))?.writtenAt ?? 0;
      if (lockedAt > Math.max(0, startedAt - START_SLACK_MS)) this.locks.set(id, lockedAt);
      else this.locks.delete(id);
    }
    const promptedAt = (id: string): number => {
      const events = this.locks.size > 1 ? new JsonTail(eventsPath(env, id)).read() : [];
      const isUsers = (event: unknown): boolean => field(event, "type") === "user.message" && !isSubagents(event);
      return timeAt(events.findLast(isUsers), "timestamp") || 0;
    };
    const used = [...this.locks].map(([id, lockedAt]) => ({ id, at: Math.max(lockedAt, promptedAt(id)) }));
    return used.sort((a, b) => b.at - a.at)[0]?.id ?? null;
  }
}
