// Gives the tools to an agent, for one launch.

import { setTimeout as sleep } from "node:timers/promises";
import { KINDS, kindNamed } from "../../../agents/kinds.ts";
import type { HandlersOf } from "../../../daemon/server/handlers.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import { RadarError } from "../../../model/errors.ts";
import { hasInstalledTools } from "../../../setup/tool-settings.ts";
import type { Orchestra } from "./orchestra.ts";

/** How long after it is ready an agent has to ask for its tools, and then to take them in. */
const LOAD_MS = 3000;
const TAKE_IN_MS = 200;

export function wireTools({ jobs, family }: Orchestra): HandlersOf<"workers.equipped"> {
  const { launcher, paths, queue, fleet } = jobs;
  /** The runs whose prompts wait for the tools, by agent. */
  const loading = new WeakMap<AgentRecord, { token: string; listed: boolean }>();

  launcher.preparers.push(({ orchestrator }, { kind: name, env }) => {
    if (!orchestrator) return null;
    const kind = kindNamed(name);
    if (!kind.tools) {
      const kinds = KINDS.filter(({ tools }) => tools).map((one) => one.name);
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
    return { onRecorded: ({ id }) => family.empower(id, { orchestrator: true }) };
  });

  launcher.wirers.push((record, { runId, args, env }) => {
    // Whoever writes `write` into mcp_allow means the harness to have tools.
    const wanted = family.powersOf(record.id).orchestrator || jobs.viewOf(record).harness?.mcp_allow.includes("write");
    const tools = wanted ? kindNamed(record.recipe.kind).tools : undefined;
    if (tools?.loadsLate) loading.set(record, { token: runId, listed: false });
    return tools?.wire?.({ args, env, cwd: record.cwd, assets: paths.assets }) ?? null;
  });

  queue.warmUps.push(async ({ record, readyAt }) => {
    const load = loading.get(record);
    const leftMs = readyAt + LOAD_MS - Date.now();
    if (load && leftMs > 0 && (await fleet.until(record, () => load.listed, AbortSignal.timeout(leftMs))))
      await sleep(TAKE_IN_MS);
    loading.delete(record);
  });

  return {
    "radar.workers.equipped": ({ from }) => {
      for (const record of fleet.all()) {
        const load = loading.get(record);
        if (!load || load.token !== from?.token) continue;
        load.listed = true;
        fleet.refresh(record);
      }
      return {};
    },
  };
}
