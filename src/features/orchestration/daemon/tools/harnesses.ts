// The tools for harnesses. They show no arguments, prompts or files of variables, which may hold secrets.
import type { Call } from "../../../../daemon/feature.ts";
import type { Harness } from "../../../harnesses/api.ts";
import { cutTo } from "../../model/notices.ts";
import { checkControl } from "../../model/scope.ts";
import type { HarnessStanding, Origin } from "../../protocol.ts";
import type { OrchestrationParts, Tools } from "../parts.ts";
import { page, RESULT_LENGTH } from "./reading.ts";

const LOG_LINES = 100;
const RUNS = 5;
const TEXT_LENGTH = 200;

function standing({ name, kind, state, restarts, description, problem, failure }: Harness): HarnessStanding {
  const brief = (text: string | null): string | null => text && cutTo(text, TEXT_LENGTH, "start");
  return {
    name,
    kind,
    state,
    restarts,
    description: brief(description),
    problem: brief(problem ?? failure?.message ?? null),
  };
}

export function harnessTools({ services, family, callers }: OrchestrationParts): Tools<`harness_${string}`> {
  const get = async (harness: string): Promise<Harness> =>
    (await services.call("radar.harness.get", { harness })).harness;

  /**
   * `write` in mcp_allow is the user's grant over harnesses. Any other caller may start one that is not running,
   * as it may spawn a worker, and controls what it started.
   */
  async function act(
    verb: "start" | "stop" | "restart",
    { from, name }: { from?: Origin; name: string },
    { id, principal }: Call,
  ): Promise<HarnessStanding> {
    const caller = callers.admit(from, "write");
    const harness = await get(name);
    const record = callers.find(harness.agent ?? harness.name);
    const isOpen = verb === "start" && caller.depth === 0 && ["stopped", "failed"].includes(harness.state);
    const grant = { ...caller.grant, all: caller.grant.all || caller.classes !== null || isOpen };
    checkControl({ ...caller, grant }, callers.controlled(record));
    await services.call(`radar.agent.${verb}`, { agent: record.id }, { id, principal });
    if (isOpen) family.empower(caller.key, { agents: [...new Set([...caller.grant.agents, record.id])] });
    return standing(await get(name));
  }

  return {
    "radar.tool.harness_list": async ({ from, offset }) => {
      callers.admit(from, "read");
      const [shown, more] = page((await services.call("radar.harness.list", {})).harnesses, offset);
      return { harnesses: shown.map(standing), ...more };
    },
    "radar.tool.harness_describe": async ({ from, name }) => {
      callers.admit(from, "read");
      const { harness, runs } = await services.call("radar.harness.get", { harness: name });
      const { model, schedule, next_action, last_exit, profiles, mcp_allow, harvest_trajectory } = harness;
      return {
        ...standing(harness),
        ...{ model, schedule, next_action, last_exit, profiles, mcp_allow, harvest_trajectory },
        runs: runs.slice(-RUNS).map(({ outcome, started_at, code }) => ({ outcome, started_at, code })),
      };
    },
    "radar.tool.harness_logs": async ({ from, name, lines = LOG_LINES }) => {
      callers.admit(from, "read");
      const { text } = await services.call("radar.harness.logs", { harness: name, lines });
      return { name, text: cutTo(text, RESULT_LENGTH, "end") };
    },
    "radar.tool.harness_start": (params, call) => act("start", params, call),
    "radar.tool.harness_stop": (params, call) => act("stop", params, call),
    "radar.tool.harness_restart": (params, call) => act("restart", params, call),
  };
}
