// Runs a project's set-up and checks on one commit, in a scratch checkout.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { logFault } from "../../../daemon/log.ts";
import { Lanes } from "../../../daemon/operations/lanes.ts";
import { runChecks } from "../../../system/checks/run.ts";
import type { Clock } from "../../../system/clock.ts";
import { hash } from "../../../system/digest.ts";
import { listFolder } from "../../../system/files.ts";
import type { Env } from "../../../system/paths.ts";
import type { Project, WorktreeRecord, Worktrees } from "../../worktrees/api.ts";
import { faultOf, type Outcome } from "../model/words.ts";
import { ScratchCheckout } from "./scratch-checkout.ts";

const UNUSED_MS = 24 * 3600_000;
const MAX_REMEMBERED = 500;

/** All about a run of the checks but the commit. */
export interface Site {
  /** Any of the worktrees whose work is checked. */
  record: WorktreeRecord;
  ref: string;
  tip: string;
  project: Project;
  env(): Promise<Env>;
  signal: AbortSignal;
  /** The queue has a checkout of its own, so that nothing holds it up. `background` gives way to `trial`, in the other. */
  purpose: "landing" | "trial" | "background";
}

export interface Subject {
  commit: string;
  tree: string;
}

export class Checker {
  private readonly lanes = new Lanes();
  private readonly background = new Map<string, AbortController>();
  private readonly remembered = new Map<string, Outcome>();
  private cancelTidy = (): void => {};

  constructor(
    private readonly worktrees: Worktrees,
    private readonly folder: string,
    private readonly clock: Clock,
  ) {}

  tidy(): void {
    for (const name of listFolder(this.folder))
      this.lanes
        .run(name, () => ScratchCheckout.tidy(this.folder, name, UNUSED_MS))
        .catch((error) => logFault("a scratch checkout could not be removed", error));
    this.tidyLater();
  }

  close(): void {
    this.cancelTidy();
  }

  /** Always runs them. */
  async run(site: Site, subject: Subject): Promise<Outcome> {
    const name = `${site.purpose === "landing" ? "landing" : "trial"}-${hash(site.record.common, 8)}`;
    const givesWay = new AbortController();
    this.background.get(name)?.abort();
    if (site.purpose === "background") this.background.set(name, givesWay);
    // Not AbortSignal.any, which leaks on a signal that lasts in Node 20.
    const stop = (): void => givesWay.abort();
    site.signal.addEventListener("abort", stop);
    try {
      site.signal.throwIfAborted();
      const outcome = await this.lanes.run(name, () => this.runIn(name, { ...site, signal: givesWay.signal }, subject));
      const evidence = outcome.evidence.map((one) => ({ ...one, output: "" }));
      this.remembered.set(keyOf(site, subject), { ...outcome, evidence });
      for (const key of [...this.remembered.keys()].slice(0, -MAX_REMEMBERED)) this.remembered.delete(key);
      return outcome;
    } finally {
      site.signal.removeEventListener("abort", stop);
      this.tidyLater();
    }
  }

  /**
   * The last outcome on this tree, without its output, or else a new one. It only ever explains, and never lets work land.
   * A failure is run again when someone waits for it, since its cause may lie outside the tree.
   */
  async recall(site: Site, subject: Subject): Promise<Outcome> {
    const known = this.remembered.get(keyOf(site, subject));
    return known && (site.purpose === "background" || faultOf(known) === null) ? known : this.run(site, subject);
  }

  private tidyLater(): void {
    this.cancelTidy();
    if (listFolder(this.folder).length > 0) this.cancelTidy = this.clock.after(UNUSED_MS, () => this.tidy());
  }

  private async runIn(name: string, site: Site, { commit, tree }: Subject): Promise<Outcome> {
    const { record, project, signal } = site;
    const { common, source } = record;
    signal.throwIfAborted();
    const env = await site.env();
    const checkout = new ScratchCheckout(this.folder, name, common);
    const { path } = checkout;
    try {
      await this.worktrees.lanes.run(common, () => checkout.register(commit));
      const changed = await checkout.fill(commit, env);
      const outside = ["node_modules/", ".venv/"].filter((one) => existsSync(join(record.path, one)));
      const place = { path, source, common, baseCommit: commit };
      const { result, setupFailure = null } = await this.worktrees.setup.during(
        place,
        project,
        { env, signal, outside },
        async (variables) => ({
          evidence: await runChecks(project.checks, { cwd: path, tree, env: variables, signal }),
          rewritten: (await changed()).slice(0, 50),
        }),
      );
      return { evidence: [], rewritten: [], ...result, setupFailure };
    } finally {
      await checkout.close();
    }
  }
}

const keyOf = ({ record, project }: Site, { tree }: Subject): string => `${record.common} ${project.digest} ${tree}`;
