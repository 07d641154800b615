// Merging, pushing and removing. Each is tried first, so that its question can say what would happen.
import { keyFor } from "../../../config/keys/keymap.ts";
import { onAgent } from "../../../dashboard/act.ts";
import { confirm, offer } from "../../../dashboard/overlays/confirm.ts";
import { closeForm, openForm } from "../../../dashboard/overlays/form.ts";
import { ask, operate, showMessage, showOutcome, withNotes } from "../../../dashboard/requests.ts";
import type { Action, Dashboard, Message, Step } from "../../../dashboard/state.ts";
import { listing, plural } from "../../../model/words.ts";
import type { Agent, Delivery } from "../../../protocol/views.ts";
import type { MergeTrial } from "../model/types.ts";
import { mergeWords, trialWords } from "../model/words.ts";

/** `id` is what the daemon is asked about, so that a rename meanwhile cannot change whose work it is. */
type WorktreeOwner = Pick<Agent, "id" | "name">;

export function onWorktree(run: (state: Dashboard, agent: Agent) => Step): Action {
  return onAgent((state, agent) =>
    agent.git?.worktree ? run(state, agent) : `${agent.name} is not in a worktree that Radar made.`,
  );
}

export function receiptOf(what: string, { agent, status, message }: Delivery): Message {
  if (status === "accepted" || status === "observed") return { tone: "info", text: `Sent ${what} to ${agent}.` };
  return { tone: status === "queued" ? "info" : "error", text: `To ${agent}, ${what}: ${status}. ${message ?? ""}` };
}

export const sendConflicts = (state: Dashboard, { id, name }: WorktreeOwner): Step =>
  operate(state, {
    doing: `Sending ${name} its conflicts`,
    method: "radar.worktree.send_conflicts",
    params: { name: id },
    done: ({ merge, delivery }) => receiptOf(plural(merge.conflicts.length, "conflict"), delivery),
  });

function offerMerge(state: Dashboard, { id, name }: WorktreeOwner, trial: MergeTrial): Step {
  const { conflicts, in_the_way, files, into, uncommitted, revision } = trial;
  const way = conflicts.length > 0 ? ` ${keyFor(state.keymap, "send_conflicts")} on its row has it resolve that.` : "";
  if (conflicts.length + in_the_way.length > 0)
    return showOutcome(state, { tone: "error", text: `${trialWords(trial)}${way}` });
  if (files === 0) return showMessage(state, trialWords(trial));
  const help =
    trialWords(trial) +
    (uncommitted > 0 ? ` Its ${plural(uncommitted, "uncommitted file")} will be committed first.` : "");
  return [
    openForm(state, {
      title: `Merge ${name} into ${into}`,
      fields: [
        { key: "how", label: "As", value: "merge", choices: ["merge", "squash"], help },
        { key: "message", label: "Message", placeholder: state.agents.get(id)?.title ?? "made from its commits", help },
      ],
      submit: (later, { how, message }) =>
        operate(closeForm(later), {
          doing: `Merging ${name}`,
          method: "radar.worktree.merge",
          params: { name: id, into, revision, squash: how === "squash", message: message?.trim() || undefined },
          done: ({ merge: result }) => mergeWords(result),
        }),
    }),
  ];
}

export const merge = (state: Dashboard, owner: WorktreeOwner): Step => [
  ...showMessage(state, `Trying the merge of ${owner.name}…`),
  ask("radar.worktree.try_merge", { name: owner.id }, (later, { merge: trial }) =>
    offerMerge({ ...later, message: null }, owner, trial),
  ),
];

export const remove = (state: Dashboard, { id, name, pid, review }: Agent): Step => [
  state,
  ask("radar.worktree.try_remove", { name: id }, (later, { worktree: { losses, kept, branch, branch_deleted } }) => {
    const force = losses.length > 0;
    const act = (last: Dashboard): Step =>
      operate(last, {
        doing: `Removing the worktree of ${name}`,
        method: "radar.worktree.remove",
        // Only what the user was shown is given up.
        params: { name: id, give_up: losses },
        done: ({ worktree }) => withNotes(`Removed the worktree of ${name}.`, worktree.notes),
      });
    const story = `${pid === null ? "Its" : `${name} is stopped, and its`} worktree is deleted. The branch ${branch} ${branch_deleted ? "goes too" : "stays"}.${kept.length > 0 ? ` Ignored files are moved aside and kept: ${listing(kept, 3)}.` : ""}`;
    // No setting skips the question where work would be lost.
    return (force ? offer : confirm)(later, {
      title: `Remove the worktree of ${name}?`,
      verb: force ? "Remove anyway" : "Remove",
      story: review?.unsent ? `${story} Your unsent comments go with it.` : story,
      losses,
      act,
    });
  }),
];

export const pullRequest = (state: Dashboard, { id, name, git }: Agent): Step =>
  offer(state, {
    title: `Push ${git?.branch ?? name}?`,
    verb: "Push",
    story: `Its commits go to the remote, and gh opens a pull request if it is installed.${git?.uncommitted ? ` Its ${plural(git.uncommitted, "uncommitted file")} would be left out.` : ""}`,
    act: (later) => [
      ...showOutcome(later, { tone: "info", text: `Pushing ${name}…` }, { pending: true }),
      {
        type: "command",
        args: ["worktree", "pr", id],
        onTerminal: false,
        wanted: () => true,
        onOutput: (last, { text, status }) =>
          status === null
            ? [last]
            : showOutcome(
                last,
                { tone: status === 0 ? "info" : "error", text: text.trim().replaceAll("\n", " ") },
                { id: later.serial },
              ),
      },
    ],
  });
