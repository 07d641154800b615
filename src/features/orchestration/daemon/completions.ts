// Turns what happens to workers into notices for their parents, and keeps a parent `waiting` meanwhile.
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { whyNoAnswer } from "../../../model/last-answer.ts";
import { type State, shownState } from "../../../model/state.ts";
import { afterwards, type Event, eventOf, type Notice, summary } from "../model/notices.ts";
import { isRemoteKey } from "../model/scope.ts";
import type { Edge, Family } from "./family.ts";
import type { Mail } from "./mail.ts";

const AT_WORK: readonly State[] = ["starting", "working", "waiting", "settling"];
const NAMED = 5;

export class Completions {
  /** The parents on other machines that take no message now. */
  private readonly unheard = new Set<string>();

  constructor(
    private readonly services: Services,
    private readonly family: Family,
    private readonly mail: Mail,
  ) {}

  isBusy(worker: AgentRecord): boolean {
    const { state } = worker;
    return (
      AT_WORK.includes(state) || ((state === "idle" || state === "done") && this.services.prompts.count(worker) > 0)
    );
  }

  /** Whether its finished turn has reached its parent, or waits for one that is there to take it. */
  hasReported(worker: AgentRecord): boolean {
    const edge = this.family.edgeOf(worker.id);
    if (!edge || shownState(worker) !== "done") return false;
    if (isRemoteKey(edge.parent)) return !this.unheard.has(edge.parent);
    const parent = this.services.fleet.byId(edge.parent);
    if (parent && this.mail.takesPrompts(parent)) return true;
    const isWaiting = this.mail.noticesFor(edge.parent).some((notice) => notice.worker === worker.id);
    return edge.told.turn === String(worker.observation.turn) && !isWaiting;
  }

  setHeard(parent: string, heard: boolean): void {
    if (heard !== this.unheard.has(parent)) return;
    if (heard) this.unheard.delete(parent);
    else this.unheard.add(parent);
    for (const worker of this.family.workersOf(parent)) this.services.fleet.refresh(worker);
  }

  /** Called at every change to a worker. */
  observe(worker: AgentRecord, edge: Edge): void {
    const event = eventOf(worker);
    const isNews = event !== null && edge.told[event.about] !== event.key;
    const unsent = this.unsentPrompts(worker, edge);
    const has = this.mail.noticesFor(edge.parent).some((notice) => notice.worker === worker.id);
    if (!isNews && !has && unsent.length === 0) return;
    const known = { worker: worker.id, name: worker.name, at: this.services.clock.now() };
    const isSame = ({ about, key }: Event): boolean => about === event?.about && key === event.key;

    if (isNews && event.about === "end") this.holdThroughRestart(worker, edge);
    if (isNews) edge.told[event.about] = event.key;
    this.mail.edit(edge.parent, (notices) => {
      const current = event && (isNews || has) ? { ...event, quote: this.quoteOf(worker, event) } : null;
      const kept = notices.flatMap((notice): Notice[] => {
        if (notice.worker !== worker.id) return [notice];
        // A later witness may have corrected it, or brought the answer.
        if (isSame(notice)) return [{ ...notice, ...current, name: worker.name }];
        return afterwards(notice);
      });
      const fresh = isNews && current && !kept.some((notice) => notice.worker === worker.id && isSame(notice));
      return [...kept, ...unsent.map((one) => ({ ...known, ...one })), ...(fresh ? [{ ...known, ...current }] : [])];
    });
    if (isNews) this.family.save(edge);
  }

  /** The caller has seen these for itself, and needs no message. With no `key`, it is every notice of that sort. */
  collect(caller: string, seen: readonly { worker: string; about: Notice["about"]; key?: string }[]): void {
    // A result may be lost on the link, so only its own daemon knows what such a caller has seen.
    if (isRemoteKey(caller)) return;
    const isSeen = ({ worker, about, key }: Notice): boolean =>
      seen.some((one) => one.worker === worker && one.about === about && (one.key ?? key) === key);
    this.mail.edit(caller, (notices) => notices.filter((notice) => !isSeen(notice)));
  }

  /** The caller will hear if this prompt of its own never goes in. */
  follow(caller: string, worker: AgentRecord, prompt: string): void {
    const edge = this.family.edgeOf(worker.id);
    if (edge?.parent !== caller || edge.prompts.includes(prompt)) return;
    edge.prompts.push(prompt);
    this.family.save(edge);
    this.services.fleet.refresh(worker);
  }

  /** A result on its way counts too, or the parent would read `done` just before each message. */
  updateWaiting(parent: AgentRecord): void {
    const workers = parent.run ? this.family.workersOf(parent.id) : [];
    const coming = parent.run ? this.mail.noticesFor(parent.id).map(({ name }) => name) : [];
    const away = parent.run ? this.family.remoteWorkersOf(parent.id).filter(({ busy }) => busy) : [];
    const busy = [...workers.filter((one) => this.isBusy(one)), ...away].map(({ name }) => name);
    const names = [...new Set([...busy, ...coming])];
    const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : "";
    const awaiting = names.length > 0 ? `for ${names.slice(0, NAMED).join(", ")}${more}` : undefined;
    if (awaiting === parent.awaiting) return;
    this.services.fleet.apply(parent, { type: "awaiting", awaiting });
    this.services.observer.trackerOf(parent)?.settleIfSeen();
  }

  /** A restart holds the worker's lane from its end to its next start, so the parent hears only of the outcome. */
  private holdThroughRestart(worker: AgentRecord, edge: Edge): void {
    const release = this.mail.hold(edge.parent, [worker.id]);
    void this.services.lanes.run(worker.id, async () => release());
  }

  private unsentPrompts(worker: AgentRecord, edge: Edge): (Event & Pick<Notice, "quote">)[] {
    const { prompts, operations } = this.services;
    const settled = edge.prompts.filter((id) => !prompts.isPending(worker, id));
    if (settled.length === 0) return [];
    edge.prompts = edge.prompts.filter((id) => !settled.includes(id));
    this.family.save(edge);
    return settled.flatMap((key) => {
      const { status, reason } = operations.store.get(key)?.delivery ?? {};
      // The worker's end is told instead.
      if (status === "accepted" || status === "observed" || reason === "stopped" || reason === "exited") return [];
      const headline = `has not been seen to take your prompt (delivery: ${status}, ${reason})`;
      return { about: "prompt", key, headline, quote: null };
    });
  }

  private quoteOf(worker: AgentRecord, { about }: Event): Notice["quote"] {
    const { fleet, observer } = this.services;
    const { ending, turn } = worker.observation;
    const quote = (label: string, text: string | null | undefined, keep: "start" | "end"): Notice["quote"] =>
      text?.trim() ? { label, text: summary(fleet.store.censored(worker.id, text), keep) } : null;
    if (about === "end") return quote("The end of its last screen", fleet.store.text(worker.id, "screen"), "end");
    if ((worker.state === "blocked" && worker.reason !== "budget") || about === "block")
      return quote("It shows", worker.detail, "start");
    if (ending?.outcome === "error") return quote("Its error", ending.detail, "start");
    if (worker.answeredTurn === turn && whyNoAnswer(worker) === null)
      return quote("Its answer", fleet.store.text(worker.id, "answer"), "start");
    return quote("The end of its screen", observer.trackerOf(worker)?.reading?.transcript, "end");
  }
}
