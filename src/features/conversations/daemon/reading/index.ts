import type { Feature } from "../../../../daemon/feature.ts";
import type { Services } from "../../../../daemon/services.ts";

export function createReading(services: Services): Feature {
  const load = () => import("./methods.ts");
  return {
    methods: {
      "radar.conversation.read": async (params, call) => (await load()).read(services, params, call.connection.closed),
      "radar.conversation.find": async (params, call) => (await load()).find(services, params, call.connection.closed),
      "radar.conversation.subagents": async (params, call) =>
        (await load()).subagents(services, params, call.connection.closed),
    },
  };
}
