import { setTimeout as sleep } from "node:timers/promises";
import type { AgentRecord } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import { hazard } from "../../model/gate.ts";
import type { Core } from "../core.ts";
import { BETWEEN_KEYS_MS, press, watchFor, withAgent } from "./keys.ts";
import { gateFacts } from "./typist.ts";

/** An agent at rest is left alone: there the same key opens a menu or clears a draft. */
export function interrupt(core: Core, record: AgentRecord, { dismissDialog = true } = {}): Promise<void> {
  return withAgent(core, record, async (tracker) => {
    const { name, kind } = record;
    const keys = tracker.kind.input?.interruptKeys;
    if (!keys)
      throw new RadarError(
        "unsupported",
        `Radar does not know the key that interrupts ${kind}. Use "radar agent send-keys ${name} KEY".`,
      );
    if (record.state === "unknown")
      throw new RadarError("state_unknown", `Radar cannot tell what ${name} is doing, so it sent no key.`);
    const isBusy = (): boolean => record.state === "working" || (dismissDialog && tracker.dialog() !== null);
    const mayPress = (): boolean => dismissDialog || !hazard(gateFacts(tracker));
    for (const [index, key] of keys.entries()) {
      if (index > 0) await sleep(BETWEEN_KEYS_MS).then(() => tracker.lookNow());
      if (isBusy() && mayPress()) await press(tracker, [key]);
    }
    await watchFor(tracker, () => !isBusy());
  });
}
