// Worktrees in which no agent is left. They are a section of the snapshot, and never among its agents.

import { basename } from "node:path";
import * as z from "zod/mini";
import { iso } from "../../../daemon/fleet/handles.ts";
import type { Services } from "../../../daemon/services.ts";
import { checkShape } from "../../../protocol/check.ts";
import { HOSTS } from "../../hosts/api.ts";
import type { WorktreeRecord } from "../model/types.ts";
import type { VacantWorktree } from "../protocol.ts";
import type { Parts } from "./methods.ts";

const MAX_PER_HOST = 200;

/** What another machine lists as its own. Anything of another shape is left out. */
function takenFrom(host: string, section: unknown): VacantWorktree[] {
  const [text, flag] = [z.string().check(z.maxLength(4096)), z.boolean()];
  const [word, count, files] = [z.nullable(text), z.nullable(z.number()), z.array(text)];
  const there = z.pipe(
    text,
    z.transform((name) => `${host}/${name}`),
  );
  const collision = z.object({ agent: there, files, count: z.number(), conflict: z.nullable(flag), conflicts: files });
  const git = z.object({
    ...{ root: text, branch: word, base: word, revision: word, source: word, merged: word, problem: word },
    ...{ added: count, removed: count, files: count, uncommitted: count },
    ...{ worktree: there, missing: flag, collisions: z.array(collision), base_conflicts: files },
    checks: z.exactOptional(z.object({ alone: z.nullable(flag), fails_with: z.array(there), note: text })),
  });
  const shape = z.object({
    ...{ id: there, name: there, host: z.literal("local"), server: text, workspace: text },
    ...{ title: word, created_at: z.iso.datetime(), git },
    review: z.exactOptional(z.object({ unsent: z.number(), revision: z.number() })),
  });
  return (Array.isArray(section) ? section : [])
    .flatMap((one) => checkShape(shape, one).data ?? [])
    .slice(0, MAX_PER_HOST)
    .map((one) => ({ ...one, host }));
}

export function listVacantWorktrees(
  services: Services,
  { records, checkouts, names }: Parts,
  reviewOf: (root: string) => VacantWorktree["review"] | null,
): { start(): void; refresh(): void } {
  const { fleet, rows, observer } = services;
  // One that is being made has no agent yet either, so a worktree comes here only as its last agent goes.
  const vacant = new Set<WorktreeRecord>();
  const remote = new Map<string, VacantWorktree[]>();
  let isListed = false;

  function view(record: WorktreeRecord): VacantWorktree[] {
    const { path, source, workspace = basename(source), title = null, createdAt } = record;
    const git = checkouts.lastFactsOf(path);
    const review = reviewOf(path);
    const place = { host: "local", server: observer.servers.own.mux.name, workspace, ...(review && { review }) };
    return git ? [{ id: path, name: names.nameOf(record, []), ...place, title, created_at: iso(createdAt), git }] : [];
  }

  function publish(): void {
    const all = [...[...vacant].flatMap(view), ...[...remote.values()].flat()];
    if (isListed || all.length > 0) rows.setSection("vacant_worktrees", all);
    isListed = all.length > 0;
  }

  function look(among: readonly WorktreeRecord[]): void {
    const occupants = names.occupants();
    const found = among.filter((record) => occupants.get(record)?.length === 0);
    for (const record of found) vacant.add(record);
    publish();
    void checkouts.factsOf(found.map(({ path }) => path));
  }

  services.use(HOSTS).onSections((host, sections) => {
    if (!sections) remote.delete(host);
    else if (sections.vacant_worktrees) remote.set(host, takenFrom(host, sections.vacant_worktrees));
    publish();
  });

  const refresh = (): void => void (vacant.size > 0 && publish());
  return {
    refresh,
    start() {
      checkouts.onFacts = refresh;
      records.on("changed", () => {
        for (const record of vacant) if (records.at(record.path) !== record) vacant.delete(record);
        publish();
      });
      fleet.follow(
        ({ cwd }) => {
          const record = vacant.size > 0 && records.around(cwd);
          if (record && vacant.delete(record)) publish();
        },
        (agent) => {
          const record = names.worktreeOf(agent);
          // Not at once: a finish removes the worktree straight after its agent.
          if (record) setImmediate(() => look([record]));
        },
      );
      if (records.all().length > 0) look(records.all());
    },
  };
}
