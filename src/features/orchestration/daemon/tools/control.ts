// The tools that act on a worker. None can answer a dialog or make an agent run a command of its own.
import type { Services } from "../../../../daemon/services.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import { RadarError } from "../../../../model/errors.ts";
import { refuseText, withLineFeeds } from "../../../../model/prompt.ts";
import { isHold, isLockedOut } from "../../../../model/state.ts";
import { workersFate } from "../../../../model/words.ts";
import type { Delivery } from "../../../../protocol/views.ts";
import { isRemoteKey } from "../../model/scope.ts";
import type { Caller } from "../callers.ts";
import type { OrchestrationParts, Tools } from "../parts.ts";
import { standingOf } from "./reading.ts";

export const FOR_THE_USER =
  "It shows a dialog that only the user can answer. Tell the user, or end it with stop_agent.";

export function checkPrompt(prompt: string): void {
  const refusal = refuseText(withLineFeeds(prompt), false);
  if (refusal) throw new RadarError("bad_prompt", refusal.message.replace(", or pass --as-command", ""));
}

/** Nothing, for a parent on another machine: its own daemon knows. */
export function howItIsHeard({ observer }: Services, { key, record }: Caller, isParent: boolean): string[] {
  if (isRemoteKey(key)) return [];
  return isParent && record && observer.trackerOf(record)?.kind.input
    ? [
        "Radar will send you a message when it finishes, blocks or fails. Do not poll: end your turn, or use wait_agent.",
      ]
    : ["Use wait_agent for its result."];
}

/** The queue's own words point a person to commands that a model should not reach for. */
function explain(worker: AgentRecord, { reason, message }: Delivery): string {
  if (reason?.startsWith("blocked")) return `${worker.name} took no prompt. ${FOR_THE_USER}`;
  if (worker.end) return `${worker.name} is not running. Spawn another worker.`;
  if (reason === "unknown") return `Radar cannot tell what ${worker.name} is doing. Look at it with read_agent.`;
  return reason === "unsupported" ? `Radar cannot see the input box of ${worker.kind}.` : (message ?? "");
}

export function controlTools(parts: OrchestrationParts): Tools<"prompt_agent" | "interrupt_agent" | "stop_agent"> {
  const { services, family, callers, mail, completions } = parts;
  return {
    "radar.tool.prompt_agent": async ({ from, agent_id, prompt, if_busy }, { id, principal }) => {
      const [caller, worker] = callers.over(from, agent_id);
      checkPrompt(prompt);
      const { delivery } = await services.call(
        "radar.agent.prompt",
        { agent: worker.id, text: prompt, if_busy },
        { id, principal },
      );
      const { status } = delivery;
      if (status === "refused" || status === "cancelled" || status === "unconfirmed")
        throw new RadarError(`prompt_${status}`, explain(worker, delivery));
      if (status === "queued") completions.follow(caller.key, worker, id);
      const heard = howItIsHeard(services, caller, family.edgeOf(worker.id)?.parent === caller.key);
      const held = isHold(delivery.reason)
        ? [`It is held until the user decides. Tell the user: ${delivery.message}`]
        : [];
      return { ...standingOf(worker), delivery: status, notes: [...held, ...heard] };
    },

    "radar.tool.interrupt_agent": async ({ from, agent_id }, { id, principal }) => {
      const [caller, worker] = callers.over(from, agent_id);
      const request = { id, method: "radar.agent.interrupt", params: { agent: worker.id }, principal };
      const release = mail.hold(caller.key, [worker.id]);
      try {
        const { turn } = worker.observation;
        await services.operations.run(request, { name: worker.name, agentId: worker.id }, async () => {
          await services.prompts.interrupt(worker.id);
          return {};
        });
        if (worker.state === "blocked" && !isLockedOut(worker.reason))
          throw new RadarError("blocked", `${worker.name} was not interrupted. ${FOR_THE_USER}`);
        if (worker.endings.some((ending) => ending.turn === turn && ending.outcome === "interrupted"))
          completions.collect(caller.key, [{ worker: worker.id, about: "turn", key: String(turn) }]);
        return standingOf(worker);
      } finally {
        release();
      }
    },

    "radar.tool.stop_agent": async ({ from, agent_id }, { id, principal }) => {
      const [caller, worker] = callers.over(from, agent_id);
      const release = mail.hold(caller.key, [worker.id]);
      try {
        const { agent, notes = [] } = await services.call("radar.agent.stop", { agent: worker.id }, { id, principal });
        completions.collect(caller.key, [
          { worker: worker.id, about: "end" },
          { worker: worker.id, about: "prompt" },
        ]);
        return { ...standingOf(worker), notes: [...notes, workersFate(agent.lineage?.workers) ?? []].flat() };
      } finally {
        release();
      }
    },
  };
}
