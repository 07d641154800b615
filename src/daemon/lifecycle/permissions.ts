// Flags come before what was chosen in a session. So a resume must not repeat one whose permission was given up there.

import { setImmediate as yieldToOthers } from "node:timers/promises";
import { timeAt } from "../../agents/json.ts";
import { kindNamed } from "../../agents/kinds.ts";
import type { AgentRecord } from "../../model/agent.ts";
import { linesBefore, recordOf, stateOf } from "../../system/lines.ts";
import type { Env } from "../../system/paths.ts";

const LINES_AT_ONCE = 100;

/** The records of a transcript whose lines match, newest first. */
export async function* recordsSince(path: string | undefined, since: number, match: RegExp): AsyncGenerator<unknown> {
  const file = path === undefined ? null : stateOf(path);
  let count = 0;
  for (const line of file ? linesBefore(file) : []) {
    if (++count % LINES_AT_ONCE === 0) await yieldToOthers();
    const record = match.test(line.bytes?.toString("latin1") ?? "") && recordOf(line);
    if (!record) continue;
    if ((timeAt(record, "timestamp") || since) < since) return;
    yield record;
  }
}

/** The same lasting arguments, unless they allow more than the agent was last allowed. */
export async function noWider(record: AgentRecord, args: readonly string[], env: Env): Promise<string[]> {
  const { inner, recipe, session, modes = [] } = record;
  const { resume, transcripts } = kindNamed((inner ?? recipe).kind);
  const narrow = await resume?.narrow?.();
  const records = (match: RegExp): AsyncIterable<unknown> =>
    recordsSince(session ? transcripts?.find(session.id, env)?.path : undefined, 0, match);
  return (await narrow?.({ args: [...args], modes, records })) ?? [...args];
}
