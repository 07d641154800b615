// Wires the landing queue. Until it is used, only its records are loaded.

import { join } from "node:path";
import type { Call, Feature } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import type { Agent } from "../../../protocol/views.ts";
import { listFolder } from "../../../system/files.ts";
import { onFirstUse } from "../../../system/first-use.ts";
import { HOSTS } from "../../hosts/api.ts";
import { WORKTREES } from "../../worktrees/api.ts";
import { LANDING } from "../api.ts";
import { hasEnded } from "../model/types.ts";
import { LANDING_METHODS } from "../protocol.ts";
import { LandingBook } from "./book.ts";
import type { Engine } from "./engine.ts";
import type { Shared } from "./parts.ts";

export function createLanding(services: Services): Feature {
  const { fleet, rows } = services;
  const [worktrees, hosts] = [services.use(WORKTREES), services.use(HOSTS)];
  const book = new LandingBook(services.db);
  const shared: Shared = { services, worktrees, book, marks: new Map(), vetoes: [], claims: [] };
  let begin = (): void => {};
  // Landings that go on need the fleet as it is, which is known only once the daemon has started.
  const started = new Promise<void>((resolve) => {
    begin = resolve;
  });
  const engine = onFirstUse(() => started.then(async () => (await import("./engine.ts")).startEngine(shared)));
  const inBackground = (use: (engine: Engine) => void = () => {}): void =>
    void engine()
      .then(use)
      .catch((error) => logFault("the landing queue could not be loaded", error));

  services.provide(LANDING, {
    enqueue: async (order) => (await engine()).queue.enqueue(order),
    cancel: async (id) => (await engine()).queue.cancel(book.find(id)),
    get: (id) => book.get(id)?.shown,
    latestOf: (worktree) => book.latestOf(worktree)?.shown,
    follow: (hear) => void book.on("changed", ({ shown }) => hear(shown)),
    markWaiting(worktree, as) {
      const isSame = as?.name === shared.marks.get(worktree)?.name;
      if (as) shared.marks.set(worktree, as);
      else shared.marks.delete(worktree);
      if (!isSame) inBackground(({ waiting }) => waiting.refresh());
    },
    projectOf: async (repository, ref) => (await import("./project.ts")).projectOn(worktrees, repository, ref),
    veto: (ask) => void shared.vetoes.push(ask),
    claimNames: (claim) => void shared.claims.push(claim),
  });

  worktrees.guard(({ path }) => {
    const landing = book.latestOf(path)?.shown;
    if (landing && !hasEnded(landing))
      throw new RadarError(
        "landing_live",
        `${landing.name} is being landed. Wait for that, or cancel it: radar landing cancel ${landing.name}`,
      );
  });

  function row(agent: AgentRecord): Pick<Agent, "landing"> {
    const record = book.isEmpty ? undefined : worktrees.records.around(agent.cwd);
    const latest = record && book.latestOf(record.path);
    if (!latest || (hasEnded(latest.shown) && latest.failedAtTurn[agent.id] !== agent.observation.turn)) return {};
    const { id, state, reason, into, pull_request: pull } = latest.shown;
    const unsent_comments = pull?.comments.filter(({ sent }) => !sent).length ?? 0;
    return { landing: { id, state, reason, into, url: pull?.url ?? null, unsent_comments } };
  }

  /** The core routes by one name, and these methods take several. */
  function route(call: Call): Promise<unknown> | null {
    if (!Object.hasOwn(LANDING_METHODS, call.method)) return null;
    const { names, ids } = call.params as { names?: string[]; ids?: string[] };
    const isWait = call.method === "radar.landing.wait";
    const [host, ...others] = new Set(((isWait ? ids : names) ?? []).map((name) => hosts.hostOf(name)));
    if (others.length > 0)
      throw new RadarError("bad_params", "These are on different machines. Name those of one at a time.");
    return host ? hosts.forward(host, call) : null;
  }

  const handlerOf = (method: keyof Engine["methods"]) => async (params: never, call: never) =>
    (await engine()).methods[method](params, call);
  return {
    methods: Object.fromEntries(Object.keys(LANDING_METHODS).map((method) => [method, handlerOf(method as never)])),
    route,
    row,
    rowNames: { landing: { id: true, reason: "advice" } },
    start() {
      book.on("changed", ({ shown }) => {
        for (const agent of fleet.all()) if (`${agent.cwd}/`.startsWith(`${shown.worktree}/`)) rows.put(rows.of(agent));
      });
      begin();
      if (book.live().length > 0 || listFolder(join(services.paths.stateDir, "checks")).length > 0) inBackground();
    },
    close: async () => (await engine.begun)?.close(),
  };
}
