// What a paired device may ask. Anything that is not listed here is refused.

const READS = `hello subscribe kinds agent.get agent.read screen.peek op.list op.get conversation.read recap history.list
  history.search quota.list worktree.get worktree.diff worktree.try_finish run.list run.get run.diff review.get
  backlog.list backlog.get landing.get usage.get`;
const ACTS = `agent.launch agent.answer agent.prompt agent.interrupt agent.start agent.stop agent.dismiss agent.press
  op.cancel attention.snooze attention.mute quota.continue quota.cancel worktree.finish worktree.send_conflicts
  run.cancel run.accept review.comment review.send land landing.cancel land.send_comments backlog.add backlog.edit
  backlog.move backlog.remove backlog.retry backlog.reject backlog.comment backlog.start backlog.pause`;

const methodsIn = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/).map((name) => `radar.${name}`));
export const DEVICE_READS = methodsIn(READS);
export const DEVICE_ACTS = methodsIn(ACTS);

/** These reach past the agents, to other folders, panes and programs, or past a safeguard. */
const WITHHELD_PARAMS = ["env", "caller", "pane", "place", "here", "args", "no_verify", "force"];

/** Why a device may not make this call, or null if it may. */
export function refusalOf(readOnly: boolean, method: string, params: object): string | null {
  if (!DEVICE_READS.has(method)) {
    if (!DEVICE_ACTS.has(method)) return `A paired device may not call ${method}.`;
    if (readOnly) return 'This device is read-only. To act from it, pair it again with "radar web pair".';
  }
  const given = params as Record<string, unknown>;
  const withheld = WITHHELD_PARAMS.find((key) => given[key] !== undefined);
  if (withheld) return `A paired device may not give "${withheld}".`;
  if (method === "radar.agent.answer" && given.dialog === undefined)
    return "An answer from a device must name the dialog that it answers.";
  return null;
}
