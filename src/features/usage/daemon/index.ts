// Tokens, cost and context: for each agent, and for every conversation on the machine.

import { availableParallelism } from "node:os";
import { kindNamed } from "../../../agents/kinds.ts";
import type { Feature } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import { Collection } from "../../../store/collection.ts";
import { CONVERSATIONS } from "../../conversations/api.ts";
import { USAGE, type UsageService } from "../api.ts";
import type { Job, Outcome, ReaderOptions } from "../ledger/reader.ts";
import { contextShown } from "../model/account.ts";
import { userPriceOf } from "../model/prices.ts";
import { isGatheringDue } from "../model/schedule.ts";
import { Accounts } from "./accounts.ts";

interface Upkeep {
  /** When every transcript was last read, or that was tried. */
  gatheredAt: number;
  /** The user's prices, as the agents' rows have them. */
  prices: string;
}

/** They take turns at the ledger, so more would only wait. */
const MAX_READERS = 4;

export function createUsage(services: Services): Feature {
  const { fleet, paths, settings, clock, lanes } = services;
  const conversations = services.use(CONVERSATIONS);
  const closing = new AbortController();
  const stored = new Collection<Upkeep>(services.db, "usage-upkeep");
  const upkeep = stored.get("") ?? { gatheredAt: 0, prices: "{}" };
  const keep = (change: Partial<Upkeep>): void => stored.put("", Object.assign(upkeep, change));
  const startedAt = clock.monotonic();

  /** Jobs in one lane run one at a time. An agent's does not wait for a reading of everything. */
  function read(lane: string, job: Partial<Job>, options: Partial<ReaderOptions> = {}): Promise<Outcome> {
    return lanes.run(`usage-reader ${lane}`, async () => {
      const { runReader } = await import("../ledger/reader.ts");
      const whole = { ...job, stateDir: paths.stateDir, prices: settings.config.prices };
      return runReader(whole, { signal: closing.signal, ...options });
    });
  }

  let lookingUp: Promise<unknown> | null = null;
  const accounts = new Accounts(services, (job) => {
    if (job.one) return read("agent", job);
    // Agents that start together meet a new model together.
    lookingUp ??= read("agent", job).finally(() => {
      lookingUp = null;
    });
    return lookingUp;
  });
  const usageOf: UsageService["of"] = (record) => accounts.of(record)?.usage ?? null;

  services.provide(USAGE, {
    of: usageOf,
    current: (record) => accounts.current(record).then(() => usageOf(record)),
    onChange: (listener) => void accounts.listeners.push(listener),
    reportStatus: (record, input) => accounts.reportStatus(record, input),
    async priceOf(kind, model) {
      const format = kindNamed(kind).usage;
      if (!format) return "none";
      const names = [model, model.slice(model.indexOf("/") + 1)];
      if (names.some((name) => userPriceOf(settings.config.prices, name))) return "known";
      if ((await read("agent", { model })).isListed) return "known";
      return format.prices?.(model) ? "own" : "none";
    },
  });

  const inBackground = (work: Promise<unknown>): void =>
    void work.catch((error: unknown) => closing.signal.aborted || logFault("usage could not be gathered", error));

  async function reprice(): Promise<void> {
    const prices = JSON.stringify(settings.config.prices);
    if (prices === upkeep.prices) return;
    if (fleet.all().some(usageOf)) await read("agent", {}).then(() => accounts.addUpAll());
    keep({ prices });
  }

  return {
    row(record) {
      const account = accounts.of(record);
      return { usage: account?.usage ?? null, context: account ? contextShown(account, record.session?.id) : null };
    },
    methods: {
      "radar.usage.get": async ({ since, kind, by = "day", time_zone, env }) => {
        const names = Object.fromEntries(by === "agent" ? fleet.all().map(({ id, name }) => [id, name]) : []);
        const job = {
          homes: conversations.homes(env),
          readers: Math.min(MAX_READERS, availableParallelism()),
          question: { by, since, kind, names },
        };
        const { report } = await read("all", job, { timeZone: time_zone });
        if (!report) throw new Error("a reader gave no report");
        return { usage: report };
      },
    },
    start() {
      accounts.start();
      inBackground(reprice());
    },
    reload: () => inBackground(reprice()),
    tick() {
      if (!isGatheringDue(upkeep.gatheredAt, clock.now(), clock.monotonic() - startedAt)) return;
      keep({ gatheredAt: clock.now() });
      inBackground(read("background", { homes: conversations.homes() }, { background: true }));
    },
    close() {
      closing.abort();
      accounts.close();
    },
  };
}
