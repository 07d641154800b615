// Answers a question from the index.

import { realpathSync } from "node:fs";
import { attempt } from "../../../model/values.ts";
import { excerpt, fold, locate, queryFor, type Range, termsOf } from "../model/search.ts";
import { type Passage, readChunk } from "./chunks.ts";
import type { Index } from "./database.ts";
import type { Survey } from "./survey.ts";
import type { History, Match, PastConversation, Question, Unreadable } from "./types.ts";

type Row = [
  root: string,
  id: string,
  kind: string,
  title: string,
  cwd: string | null,
  updatedAt: number,
  source: number,
];
/** By root, the ids of chunks. A subagent's are negative. */
type Chunks = Record<string, number[] | undefined>;
type Found = { row: Row; matches: Match[]; rank: number };

const MAX_MATCHES = 3;
const MAX_PROBLEMS = 5;
const EXCERPT = { line: 200, preview: 700 };
/** The first value of each query is the keys to leave out. */
const SHOWN = "key NOT IN (SELECT value FROM json_each(?1))";

const isoTime = (at: number | null): string | null => (at === null ? null : attempt(() => new Date(at).toISOString()));

/** The latest first. A conversation that moved can have left a copy behind. */
function rowsFor(index: Index, hidden: string, { cwd, kind, since }: Question, roots: string[] | null): Row[] {
  const folders = cwd === undefined ? [] : [cwd, attempt(() => realpathSync(cwd)) ?? cwd];
  const [given = null, real = null] = folders.map((folder) => `${folder.replace(/\/$/, "")}/`);
  const rows = index.json<Row[]>(
    `SELECT json_group_array(json_array(root, id, kind, title, cwd, latest, number)) FROM (
      SELECT *, max(updated_at) AS latest FROM sources WHERE ${SHOWN} AND NOT is_subagent AND title IS NOT NULL
        AND (?2 IS NULL OR kind = ?2) AND (?3 IS NULL OR updated_at >= ?3)
        AND (?4 IS NULL OR instr(cwd || '/', ?4) = 1 OR instr(cwd || '/', ?5) = 1)
        AND ${roots ? "root IN (SELECT value FROM json_each(?6))" : "?6 IS NULL"} GROUP BY root)`,
    ...[hidden, kind ?? null, since ?? null, given, real, roots && JSON.stringify(roots)],
  );
  return rows.sort((a, b) => b[5] - a[5]);
}

function chunksWith(index: Index, hidden: string, term: string): Chunks {
  const query = queryFor(term);
  return index.json(
    `SELECT json_group_object(root, json(ids)) FROM (
      SELECT root, json_group_array(iif(is_subagent, -chunks.id, chunks.id)) AS ids
      FROM ${query ? "words(?2) CROSS JOIN chunks ON chunks.id = words.rowid" : "chunks"}
      CROSS JOIN sources ON number = source WHERE ${SHOWN} GROUP BY root)`,
    ...[hidden, ...(query ? [query] : [])],
  );
}

function matchOf([, role, at, text]: Passage, range: Range, length: number, isSubagent = false): Match {
  return { role, text: excerpt(text, range, length), at: isoTime(at), ...(isSubagent && { subagent: true }) };
}

/** Each chunk with the indexes of the terms that it may hold. Those with the most come first, and then the latest. */
function candidatesIn(root: string, byTerm: readonly Chunks[]): [chunk: number, terms: number[]][] {
  const chunks = new Map<number, number[]>();
  for (const [term, all] of byTerm.entries())
    for (const id of all[root] ?? []) chunks.set(id, [...(chunks.get(id) ?? []), term]);
  return [...chunks].sort(([a, inA], [b, inB]) => inB.length - inA.length || b - a);
}

/** Null unless the conversation holds every term. It reads only as many chunks as show that. */
function verify(index: Index, row: Row, terms: string[], byTerm: readonly Chunks[], length: number): Found | null {
  const missing = new Set(terms.keys());
  const phrase = terms.join(" ");
  const hits: { rank: number; match(): Match }[] = [];
  for (const [chunk, possible] of candidatesIn(row[0], byTerm)) {
    if (!possible.some((term) => missing.has(term))) continue;
    for (const passage of readChunk(index, Math.abs(chunk)).reverse()) {
      const [, role, , text] = passage;
      const folded = fold(text);
      if (!terms.some((term) => folded.includes(term))) continue;
      const first = (term: string): Range | undefined => locate(text, term, folded).next().value;
      const ranges = terms.map(first);
      for (const [term, range] of ranges.entries()) if (range) missing.delete(term);
      const [whole, found] = [terms.length > 1 ? first(phrase) : undefined, ranges.filter((range) => !!range)];
      const range = whole ?? found[0];
      // The fraction puts what was said before what was run.
      const rank = found.length + (whole ? 1 : 0) + (role === "tool_call" ? 0 : 0.5);
      if (range) hits.push({ rank, match: () => matchOf(passage, range, length, chunk < 0) });
    }
  }
  if (missing.size > 0) return null;
  const best = hits.sort((a, b) => b.rank - a.rank).slice(0, MAX_MATCHES);
  const matches = new Map(best.map((hit) => hit.match()).map((match) => [match.text, match]));
  return { row, matches: [...matches.values()], rank: Math.floor(best[0]?.rank ?? 0) };
}

/** Those that have the words together come first, and then the latest. */
function search(index: Index, hidden: string, question: Question, terms: string[], most: number): Found[] {
  const byTerm = terms.map((term) => chunksWith(index, hidden, term));
  const roots = Object.keys(byTerm[0] ?? {}).filter((root) => byTerm.every((chunks) => chunks[root]));
  const apart = new Set(
    terms.length > 1 ? roots.filter((root) => candidatesIn(root, byTerm)[0]?.[1].length !== terms.length) : [],
  );
  const rows = rowsFor(index, hidden, question, roots).sort(([a], [b]) => Number(apart.has(a)) - Number(apart.has(b)));
  const found: Found[] = [];
  for (const row of rows) {
    const one = verify(index, row, terms, byTerm, question.preview ? EXCERPT.preview : EXCERPT.line);
    if (one && found.push(one) === most) break;
  }
  return found.sort((a, b) => b.rank - a.rank || b.row[5] - a.row[5]);
}

function lastExchange(index: Index, source: number): Match[] {
  const sql = "SELECT id FROM chunks WHERE source = ? AND last >= 0 ORDER BY last DESC LIMIT 2";
  const passages = index.all<{ id: number }>(sql, source).flatMap(({ id }) => readChunk(index, id).reverse());
  const last = passages.filter(
    ([, role], at) => /^(user|assistant)$/.test(role) && at === passages.findIndex((one) => one[1] === role),
  );
  return last.reverse().map((passage) => matchOf(passage, [0, 0], EXCERPT.preview));
}

export function query(
  index: Index,
  question: Question,
  { hidden: keys, problems }: Pick<Survey, "hidden" | "problems">,
): History {
  const { text = "", limit = Infinity, preview } = question;
  const [terms, hidden] = [termsOf(text), JSON.stringify(keys)];
  const list = (): Found[] =>
    rowsFor(index, hidden, question, null)
      .slice(0, limit + 1)
      .map((row) => ({ row, rank: 0, matches: preview ? lastExchange(index, row[6]) : [] }));
  return index.transaction("DEFERRED", () => {
    const found = terms.length > 0 ? search(index, hidden, question, terms, limit + 1) : list();
    const conversations = found
      .slice(0, limit)
      .map(({ row: [, id, kind, title, cwd, at], matches }): PastConversation => {
        return { id, kind, title, cwd, updated_at: isoTime(at) ?? new Date(0).toISOString(), agent: null, matches };
      });
    const sums = "total(damaged) AS damaged, total(too_long) AS too_long, total(unknown) AS unknown";
    const [records] = index.all<Unreadable>(`SELECT ${sums} FROM sources WHERE ${SHOWN}`, hidden);
    const unread = {
      ...(records as Unreadable),
      transcripts: problems.length,
      problems: problems.slice(0, MAX_PROBLEMS),
    };
    return { conversations, more: found.length > limit, unread };
  });
}
