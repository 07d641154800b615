// Compares the index with the transcripts that there are now, by their sizes and times alone.

import type { Listed } from "../../../agents/kind.ts";
import { kindNamed } from "../../../agents/kinds.ts";
import { messageOf } from "../../../model/errors.ts";
import type { Home } from "../api.ts";
import { homeKey } from "../homes.ts";
import type { Index } from "./database.ts";

export interface Source {
  listed: Listed;
  home: Home;
}

export interface Survey {
  total: number;
  /** New or changed, the latest last. */
  stale: Source[];
  /** The keys of those that have gone, and of those that are only in another caller's homes. */
  gone: string[];
  hidden: string[];
  /** One for each transcript, or whole home, that could not be read. */
  problems: string[];
  isFirst: boolean;
}

export function survey(index: Index, homes: readonly Home[]): Survey {
  // Read first: what another process indexes during the listing must not seem to have gone.
  const rows = index.json<[string, string][]>("SELECT json_group_array(json_array(key, version)) FROM sources");
  const unlisted = new Map(rows);
  const found: Survey = { total: 0, stale: [], gone: [], hidden: [], problems: [], isFirst: rows.length === 0 };
  const keys = new Set<string>();
  /** By home. Null for one that cannot be listed, whose transcripts may well be there. */
  const listings = new Map<string, Set<string> | null>();
  const list = ({ kind, env }: Home): Listed[] => kindNamed(kind).transcripts?.list(env) ?? [];

  for (const home of homes) {
    try {
      for (const listed of list(home)) {
        if (keys.has(listed.key)) continue;
        keys.add(listed.key);
        if (unlisted.get(listed.key) !== listed.version) found.stale.push({ listed, home });
        unlisted.delete(listed.key);
      }
      listings.set(homeKey(home), keys);
    } catch (error) {
      listings.set(homeKey(home), null);
      if (!found.problems.includes(messageOf(error))) found.problems.push(messageOf(error));
    }
  }

  const sql =
    "SELECT json_group_array(json_array(key, home)) FROM sources WHERE key IN (SELECT value FROM json_each(?))";
  const missing = unlisted.size > 0 ? index.json<[string, string][]>(sql, JSON.stringify([...unlisted.keys()])) : [];
  for (const [key, home] of missing) {
    try {
      if (!listings.has(home)) listings.set(home, new Set(list(JSON.parse(home)).map((listed) => listed.key)));
    } catch {
      listings.set(home, new Set());
    }
    const listing = listings.get(home);
    if (listing) (listing.has(key) ? found.hidden : found.gone).push(key);
  }
  found.stale.sort((a, b) => a.listed.updatedAt - b.listed.updatedAt);
  return { ...found, total: keys.size };
}
