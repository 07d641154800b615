import type { AgentRecord } from "../../model/agent.ts";
import { DRAW_MS, isYetToDraw } from "../../model/answer.ts";
import { RadarError } from "../../model/errors.ts";
import { hazard } from "../../model/gate.ts";
import { STOPPING_DETAIL } from "../../model/observation/signals.ts";
import type { Core } from "../core.ts";
import type { Tracker } from "../observe/tracker.ts";
import { gateFacts, readKeymap } from "./keymaps.ts";
import { BETWEEN_KEYS_MS, watchFor, withAgent } from "./keys.ts";
import { OpenDialog } from "./open-dialog.ts";
import { clearReturned } from "./returned.ts";

/**
 * How long each press has to work. An Esc may only leave an editor's insert mode, or close a panel. The presses are far
 * apart, because two close together open a menu in an agent that has come to rest.
 */
const TRIES_MS = [1200, 2000, 3000];
const ESC = "\x1b";

/** Some screens only stop drawing, and a turn that ends with no word counts as finished. */
function noteInterruption(tracker: Tracker): void {
  const { ending, turnStartedAt } = tracker.record.observation;
  if (turnStartedAt !== null || ending?.outcome !== "finished" || ending.reported || tracker.reading?.ending) return;
  if (tracker.reportsPrompts) return;
  tracker.hear([{ source: "transcript", at: tracker.clock.now(), signal: { type: "idle", outcome: "interrupted" } }]);
}

/** An agent at rest is left alone: there the same key opens a menu or clears a draft. */
export function interrupt(core: Core, record: AgentRecord, { dismissDialog = true } = {}): Promise<void> {
  if (record.sleep) return Promise.resolve();
  return withAgent(core, record, async (tracker) => {
    const { name, kind } = record;
    const keymap = readKeymap(core, tracker);
    if (!keymap?.interrupt.length) {
      const cause = keymap
        ? `${keymap.file} gives ${kind} no interrupt key that Radar can press.`
        : `Radar does not know the key that interrupts ${kind}.`;
      throw new RadarError("unsupported", `${cause} Use "radar agent send-keys ${name} KEY".`);
    }
    if (record.state === "unknown")
      throw new RadarError("state_unknown", `Radar cannot tell what ${name} is doing, so it sent no key.`);

    if (dismissDialog && isYetToDraw(record)) await watchFor(tracker, () => !isYetToDraw(record), DRAW_MS);
    const { turn } = record.observation;
    const wasWorking = record.state === "working";
    const hadDraft = !!tracker.reading?.draft;
    const atDialog = (): boolean => tracker.dialog() !== null;
    const isBusy = (): boolean =>
      record.observation.turn === turn && (record.state === "working" || (dismissDialog && atDialog()));
    const onlySubagents = (): boolean => {
      const { report } = record.observation;
      return report?.activity === "idle" && report.subagents.length > 0 && !atDialog();
    };
    for (const [round, withinMs] of TRIES_MS.entries()) {
      if (round > 0 && onlySubagents()) break;
      const dialog = tracker.dialog();
      const keys = !dialog ? keymap.interrupt : tracker.kind.input?.confirmsRefusals ? [] : [ESC];
      // Each further Esc could take back a refusal that waits to be confirmed.
      if (dialog && keys.length === 0 && dismissDialog && isBusy()) await new OpenDialog(tracker, dialog).dismiss();
      for (const [index, key] of keys.entries()) {
        if (index > 0) await core.clock.sleep(BETWEEN_KEYS_MS).then(() => tracker.lookNow());
        // Its screen lags, and more keys would reach it at rest.
        const isStopping = !atDialog() && record.observation.report?.detail === STOPPING_DETAIL;
        const mayPress = isBusy() && !isStopping && (dismissDialog || !hazard(gateFacts(tracker)));
        if (mayPress && tracker.run.pane) await tracker.server.mux.paste(tracker.run.pane, [key], false);
      }
      if (!(await watchFor(tracker, () => !isBusy(), withinMs))) continue;
      if (wasWorking && record.observation.turn === turn) noteInterruption(tracker);
      return hadDraft ? undefined : clearReturned(tracker, keymap);
    }
    const still = onlySubagents() ? `The subagents of ${name} are still working` : `${name} is still ${record.state}`;
    throw new RadarError(
      "no_effect",
      `${still} after its interrupt key. Use "radar attach ${name}", or "radar stop ${name}".`,
    );
  });
}
