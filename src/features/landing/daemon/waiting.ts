// Checks the work that waits to land, alone and with the rest of it, and shows what comes of that in its rows.
import { logFault } from "../../../daemon/log.ts";
import { RadarError } from "../../../model/errors.ts";
import { Git } from "../../../system/git/git.ts";
import { commitOf } from "../../../system/git/repository.ts";
import type { Env } from "../../../system/paths.ts";
import type { CheckVerdict, Snapshot } from "../../worktrees/api.ts";
import { hasEnded } from "../model/types.ts";
import { collisionNote, faultOf } from "../model/words.ts";
import type { Site } from "./checker.ts";
import { explain } from "./explain.ts";
import { environmentFor, type Parts } from "./parts.ts";
import { projectOn } from "./project.ts";
import { stackAll } from "./trial.ts";

/** For each branch. The pairs of these come to 15 runs of the checks. */
const MAX_CHECKED = 6;
/** Lets a burst of changes settle, and a quick landing end, before anything is run. */
const SETTLE_MS = 1000;
/** While anything waits: how often to look whether a branch or the work has moved. */
const LOOK_MS = 15_000;

interface Waiter {
  path: string;
  name: string;
  into?: string | undefined;
  env?: Env | undefined;
  /** The `PATH` of whoever queued it. */
  programs?: string | null;
  isQueued: boolean;
}

interface Entry extends Waiter {
  work: Snapshot;
}

interface Group {
  ref: string;
  tip: string;
  entries: Entry[];
}

/** Work that cannot be read or checked now says why when it is landed. */
const orNothing = (error: unknown): undefined => {
  if (!(error instanceof RadarError)) throw error;
};

export class WaitingChecks {
  private readonly closed = new AbortController();
  private waiters = new Map<string, Waiter>();
  /** What the last sweep saw, each as a question and its answer. */
  private seen: [ask: () => unknown, answer: unknown][] = [];
  private isDue = false;
  private isSweeping = false;
  private cancelTimer = (): void => {};

  constructor(private readonly parts: Parts) {}

  /** What waits may have changed. */
  refresh(): void {
    const { book, marks, worktrees } = this.parts;
    const now = new Map<string, Waiter>();
    for (const { shown, ref, path } of book.live().filter((one) => one.shown.state === "queued"))
      now.set(shown.worktree, {
        path: shown.worktree,
        name: shown.name,
        into: ref ?? undefined,
        programs: path,
        isQueued: true,
      });
    for (const [path, mark] of marks) {
      const landing = book.latestOf(path)?.shown;
      if (worktrees.records.at(path) && (!landing || hasEnded(landing)))
        now.set(path, { ...mark, path, isQueued: false });
    }
    for (const path of this.waiters.keys()) if (!now.has(path)) void worktrees.checkouts.showVerdict(path, null);
    this.waiters = now;
    this.isDue = true;
    this.schedule();
  }

  close(): void {
    this.closed.abort();
    this.cancelTimer();
  }

  private schedule(): void {
    this.cancelTimer();
    if (this.isSweeping || this.waiters.size === 0 || this.closed.signal.aborted) return;
    this.cancelTimer = this.parts.services.clock.after(this.isDue ? SETTLE_MS : LOOK_MS, async () => {
      this.isSweeping = true;
      try {
        if (this.isDue || (await this.hasMoved())) await this.sweep();
      } catch (error) {
        // It gave way to a check that someone waits for.
        if ((error as Error).name === "AbortError") this.isDue = true;
        else logFault("waiting work could not be checked", error);
      }
      this.isSweeping = false;
      this.schedule();
    });
  }

  private async hasMoved(): Promise<boolean> {
    for (const [ask, answer] of this.seen) if ((await ask()) !== answer) return true;
    return false;
  }

  private async sweep(): Promise<void> {
    this.isDue = false;
    this.seen = [];
    for (const group of await this.groups()) {
      const [first, second] = group.entries;
      // The queue is about to check that one by itself.
      if (first && (second || !first.isQueued) && !this.isDue) await this.check(group, first).catch(orNothing);
    }
  }

  private async groups(): Promise<Group[]> {
    const { names, merger, checkouts } = this.parts.worktrees;
    const groups = new Map<string, Group>();
    const add = async (waiter: Waiter): Promise<void> => {
      const owned = names.owned(waiter.path);
      const { common } = owned.record;
      const { ref, tip } = await merger.targetOf(owned, waiter.into);
      let group = groups.get(`${common} ${ref}`);
      if (!group) {
        group = { ref, tip, entries: [] };
        groups.set(`${common} ${ref}`, group);
        this.seen.push([() => commitOf(Git.at(common).quiet(), ref).catch(orNothing), tip]);
      }
      if (group.entries.length >= MAX_CHECKED) return checkouts.showVerdict(waiter.path, null);
      const state = (): string => `${checkouts.lastFactsOf(waiter.path)?.revision} ${owned.agent?.state === "working"}`;
      this.seen.push([state, state()]);
      if (owned.agent?.state !== "working") group.entries.push({ ...waiter, work: await merger.snapshot(owned) });
    };
    for (const waiter of this.waiters.values()) await add(waiter).catch(orNothing);
    return [...groups.values()];
  }

  /** It leaves off between runs once what waits has changed. The next sweep recalls what was run. */
  private async check({ ref, tip, entries }: Group, { work: { record }, env, programs }: Entry): Promise<void> {
    const { worktrees, checker } = this.parts;
    const read = (): Promise<Site["project"]> =>
      projectOn(worktrees, { common: record.common, root: record.source }, ref, tip);
    const digest = async (): Promise<unknown> => (await read().catch(orNothing))?.digest;
    const trusted = await digest();
    this.seen.push([digest, trusted]);
    const isStale = async (): Promise<boolean> => this.isDue || (await digest()) !== trusted;
    const site: Site = {
      ...{ record, ref, tip, project: await read(), env: environmentFor(record.source, env, programs) },
      ...{ signal: this.closed.signal, purpose: "background" },
    };
    const show = async ({ path, work }: Entry, verdict: CheckVerdict | null): Promise<unknown> =>
      this.waiters.has(path) && worktrees.checkouts.showVerdict(path, verdict && { tree: work.tree, verdict });
    /** Null for a conflict, which the rows show already. */
    const tryAll = async (some: readonly Entry[]): Promise<Awaited<ReturnType<typeof checker.recall>> | null> => {
      const top = await stackAll(
        worktrees,
        tip,
        some.map(({ work }) => work),
      );
      return top.conflicts.length > 0 ? null : checker.recall(site, top);
    };

    const passing = new Map<Entry, string[]>();
    for (const entry of entries) {
      if (await isStale()) return;
      const outcome = await tryAll([entry]);
      if (outcome && faultOf(outcome) === null) passing.set(entry, []);
      else await show(entry, outcome && (await explain(this.parts, site, entry.work, outcome)).verdict);
    }
    const good = [...passing.keys()];
    const together = good.length > 2 ? await tryAll(good) : null;
    const pairs = good.flatMap((one, at) => good.slice(at + 1).map((other) => [one, other] as const));
    for (const [one, other] of together && faultOf(together) === null ? [] : pairs) {
      if (await isStale()) return;
      const outcome = await tryAll([one, other]);
      if (!outcome || faultOf(outcome) === null) continue;
      passing.get(one)?.push(other.name);
      passing.get(other)?.push(one.name);
    }
    // With no pair to blame, it takes three or more.
    const isCrowd =
      !!together && faultOf(together) !== null && [...passing.values()].every((names) => names.length === 0);
    for (const [entry, names] of passing) {
      const fails_with = isCrowd ? good.filter((other) => other !== entry).map(({ name }) => name) : names;
      const note = fails_with.length > 0 ? collisionNote(fails_with) + (isCrowd ? " together" : "") : "passes alone";
      await show(entry, { alone: true, fails_with, note });
    }
  }
}
