// What Qwen Code says of itself with no hooks: a file named for its process has its conversation's id.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Heard, Signal } from "../../model/observation/signals.ts";
import { peekJson } from "../../system/files.ts";
import { stateOf } from "../../system/lines.ts";
import { JsonTail } from "../../system/tail.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { answerFact } from "../hooks.ts";
import { describeTool, field, textAt, timeAt } from "../json.ts";
import type { Feed, ObservedAgent } from "../kind.ts";
import { lookUp } from "../settings.ts";
import { isId } from "../transcripts.ts";
import { qwenHome, qwenSettings } from "./settings.ts";
import { chatPath, isPrompt, partsOf, qwenTranscripts, textOf } from "./transcript.ts";

function recordSignals(record: unknown, isHooked: boolean): Signal[] {
  // It files a prompt only when its user's hooks have let that through.
  if (isPrompt(record)) return [{ type: isHooked ? "recorded" : "prompt", text: textOf(record) }];
  // A subagent's report, or a schedule, starts a turn of which no hook tells.
  if (field(record, "type") === "user" && /^(?:notification|cron)$/.test(textAt(record, "subtype") ?? ""))
    return [{ type: "working" }];
  if (field(record, "type") !== "assistant")
    return partsOf(record, "functionResponse").flatMap((part) => callEnded(textAt(part, "id")));
  const [model, calls] = [textAt(record, "model"), partsOf(record, "functionCall")];
  const detail = describeTool(textAt(calls.at(-1), "name"), field(calls.at(-1), "args"));
  return [
    ...(model ? [{ type: "model", model } as const] : []),
    ...calls.flatMap((call) => callBegan(textAt(call, "id"), callOf(textAt(call, "name"), field(call, "args")))),
    // A reply that was cut off is filed as a whole one is. Only the screen says how the turn ended.
    ...(isHooked ? [] : [{ type: "working", detail, silentEnd: true } as const]),
    ...answerFact(textOf(record)),
  ];
}

export class QwenFeed implements Feed {
  private readonly registration: string;
  private readonly saves: boolean;
  private registeredAt = 0;
  private session: string | null = null;
  private transcript: JsonTail | null = null;

  constructor(private readonly agent: ObservedAgent) {
    const { env, cwd, pid, args } = agent;
    this.registration = join(qwenHome(env), "sessions", `${pid}.json`);
    this.saves =
      lookUp(qwenSettings.layers(env, cwd), "general.chatRecording")?.value !== false &&
      !args.some((word) => /^--(?:no-chat-recording|chat-recording=false)$/.test(word));
  }

  get reportsPrompts(): boolean {
    return this.saves && this.transcript !== null;
  }

  files(): string[] {
    return [this.registration, ...(this.transcript ? [this.transcript.path] : [])];
  }

  poll(now: number): Heard[] {
    return [...this.read(now), ...this.follow(now)];
  }

  private follow(now: number): Heard[] {
    const { env, startedAt } = this.agent;
    const writtenAt = stateOf(this.registration)?.writtenAt ?? 0;
    // An older file is of another process that had this number.
    if (writtenAt === this.registeredAt || writtenAt < startedAt) return [];
    const registered = peekJson(this.registration);
    const id = textAt(registered, "sessionId");
    if (id) this.registeredAt = writtenAt;
    if (!id || !isId(id) || id === this.session) return [];
    const usual = chatPath(env, textAt(registered, "cwd") ?? this.agent.cwd, id);
    this.transcript = new JsonTail(existsSync(usual) ? usual : (qwenTranscripts.find(id, env)?.path ?? usual));
    this.session = id;
    return [{ source: "transcript", at: Math.min(writtenAt, now), signal: { type: "session", id } }, ...this.read(now)];
  }

  private read(now: number): Heard[] {
    return (this.transcript?.read() ?? []).flatMap((record) => {
      const at = timeAt(record, "timestamp") || now;
      return recordSignals(record, this.agent.isHooked()).map(
        (signal): Heard => ({ source: "transcript", at, signal }),
      );
    });
  }
}
