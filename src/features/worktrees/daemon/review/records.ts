// What is kept of each checkout's review. It belongs to the checkout, so it outlasts a hand-off and a forgotten agent.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Services } from "../../../../daemon/services.ts";
import { Collection } from "../../../../store/collection.ts";
import { hash } from "../../../../system/digest.ts";
import type { Anchor } from "../../model/anchor.ts";
import type { KeptComment, ReviewFacts } from "../../model/review.ts";

export interface StoredComment extends KeptComment {
  anchor?: Anchor | undefined;
  /** While it is queued: the id of its prompt. */
  prompt?: string | undefined;
}

/** A file as it was when last reviewed. */
export interface Reviewed {
  path: string;
  old_path: string | null;
  version: string;
  viewed: boolean;
  /** The commit that it was compared with, and its object there. */
  from: string;
  before: string;
  /** Its mode and object. Null if it was too large to read. */
  after: { mode: string; object: string } | null;
}

export interface ReviewRecord {
  root: string;
  revision: number;
  files: Reviewed[];
  comments: StoredComment[];
}

export class ReviewRecords {
  private readonly stored: Collection<ReviewRecord>;
  private readonly facts = new Map<string, ReviewFacts>();
  /** The checkouts that have queued comments. */
  private readonly awaited = new Set<string>();
  /** The prompts that are on their way to the queue. */
  private readonly inFlight = new Set<string>();

  constructor(
    private readonly services: Services,
    private readonly onChange: (root: string) => void,
  ) {
    this.stored = new Collection(services.db, "reviews");
    for (const record of this.stored.all()) this.note(record);
  }

  factsOf(root: string): ReviewFacts | undefined {
    return this.facts.get(root);
  }

  get(root: string): ReviewRecord {
    return this.stored.get(root) ?? { root, revision: 0, files: [], comments: [] };
  }

  /** Where git keeps the content of files that were reviewed while uncommitted. */
  objectsOf(root: string): string {
    return join(this.services.paths.stateDir, "reviews", hash(root, 16));
  }

  change(root: string, change: (record: ReviewRecord) => Partial<ReviewRecord>): void {
    const before = this.get(root);
    const record = { ...before, ...change(before), revision: before.revision + 1 };
    this.stored.putDurably(root, record);
    this.note(record);
    this.onChange(root);
  }

  remove(root: string): void {
    if (!this.facts.delete(root)) return;
    this.stored.remove(root);
    this.awaited.delete(root);
    rmSync(this.objectsOf(root), { recursive: true, force: true });
    this.onChange(root);
  }

  sending<T>(prompt: string, receipt: Promise<T>): Promise<T> {
    this.inFlight.add(prompt);
    return receipt.finally(() => {
      this.inFlight.delete(prompt);
      this.settle();
    });
  }

  /**
   * Gives each queued comment the fate of its prompt. A comment is stored as queued before its prompt is, so one whose
   * prompt is unknown was never sent.
   */
  settle(): void {
    const settled = (comment: StoredComment): StoredComment[] => {
      if (comment.prompt === undefined || this.inFlight.has(comment.prompt)) return [comment];
      const status = this.services.operations.store.get(comment.prompt)?.delivery?.status;
      if (status === "queued") return [comment];
      if (status === "accepted" || status === "observed") return [];
      return [{ ...comment, prompt: undefined, state: status === "unconfirmed" ? status : "unsent" }];
    };
    for (const root of this.awaited) {
      const before = this.get(root).comments;
      const comments = before.flatMap(settled);
      if (before.some((comment, index) => comment !== comments[index])) this.change(root, () => ({ comments }));
    }
  }

  private note({ root, revision, comments }: ReviewRecord): void {
    const unsent = comments.filter(({ state }) => state !== "queued").length;
    this.facts.set(root, { unsent, revision });
    if (unsent < comments.length) this.awaited.add(root);
    else this.awaited.delete(root);
  }
}
