// How much of each subscription is used, and going on after its limit.
import { resolve } from "node:path";
import { knownKind } from "../../../agents/kinds.ts";
import type { Call, Feature } from "../../../daemon/feature.ts";
import { logFault } from "../../../daemon/log.ts";
import type { Services } from "../../../daemon/services.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { CONVERSATIONS } from "../../conversations/api.ts";
import { HOSTS } from "../../hosts/api.ts";
import { QUOTA } from "../api.ts";
import type { Quota } from "../protocol.ts";
import { Book, LOCAL } from "./book.ts";
import { Continuations } from "./continuations.ts";
import { quotasFrom } from "./remote.ts";
import { Sources } from "./sources.ts";
import { Spent } from "./spent.ts";

/** What was written while no daemon ran is read once the first clients have been served. */
const FIRST_SCAN_MS = 1000;

export function createQuota(services: Services): Feature {
  const { fleet, rows, operations, clock } = services;
  const book = new Book(services);
  const sources = new Sources(services, book);

  /** Those of its account that were heard of lately, and so are about this limit. */
  function quotasOf(record: AgentRecord): Quota[] {
    const home = knownKind(record.kind)?.quota?.home(services.use(CONVERSATIONS).homeOf(record).env);
    const isIts = ({ host, kind, account }: Quota): boolean =>
      host === LOCAL && kind === record.kind && account === resolve(home ?? "/");
    return (record.observation.limit?.until ? book.all() : book.current()).filter(isIts);
  }
  const continuations = new Continuations(services, quotasOf);
  const spent = new Spent(services, book);
  services.provide(QUOTA, {
    continuationOf: (record) => continuations.of(record),
    spentUntil: (spec, env) => spent.until(spec, env),
  });

  services.use(HOSTS).onSections((host, sections) => {
    if (sections) book.add(quotasFrom(host, sections.quotas));
    else book.forget((quota) => quota.host === host);
  });

  const change = (call: Call, agent: string, act: (record: AgentRecord) => unknown) =>
    operations.run(call, { name: agent, agentId: null }, async (target) => {
      const record = fleet.find(agent);
      Object.assign(target, { name: record.name, agentId: record.id });
      await act(record);
      return { agent: rows.of(record) };
    });

  let stopScan = (): void => {};
  return {
    row(record) {
      const continuation = continuations.of(record);
      return continuation ? { continuation } : {};
    },
    carry({ from, how }) {
      if (how === "handoff") continuations.drop(from.id);
    },
    methods: {
      "radar.quota.list": async ({ env }) => {
        await sources.catchUp(env);
        return { quotas: book.current() };
      },
      "radar.quota.continue": (params, call) =>
        change(call, params.agent, async (record) => {
          await sources.readChanged();
          continuations.schedule(record, params);
        }),
      "radar.quota.cancel": ({ agent }, call) => change(call, agent, (record) => continuations.cancel(record)),
    },
    start() {
      sources.start();
      const scan = () => sources.catchUp().catch((error) => logFault("quotas could not be read", error));
      stopScan = clock.after(FIRST_SCAN_MS, scan);
    },
    tick() {
      book.tick();
      continuations.tick();
    },
    close() {
      stopScan();
      sources.close();
    },
  };
}
