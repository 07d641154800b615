// The feed of a kind that has no hooks, and whose saved conversations name no process. It looks for its own among
// them after each prompt that the one it follows does not have.
import type { Step } from "../model/conversation.ts";
import { type Heard, isFact, type Signal } from "../model/observation/signals.ts";
import { attempt } from "../model/values.ts";
import { stateOf } from "../system/lines.ts";
import { attribute, type Candidate, SEEN_WITHIN_MS, type Suspect } from "./attribution.ts";
import type { Conversation, Feed, ObservedAgent } from "./kind.ts";

export interface Records {
  find(id: string): Conversation | null;
  /** The conversations that this agent could have written to since then. */
  since(time: number): Conversation[];
  /** What a step's record says of the turn, apart from a prompt. */
  signalsOf(record: unknown): Signal[];
  /** How coarse the times of its entries are. */
  tickMs: number;
}

/** How long a prompt may take to be written. */
const SEARCH_FOR_MS = 20_000;
/** The time that a twin has to show, in a pane or in the records, when the prompt was typed by hand. */
const TWIN_MS = 500;
const EAGER_MS = 100;
const LAZY_MS = 1000;
/** File times follow a coarser clock than the process's. */
const DATING_MS = 20;

const promptIn = ({ entries }: Step) => entries.find(({ role }) => role === "user");

/** Oldest first: back to the last prompt, but not before that position. */
function lastSteps(conversation: Conversation, from = Number.NEGATIVE_INFINITY): Step[] {
  const steps: Step[] = [];
  for (const step of conversation.before()) {
    // The newest is always taken: the conversation may have been rewound.
    if (step.position < from && steps.length > 0) break;
    steps.push(step);
    if (promptIn(step)) break;
  }
  return steps.reverse();
}

export class SearchingFeed implements Feed {
  readonly reportsPrompts = true;
  /** No hook of a user's stands between its input box and its records. */
  readonly recordsPrompts = false;
  private conversation: Conversation | null = null;
  private stamp = "";
  /** The last reply may be rewritten, so it is read again with all that follows. This is what each has said. */
  private told = new Map<number, string>();
  private promptedAt = 0;
  private searched = { at: 0, transcript: "" };

  constructor(
    private readonly agent: ObservedAgent,
    private readonly records: Records,
  ) {}

  files(): string[] {
    return this.conversation?.watched ?? [];
  }

  // A file that is being rewritten, or a database that is locked, is read again at the next poll.
  poll(now: number): Heard[] {
    const known = this.agent.sessionId();
    const isNew = known !== null && known !== this.conversation?.id;
    if (isNew) this.follow(attempt(() => this.records.find(known)) ?? null);
    const heard = attempt(() => this.read(now, isNew)) ?? [];
    const found = attempt(() => this.search(now));
    if (!found || found.id === known) return heard;
    this.follow(found);
    const turn = attempt(() => this.read(now, false)) ?? [];
    // A turn that the screen has already shown must not begin again.
    const isLate = this.agent.turnHasEnded();
    // Nor is one news that ended before Radar was there.
    const wasSeen = this.agent.lastActiveAt() !== null;
    const news = turn.filter(({ signal }) => !isLate || isFact(signal) || (wasSeen && signal.type === "idle"));
    const at = news[0]?.at ?? now;
    return [...heard, { source: "transcript", at, signal: { type: "session", id: found.id } }, ...news];
  }

  private follow(conversation: Conversation | null): void {
    Object.assign(this, { conversation, stamp: "", told: new Map() });
  }

  /** `isPast`: it may have been heard before, by another daemon. */
  private read(now: number, isPast: boolean): Heard[] {
    const { conversation, told, records } = this;
    const states = this.files().map(stateOf);
    const stamp = JSON.stringify(states);
    if (!conversation || stamp === this.stamp) return [];
    const steps = lastSteps(conversation, told.keys().next().value);
    const writtenAt = Math.min(now, Math.floor(Math.max(...states.map((state) => state?.writtenAt ?? 0))));
    const heard: Heard[] = [];
    const said = new Map<number, string>();
    for (const step of steps) {
      const prompt = promptIn(step);
      const signals: Signal[] = prompt ? [{ type: "prompt", text: prompt.text }] : [];
      signals.push(...records.signalsOf(step.record));
      if (step.entries.some(({ role }) => role === "assistant" || role === "tool_call")) said.clear();
      said.set(step.position, JSON.stringify(signals));
      if (told.get(step.position) === said.get(step.position)) continue;
      if (prompt && !isPast) this.promptedAt = now;
      for (const signal of signals) {
        // Of the past, only the end of a turn is dated late: to hear that twice does no harm.
        const dated = step.entries[0]?.at ?? (prompt && steps.length > 1 ? 0 : writtenAt);
        heard.push({ source: "transcript", at: isPast && signal.type !== "idle" ? dated : writtenAt, signal });
      }
    }
    const isUndated = steps.some(({ entries }) => entries[0]?.at === null);
    if (isUndated && heard.every(({ signal }) => isFact(signal)))
      heard.push({ source: "transcript", at: writtenAt, signal: { type: "unchanged" } });
    Object.assign(this, { stamp, told: said });
    return heard;
  }

  private search(now: number): Conversation | null {
    const { agent, searched, promptedAt } = this;
    const activeAt = agent.lastActiveAt() ?? 0;
    const sentAt = agent.sent()?.at ?? 0;
    const isUnexplained = sentAt > promptedAt || activeAt > promptedAt + SEEN_WITHIN_MS;
    const isRecent = isUnexplained && now < activeAt + SEARCH_FOR_MS;
    const { transcript } = agent.pane();
    const hasMoved = (isUnexplained || !this.conversation) && transcript !== searched.transcript;
    if (!isRecent && !hasMoved) return null;
    const isRadars = sentAt > promptedAt && isRecent;
    const dueAt = isRadars
      ? searched.at + (now < sentAt + TWIN_MS ? 0 : EAGER_MS)
      : Math.max(activeAt + TWIN_MS, searched.at + LAZY_MS);
    if (now < dueAt) {
      agent.pollAt(dueAt);
      return null;
    }
    this.searched = { at: now, transcript };
    const conversations = this.records.since(agent.startedAt);
    const sent = sentAt > promptedAt ? agent.sent() : null;
    // One whose conversation is another directory's cannot have written any of these.
    const isNear = ({ sessionId }: Suspect): boolean => !sessionId || this.records.find(sessionId)?.cwd === agent.cwd;
    const own = { sessionId: agent.sessionId(), sent, activeAt: agent.lastActiveAt(), transcript };
    const id = attribute(
      own,
      agent.rivals().filter(isNear),
      conversations.flatMap((one) => attempt(() => this.candidateOf(one)) ?? []),
    );
    return conversations.find((one) => one.id === id) ?? null;
  }

  private candidateOf(conversation: Conversation): Candidate | null {
    const entries = lastSteps(conversation).flatMap((step) => step.entries);
    const [prompt, last] = [entries[0], entries.at(-1)];
    if (prompt?.role !== "user") return null;
    const promptedBy = prompt.at === null ? conversation.updatedAt() + DATING_MS : prompt.at + this.records.tickMs;
    return {
      id: conversation.id,
      prompt: prompt.text,
      promptedBy,
      answer: last?.role === "assistant" ? last.text : null,
    };
  }
}
