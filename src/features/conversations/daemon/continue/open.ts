// Launches an agent in a saved conversation, or in a copy of one. If it does not come up there, nothing is kept.

import { basename } from "node:path";
import type { Kind } from "../../../../agents/kind.ts";
import { kindNamed } from "../../../../agents/kinds.ts";
import type { Call, Preparation } from "../../../../daemon/feature.ts";
import type { Variables } from "../../../../daemon/lifecycle/launch-plan.ts";
import { logFault } from "../../../../daemon/log.ts";
import type { Services } from "../../../../daemon/services.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import { codeOf, messageOf, relayedError } from "../../../../model/errors.ts";
import type { Params } from "../../../../protocol/methods.ts";
import type { Delivery } from "../../../../protocol/views.ts";
import type { Parts } from "./parts.ts";

/** How to run one kind's program. */
export interface Runner {
  kind: Kind;
  program: string;
  /** A wrapper's own arguments. */
  before: readonly string[];
  /** The agent's lasting ones. */
  args: readonly string[];
  env: Variables;
}

export interface Opening extends Omit<Preparation, "args"> {
  id: string;
}

/** Stops and forgets an agent that is of no use. False if it could not be stopped. */
export async function withdraw({ launches, fleet }: Services, record: AgentRecord): Promise<boolean> {
  await launches.stop(record).catch((error) => logFault("an agent that failed to start could not be stopped", error));
  if (!record.run) fleet.remove(record);
  return !record.run;
}

/** The same failure, without the advice that is for an agent that is kept. */
export function withoutAgent(error: unknown, outcome: string): Error {
  const message = messageOf(error)
    .replace(/, then run "radar (re)?start [^"]*"/, "")
    .replace(/ "radar (start|agent read) [^"]*" [^.]*\./, "");
  return relayedError(codeOf(error), `${message.trimEnd()}\n${outcome}`);
}

/** `choose` gives the conversation, once the launch has passed its checks. */
export async function open(
  { services, launch }: Parts,
  call: Call,
  { kind, program, before, args, env }: Runner,
  params: Omit<Params<"radar.agent.launch">, "kind">,
  choose: (name: string) => Opening | Promise<Opening>,
): Promise<{ record: AgentRecord; notes: string[]; delivery: Delivery | null }> {
  const { fleet, launches, operations } = services;
  let opening: Opening | undefined;
  let record: AgentRecord | undefined;
  // A launch tells the kind by the program's name, which for a script that was found running says nothing.
  const isNamed = before.length > 0 || kindNamed(basename(program)) === kind || !/\.[cm]?js$|-wrapped$/.test(program);
  try {
    const launched = await launch(call, { ...params, kind: isNamed ? program : kind.name, env }, async (name) => {
      opening = await choose(name);
      const { id, onRecorded, undo: _undo, ...rest } = opening;
      return {
        ...rest,
        args: [...before, ...(kind.resume?.args(args, id) ?? [])],
        onRecorded(made) {
          record = made;
          fleet.apply(made, { type: "session-restored", session: { id, used: true } });
          onRecorded?.(made);
        },
      };
    });
    const made = fleet.find(launched.agent.id);
    const notes = [...launched.notes, ...(await launches.confirmOpened(made, opening?.id ?? ""))];
    return { record: made, notes, delivery: launched.delivery && operations.find(launched.delivery.id).delivery };
  } catch (error) {
    if (!opening || (record && !(await withdraw(services, record)))) throw error;
    const left = await opening.undo?.().then(
      () => "",
      (fault) => ` ${messageOf(fault)}`,
    );
    throw withoutAgent(error, `No agent was kept.${left ?? ""}`);
  }
}
