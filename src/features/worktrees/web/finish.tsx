// Merges the work that was on show, and no other, and clears up after it.
import { GitMerge } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { canReach } from "../../../web/browser/state/agents.ts";
import { kept } from "../../../web/browser/state/kept.ts";
import { call } from "../../../web/browser/state/link.ts";
import { deliveryOutcome, operate, tell, tellError } from "../../../web/browser/state/receipts.ts";
import { go, segments } from "../../../web/browser/state/router.ts";
import { Button, Note, Switch } from "../../../web/browser/ui/parts.tsx";
import { Confirm, Sheet } from "../../../web/browser/ui/sheet.tsx";
import { TextBox } from "../../../web/browser/ui/text-box.tsx";
import type { FinishTrial } from "../model/types.ts";
import { bringsWork, finishStory, finishWords, trialWords } from "../model/words.ts";

interface FinishProps {
  agent: Agent;
  unsent: number;
  /** Whether the diff on show is still the agent's work. If not, the newer one takes its place. */
  isCurrent(): Promise<boolean>;
}

function Offer({
  agent,
  unsent,
  trial,
  onClose,
}: Omit<FinishProps, "isCurrent"> & { trial: FinishTrial; onClose(): void }): VNode {
  const { id, name } = agent;
  const { merge, refusal } = trial;
  // Kept, since a hook may refuse the first try.
  const draft = kept<string | null>(`finish ${id}`, null);
  const message = draft.value ?? trial.message;
  const setMessage = (typed: string | null): void => {
    draft.value = typed;
  };
  const [squash, setSquash] = useState(false);

  const sendConflicts = (): unknown =>
    operate({
      doing: `Sending ${name} its conflicts`,
      method: "radar.worktree.send_conflicts",
      params: { name: id },
      done: (sent) => deliveryOutcome(plural(sent.merge.conflicts.length, "conflict"), sent.delivery),
    });
  async function finish(): Promise<void> {
    const edited = message.trim() === trial.message.trim() ? undefined : message.trim() || undefined;
    const result = await operate({
      doing: `Finishing ${name}`,
      method: "radar.worktree.finish",
      params: { name: id, into: merge?.into, revision: merge?.revision, squash, message: edited },
      done: (finished) => finishWords(finished.finish),
    });
    if (result) setMessage(null);
    if (result && [id, name].includes(segments.value[1] ?? "")) go("/", { replace: true });
  }

  if (merge?.conflicts.length)
    return (
      <Confirm title="It has conflicts" verb="Send them to it" onClose={onClose} onConfirm={sendConflicts}>
        <p>{trialWords(merge)}</p>
      </Confirm>
    );
  if (refusal)
    return (
      <Sheet title={`${name} cannot be finished`} onClose={onClose}>
        <Note tone="warning">{refusal.message}</Note>
      </Sheet>
    );
  return (
    <Confirm
      title={`Finish ${name}?`}
      verb={bringsWork(merge) ? "Merge and finish" : "Finish"}
      onClose={onClose}
      onConfirm={finish}
    >
      <ul>
        {finishStory(trial).map((step) => (
          <li key={step}>{step}</li>
        ))}
      </ul>
      {unsent > 0 && <Note tone="warning">This drops {plural(unsent, "unsent comment")}.</Note>}
      {bringsWork(merge) && (
        <>
          <div class="field">
            <span aria-hidden="true">Commit message</span>
            <TextBox label="Commit message" value={message} onChange={setMessage} />
          </div>
          <Switch label="Squash into one commit" checked={squash} onChange={setSquash} />
        </>
      )}
    </Confirm>
  );
}

export function Finish({ agent, unsent, isCurrent }: FinishProps): VNode {
  const [trial, setTrial] = useState<FinishTrial | null>(null);
  async function prepare(): Promise<void> {
    const { finish } = await call("radar.worktree.try_finish", { name: agent.id });
    // Asked after the trial, so that the trial's revision is of no newer work than was read.
    if (await isCurrent()) setTrial(finish);
    else tell({ tone: "warning", text: `${agent.name} has changed its work since you looked. Read it again.` });
  }
  return (
    <>
      <Button
        look={unsent ? "" : "primary"}
        Icon={GitMerge}
        disabled={!canReach(agent)}
        onPress={() => prepare().catch(tellError)}
      >
        Finish
      </Button>
      {trial && <Offer agent={agent} unsent={unsent} trial={trial} onClose={() => setTrial(null)} />}
    </>
  );
}
