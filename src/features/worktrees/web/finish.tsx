// Lands the work that was on show, and no other.
import { GitMerge } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Diff } from "../../../model/diff.ts";
import { plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { canReach } from "../../../web/browser/state/agents.ts";
import { call } from "../../../web/browser/state/link.ts";
import { deliveryOutcome, operate, tell, tellError } from "../../../web/browser/state/receipts.ts";
import { Button, Note } from "../../../web/browser/ui/parts.tsx";
import { Confirm } from "../../../web/browser/ui/sheet.tsx";
import type { MergeTrial } from "../model/types.ts";
import { mergeWords, trialWords } from "../model/words.ts";

interface FinishProps {
  agent: Agent;
  /** As the user has it before them. */
  diff: Diff;
  unsent: number;
  onBehind(): unknown;
}

export function Finish({ agent, diff, unsent, onBehind }: FinishProps): VNode {
  const { id, name } = agent;
  const [trial, setTrial] = useState<MergeTrial | null>(null);
  const close = (): void => setTrial(null);

  async function prepare(): Promise<void> {
    const { merge } = await call("radar.worktree.try_merge", { name: id });
    // Read after the trial, so that the trial's revision is of work that is no newer than this.
    const latest = (await call("radar.worktree.diff", { name: id })).diff;
    if (JSON.stringify([latest.patch, latest.files]) === JSON.stringify([diff.patch, diff.files]))
      return setTrial(merge);
    tell({ tone: "warning", text: `${name} has changed its work since you looked. Read it again.` });
    await onBehind();
  }

  const sendConflicts = (): unknown =>
    operate({
      doing: `Sending ${name} its conflicts`,
      method: "radar.worktree.send_conflicts",
      params: { name: id },
      done: ({ merge, delivery }) => deliveryOutcome(plural(merge.conflicts.length, "conflict"), delivery),
    });
  const merge = ({ revision }: MergeTrial): unknown =>
    operate({
      doing: `Merging ${name}`,
      method: "radar.worktree.merge",
      params: { name: id, revision },
      done: (result) => mergeWords(result.merge),
    });

  return (
    <>
      <Button
        look={unsent ? "" : "primary"}
        Icon={GitMerge}
        disabled={!canReach(agent)}
        onPress={() => prepare().catch(tellError)}
      >
        Merge
      </Button>
      {trial && trial.conflicts.length > 0 && (
        <Confirm title="It has conflicts" verb="Have it resolve them" onClose={close} onConfirm={sendConflicts}>
          <p>{trialWords(trial)}</p>
        </Confirm>
      )}
      {trial?.conflicts.length === 0 && (
        <Confirm title={`Merge ${name}?`} verb="Merge" onClose={close} onConfirm={() => merge(trial)}>
          <p>{trialWords(trial)}</p>
          {unsent > 0 && <Note tone="warning">You have not sent {plural(unsent, "comment")}.</Note>}
        </Confirm>
      )}
    </>
  );
}
