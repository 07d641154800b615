// All that lands and checks, with its methods. It is loaded on first use.
import { join } from "node:path";
import type { Call, HandlersOf } from "../../../daemon/feature.ts";
import { RadarError } from "../../../model/errors.ts";
import type { Params } from "../../../protocol/methods.ts";
import { hash } from "../../../system/digest.ts";
import { until } from "../../../system/until.ts";
import type { LandingRequest } from "../api.ts";
import { hasEnded, type Landing } from "../model/types.ts";
import { Checker } from "./checker.ts";
import type { Parts, Shared } from "./parts.ts";
import { Queue } from "./queue.ts";
import { checkTogether } from "./trial.ts";
import { WaitingChecks } from "./waiting.ts";

export interface Engine {
  queue: Queue;
  waiting: WaitingChecks;
  methods: HandlersOf<"land" | "landing">;
  close(): void;
}

function refuseAgents({ principal }: Call, what: string): void {
  if (principal.who().type === "agent")
    throw new RadarError("not_permitted", `Only a person can ${what}. Tell the user.`);
}

function methodsOf(parts: Parts, queue: Queue): Engine["methods"] {
  const { services, book, worktrees, claims } = parts;
  const { operations } = services;

  /** `act` is safe to repeat, so one that a crash cut short is finished and not left in doubt. */
  function once<T>(call: Call, name: string, act: () => Promise<T>): Promise<T> {
    if (operations.earlier(call)?.outcome === "unknown") return once({ ...call, id: `${call.id}.again` }, name, act);
    return operations.run(call, { name, agentId: null }, act);
  }

  async function land({ names, no_verify: noVerify, ...asked }: Params<"radar.land">, call: Call): Promise<string[]> {
    if (names.length > 1 && (asked.tree ?? asked.revision ?? asked.message) !== undefined)
      throw new RadarError("bad_params", "A message, a tree or a revision goes with one name. Land them one by one.");
    // Every name is looked up first, so that a mistyped one queues nothing.
    const jobs = [...new Set(names)].map((given): (() => Promise<Landing>) => {
      const request: LandingRequest = { ...asked, noVerify, name: given, key: `${call.id} ${given}` };
      const queued = book.get(hash(request.key, 12));
      if (queued) return async () => queued.shown;
      const claimed = claims.map((claim) => claim(given)).find(Boolean);
      if (claimed) return () => claimed(request);
      const { name, root } = worktrees.names.owned(given);
      return () => queue.enqueue({ ...request, name, worktree: root });
    });
    const ids = new Set<string>();
    for (const job of jobs) ids.add((await job()).id);
    return [...ids];
  }

  return {
    "radar.land": async (params, call) => {
      refuseAgents(call, "land work");
      const { ids } = await once(call, params.names.join(" ").slice(0, 200), async () => ({
        ids: await land(params, call),
      }));
      return { landings: ids.map((id) => book.find(id).shown) };
    },
    "radar.land.check": async (params, { connection }) => ({
      check: await checkTogether(parts, params, connection.closed),
    }),
    "radar.land.send_comments": (params, call) => {
      refuseAgents(call, "send review comments to an agent");
      return operations.run(call, { name: params.name, agentId: null }, async () => {
        const landing = book.find(params.name);
        (await queue.pullRequests()).sendComments(
          { name: landing.shown.name, path: landing.shown.worktree },
          params.ids,
        );
        return { landing: landing.shown };
      });
    },
    "radar.landing.list": () => ({ landings: book.all().map(({ shown }) => shown) }),
    "radar.landing.get": ({ name }) => {
      const { shown } = book.find(name);
      return { landing: shown, results: book.evidence.get(shown.id) ?? [] };
    },
    "radar.landing.wait": async ({ ids, progress, timeout_ms }, { connection }) => {
      const records = ids.map((id) => book.find(id));
      const landings = (): Landing[] => records.map(({ shown }) => shown);
      const progressNow = (): string => hash(JSON.stringify(landings()), 12);
      const isOver = (): boolean =>
        landings().every(hasEnded) || (progress !== undefined && progress !== progressNow());
      await until(book, isOver, connection.closed, timeout_ms);
      return { landings: landings(), progress: progressNow() };
    },
    "radar.landing.cancel": ({ name }, call) =>
      once(call, name, async () => {
        const landing = await queue.cancel(book.find(name));
        if (landing.state === "cancelled") return { landing };
        throw new RadarError("landing_ended", `The landing of ${landing.name} has ended already: ${landing.state}.`);
      }),
  };
}

export function startEngine(shared: Shared): Engine {
  const { services, worktrees, book } = shared;
  const checker = new Checker(worktrees, join(services.paths.stateDir, "checks"), services.clock);
  const parts = { ...shared, checker };
  const queue = new Queue(parts);
  const waiting = new WaitingChecks(parts);
  book.on("changed", () => waiting.refresh());
  checker.tidy();
  queue.start();
  waiting.refresh();
  return {
    queue,
    waiting,
    methods: methodsOf(parts, queue),
    close() {
      for (const part of [queue, waiting, checker]) part.close();
    },
  };
}
