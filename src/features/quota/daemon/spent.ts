// Whether a new agent of some kind would meet a usage limit at once.
import { resolve } from "node:path";
import { knownKind } from "../../../agents/kinds.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { Collection } from "../../../store/collection.ts";
import type { Env } from "../../../system/paths.ts";
import { CONVERSATIONS } from "../../conversations/api.ts";
import { endOf } from "../model/windows.ts";
import { type Book, LOCAL } from "./book.ts";

/** A notice that names no time is believed for this long. */
const UNDATED_MS = 30 * 60_000;

interface Met {
  kind: string;
  account: string;
  /** As it was asked for, and as the agent names it. */
  models: string[];
  until: number;
}

const accountOf = (kind: string, env: Env): string => resolve(knownKind(kind)?.quota?.home(env) ?? "/");
/** A model is asked for by an alias, or with its provider in front. */
const mayBeAmong = (models: readonly string[], model: string | null): boolean =>
  !model || models.length === 0 || models.some((one) => one.includes(model) || model.includes(one));

function modelsOf({ kind, model, recipe: { args } }: AgentRecord): string[] {
  const flags: readonly string[] = knownKind(kind)?.modelFlags ?? [];
  const asked = args.find((_, index) => flags.includes(args[index - 1] ?? ""));
  return [asked, model].flatMap((one) => one || []);
}

export class Spent {
  /** The limits that agents have met, which outlast those agents. */
  private readonly met: Collection<Met>;
  private readonly noted = new WeakMap<AgentRecord, string>();

  constructor(
    private readonly services: Services,
    private readonly book: Book,
  ) {
    this.met = new Collection(services.db, "limits-met");
    services.fleet.follow((record) => this.note(record));
  }

  until({ kind, model }: { kind: string; model: string | null }, env: Env): number | null {
    const account = accountOf(kind, env);
    const isIts = (one: { kind: string; account: string }): boolean => one.kind === kind && one.account === account;
    const windows = this.book
      .current()
      .filter((one) => one.host === LOCAL && isIts(one) && one.used_percent >= 100)
      .filter(({ scope }) => scope === null || !!model?.includes(scope));
    const notices = this.met.all().filter((one) => isIts(one) && mayBeAmong(one.models, model));
    const until = Math.max(...windows.map(endOf), ...notices.map((one) => one.until));
    return until > this.services.clock.now() ? until : null;
  }

  private note(record: AgentRecord): void {
    const { kind, reason, observation } = record;
    const isLimited = reason === "usage-limit";
    const hasGoneOn = this.noted.has(record) && !observation.limit && observation.ending?.outcome === "finished";
    const mark = `${observation.turn} ${observation.limit?.until}`;
    if (!hasGoneOn && (!isLimited || this.noted.get(record) === mark)) return;
    const account = accountOf(kind, this.services.use(CONVERSATIONS).homeOf(record).env);
    const models = modelsOf(record);
    const key = JSON.stringify([kind, account, models[0]]);
    if (isLimited) {
      this.noted.set(record, mark);
      this.met.put(key, { kind, account, models, until: observation.limit?.until ?? record.since + UNDATED_MS });
    } else {
      this.noted.delete(record);
      this.met.remove(key);
    }
  }
}
