// Holds the prompts of agents that have spent their budget. It never cuts a turn off.

import { knownKind } from "../../../agents/kinds.ts";
import type { Call, Feature, Succession } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { USAGE } from "../../usage/api.ts";
import { BUDGETS } from "../api.ts";
import type { Entry } from "../model/tree.ts";
import { Ledger } from "./ledger.ts";

/** What they start, or change, would be outside the budget of the agent that asks. */
const WAYS_OUT =
  /^radar\.(agent\.budget|run\.start|backlog\.(add|edit|import|start|retry|comment)|tool\.backlog_add|harness\.(add|edit)|profile\.use|tool\.harness_(re)?start|host\.(run|call))$/;

/** They start an agent, which on another machine no budget would count. */
const CONTINUING = /^radar\.(history\.resume|agent\.(fork|handoff))$/;

/** On a harness they run its prompt, and no budget covers a harness. */
const STARTING = /^radar\.agent\.(re)?start$/;

/** Keys pass no queue. */
const TYPING = /^radar\.(agent\.(send_keys|press)|pane\.send_text)$/;

export function createBudgets(services: Services): Feature {
  const { fleet, operations, rows, launches } = services;
  const ledger = new Ledger(services, () => services.use(USAGE));
  const { tree } = ledger;
  /** The agent that asked for each launch, by its params. */
  const askers = new WeakMap<object, AgentRecord>();

  services.provide(BUDGETS, {
    covers: ({ id }) => tree.covering(id).length > 0,
    join(record, group) {
      if (tree.line(record.id).some(({ id }) => id === group.id)) return;
      if (!tree.get(group.id)) ledger.edit(group, { usd: group.usd });
      ledger.edit(record, { parent: group.id });
      ledger.enforce(record.id);
    },
    renew(id, usd) {
      const group = tree.get(id);
      if (!group) return;
      ledger.edit(group, { usd: usd === null ? null : tree.standing(group).spent + usd });
      ledger.enforce(id);
    },
  });

  function isHarness(name: string): boolean {
    const record = fleet.lookUp(name);
    return !!record && !!launches.keeperOf(record);
  }

  function checkCall({ method, params, principal }: Call): void {
    const isLaunch = method === "radar.agent.launch";
    const { host = "local", place = "", agent = "" } = params as { host?: string; place?: string; agent?: string };
    const isAway = (): boolean => host !== "local" || agent.includes("/");
    const leaves = (): boolean =>
      CONTINUING.test(method) ? isAway() : STARTING.test(method) && (isAway() || isHarness(agent));
    if (!isLaunch && (tree.roots().length === 0 || !(WAYS_OUT.test(method) || TYPING.test(method) || leaves()))) return;
    const asker = fleet.byId(principal.who().agent ?? "");
    if (!asker || (TYPING.test(method) && !asker.holds?.budget)) return;
    if (isLaunch) askers.set(params, asker);
    const staysHere = isLaunch && host === "local" && !place.includes("/");
    if (!staysHere && tree.covering(asker.id).length > 0)
      throw new RadarError(
        "forbidden",
        `${asker.name} is under a budget, so it cannot change budgets or start work outside its own. Ask the user.`,
      );
  }

  /** Throws if no budget could be kept. Returns notes where only its first reply will tell. */
  async function checkPriced(kind: string, model: string | null | undefined): Promise<string[]> {
    const known = knownKind(kind);
    if (known && !known.usage)
      throw new RadarError("bad_budget", `Radar cannot see what ${kind} spends, so it cannot enforce a budget.`);
    if (!known) return [`Radar cannot see what ${kind} spends. The budget covers only an agent that runs inside it.`];
    return model && (await services.use(USAGE).priceOf(kind, model)) === "none"
      ? [
          `Radar has no price for ${model}, so the budget will hold its prompts after its first reply. Add one under [prices] in the settings.`,
        ]
      : [];
  }

  /** The budget that `agent budget` changes. One whose owner is a Run, or is forgotten, is reached through any agent in it. */
  function changeable(record: AgentRecord): Pick<Entry, "id" | "name"> {
    const covering = tree.covering(record.id);
    const ownerless = covering.filter(({ id }) => !fleet.byId(id));
    const isHolding = (entry: Entry): boolean => {
      const { spent, usd, unpriced } = tree.standing(entry);
      return spent >= usd || unpriced.length > 0;
    };
    return ownerless.find(isHolding) ?? ownerless.find((entry) => entry === covering[0]) ?? record;
  }

  /** Workers that were spawned before any entry was kept of them. */
  function enterWorkers(record: AgentRecord): void {
    for (const worker of (rows.of(record).lineage?.workers ?? []).flatMap(({ name }) => fleet.lookUp(name) ?? [])) {
      if (tree.get(worker.id)) continue;
      ledger.edit(worker, { parent: record.id });
      enterWorkers(worker);
    }
  }

  function carry({ from, to, how }: Succession): void {
    const old = tree.get(from.id);
    if (!old) return;
    if (how === "fork") {
      // It starts from nothing, with the same amount, and stays under whatever covers whoever asked for it.
      const parent = tree.get(to.id)?.parent ?? null;
      const isCovered = parent !== null && tree.covering(parent).length > 0;
      ledger.edit(to, { usd: old.usd, parent: isCovered ? parent : (old.parent ?? parent) });
    } else if (old.parent !== to.id) {
      // The old agent goes beneath the new, so what it and its workers have spent still counts.
      ledger.edit(to, { usd: old.usd, parent: old.parent });
      ledger.edit(from, { usd: null, parent: to.id });
    }
    ledger.enforce(to.id);
  }

  /** What a count or a hold depends on, apart from the usage itself. */
  const standings = new WeakMap<AgentRecord, string>();
  function follow(record: AgentRecord): void {
    const entry = tree.get(record.id);
    if (!entry) return;
    const standing = `${record.name} ${!record.end} ${record.endings.at(-1)?.turn}`;
    if (standings.get(record) === standing) return;
    standings.set(record, standing);
    ledger.catchUp([entry]).catch((error) => logFault("a budget could not be counted", error));
  }
  function recount(record: AgentRecord): void {
    ledger.count(record);
    ledger.enforce(record.id);
  }

  return {
    checkCall,
    carry,
    async prepare(params, { kind }) {
      const [asker, usd] = [askers.get(params), params.budget ?? null];
      if (!asker && usd === null) return null;
      const spent = asker && ledger.budgetOf(asker);
      if (spent?.exceeded)
        throw new RadarError(
          "over_budget",
          `${asker?.name} is past its budget, so it may start no more agents. Tell the user.`,
        );
      return {
        notes: usd === null ? [] : await checkPriced(kind, params.model),
        onRecorded(record) {
          if (asker) ledger.edit(asker);
          ledger.edit(record, { parent: asker?.id ?? null, usd });
          ledger.enforce(record.id);
        },
      };
    },
    // The next prompt in a queue follows a reply sooner than that reply is counted.
    async warmUp({ record }) {
      const widest = tree.covering(record.id).at(-1);
      if (widest) await ledger.catchUp(tree.members(widest).filter(({ id }) => fleet.byId(id)?.run));
    },
    async beforeForget(record) {
      const entry = tree.get(record.id);
      if (entry) await ledger.catchUp([entry]);
    },
    row: (record) => ({ budget: ledger.budgetOf(record) }),
    methods: {
      "radar.agent.budget": ({ agent, usd }, call) =>
        operations.run(call, { name: agent, agentId: null }, async (target) => {
          const record = fleet.find(agent);
          Object.assign(target, { name: record.name, agentId: record.id });
          if (usd !== null && launches.keeperOf(record))
            throw new RadarError(
              "bad_budget",
              `${record.name} is a harness. A budget cannot limit its scheduled runs and restarts.`,
            );
          const notes = usd === null ? [] : await checkPriced(record.kind, record.model);
          const owner = changeable(record);
          ledger.edit(record);
          enterWorkers(record);
          const entry = tree.get(owner.id);
          await ledger.catchUp(entry ? tree.members(entry) : []);
          ledger.edit(owner, { usd });
          ledger.enforce(record.id);
          const shared =
            owner.id === record.id ? [] : [`This changed the budget of ${owner.name}, which covers ${record.name}.`];
          const row = rows.of(record);
          const away = usd === null ? [] : (row.lineage?.workers ?? []).filter(({ name }) => name.includes("/"));
          const uncounted = away.map(({ name }) => `Its worker ${name} is on another machine, and is not counted.`);
          return { agent: row, notes: [...shared, ...notes, ...uncounted] };
        }),
    },
    start() {
      services.use(USAGE).onChange(recount);
      fleet.follow(follow, (record) => ledger.forgotten(record));
      for (const record of fleet.all()) if (services.use(USAGE).of(record)) ledger.count(record);
      for (const { id } of tree.roots()) ledger.enforce(id);
    },
  };
}
