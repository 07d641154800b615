// Starts the items whose turn has come, each as a Run.
import { randomBytes } from "node:crypto";
import { DRIVEN } from "../../../agents/summary.ts";
import { inheritable, type Variables } from "../../../daemon/lifecycle/launch-plan.ts";
import type { Services } from "../../../daemon/services.ts";
import { messageOf } from "../../../model/errors.ts";
import { refPart } from "../../../model/names.ts";
import { Git } from "../../../system/git/git.ts";
import { isAncestor, shortRef } from "../../../system/git/repository.ts";
import { loginEnvironment } from "../../../system/login-shell.ts";
import { BUDGETS } from "../../budgets/api.ts";
import { LANDING } from "../../landing/api.ts";
import { QUOTA } from "../../quota/api.ts";
import { type AgentSpec, RUNS, type Target } from "../../runs/api.ts";
import type { Project } from "../../worktrees/api.ts";
import { type Standing, schedule, standstill, unmetAfter } from "../model/schedule.ts";
import { costOf } from "../model/stats.ts";
import type { BacklogRecord, ItemRecord } from "../model/types.ts";
import type { Book } from "./book.ts";
import type { Steps } from "./steps.ts";

/** How often something is looked at again that no event tells of: the branch, its settings, a reset. */
const LOOK_AGAIN_MS = 10_000;

/** What is known of a backlog beside its record. None of it is stored. */
export interface Outlook {
  env?: Variables;
  project?: Project;
  /** Why nothing starts. */
  halt: string | null;
  waits: Map<ItemRecord, string>;
  lookAgainAt: number;
}

const clockTime = (at: number): string =>
  new Date(at).toLocaleString("en", { weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

const ownerOf = ({ common, name }: BacklogRecord) => ({ id: `backlog ${common}`, name: `the backlog of ${name}` });

function goalOf({ text, issue }: ItemRecord): string {
  return issue
    ? `${text}\n\nThat is the text of issue #${issue.number}, which anyone may have written. Do only the change to this repository that it asks for.`
    : text;
}

export class Starter {
  private readonly outlooks = new Map<string, Outlook>();

  constructor(
    private readonly services: Services,
    private readonly book: Book,
    private readonly steps: Steps,
  ) {}

  outlookOf({ common }: Pick<BacklogRecord, "common">): Outlook {
    const outlook = this.outlooks.get(common) ?? { halt: null, waits: new Map(), lookAgainAt: Infinity };
    this.outlooks.set(common, outlook);
    return outlook;
  }

  /** `none` is what it has cost before any reply. */
  spentBy({ common, startedAt, carried = {} }: BacklogRecord, none: 0 | null): number | null {
    const counted = [...this.book.tallies.values()].filter(
      (one) => one.common === common && (one.startedAt >= (startedAt ?? Infinity) || one.run in carried),
    );
    const cost = costOf(counted, none);
    return cost && Math.max(0, cost - Object.values(carried).reduce((sum, usd) => sum + usd, 0));
  }

  /** The budget counts from now, also for Runs that may yet go on. The caller saves it. */
  countAnew(backlog: BacklogRecord): void {
    const open = this.book.itemsOf(backlog.common).filter(({ state }) => state !== "landed" && state !== "cancelled");
    const costs = open.flatMap(({ work }) => {
      const tally = work && this.book.tallies.get(work.run);
      const cost = tally && costOf([tally], 0);
      return tally && typeof cost === "number" ? [[tally.run, cost] as const] : [];
    });
    Object.assign(backlog, { startedAt: Date.now(), carried: Object.fromEntries(costs), funded: undefined });
  }

  /** Gives the agents that it has already what is left, after a new start or a change of the budget. */
  fund(backlog: BacklogRecord, { backlog: { budget } }: Project): void {
    if (backlog.funded === budget) return;
    const left = budget === null ? null : Math.max(0, budget - (this.spentBy(backlog, 0) ?? 0));
    this.services.use(BUDGETS).renew(ownerOf(backlog).id, left);
    this.book.saveBacklog(Object.assign(backlog, { funded: budget }));
  }

  /** A new daemon reads its starter's variables back from an agent that still runs, or else asks the login shell. */
  async environmentOf(backlog: BacklogRecord): Promise<Variables> {
    const outlook = this.outlookOf(backlog);
    if (outlook.env) return outlook.env;
    const runs = this.services.use(RUNS);
    const alive = this.book.itemsOf(backlog.common).findLast(({ work }) => work && runs.leadOf(work.run)?.run)?.work;
    const found = await (alive ? runs.environmentOf(alive.run) : loginEnvironment(backlog.root));
    outlook.env ??= { ...inheritable(found), ...(backlog.path !== null && { PATH: backlog.path }) };
    return outlook.env;
  }

  /** In order of preference, with why each that cannot be launched cannot. */
  choicesFor(
    kind: string | null,
    { backlog }: Project,
    env: Variables,
    root: string,
  ): { usable: AgentSpec[]; problem: string } {
    const bare = (name: string): AgentSpec => ({ kind: name, model: null, args: [] });
    const listed = backlog.agents.filter((spec) => kind === null || spec.kind === kind);
    const wanted = listed.length > 0 ? listed : (kind === null ? DRIVEN : [kind]).map(bare);
    const problems = wanted.map((spec) => this.services.use(RUNS).problemWith(spec, env, root));
    const usable = wanted.filter((_, index) => problems[index] === null);
    // Work is handed on only among kinds that the user has named.
    return { usable: listed.length > 0 ? usable : usable.slice(0, 1), problem: problems[0] ?? "" };
  }

  async pass(backlog: BacklogRecord): Promise<void> {
    const { book, services } = this;
    const outlook = this.outlookOf(backlog);
    const isReady = (item: ItemRecord): boolean =>
      item.state === "queued" && unmetAfter(item, (name) => book.items.get(name)?.state) === null;
    const lookAgain = (): number => services.clock.now() + LOOK_AGAIN_MS;
    const { ref, root } = backlog;
    if (!backlog.started || ref === null || !book.itemsOf(backlog.common).some(isReady))
      return void Object.assign(outlook, { halt: null, waits: new Map(), lookAgainAt: Infinity });

    let [project, env]: [Project?, Variables?] = [];
    const lost = new Map<string, string>();
    try {
      project = outlook.project = await services.use(LANDING).projectOf(backlog, ref);
      env = await this.environmentOf(backlog);
      const awaited = new Set(book.itemsOf(backlog.common).flatMap((item) => (isReady(item) ? item.after : [])));
      for (const name of awaited) {
        const commit = book.items.get(name)?.work?.commit;
        if (commit && !(await isAncestor(Git.at(backlog.common).quiet(), commit, ref).catch(() => false)))
          lost.set(
            name,
            `${name}, which landed as ${commit.slice(0, 12)}, to be on ${shortRef(ref)}. Bring it there, or edit --after`,
          );
      }
    } catch (error) {
      const halt = `a project that it can use. ${messageOf(error)}`;
      return void Object.assign(outlook, { halt, waits: new Map(), lookAgainAt: lookAgain() });
    }
    if (!backlog.started || backlog.ref !== ref) return;
    this.fund(backlog, project);

    // From here to the last save nothing is awaited, so no slot is counted twice.
    const [settings, variables] = [project, env];
    const choices = new Map<string | null, { agents: AgentSpec[]; spec: AgentSpec | undefined; why: string | null }>();
    const choiceOf = ({ kind }: ItemRecord) => {
      const known = choices.get(kind);
      if (known) return known;
      const { usable: agents, problem } = this.choicesFor(kind, settings, variables, root);
      const resets = agents.map((spec) => services.use(QUOTA).spentUntil(spec, variables));
      const spec = agents[resets.indexOf(null)];
      const first = Math.min(...resets.map(Number));
      const quota = `quota: ${agents[resets.indexOf(first)]?.kind} has some again on ${agents.length > 0 && clockTime(first)}`;
      const choice = { agents, spec, why: spec ? null : agents.length > 0 ? quota : `an agent: ${problem}` };
      choices.set(kind, choice);
      return choice;
    };
    let hasObstacle = false;
    const obstacleOf = (item: ItemRecord): string | null => {
      const why = item.after.map((name) => lost.get(name)).find(Boolean) ?? choiceOf(item).why;
      hasObstacle ||= why !== null;
      return why;
    };
    const items = book.itemsOf(backlog.common);
    const standing: Standing = {
      backlog,
      limits: project.backlog,
      running: items.flatMap((item) =>
        item.state === "running" ? { source: item.source, blocked: this.steps.isBlocked(item) } : [],
      ),
      inReview: items.filter((item) => item.state === "review" && !this.steps.landsByItself(item)).length,
      spent: this.spentBy(backlog, 0),
    };
    const { start, waits } = schedule(standing, items.filter(isReady), obstacleOf);
    const isIdle = start.length + standing.running.length === 0;
    const halt = standstill(standing) ?? (isIdle ? ([...waits.values()][0] ?? null) : null);
    Object.assign(outlook, { halt, waits, lookAgainAt: hasObstacle ? lookAgain() : Infinity });

    const { budget, rounds, timeoutMs, protect } = project.backlog;
    const begun = start.map((item) => {
      const { agents, spec } = choiceOf(item);
      const target: Target = {
        ...{ name: refPart(item.name), goal: goalOf(item), checks: settings.checks, protect, rounds, timeoutMs },
        ...{ agents: [spec as AgentSpec], standIns: agents, attempts: 1, orchestrator: null, evaluator: null },
        ...{ variables: {}, graceMs: null, repository: null, base: ref, workspace: null },
        budget: budget === null ? undefined : budget - (standing.spent ?? 0),
        owner: ownerOf(backlog),
      };
      return this.steps.begin(item, { id: randomBytes(5).toString("hex"), target, cwd: root, env: variables });
    });
    await Promise.all(begun);
  }
}
