// Cline's state, from the files of its conversation. Radar gives it no hooks: they run in the hub that all Clines
// share, with the environment of the one that started that, so nothing in one says which pane it is for.

import { statSync } from "node:fs";
import { join } from "node:path";
import type { Heard, Signal } from "../../model/observation/signals.ts";
import { callSummary } from "../../model/screen/request.ts";
import { peekJson } from "../../system/files.ts";
import { stateOf } from "../../system/lines.ts";
import { callBegan, callEnded } from "../calls.ts";
import { answerFact } from "../hooks.ts";
import { describeTool, epochAt, errorMessage, field, listAt, textAt } from "../json.ts";
import { pickFrom, stampOf } from "../json-lines.ts";
import type { Feed, ObservedAgent } from "../kind.ts";
import { callIn, manifestOf, messagesOf, partsOf, roleOf, textOf } from "./messages.ts";
import { Owner } from "./owner.ts";
import { clineData, sessionsFolder } from "./settings.ts";

const SEARCH_EVERY_MS = 200;
/** For how long a new title or folder, and a turn that its files do not have, call for a search. */
const AFTER_SIGN_MS = 2000;
const AFTER_TURN_MS = 30_000;
/** The messages that a first read takes. */
const RECENT = 50;

function factsIn(message: unknown): Signal[] {
  const role = roleOf(message);
  const model = textAt(message, "modelInfo", "id");
  return [
    ...(model ? [{ type: "model", model } as const] : []),
    ...(role === "assistant" ? answerFact(textOf(message)) : []),
    ...partsOf(message, "tool_use").flatMap((part) => callBegan(textAt(part, "id"), callIn(part))),
    ...partsOf(message, "tool_result").flatMap((part) => callEnded(textAt(part, "tool_use_id"))),
  ];
}

/** Nothing records an interruption. A turn that finished ends in a whole reply, and one that failed in its error. */
function endingAfter(last: unknown): Signal {
  const role = roleOf(last);
  if (role === "error") return { type: "idle", outcome: "error", detail: errorMessage(textOf(last)) };
  const isWhole = role === "assistant" && partsOf(last, "tool_use").length === 0;
  return { type: "idle", outcome: isWhole ? "finished" : "interrupted" };
}

function turnSignal(status: string, last: unknown): Signal {
  const calls = partsOf(last, "tool_use").map(callIn);
  const [call] = calls;
  if (!call) return { type: "working" };
  if (status === "pending")
    return { type: "blocked", reason: "permission", detail: calls[1] ? null : callSummary(call) };
  return { type: "working", detail: describeTool(call.tool, { ...call.input, command: call.command }) };
}

/** One conversation's two files. */
class Follower {
  readonly files: [manifest: string, messages: string];
  /** When it last showed a turn going on. */
  busyAt = 0;
  private stamps: [string, string] = ["", ""];
  private last: unknown;
  private lastAt = 0;
  private lastIds: unknown[] = [];
  private inTurn = false;
  private restedAt = 0;

  constructor(
    readonly id: string,
    private readonly agent: ObservedAgent,
  ) {
    const sessions = sessionsFolder(agent.env);
    this.files = [manifestOf(sessions, id), messagesOf(sessions, id)];
  }

  /** A file that is half written is read at its next change. The messages are read last, as they are written first. */
  read(): Heard[] {
    const [manifest, messages] = this.files;
    const changedAt = stateOf(manifest)?.writtenAt ?? 0;
    const manifestStamp = stampOf([manifest]).version;
    if (manifestStamp === this.stamps[0] && stampOf([messages]).version === this.stamps[1]) return [];
    const status = textAt(peekJson(manifest), "status");
    const messagesStamp = stampOf([messages]).version;
    const fresh = status === null ? null : messagesStamp === this.stamps[1] ? [] : this.newMessages();
    if (status === null || fresh === null) return [];
    this.stamps = [manifestStamp, messagesStamp];

    const heard: Heard[] = [];
    const say = (at: number, ...signals: Signal[]): void =>
      void heard.push(...signals.map((signal): Heard => ({ source: "status", at, signal })));
    for (const message of fresh) {
      const at = epochAt(message, "ts");
      const prompt = roleOf(message) === "user" && textOf(message);
      // A whole turn can pass between two reads.
      if (prompt && !this.inTurn && at > this.restedAt) {
        say(at, { type: "working" });
        this.inTurn = true;
      }
      say(at, ...(prompt ? [{ type: "recorded", text: prompt } as const] : factsIn(message)));
    }
    const at = Math.max(changedAt, this.lastAt);
    const isBusy = status === "running" || status === "pending";
    // A prompt is among the messages only once its model has replied. Until then only the input history has it.
    const sent = isBusy && !this.inTurn && this.lastTyped();
    const current = this.lastAt > this.restedAt ? this.last : undefined;
    say(at, isBusy ? turnSignal(status, current) : this.inTurn ? endingAfter(current) : { type: "idle" });
    if (sent) say(at, { type: "recorded", text: sent, shared: true });
    if (isBusy || this.inTurn) this.busyAt = at;
    if (!isBusy) this.restedAt = at;
    this.inTurn = isBusy;
    return heard;
  }

  private newMessages(): unknown[] | null {
    const whole = peekJson(this.files[1]);
    if (whole === undefined) return stateOf(this.files[1]) ? null : [];
    const messages = listAt(whole, "messages").slice(-RECENT);
    const fresh = messages.filter((message) => !this.lastIds.includes(field(message, "id")));
    this.lastIds = messages.map((message) => field(message, "id"));
    this.last = messages.findLast((message) => roleOf(message) !== "system");
    this.lastAt = epochAt(this.last, "ts");
    return fresh;
  }

  /** All Clines share this file, and it has only the marker of a long paste. */
  private lastTyped(): string | null {
    const history = join(clineData(this.agent.env), "cache", "user_input_history.jsonl");
    return pickFrom(history, (entry) => textAt(entry, "prompt"), true, 1);
  }
}

export class ClineFeed implements Feed {
  readonly reportsPrompts = true;
  readonly recordsPrompts = false;
  private readonly owner: Owner;
  private follower: Follower | null = null;
  private searchedAt = 0;
  private searchUntil = 0;
  private seen = "";

  constructor(private readonly agent: ObservedAgent) {
    this.owner = new Owner(agent);
  }

  files(): string[] {
    return this.follower?.files ?? [];
  }

  poll(now: number): Heard[] {
    const known = this.agent.sessionId();
    const heard = this.follow(known);
    const id = this.isSearchDue(now) ? this.owner.conversation() : null;
    // It names a conversation before it saves one.
    if (id === null || id === known || !stateOf(manifestOf(sessionsFolder(this.agent.env), id))) return heard;
    const fresh = this.follow(id);
    const at = Math.min(now, ...fresh.slice(0, 1).map((one) => one.at));
    return [{ source: "status", at, signal: { type: "session", id } }, ...fresh];
  }

  private follow(id: string | null): Heard[] {
    if (id !== (this.follower?.id ?? null)) this.follower = id === null ? null : new Follower(id, this.agent);
    return this.follower?.read() ?? [];
  }

  private isSearchDue(now: number): boolean {
    const { agent } = this;
    const signs = `${statSync(sessionsFolder(agent.env), { throwIfNoEntry: false })?.mtimeMs} ${agent.pane().title}`;
    const isNews = signs !== this.seen;
    if (isNews) [this.seen, this.searchUntil] = [signs, now + AFTER_SIGN_MS];
    const activeAt = agent.lastActiveAt() ?? 0;
    const unexplained =
      activeAt > (this.follower?.busyAt ?? 0) && now < activeAt + (this.follower ? AFTER_SIGN_MS : AFTER_TURN_MS);
    if (!unexplained && now > this.searchUntil) return false;
    if (unexplained) agent.pollAt(now + SEARCH_EVERY_MS);
    if (!isNews && now < this.searchedAt + SEARCH_EVERY_MS) return false;
    this.searchedAt = now;
    return true;
  }
}
