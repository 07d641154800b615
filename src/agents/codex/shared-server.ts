// Started by hand, Codex runs its conversations in one server for all its panes. That server holds the rollouts
// open, and nothing says which pane shows which. A conversation is taken as a pane's only if the pane shows it.

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { peekJson } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { currentPlatform } from "../../system/processes/platform.ts";
import { firstRecord, JsonTail } from "../../system/tail.ts";
import { contentText, field, textAt, timeAt } from "../json.ts";
import type { ObservedAgent } from "../kind.ts";
import { lettersOnly } from "../transcripts.ts";
import { isRollout, parentOf } from "./rollouts.ts";
import { codexHome } from "./settings.ts";

/** How far apart a pane and a rollout may show one prompt. */
const NEAR_MS = 2000;
/** How long another pane's conversation has to show the same prompt. */
const CONTESTED_MS = 700;
/** A reply has to be this long to tell conversations apart. */
const TELLING_LENGTH = 24;

interface OpenRollout {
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

function isShown({ prompt, reply }: OpenRollout, transcript: string): boolean {
  const row = transcript.split("\n").findLast((line) => line.startsWith("› "));
  if (row === undefined) return reply.length >= TELLING_LENGTH && lettersOnly(transcript).includes(reply);
  const shown = lettersOnly(row);
  return shown === prompt || (shown.length >= TELLING_LENGTH && prompt.startsWith(shown));
}

export class SharedRollouts {
  private readonly rollouts = new Map<string, OpenRollout>();
  private id: string | null = null;
  private pending: { id: string; at: number } | null = null;
  /** The screen has counted the turns from before this time. */
  since = 0;

  constructor(private readonly agent: ObservedAgent) {}

  /** The rollouts of the conversation in this pane, and of its subagents. */
  files(now: number): string[] {
    const pid = serverPid(this.agent.env);
    const open = ((pid && this.agent.otherProcess(pid)?.openFiles()) || []).filter(isRollout);
    for (const path of this.rollouts.keys()) if (!open.includes(path)) this.rollouts.delete(path);
    for (const path of open) this.read(path);
    this.id ??= this.agent.sessionId();
    this.choose(now);
    const family = new Set([this.id]);
    const all = [...this.rollouts].sort(([, a], [, b]) => a.createdAt - b.createdAt);
    for (const [, { id, parent }] of all) if (parent && family.has(parent)) family.add(id);
    return all.flatMap(([path, { id }]) => (family.has(id) ? path : []));
  }

  private choose(now: number): void {
    const { agent } = this;
    const [{ transcript }, taken] = [agent.pane(), agent.otherSessions()];
    const lastActiveAt = agent.lastActiveAt() ?? 0;
    const shown = [...this.rollouts.values()].filter(
      (one) => !one.parent && one.promptedAt > 0 && !taken.includes(one.id) && isShown(one, transcript),
    );
    // Each test narrows the choice, unless it leaves nothing.
    const tests = [
      (one: OpenRollout) => Math.abs(one.promptedAt - lastActiveAt) < NEAR_MS,
      (one: OpenRollout) => one.id === this.id,
      (one: OpenRollout) => one.createdAt >= agent.startedAt,
    ];
    const [only, ...others] = tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), shown);
    if (!only || others.length > 0 || only.id === this.id) return;
    // The pane has just begun a turn, and this conversation's is older: its own is yet to be written.
    if (now < lastActiveAt + NEAR_MS && only.promptedAt < lastActiveAt - NEAR_MS) {
      agent.pollAt(lastActiveAt + NEAR_MS);
      return;
    }
    if (this.pending?.id !== only.id) this.pending = { id: only.id, at: now };
    const contested = taken.length > 0;
    if (contested && now < this.pending.at + CONTESTED_MS) {
      agent.pollAt(this.pending.at + CONTESTED_MS);
      return;
    }
    this.since = contested || only.promptedAt < now - NEAR_MS ? now : only.promptedAt - NEAR_MS;
    this.id = only.id;
  }

  private read(path: string): void {
    const one = this.rollouts.get(path) ?? this.open(path);
    if (!one || one.parent || one.cwd !== this.agent.cwd) return;
    for (const record of one.tail.read()) {
      const item = textAt(record, "payload", "type") === "item_completed" ? field(record, "payload", "item") : null;
      const text = contentText(field(item, "content"));
      if (textAt(item, "type") === "AgentMessage") one.reply = lettersOnly(text).slice(-2 * TELLING_LENGTH);
      if (textAt(item, "type") !== "UserMessage") continue;
      one.prompt = lettersOnly(text.trimStart().split("\n", 1)[0] ?? "");
      one.promptedAt = timeAt(record, "timestamp") || 0;
    }
  }

  private open(path: string): OpenRollout | undefined {
    const meta = field(firstRecord(path), "payload");
    const id = textAt(meta, "id");
    if (!id) return undefined;
    const createdAt = timeAt(meta, "timestamp") || 0;
    const said = { prompt: "", promptedAt: 0, reply: "" };
    const one = { id, parent: parentOf(meta), cwd: textAt(meta, "cwd"), createdAt, tail: new JsonTail(path), ...said };
    this.rollouts.set(path, one);
    return one;
  }
}
