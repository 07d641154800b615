// Gemini CLI writes each conversation to a file, but holds none open and names no process in it.
// A file is taken as this agent's only on evidence that points at no other.

import { statSync } from "node:fs";
import { join } from "node:path";
import type { Heard, Signal } from "../../model/observation/signals.ts";
import { attempt } from "../../model/values.ts";
import { listFolder, peekJson } from "../../system/files.ts";
import { firstRecord, JsonTail } from "../../system/tail.ts";
import { callBegan, callEnded, callOf } from "../calls.ts";
import { answerFact } from "../hooks.ts";
import { contentText, describeTool, errorMessage, field, listAt, textAt, timeAt } from "../json.ts";
import type { Feed, ObservedAgent } from "../kind.ts";
import { lettersOnly } from "../transcripts.ts";
import { geminiHome } from "./settings.ts";
import { isOver } from "./transcript.ts";

/** How far apart a cause and its record may be: a prompt and its line, a /clear and the new file. */
const NEAR_MS = 2000;
/** How long after its process starts a first conversation may begin. */
const START_MS = 30_000;
const SEARCH_EVERY_MS = 500;

const writtenAt = (path: string): number => attempt(() => statSync(path).mtimeMs) ?? 0;

export function chatSignals(record: unknown): Signal[] {
  const text = contentText(field(record, "content"));
  switch (textAt(record, "type")) {
    case "user":
      return text && !text.startsWith("<session_context>") ? [{ type: "prompt", text }] : [];
    case "gemini": {
      const model = textAt(record, "model");
      const call = listAt(record, "toolCalls").at(-1);
      const detail = describeTool(textAt(call, "name"), field(call, "args"));
      const running = call && !isOver(call);
      return [
        ...(model ? [{ type: "model", model } as const] : []),
        ...listAt(record, "toolCalls").flatMap((one) =>
          isOver(one)
            ? callEnded(textAt(one, "id"))
            : callBegan(textAt(one, "id"), callOf(textAt(one, "name"), field(one, "args"))),
        ),
        // A prompt is always followed by a reply, an error or a cancellation. Only the screen says that a reply was the last.
        ...(running || !call ? [{ type: "working", detail, silentEnd: true } as const] : []),
        ...answerFact(text),
      ];
    }
    case "error":
      return text.startsWith("[API Error") ? [{ type: "idle", outcome: "error", detail: errorMessage(text) }] : [];
    case "info":
    case "warning": {
      const reason = /^Agent execution (?:blocked|stopped): (.*)/s.exec(text)?.[1];
      if (reason !== undefined) return [{ type: "turned-away", reason }];
      return text === "Request cancelled." ? [{ type: "idle", outcome: "interrupted" }] : [];
    }
    default:
      return [];
  }
}

interface Chat {
  path: string;
  id: string;
  startedAt: number;
}

export class GeminiFeed implements Feed {
  private project: string | null = null;
  private tails: JsonTail[] = [];
  private resumed: string[] = [];
  private following: string | null = null;
  private promptedAt = 0;
  private searchedAt = 0;
  private folderChangedAt = 0;

  constructor(private readonly agent: ObservedAgent) {}

  get reportsPrompts(): boolean {
    return this.tails.length > 0;
  }

  /** It draws its box before it loads a resumed conversation, and writes to that one's file as it does. */
  isLoading(): boolean {
    const written = this.resumed.map(writtenAt);
    return written.length > 0 && Math.max(...written) < this.agent.startedAt;
  }

  files(): string[] {
    return this.tails.map((tail) => tail.path);
  }

  poll(now: number): Heard[] {
    const heard = this.read(now);
    this.project ??= this.findProject();
    if (!this.project) return heard;
    const folderChangedAt = writtenAt(join(this.project, "chats"));
    const known = this.agent.sessionId();
    const lastActiveAt = this.agent.lastActiveAt() ?? 0;
    const unexplained = lastActiveAt > this.promptedAt + NEAR_MS && now < lastActiveAt + START_MS;
    const due = unexplained && now - this.searchedAt > SEARCH_EVERY_MS;
    if (!due && folderChangedAt === this.folderChangedAt && known === this.following) return heard;
    Object.assign(this, { folderChangedAt, searchedAt: now });

    const chats = this.recentChats(this.project);
    const found = known ? this.afterClear(this.project, known, chats) : this.byStart(chats);
    const id = found ?? (unexplained ? this.byPrompt(chats, lastActiveAt, now) : null) ?? known;
    this.follow(id, chats);
    if (id && id !== known) {
      const at = chats.find((chat) => chat.id === id)?.startedAt ?? now;
      heard.push({
        source: "transcript",
        at: Math.max(at, ...heard.map((one) => one.at)),
        signal: { type: "session", id },
      });
      // It may have been cleared again since.
      this.folderChangedAt = 0;
    }
    return [...heard, ...this.read(now)];
  }

  private read(now: number): Heard[] {
    const heard = this.tails
      .flatMap((tail) => tail.read())
      .flatMap((record) => {
        const at = timeAt(record, "timestamp") || now;
        return chatSignals(record).map((signal): Heard => ({ source: "transcript", at, signal }));
      });
    this.promptedAt = heard.findLast(({ signal }) => signal.type === "prompt")?.at ?? this.promptedAt;
    return heard;
  }

  private findProject(): string | null {
    const home = geminiHome(this.agent.env);
    const name = textAt(peekJson(join(home, "projects.json")), "projects", this.agent.cwd);
    return name && join(home, "tmp", name);
  }

  /** This conversation's files, and the others written to in this process's life. */
  private recentChats(project: string): Chat[] {
    const own = `-${this.agent.sessionId()?.slice(0, 8)}.jsonl`;
    return listFolder(join(project, "chats")).flatMap((name) => {
      const path = join(project, "chats", name);
      const written = name.endsWith(".jsonl") ? writtenAt(path) : 0;
      const head = written >= this.agent.startedAt || name.endsWith(own) ? firstRecord(path) : undefined;
      const id = textAt(head, "sessionId");
      return id ? { path, id, startedAt: timeAt(head, "startTime") } : [];
    });
  }

  private follow(id: string | null, chats: readonly Chat[]): void {
    this.following = id;
    this.resumed = chats.flatMap((chat) => (chat.id === id && chat.startedAt < this.agent.startedAt ? chat.path : []));
    this.tails = chats
      .filter((chat) => chat.id === id)
      .map(({ path }) => this.tails.find((tail) => tail.path === path) ?? new JsonTail(path));
  }

  private only(chats: readonly Chat[]): string | null {
    const taken = [...this.agent.otherSessions(), this.agent.sessionId()];
    const [id, ...others] = new Set(chats.map((chat) => chat.id).filter((id) => !taken.includes(id)));
    return others.length === 0 ? (id ?? null) : null;
  }

  private byStart(chats: readonly Chat[]): string | null {
    if (this.agent.otherSessions().includes(null)) return null;
    const born = this.agent.startedAt;
    return this.only(chats.filter(({ startedAt }) => startedAt >= born && startedAt < born + START_MS));
  }

  /** The input log has the /clear under the old id, just before the new file begins. */
  private afterClear(project: string, id: string, chats: readonly Chat[]): string | null {
    const last = listAt(peekJson(join(project, "logs.json"))).findLast((entry) => textAt(entry, "sessionId") === id);
    const at = timeAt(last, "timestamp");
    if (!/^\/(clear|new)\b/.test(textAt(last, "message") ?? "") || at < this.agent.startedAt) return null;
    return this.only(chats.filter(({ startedAt }) => startedAt >= at && startedAt < at + NEAR_MS));
  }

  /** The pane began a turn that its file does not have: the one other file that took a prompt just then is its own. */
  private byPrompt(chats: readonly Chat[], lastActiveAt: number, now: number): string | null {
    // Give its own file, and another agent's, the time to show the prompt.
    if (now < lastActiveAt + SEARCH_EVERY_MS) return null;
    const isThen = (record: unknown): boolean =>
      chatSignals(record)[0]?.type === "prompt" && Math.abs(timeAt(record, "timestamp") - lastActiveAt) < NEAR_MS;
    const prompted = chats.flatMap((chat) => {
      const record = new JsonTail(chat.path).read().find(isThen);
      return record ? { ...chat, prompt: lettersOnly(contentText(field(record, "content"))) } : [];
    });
    // Among several, it is the one whose prompt the pane shows, and the longest of those that begin alike.
    const shown = lettersOnly(this.agent.pane().transcript);
    const fitting = prompted.filter(({ prompt }) => shown.includes(prompt));
    const longest = Math.max(...fitting.map(({ prompt }) => prompt.length));
    return this.only(prompted) ?? this.only(fitting.filter(({ prompt }) => prompt.length === longest));
  }
}
