// Kimi Code logs every turn and dialog, but holds no file open and names no process in one. It takes hooks only from
// its own settings. So a conversation is taken as this agent's only on what its pane shows of it.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Heard, Signal } from "../../model/observation/signals.ts";
import { callSummary, type ToolCall } from "../../model/screen/request.ts";
import { peekJson } from "../../system/files.ts";
import { stateOf } from "../../system/lines.ts";
import { JsonTail } from "../../system/tail.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { answerFact } from "../hooks.ts";
import { contentText, describeTool, epochAt, field, textAt } from "../json.ts";
import type { Feed, ObservedAgent } from "../kind.ts";
import { lettersOnly } from "../transcripts.ts";
import { sessionFolders, wireOf, workspaceFolders } from "./sessions.ts";
import { kimiHome } from "./settings.ts";

/** How far apart a prompt and its record may be. */
const NEAR_MS = 2000;
/** For how long a turn that its file does not have is looked for in others. */
const SEARCH_FOR_MS = 30_000;
const SEARCH_EVERY_MS = 200;
/** The row of its welcome box, which a narrow pane cuts short. No reply starts so far left. */
const NAMED = /^ │ {2}Session: +(session_[\da-f-]{8,})/gm;
const NO_SESSION = /^ {3}No session yet — [^✨]*$(?![\s\S])/m;

/** A request has the call as its dialog would show it, and not its arguments. */
function callAsked(request: unknown): ToolCall {
  const { kind, ...shown } = (field(request, "display") ?? {}) as Record<string, unknown>;
  const input = kind === "generic" && typeof shown.detail === "object" ? shown.detail : shown;
  return { ...callOf(textAt(request, "toolName"), input), asked: true };
}

function loopSignals(event: unknown): Signal[] {
  switch (textAt(event, "type")) {
    case "content.part":
      return answerFact(textAt(event, "part", "text"));
    case "tool.call":
      return [{ type: "working", detail: describeTool(textAt(event, "name"), field(event, "args")) }];
    case "tool.result":
      return [{ type: "working" }];
    default:
      return [];
  }
}

function ending(record: unknown): Signal {
  const reason = textAt(record, "reason");
  if (reason === "completed") return { type: "idle", outcome: "finished" };
  if (reason === "cancelled") return { type: "idle", outcome: "interrupted" };
  return { type: "idle", outcome: "error", detail: textAt(record, "error", "message") ?? reason };
}

export function wireSignals(record: unknown): Signal[] {
  switch (textAt(record, "type")) {
    case "turn.prompt":
      // A background task or a schedule starts a turn too.
      return textAt(record, "origin", "kind") === "user"
        ? [{ type: "prompt", text: contentText(field(record, "input")) }]
        : [{ type: "working" }];
    case "prompt.steered":
      return [{ type: "recorded", text: contentText(field(record, "content")) }];
    case "context.append_message": {
      const message = field(record, "message");
      if (!field(message, "origin", "blocked")) return [];
      const reason = contentText(field(message, "content")).replace(/<\/?hook_result\b[^>]*>/g, "");
      return [{ type: "turned-away", reason: reason.trim() }];
    }
    case "llm.request": {
      const model = textAt(record, "model");
      return model ? [{ type: "model", model }] : [];
    }
    case "context.append_loop_event":
      return loopSignals(field(record, "event"));
    case "interaction.request": {
      const request = field(record, "request");
      const question = textAt(request, "questions", 0, "question");
      if (question) return [{ type: "blocked", reason: "question", detail: question }];
      const call = callAsked(request);
      const blocked = { type: "blocked", reason: "permission", detail: callSummary(call) } as const;
      return [...callBegan(textAt(record, "id"), call), blocked];
    }
    case "interaction.resolved":
      return [...callEnded(textAt(record, "id")), { type: "working" }];
    case "turn.ended":
      return [ending(record)];
    default:
      return [];
  }
}

interface Candidate {
  id: string;
  title: string;
  lastPrompt: string;
  updatedAt: number;
}

export class KimiFeed implements Feed {
  readonly reportsPrompts = true;
  private tail: JsonTail | null = null;
  private following: string | null = null;
  private told: string | null = null;
  private busyAt = 0;
  private searchedAt = 0;
  private searchUntil = 0;
  private seen = "";

  constructor(private readonly agent: ObservedAgent) {}

  get recordsPrompts(): boolean {
    return this.tail !== null;
  }

  files(): string[] {
    return this.tail ? [this.tail.path] : [];
  }

  poll(now: number): Heard[] {
    const known = this.agent.sessionId();
    this.follow(known);
    const heard = this.read(now);
    const id = this.isSearchDue(now) ? this.search(now) : null;
    if (id === null || id === this.told) return heard;
    // Also the one that it was asked to resume: it hides its arguments, so nothing else shows that it did.
    this.told = id;
    if (id === known) return [...heard, { source: "transcript", at: now, signal: { type: "session", id } }];
    this.follow(id);
    const fresh = this.read(now);
    // Before all that it brings.
    const at = Math.min(now, ...fresh.slice(0, 1).map((one) => one.at));
    return [{ source: "transcript", at, signal: { type: "session", id } }, ...fresh];
  }

  private follow(id: string | null): void {
    if (id === this.following) return;
    const paths = id === null ? [] : workspaceFolders(this.agent.env).map((folder) => wireOf(join(folder, id)));
    const path = paths.find((one) => existsSync(one));
    this.tail = path ? new JsonTail(path) : null;
    this.following = id;
  }

  private read(now: number): Heard[] {
    const heard = (this.tail?.read() ?? []).flatMap((record) => {
      const at = epochAt(record, "time") || now;
      return wireSignals(record).map((signal): Heard => ({ source: "transcript", at, signal }));
    });
    const began = heard.findLast(({ signal }) => /^(?:prompt|recorded|working)$/.test(signal.type));
    this.busyAt = began?.at ?? this.busyAt;
    return heard;
  }

  private named(): string | undefined {
    return [...this.agent.pane().transcript.matchAll(NAMED)].at(-1)?.[1];
  }

  /** Its pane began a turn that its file does not have. */
  private isUnexplained(now: number): boolean {
    const activeAt = this.agent.lastActiveAt() ?? 0;
    return activeAt > this.busyAt + NEAR_MS && now < activeAt + SEARCH_FOR_MS;
  }

  /** After any sign of another conversation, and for a while: its files and its pane follow one another. */
  private isSearchDue(now: number): boolean {
    const { agent } = this;
    const index = stateOf(join(kimiHome(agent.env), "session_index.jsonl"));
    const named = this.named();
    const { title, transcript } = agent.pane();
    const signs = [
      index?.size,
      title,
      named !== undefined && !this.told?.startsWith(named) && named,
      this.told ?? transcript,
    ].join("\n");
    const isNews = signs !== this.seen;
    if (isNews) [this.seen, this.searchUntil] = [signs, now + NEAR_MS];
    const unexplained = this.isUnexplained(now);
    if (!unexplained && now > this.searchUntil) return false;
    const isDue = isNews || now >= this.searchedAt + SEARCH_EVERY_MS;
    if (isDue) this.searchedAt = now;
    if (!this.tail && unexplained) agent.pollAt(now + SEARCH_EVERY_MS);
    return isDue;
  }

  /** The conversations of its directory that are no other agent's, and were written to no earlier than its own. */
  private candidates(named: string | undefined): Candidate[] {
    const { agent } = this;
    const taken = agent.otherSessions();
    const since = Math.max(agent.startedAt, (this.tail && stateOf(this.tail.path)?.writtenAt) ?? 0);
    return sessionFolders(agent.env).flatMap((folder) => {
      const id = basename(folder);
      const updatedAt = stateOf(wireOf(folder))?.writtenAt ?? 0;
      if (named ? !id.startsWith(named) : updatedAt < since || taken.includes(id)) return [];
      const state = peekJson(join(folder, "state.json"));
      if (!named && textAt(state, "cwd") !== agent.cwd) return [];
      const [title = "", lastPrompt = ""] = ["title", "lastPrompt"].map((key) => lettersOnly(textAt(state, key) ?? ""));
      return { id, title, lastPrompt, updatedAt };
    });
  }

  /** Never a guess between two. */
  private search(now: number): string | null {
    const named = this.named();
    const candidates = this.candidates(named);
    const only = (some: Candidate[]): string | null => (some.length === 1 ? (some[0]?.id ?? null) : null);
    if (named) return only(candidates);
    const pane = this.agent.pane();
    // The title may be left from the last process in this pane.
    if (pane.transcript === "" || NO_SESSION.test(pane.transcript)) return null;
    const [title, shown] = [lettersOnly(pane.title), lettersOnly(pane.transcript)];
    const activeAt = this.agent.lastActiveAt() ?? Number.POSITIVE_INFINITY;
    // The pane's title is the start of the conversation's.
    const hasTitle = (whole: string): boolean => title !== "" && whole.startsWith(title);
    // A fork can have the same one.
    const own = this.tail && lettersOnly(textAt(peekJson(join(this.tail.path, "../../../state.json")), "title") ?? "");
    if (own && hasTitle(own) && !this.isUnexplained(now)) return this.following;
    const titled = candidates.filter((one) => hasTitle(one.title));
    const prompted = (titled.length > 0 ? titled : candidates).filter(
      ({ lastPrompt, updatedAt }) => lastPrompt !== "" && updatedAt > activeAt - NEAR_MS && shown.includes(lastPrompt),
    );
    return only(titled) ?? only(prompted);
  }
}
