import { basename, dirname } from "node:path";
import type { Call, HandlersOf } from "../../../daemon/feature.ts";
import { checkDirectory, inheritable } from "../../../daemon/lifecycle/launch-plan.ts";
import type { Services } from "../../../daemon/services.ts";
import { codeOf, messageOf, RadarError } from "../../../model/errors.ts";
import { withLineFeeds } from "../../../model/prompt.ts";
import { listing } from "../../../model/words.ts";
import { Git } from "../../../system/git/git.ts";
import { currentBranch, findRepository, type Repository } from "../../../system/git/repository.ts";
import { collectGarbage } from "../../../system/heap.ts";
import { shellQuote } from "../../../system/programs.ts";
import { LANDING } from "../../landing/api.ts";
import { WORKTREES } from "../../worktrees/api.ts";
import { statsOf } from "../model/stats.ts";
import { type BacklogRecord, hasEnded, type ItemRecord, type ItemState } from "../model/types.ts";
import type { Item } from "../protocol.ts";
import { checkAfter, checkKind, checkText, type Draft, namesIn, newItems } from "./drafts.ts";
import type { Engine } from "./engine.ts";

/** So that a list fits in one reply, however long a backlog has been in use. */
const MAX_LISTED_ENDED = 1000;
/** A reply with this many items leaves megabytes of garbage, which is collected once such replies have stopped. */
const LARGE = { items: 200, quietMs: 2000 };

const isAgent = ({ principal }: Call): boolean => principal.who().type === "agent";

function expectState({ name, state }: ItemRecord, allowed: readonly ItemState[], verb: string, way = ""): void {
  if (allowed.includes(state)) return;
  const now = state === "review" ? "in review" : state;
  throw new RadarError("item_state", `${name} is ${now}, so it cannot be ${verb}.${way && ` ${way}`}`);
}

export function backlogMethods(services: Services, engine: Engine): HandlersOf<"backlog"> {
  const { book, steps, starter, views } = engine;
  const { records } = services.use(WORKTREES);

  let cancelCollection = (): void => {};
  function briefs(items: readonly ItemRecord[]): Item[] {
    if (items.length >= LARGE.items) {
      cancelCollection();
      cancelCollection = services.clock.after(LARGE.quietMs, collectGarbage);
    }
    return items.map((item) => views.brief(item));
  }

  /** Null outside one. From a worktree of Radar's, it is the checkout that this was made from. */
  async function repositoryAt(cwd: string | undefined): Promise<Repository | null> {
    if (cwd === undefined) return null;
    checkDirectory(cwd);
    const found = await findRepository(Git.at(cwd)).catch((error) =>
      codeOf(error) === "not_a_repository" ? null : Promise.reject(error),
    );
    const source = found && records.at(found.root)?.source;
    return source && source !== found.root ? repositoryAt(source) : found;
  }

  /** A new one is not stored yet. `root` is the checkout that the caller is in. */
  async function backlogAt(cwd: string | undefined): Promise<{ backlog: BacklogRecord; root: string }> {
    const repository = await repositoryAt(cwd);
    const [only, ...others] = book.backlogs.values();
    if (!repository && only && others.length === 0) return { backlog: only, root: only.root };
    if (!repository)
      throw new RadarError(
        "not_a_repository",
        "A backlog belongs to a git repository. Go to one, or name it with --cwd.",
      );
    const { common, root, name } = repository;
    const home = basename(common) === ".git" ? dirname(common) : root;
    const fresh = { started: false, land: false, ref: null, path: null, startedAt: null, failuresInARow: 0 };
    return { backlog: book.backlogs.get(common) ?? { common, root: home, name, ...fresh }, root };
  }

  async function inScope(cwd: string | undefined): Promise<BacklogRecord[]> {
    const repository = await repositoryAt(cwd);
    return [...book.backlogs.values()].filter(({ common }) => common === (repository?.common ?? common));
  }

  /** What its user had better know now than in the morning. */
  async function warnings(backlog: BacklogRecord, root: string): Promise<string[]> {
    const ref = backlog.started ? backlog.ref : await currentBranch(Git.at(root));
    const problem =
      ref &&
      (await services
        .use(LANDING)
        .projectOf(backlog, ref)
        .then(() => null, messageOf));
    return problem ? [`Nothing can start yet. ${problem}`] : [];
  }

  function add(call: Call, found: BacklogRecord, drafts: readonly Draft[], issue: ItemRecord["issue"]): ItemRecord[] {
    const { common } = found;
    const addedBy = isAgent(call) ? (call.principal.who().name ?? "an agent") : null;
    const source = issue ? "issue" : addedBy ? "agent" : "person";
    const items = newItems(book, drafts, { common, source, addedBy, issue }, (name) => services.fleet.isTaken(name));
    if (!book.backlogs.has(common)) book.saveBacklog(found);
    book.save(items);
    return items;
  }

  const operate = <T>(call: Call, name: string | null, act: () => Promise<T>): Promise<T> =>
    services.operations.run(call, { name, agentId: null }, act);

  function change(
    call: Call,
    name: string,
    act: (item: ItemRecord) => Promise<unknown> | unknown,
  ): Promise<{ item: Item; notes: string[] }> {
    return operate(call, name, () => {
      const item = book.find(name);
      return engine.change(item, async () => {
        const earlier = item.work;
        await act(item);
        const isLeft = !book.has(item) || item.state === "cancelled" || item.work !== earlier;
        const kept =
          isLeft && earlier?.worktree && records.at(earlier.worktree)?.group === earlier.run && earlier.worktree;
        const notes = kept
          ? [`Its work is kept in a worktree. To give that up: radar worktree remove ${shellQuote(kept)} --force`]
          : [];
        return { item: views.whole(item), notes };
      });
    });
  }

  /** Stops all that works on it, and clears away what holds no work. */
  async function cancel(item: ItemRecord, reason: string): Promise<void> {
    await steps.withdraw(item);
    expectState(item, ["queued", "running", "review", "failed", "cancelled"], "cancelled");
    if (item.work) item.work.owed = "clear";
    steps.become(item, "cancelled", reason, reason);
    await steps.settle(item);
  }

  return {
    "radar.backlog.list": async ({ cwd }) => {
      const backlogs = await inScope(cwd);
      const items = backlogs.flatMap(({ common }) => book.itemsOf(common));
      const old = new Set(
        items
          .filter(({ state }) => hasEnded(state))
          .sort((a, b) => b.since - a.since)
          .slice(MAX_LISTED_ENDED),
      );
      return {
        items: briefs(items.filter((item) => !old.has(item))),
        backlogs: backlogs.map((backlog) => engine.viewOf(backlog)),
      };
    },
    "radar.backlog.get": ({ name }) => ({ item: views.whole(book.find(name)) }),
    "radar.backlog.stats": async ({ cwd }) => {
      const commons = (await inScope(cwd)).map(({ common }) => common);
      return { stats: statsOf([...book.tallies.values()].filter(({ common }) => commons.includes(common))) };
    },

    "radar.backlog.add": ({ cwd, issue = null, ...draft }, call) =>
      operate(call, draft.name ?? null, async () => {
        const { backlog, root } = await backlogAt(cwd);
        const notes = await warnings(backlog, root);
        const twin =
          issue &&
          book
            .itemsOf(backlog.common)
            .find((one) => one.issue?.url === issue.url && one.issue.number === issue.number && !hasEnded(one.state));
        if (twin)
          throw new RadarError("name_taken", `Issue #${issue.number} is in the backlog already, as ${twin.name}.`);
        return { item: views.whole(add(call, backlog, [draft], issue)[0] as ItemRecord), notes };
      }),
    "radar.backlog.import": ({ cwd, items: drafts }, call) =>
      operate(call, null, async () => {
        const { backlog, root } = await backlogAt(cwd);
        const notes = await warnings(backlog, root);
        const names = new Map(book.itemsOf(backlog.common).map(({ text, name }) => [text, name]));
        const twinOf = ({ text }: Draft): string | undefined => names.get(withLineFeeds(text).trim());
        const items = add(
          call,
          backlog,
          drafts.filter((draft) => !twinOf(draft)),
          null,
        );
        return {
          items: briefs(items),
          skipped: drafts.flatMap((draft) => twinOf(draft) ?? []),
          notes,
        };
      }),
    "radar.backlog.edit": ({ name, text, after, agent }, call) =>
      change(call, name, (item) => {
        expectState(
          item,
          ["queued", "failed", "cancelled"],
          "edited",
          item.state === "review" ? `Send it back to its agent: radar backlog comment ${item.name} TEXT` : "",
        );
        const edited = {
          text: text === undefined ? item.text : checkText(text),
          after: after ? namesIn(after) : item.after,
          kind: agent === undefined ? item.kind : agent && checkKind(agent),
        };
        checkAfter(book, [{ ...item, ...edited }]);
        engine.noteHand(call, item);
        book.save([Object.assign(item, edited)]);
      }),
    "radar.backlog.move": ({ name, to, before, behind }, call) =>
      change(call, name, (item) => {
        if ([to, before, behind].filter((place) => place !== undefined).length !== 1)
          throw new RadarError("usage", "Say where to: a position, --before NAME or --behind NAME.");
        expectState(item, ["queued"], "moved");
        const others = book.itemsOf(item.common).filter((one) => one !== item);
        const beside =
          to === undefined
            ? book.find(before ?? behind ?? "")
            : others.filter(({ state }) => state === "queued")[to - 1];
        if (beside === item) return;
        if (beside && beside.common !== item.common)
          throw new RadarError("usage", `${beside.name} is an item of another repository.`);
        others.splice(beside ? others.indexOf(beside) + (behind === undefined ? 0 : 1) : others.length, 0, item);
        const moved = others.filter((one, index) => one.order !== index + 1);
        for (const [index, one] of others.entries()) one.order = index + 1;
        book.save(moved);
      }),
    "radar.backlog.remove": ({ name }, call) =>
      change(call, name, async (item) => {
        const followers = (): ItemRecord[] =>
          book.itemsOf(item.common).filter(({ after }) => after.includes(item.name));
        const refuseFollowed = (): void => {
          const waiting = followers().flatMap((one) => (one.state === "queued" ? one.name : []));
          if (item.state !== "landed" && waiting.length > 0)
            throw new RadarError(
              "bad_after",
              `${listing(waiting)} would wait for ${item.name} for ever. First remove those, or edit their --after.`,
            );
        };
        refuseFollowed();
        if (item.state !== "landed" && item.work) await cancel(item, "removed");
        refuseFollowed();
        book.save(
          followers().map((one) => Object.assign(one, { after: one.after.filter((other) => other !== item.name) })),
        );
        book.remove(item);
        for (const run of item.runs)
          await services.call("radar.run.forget", { run }, { principal: call.principal }).catch(() => {});
      }),
    "radar.backlog.retry": ({ name }, call) =>
      change(call, name, async (item) => {
        expectState(item, ["failed", "cancelled"], "retried");
        engine.noteHand(call, item);
        if (item.work) item.work.owed = "clear";
        await steps.settle(item);
        item.work = undefined;
        book.saveBacklog(Object.assign(book.backlogOf(item), { failuresInARow: 0 }));
        steps.become(item, "queued", "queued again");
      }),
    "radar.backlog.reject": ({ name, reason }, call) =>
      change(
        call,
        name,
        (item) => item.state === "cancelled" || cancel(item, reason ? `rejected: ${reason}` : "rejected"),
      ),
    "radar.backlog.comment": ({ name, text }, call) =>
      change(call, name, async (item) => {
        const { work } = item;
        expectState(item, ["review", "failed"], "sent round again", item.state === "queued" ? "Edit it instead." : "");
        if (!work || !steps.agentOf(item) || !records.at(work.worktree ?? ""))
          throw new RadarError(
            "no_agent",
            `The agent or the worktree of ${item.name} is gone. Reject it, edit it, and retry it.`,
          );
        const prompt = `Your work was reviewed, with these comments:\n\n${checkText(text)}\n\nAct on them. The checks run again when your turn ends.`;
        engine.noteHand(call, item);
        work.setback = null;
        await steps.sendRound(item, work, "sent back with comments", prompt);
      }),

    "radar.backlog.start": ({ cwd, land = false, env }, call) =>
      operate(call, null, async () => {
        if (land && isAgent(call))
          throw new RadarError("not_permitted", "Only a person can have work land without a review. Tell the user.");
        const { backlog: found, root } = await backlogAt(cwd);
        // A device has no checkout of its own, so the backlog stays on its branch.
        const ref = (!env && found.ref) || (await currentBranch(Git.at(root)));
        if (!ref)
          throw new RadarError("detached", `${root} is on no branch, so work has nowhere to land. Check one out.`);
        const project = await services.use(LANDING).projectOf(found, ref);
        // The checks are run with these, so an agent's do not replace a person's.
        const isKept = !env || (isAgent(call) && found.path !== null);
        const variables = isKept ? await starter.environmentOf(found) : inheritable(env);
        const { usable, problem } = starter.choicesFor(null, project, variables, found.root);
        if (usable.length === 0) throw new RadarError("no_such_program", `The backlog has no agent to run. ${problem}`);

        const backlog = book.backlogs.get(found.common) ?? found;
        const isSpent = (starter.spentBy(backlog, 0) ?? Infinity) >= (project.backlog.budget ?? Infinity);
        const beginsAnew = backlog.startedAt === null || (!isAgent(call) && (!backlog.started || isSpent));
        Object.assign(starter.outlookOf(backlog), { env: variables, project });
        Object.assign(backlog, { started: true, land, ref, path: variables.PATH ?? null, failuresInARow: 0 });
        if (beginsAnew) starter.countAnew(backlog);
        book.saveBacklog(backlog);
        starter.fund(backlog, project);
        for (const item of book.itemsOf(backlog.common).filter(({ state }) => /^(review|landing)$/.test(state))) {
          if (land && item.work?.setback) {
            item.work.setback = null;
            book.save([item]);
          }
          engine.touch(item);
        }
        await engine.pass(backlog);
        const notes =
          project.backlog.agents.length > 0
            ? []
            : [`Items run on ${usable[0]?.kind}. To choose, set agent under [backlog] in .radar.toml.`];
        return { backlog: engine.viewOf(backlog), notes };
      }),
    "radar.backlog.pause": ({ cwd }, call) =>
      operate(call, null, async () => {
        const { backlog } = await backlogAt(cwd);
        book.saveBacklog(Object.assign(backlog, { started: false, land: false }));
        for (const item of book.itemsOf(backlog.common))
          if (item.state === "landing") await engine.change(item, () => {});
        return { backlog: engine.viewOf(backlog), notes: [] };
      }),
  };
}
