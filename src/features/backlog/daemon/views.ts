// Items and backlogs as clients see them.
import { iso } from "../../../daemon/fleet/handles.ts";
import type { Services } from "../../../daemon/services.ts";
import { shortRef } from "../../../system/git/repository.ts";
import { LANDING } from "../../landing/api.ts";
import { RUNS } from "../../runs/api.ts";
import { WORKTREES } from "../../worktrees/api.ts";
import { reviewReasons, unmetAfter } from "../model/schedule.ts";
import { costOf } from "../model/stats.ts";
import { type BacklogRecord, hasEnded, ITEM_STATES, type ItemRecord } from "../model/types.ts";
import type { Backlog, Item } from "../protocol.ts";
import type { Book } from "./book.ts";
import type { Starter } from "./starter.ts";

const MAX_LISTED_TEXT = 300;

export class Views {
  constructor(
    private readonly services: Services,
    private readonly book: Book,
    private readonly starter: Starter,
  ) {}

  whole(item: ItemRecord): Item {
    const history = item.history.map(({ at, what }) => ({ at: iso(at), what }));
    return { ...this.brief(item), text: item.text, reason: item.reason, history };
  }

  brief(item: ItemRecord): Item {
    const { name, state, text, after, reason, source, issue, work } = item;
    const { records, checkouts } = this.services.use(WORKTREES);
    const runs = this.services.use(RUNS);
    const tallies = item.runs.flatMap((run) => this.book.tallies.get(run) ?? []);
    const tally = work && tallies.at(-1);
    const round = work && runs.get(work.run)?.attempts[0]?.rounds.at(-1);
    const worktree = work?.worktree && records.at(work.worktree)?.group === work.run ? work.worktree : null;
    const clip = (words: string): string =>
      words.length > MAX_LISTED_TEXT ? `${words.slice(0, MAX_LISTED_TEXT).replace(/\p{Cs}$/u, "")}…` : words;
    return {
      ...{ name, state, text: clip(text), after, waits_for: this.waitOf(item), reason: reason && clip(reason) },
      needs_review: hasEnded(state) ? [] : reviewReasons(item),
      note: (worktree && !hasEnded(state) && checkouts.lastFactsOf(worktree)?.checks?.note) || null,
      ...{ source, added_by: item.addedBy, issue, repository: this.book.backlogOf(item).root, wanted_kind: item.kind },
      run: work?.run ?? null,
      kind: tally?.kind ?? null,
      model: tally?.model ?? null,
      agent: (work && runs.leadOf(work.run)?.id) ?? null,
      worktree,
      tree: work?.tree ?? null,
      changes: round ? { files: round.files, added: round.added, removed: round.removed } : null,
      rounds: tallies.reduce((sum, { rounds }) => sum + rounds, 0),
      cost_usd: costOf(tallies),
      commit: work?.commit ?? null,
      history: [],
      created_at: iso(item.createdAt),
      started_at: tally ? iso(tally.startedAt) : null,
      ended_at: hasEnded(state) ? iso(item.since) : null,
    };
  }

  backlog(backlog: BacklogRecord, revision: number): Backlog {
    const { root, name, started, land, ref } = backlog;
    const { halt, project } = this.starter.outlookOf(backlog);
    const counts = Object.fromEntries(ITEM_STATES.map((state) => [state, 0])) as Backlog["counts"];
    for (const { common, state } of this.book.items.values()) if (common === backlog.common) counts[state]++;
    return {
      ...{ repository: root, name, state: started ? "started" : "paused", land, branch: ref && shortRef(ref) },
      waits_for: started ? halt : null,
      counts,
      spent_usd: this.starter.spentBy(backlog, null),
      budget_usd: project?.backlog.budget ?? null,
      revision,
    };
  }

  private waitOf(item: ItemRecord): string | null {
    const { name, state, work } = item;
    if (state === "running") return work ? this.services.use(RUNS).waitingFor(work.run) : null;
    if (state === "review") return `your review: radar land ${name}`;
    if (state === "landing") {
      const landing = this.services.use(LANDING).get(work?.landing?.id ?? "");
      if (landing?.state === "returned") return landing.notes[0] ?? `It is back with its agent. ${landing.reason}`;
      return landing?.reason ?? (landing?.state === "checking" ? "the checks on its merge" : "the landing queue");
    }
    if (state !== "queued") return null;
    const backlog = this.book.backlogOf(item);
    const { halt, waits } = this.starter.outlookOf(backlog);
    const unmet = unmetAfter(item, (other) => this.book.items.get(other)?.state);
    return unmet ?? (backlog.started ? (waits.get(item) ?? halt ?? "its turn") : "a start: radar backlog start");
  }
}
