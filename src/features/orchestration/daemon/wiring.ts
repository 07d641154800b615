// Gives the tools to an agent, for one launch.

import { kindNamed, kindsWith } from "../../../agents/kinds.ts";
import type { Feature, Preparation } from "../../../daemon/feature.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { hasInstalledTools } from "../../../setup/tool-settings.ts";
import { HARNESSES } from "../../harnesses/api.ts";
import type { OrchestrationParts } from "./parts.ts";

/** How long after it is ready an agent has to ask for its tools, and then to take them in. */
const LOAD_MS = 3000;
const TAKE_IN_MS = 200;

interface ToolWiring extends Feature {
  /** Checks that a new orchestrator can have the tools, and returns what notes that it has. */
  equip(...launch: Parameters<NonNullable<Feature["prepare"]>>): Preparation["onRecorded"];
}

export function toolWiring({ services, family }: OrchestrationParts): ToolWiring {
  const { paths, fleet } = services;
  /** The runs whose prompts wait for the tools, by agent. */
  const loading = new WeakMap<AgentRecord, { token: string; listed: boolean }>();

  return {
    equip({ orchestrator }, { kind: name, env }) {
      if (!orchestrator) return undefined;
      const kind = kindNamed(name);
      if (!kind.tools) {
        const kinds = kindsWith("tools").map((one) => one.name);
        throw new RadarError(
          "unsupported",
          `Radar can give its tools to ${kinds.join(", ")}, and not to ${name}. Add "radar mcp" to its own settings, or let it run "radar tool".`,
        );
      }
      if (!kind.tools.wire && !hasInstalledTools(kind, env, paths.assets))
        throw new RadarError(
          "unsupported",
          `${name} takes tools only from its own settings. The user can put them there with "radar integration install ${name}".`,
        );
      return ({ id }) => family.empower(id, { orchestrator: true });
    },

    wire(record, { runId, args, env }) {
      // Whoever writes `write` into mcp_allow means the harness to have tools.
      const wanted =
        family.powersOf(record.id).orchestrator || services.use(HARNESSES).of(record)?.mcp_allow.includes("write");
      const tools = wanted ? kindNamed(record.recipe.kind).tools : undefined;
      if (tools?.loadsLate) loading.set(record, { token: runId, listed: false });
      return tools?.wire?.({ args, env, cwd: record.cwd, assets: paths.assets }) ?? null;
    },

    async warmUp({ record, readyAt }) {
      const load = loading.get(record);
      const leftMs = readyAt + LOAD_MS - services.clock.now();
      if (load && leftMs > 0 && (await fleet.until(record, () => load.listed, AbortSignal.timeout(leftMs))))
        await services.clock.sleep(TAKE_IN_MS);
      loading.delete(record);
    },
    methods: {
      "radar.workers.equipped": ({ from }) => {
        for (const record of fleet.all()) {
          const load = loading.get(record);
          if (!load || load.token !== from?.token) continue;
          load.listed = true;
          fleet.refresh(record);
        }
        return {};
      },
    },
  };
}
