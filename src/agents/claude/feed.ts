// What Claude Code says of itself with no hooks: its status file, and its transcript.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Heard, Signal } from "../../model/observation/signals.ts";
import { JsonTail } from "../../system/tail.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { answerFact } from "../hooks.ts";
import { contentText, field, listAt, numberAt, textAt, timeAt } from "../json.ts";
import type { Feed, ObservedAgent } from "../kind.ts";
import { apiError } from "./hooks.ts";
import { claudeHome } from "./settings.ts";
import { type Status, StatusFinder } from "./status.ts";
import { isNotice, projectFolder, transcriptPath } from "./transcript.ts";

function statusSignal(status: string | null, waitingFor: string | null): Signal[] {
  if (status === "busy") return [{ type: "working" }];
  // `shell`: at rest, with a command running in the background.
  if (status === "idle" || status === "shell") return [{ type: "idle", ...(status === "idle" && { background: 0 }) }];
  if (status !== "waiting") return [];
  const reason =
    waitingFor === "permission prompt" ? "permission" : waitingFor === "input needed" ? "question" : "dialog";
  return [{ type: "blocked", reason, detail: waitingFor }];
}

function transcriptFacts(record: unknown): Signal[] {
  const model = textAt(record, "message", "model");
  if (textAt(record, "type") !== "assistant" || field(record, "isSidechain") || !model || isNotice(record)) return [];
  return [{ type: "model", model }, ...answerFact(contentText(field(record, "message", "content")))];
}

/** The start and the end of a turn. One that starts and never ends was interrupted. */
function turnSignals(record: unknown): Signal[] {
  if (field(record, "isSidechain")) return [];
  const text = contentText(field(record, "message", "content"));
  if (field(record, "isApiErrorMessage")) return [apiError(text, textAt(record, "error"))];
  if (
    /^(end_turn|stop_sequence|max_tokens|refusal)$/.test(textAt(record, "message", "stop_reason") ?? "") &&
    !isNotice(record)
  )
    return [{ type: "idle", outcome: "finished" }];
  // Commands and their output are filed in tags.
  const isPrompt = textAt(record, "type") === "user" && textAt(record, "origin", "kind") === "human";
  return isPrompt && !/^<(command|local-command|bash)-/.test(text) ? [{ type: "working" }] : [];
}

/** The tool calls that a record of the transcript begins or ends. */
function transcriptCalls(record: unknown): Signal[] {
  return listAt(record, "message", "content").flatMap((part) =>
    textAt(part, "type") === "tool_use"
      ? callBegan(textAt(part, "id"), callOf(textAt(part, "name"), field(part, "input")))
      : callEnded(textAt(part, "tool_use_id")),
  );
}

const HOOK_REFUSAL =
  /^(?:UserPromptSubmit operation blocked|Operation stopped) by hook:?\s*(?:\[.*?\]: )?([\s\S]*?)\s*(?:\nOriginal prompt: |$)/;

/** Claude files a prompt, or queues it, only when its user's hooks have let it through. */
export function promptSignals(record: unknown): Signal[] {
  const type = textAt(record, "type");
  const text = contentText(field(record, "message", "content") ?? field(record, "content"));
  const reason = type === "system" ? HOOK_REFUSAL.exec(text)?.[1] : undefined;
  if (reason !== undefined) return [{ type: "turned-away", reason }];
  const isPrompt =
    type === "user"
      ? !field(record, "isMeta") && !field(record, "isSidechain")
      : textAt(record, "operation") === "enqueue";
  return isPrompt && text && !/^(?:<task-notification>|\[Request interrupted)/.test(text)
    ? [{ type: "recorded", text }]
    : [];
}

export class ClaudeFeed implements Feed {
  readonly reportsPrompts = false;
  private readonly home: string;
  private readonly finder: StatusFinder;
  private current: Status | null = null;
  private transcript: JsonTail | null = null;
  private session = "";
  /** The last status, in a form to compare. Null before the first. */
  private said: string | null = null;
  private promptedAt = 0;
  private restingSince = 0;

  constructor(private readonly agent: ObservedAgent) {
    this.home = claudeHome(agent.env);
    this.finder = new StatusFinder(agent, this.home);
  }

  get recordsPrompts(): boolean {
    return !!textAt(this.current?.file, "version") && !this.agent.env.CLAUDE_CODE_SKIP_PROMPT_HISTORY;
  }

  files(): string[] {
    const paths = [this.finder.ownPath, this.current?.path, this.transcript?.path];
    return [...new Set(paths.flatMap((path) => path ?? []))];
  }

  poll(now: number): Heard[] {
    const restingSince = this.restingSince;
    const heard = this.readStatus(now);
    // A turn that was over before this poll must not be started again by a record that was written late.
    const over = heard.some(({ signal }) => signal.type === "working") ? restingSince : this.restingSince;
    return [...heard, ...this.readTranscript(now, over)];
  }

  private readStatus(now: number): Heard[] {
    const status = this.finder.find();
    if (status && !status.file) return [];
    const moved = status?.pid !== this.current?.pid;
    const heard = (at: number, signals: Signal[]): Heard[] =>
      signals.map((signal): Heard => ({ source: "status", at, signal }));
    this.current = status;
    if (moved) this.agent.setConversationPid(status && status.pid !== this.agent.pid ? status.pid : null);
    if (!status) {
      const session = this.follow(this.finder.dormantSession(), this.agent.cwd);
      return heard(now, [...session, ...(moved ? [{ type: "withdrawn" } as const] : [])]);
    }

    const { file, written } = status;
    const changedAt = numberAt(file, "statusUpdatedAt") || written;
    const session = this.follow(textAt(file, "sessionId"), textAt(file, "cwd") ?? this.agent.cwd);
    const facts = heard(Math.min(written, changedAt), session);
    const said = `${textAt(file, "status")} ${textAt(file, "waitingFor")} ${numberAt(file, "statusUpdatedAt")}`;
    if (said === this.said && !moved) return facts;
    // What another process did before the pane turned to it is no turn of this agent's. Its present state is news.
    const switched = moved && this.said !== null;
    const at = switched ? now : Math.max(changedAt, Math.min(this.agent.startedAt + 1, now));
    // A turn can begin and end between two reads. The time of its prompt stays behind.
    const promptedAt = numberAt(file, "promptedAt");
    const began = !switched && promptedAt > this.promptedAt && promptedAt <= at;
    const signals = statusSignal(textAt(file, "status"), textAt(file, "waitingFor"));
    if (switched) this.restingSince = now;
    else if (signals[0]?.type === "idle") this.restingSince = at;
    Object.assign(this, { said, promptedAt: promptedAt || this.promptedAt });
    return [...facts, ...heard(promptedAt, began ? [{ type: "working" }] : []), ...heard(at, signals)];
  }

  private follow(session: string | null, cwd: string): Signal[] {
    if (!session || session === this.session) return [];
    const usual = join(this.home, "projects", projectFolder(cwd), `${session}.jsonl`);
    // A conversation that is resumed in another directory stays in the folder of its first.
    this.transcript = new JsonTail(existsSync(usual) ? usual : (transcriptPath(this.home, session) ?? usual));
    this.session = session;
    return [{ type: "session", id: session }];
  }

  private readTranscript(now: number, over: number): Heard[] {
    return (this.transcript?.read() ?? []).flatMap((record) => {
      const at = timeAt(record, "timestamp") || now;
      // A conversation that moves or forks is copied whole, with its old answers and turns.
      const isPast = at < this.promptedAt;
      const facts = transcriptFacts(record).filter(({ type }) => !isPast || type === "model");
      const turns = isPast || this.agent.isHooked() ? [] : turnSignals(record);
      const fresh = turns.filter(({ type }) => type === "idle" || at > over);
      const calls = at < this.agent.startedAt ? [] : transcriptCalls(record);
      return [...facts, ...calls, ...fresh, ...promptSignals(record)].map(
        (signal): Heard => ({ source: "transcript", at, signal }),
      );
    });
  }
}
