// The backlogs of other machines, as each counts its own. Their items are asked for only by whoever looks.

import * as z from "zod/mini";
import type { Services } from "../../../daemon/services.ts";
import { checkShape } from "../../../protocol/check.ts";
import { HOSTS } from "../../hosts/api.ts";
import { ITEM_STATES } from "../model/types.ts";
import type { Backlog } from "../protocol.ts";

const MAX_PER_HOST = 200;

/** Anything of another shape is left out. */
function takenFrom(host: string, section: unknown): Backlog[] {
  if (!Array.isArray(section) || section.length === 0) return [];
  const text = z.string().check(z.maxLength(8192));
  const [word, amount] = [z.nullable(text), z.nullable(z.number())];
  const shape = z.object({
    ...{ repository: text, name: text, state: z.enum(["started", "paused"]), land: z.boolean(), branch: word },
    ...{ waits_for: word, spent_usd: amount, budget_usd: amount, revision: z.number() },
    counts: z.record(z.enum(ITEM_STATES), z.number()),
  });
  return section
    .slice(0, MAX_PER_HOST)
    .flatMap((one) => checkShape(shape, one).data ?? [])
    .map((one) => ({ ...one, repository: `${host}/${one.repository}`, name: `${host}/${one.name}` }));
}

export function listRemoteBacklogs({ use, rows }: Services): void {
  use(HOSTS).gather("backlogs", takenFrom, (all) => rows.setSection("remote_backlogs", all));
}
