// Wires the backlog. Its code is loaded once there is one.

import type { Feature, HandlersOf } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import { Collection } from "../../../store/collection.ts";
import { onFirstUse } from "../../../system/first-use.ts";
import { LANDING } from "../../landing/api.ts";
import { BACKLOG_METHODS } from "../protocol.ts";
import type { Engine } from "./engine.ts";
import { listRemoteBacklogs } from "./remote.ts";

type Methods = HandlersOf<"backlog">;

export function createBacklog(services: Services): Feature {
  let engine: Engine | undefined;
  const load = onFirstUse(async (): Promise<Methods> => {
    const [{ Engine }, { backlogMethods }] = await Promise.all([import("./engine.ts"), import("./methods.ts")]);
    engine = new Engine(services);
    engine.start();
    return backlogMethods(services, engine);
  });
  const existed = new Collection(services.db, "backlogs").all().length > 0;
  const handlerOf = (method: keyof Methods) => async (params: never, call: never) => {
    // Every recap asks.
    if (method === "radar.backlog.list" && !existed && !load.begun) return { items: [], backlogs: [] };
    return (await load())[method](params, call);
  };
  listRemoteBacklogs(services);
  services.use(LANDING).claimNames((name) => engine?.claim(name));
  return {
    methods: Object.fromEntries(Object.keys(BACKLOG_METHODS).map((method) => [method, handlerOf(method as never)])),
    checkCall: (call) => engine?.overhear(call),
    row: (record) => engine?.row(record) ?? {},
    rowNames: { item: { name: true } },
    async start() {
      if (existed) await load();
    },
    tick: () => engine?.tick(),
    close: () => engine?.close(),
  };
}
