// Started by hand, Codex runs its conversations in one server for all its panes. That server holds the rollouts
// open, and nothing says which pane shows which. A conversation is taken as a pane's only if the pane shows it.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { peekJson } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { currentPlatform } from "../../system/processes/platform.ts";
import { firstRecord, JsonTail } from "../../system/tail.ts";
import { contentText, field, textAt } from "../json.ts";
import type { Subject } from "../kind.ts";
import { letters } from "../transcripts.ts";
import { codexHome, isRollout, parentOf } from "./rollouts.ts";

/** How far apart a pane and a rollout may show one prompt. */
const NEAR_MS = 2000;
/** How long a rival's conversation has to show the same prompt. */
const RIVAL_MS = 700;
/** A reply has to be this long to tell conversations apart. */
const TELLING_LENGTH = 24;

interface Held {
  id: string;
  parent: string | null;
  cwd: string | null;
  createdAt: number;
  tail: JsonTail;
  prompt: string;
  promptedAt: number;
  reply: string;
}

function serverPid(env: Env): number | null {
  const pid = field(peekJson(join(codexHome(env), "app-server-daemon", "daemon.pid")), "pid");
  return typeof pid === "number" ? pid : null;
}

/** The server keeps a conversation locked for a while after its pane has gone. */
export function serverHolds(id: string, env: Env): boolean {
  const pid = existsSync(join(codexHome(env), "thread-writer-locks", `${id}.lock`)) ? serverPid(env) : null;
  const open = pid === null ? [] : currentPlatform().processes.openFiles(pid);
  return open.some((path) => basename(path).includes(id));
}

function isShown({ prompt, reply }: Held, transcript: string): boolean {
  const row = transcript.split("\n").findLast((line) => line.startsWith("› "));
  if (row === undefined) return reply.length >= TELLING_LENGTH && letters(transcript).includes(reply);
  const shown = letters(row);
  return shown === prompt || (shown.length >= TELLING_LENGTH && prompt.startsWith(shown));
}

export class SharedRollouts {
  private readonly subject: Subject;
  private readonly held = new Map<string, Held>();
  private id: string | null = null;
  private pending: { id: string; at: number } | null = null;
  /** The screen has counted the turns from before this time. */
  since = 0;

  constructor(subject: Subject) {
    this.subject = subject;
  }

  /** The rollouts of the conversation in this pane, and of its subagents. */
  files(now: number): string[] {
    const pid = serverPid(this.subject.env);
    const open = ((pid && this.subject.other(pid)?.openFiles()) || []).filter(isRollout);
    for (const path of this.held.keys()) if (!open.includes(path)) this.held.delete(path);
    for (const path of open) this.read(path);
    this.id ??= this.subject.sessionId();
    this.choose(now);
    const family = new Set([this.id]);
    const all = [...this.held].sort(([, a], [, b]) => a.createdAt - b.createdAt);
    for (const [, { id, parent }] of all) if (parent && family.has(parent)) family.add(id);
    return all.flatMap(([path, { id }]) => (family.has(id) ? path : []));
  }

  private choose(now: number): void {
    const { subject } = this;
    const [{ transcript }, taken] = [subject.pane(), subject.rivals()];
    const stirredAt = subject.stirredAt() ?? 0;
    const shown = [...this.held.values()].filter(
      (one) => !one.parent && one.promptedAt > 0 && !taken.includes(one.id) && isShown(one, transcript),
    );
    // Each test narrows the choice, unless it leaves nothing.
    const tests = [
      (one: Held) => Math.abs(one.promptedAt - stirredAt) < NEAR_MS,
      (one: Held) => one.id === this.id,
      (one: Held) => one.createdAt >= subject.startedAt,
    ];
    const [only, ...others] = tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), shown);
    if (!only || others.length > 0 || only.id === this.id) return;
    // The pane has just begun a turn, and this conversation's is older: its own is yet to be written.
    if (now < stirredAt + NEAR_MS && only.promptedAt < stirredAt - NEAR_MS) {
      subject.lookAgain(stirredAt + NEAR_MS);
      return;
    }
    if (this.pending?.id !== only.id) this.pending = { id: only.id, at: now };
    const contested = taken.length > 0;
    if (contested && now < this.pending.at + RIVAL_MS) {
      subject.lookAgain(this.pending.at + RIVAL_MS);
      return;
    }
    this.since = contested || only.promptedAt < now - NEAR_MS ? now : only.promptedAt - NEAR_MS;
    this.id = only.id;
  }

  private read(path: string): void {
    const one = this.held.get(path) ?? this.open(path);
    if (!one || one.parent || one.cwd !== this.subject.cwd) return;
    for (const record of one.tail.read()) {
      const item = textAt(record, "payload", "type") === "item_completed" ? field(record, "payload", "item") : null;
      const text = contentText(field(item, "content"));
      if (textAt(item, "type") === "AgentMessage") one.reply = letters(text).slice(-2 * TELLING_LENGTH);
      if (textAt(item, "type") !== "UserMessage") continue;
      one.prompt = letters(text.trimStart().split("\n", 1)[0] ?? "");
      one.promptedAt = Date.parse(textAt(record, "timestamp") ?? "") || 0;
    }
  }

  private open(path: string): Held | undefined {
    const meta = field(firstRecord(path), "payload");
    const id = textAt(meta, "id");
    if (!id) return undefined;
    const createdAt = Date.parse(textAt(meta, "timestamp") ?? "") || 0;
    const said = { prompt: "", promptedAt: 0, reply: "" };
    const one = { id, parent: parentOf(meta), cwd: textAt(meta, "cwd"), createdAt, tail: new JsonTail(path), ...said };
    this.held.set(path, one);
    return one;
  }
}
