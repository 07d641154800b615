// Where each Run stands, in a few words that follow the rows to other machines. The rest is asked for by whoever looks.
import type { Services } from "../../../daemon/services.ts";
import { isTable } from "../../../model/values.ts";
import { hash } from "../../../system/digest.ts";
import { HOSTS } from "../../hosts/api.ts";
import type { RunBrief, RunView } from "../protocol.ts";

const MAX_PER_HOST = 200;

export const briefOf = (run: RunView): RunBrief => ({
  id: run.id,
  attempts: run.attempts.map(({ state }) => state),
  revision: hash(JSON.stringify(run), 8),
});

const isWord = (value: unknown): boolean => typeof value === "string" && /^[\w.-]{1,64}$/.test(value);

function takenFrom(host: string, section: unknown): RunBrief[] {
  return (Array.isArray(section) ? section.slice(0, MAX_PER_HOST) : [])
    .filter(isTable)
    .flatMap(({ id, attempts, revision }) =>
      Array.isArray(attempts) && [id, revision, ...attempts].every(isWord)
        ? { id: `${host}/${id}`, attempts, revision: String(revision) }
        : [],
    );
}

export function listRemoteRuns({ use, rows }: Services): void {
  use(HOSTS).gather("run_briefs", takenFrom, (all) => rows.setSection("remote_runs", all));
}
