// The one question before a worktree is finished: what will happen, and what the commit is called.
import { inKeys } from "../../../dashboard/advice.ts";
import { type Handle, overlay } from "../../../dashboard/overlays/kind.ts";
import { ask, operate, showOutcome, whyOffline, withNotes } from "../../../dashboard/requests.ts";
import { isText, saved } from "../../../dashboard/saved.ts";
import type { Dashboard, Scene, Step } from "../../../dashboard/state.ts";
import { dialogWidth, drawDialog, drawField, paragraph, rowOf } from "../../../dashboard/widgets/shapes.ts";
import type { Agent } from "../../../protocol/views.ts";
import { edit, type Field, field } from "../../../terminal/field.ts";
import { type Line, span } from "../../../terminal/spans.ts";
import type { FinishTrial } from "../model/types.ts";
import { bringsWork, finishStory, finishWords, trialWords } from "../model/words.ts";
import { sendConflicts } from "./actions.ts";
import { viewOf } from "./review/view.ts";

interface Finishing {
  agent: Agent;
  /** Null until the daemon has answered. */
  trial: FinishTrial | null;
  message: Field;
  squash: boolean;
}

const WIDTH = 74;
const MAX_ROWS = 6;
/** An edited message, by agent, until its work is finished: a hook may refuse the first try. */
const MESSAGES = saved("finish message", isText);

const hasAgentConflicts = ({ trial }: Finishing): boolean =>
  trial?.refusal?.code === "merge_conflict" && trial.forgets.length > 0;

/** A squash leaves out a copied file that the agent committed and then deleted. */
const isRefused = ({ trial, squash }: Finishing): boolean =>
  !!trial?.refusal && !(squash && trial.refusal.code === "copied_file");

function submit(state: Dashboard, finishing: Finishing): Step {
  const { agent, trial, squash } = finishing;
  if (!trial) return [state];
  const closed = FINISH.close(state);
  const offline = whyOffline(state);
  if (offline) return showOutcome(state, { tone: "warning", text: offline });
  if (hasAgentConflicts(finishing)) return sendConflicts(closed, agent);
  if (isRefused(finishing)) return [closed];
  const typed = finishing.message.text.trim();
  const message = typed === trial.message ? undefined : typed || undefined;
  return operate(closed, {
    doing: `Finishing ${agent.name}`,
    method: "radar.worktree.finish",
    params: { name: agent.id, into: trial.merge?.into, revision: trial.merge?.revision, squash, message },
    done: ({ finish }) => withNotes(finishWords(finish), finish.notes),
    next: (later) => [MESSAGES.set(later, agent.id, undefined)],
  });
}

function story({ state, theme }: Scene, finishing: Finishing, width: number): Line[] {
  const { agent, trial } = finishing;
  if (!trial) return [[span("Trying it…", theme.subtle)]];
  if (trial.merge && hasAgentConflicts(finishing))
    return [
      ...paragraph(trialWords(trial.merge), width, MAX_ROWS, theme.error),
      [],
      ...paragraph("Have it resolve that? Nothing is merged until you finish it again.", width, 2),
    ];
  if (trial.refusal && isRefused(finishing))
    return paragraph(inKeys(state.keymap, trial.refusal.message), width, 2 * MAX_ROWS, theme.error);
  const unsent = state.agents.get(agent.id)?.review?.unsent ? "Drops your unsent comments." : "";
  return [
    ...finishStory({ ...trial, notes: [] }).flatMap((step) =>
      paragraph(step, width - 2, 3).map((line, row) => [span(row === 0 ? "• " : "  ", theme.subtle), ...line]),
    ),
    ...[...trial.notes, unsent].filter(Boolean).flatMap((note) => paragraph(note, width, 3, theme.warning)),
  ];
}

const asksMessage = (finishing: Finishing): boolean =>
  !isRefused(finishing) && bringsWork(finishing.trial?.merge ?? null);

const FINISH: Handle<Finishing> = overlay({
  keys: "finish",
  offers: (_state, finishing, action) =>
    action === "close" || (action === "squash" ? asksMessage(finishing) : !!finishing.trial),
  onAction(state, finishing, action) {
    if (action === "submit") return submit(state, finishing);
    return [action === "close" ? FINISH.close(state) : FINISH.change(state, { squash: !finishing.squash })];
  },
  onInput(state, finishing, input) {
    if (!asksMessage(finishing)) return [state];
    const message = edit(finishing.message, input);
    const edited = ["", finishing.trial?.message].includes(message.text) ? undefined : message.text;
    return [FINISH.change(MESSAGES.set(state, finishing.agent.id, edited), { message })];
  },
  draw(scene, finishing, over) {
    const { theme } = scene;
    const { agent, trial, message, squash } = finishing;
    const width = dialogWidth(over, WIDTH);
    const choice = (word: string, chosen: boolean): Line => [
      chosen ? span(`● ${word}   `, theme.key) : span(`○ ${word}   `, theme.subtle),
    ];
    const fields: Line[] = asksMessage(finishing)
      ? [[span("Message", theme.subtle)], [], [], [...choice("merge", !squash), ...choice("squash", squash)], []]
      : [];
    const verb = hasAgentConflicts(finishing) ? "Send the conflicts" : isRefused(finishing) ? "Close" : "Finish";
    const button: Line[] = trial ? [[span(`[ ${verb} ]`, theme.badge)], []] : [];
    const room = Math.max(0, over.height - 2 - fields.length - button.length);
    const told = [[], ...story(scene, finishing, width), []].slice(0, room);
    const title = isRefused(finishing) ? `${agent.name} cannot be finished yet` : `Finish ${agent.name}?`;
    const inside = drawDialog(scene, over, { title, width, lines: [...told, ...fields, ...button] });
    const onRow = (row: number, click: (state: Dashboard) => Step, columns: number): unknown =>
      scene.mouseAreas.push({ area: { ...rowOf(inside, told.length + row), width: columns }, click });
    if (trial) onRow(fields.length, (state) => submit(state, finishing), verb.length + 4);
    if (fields.length === 0 || inside.height < told.length + 2) return;
    drawField(scene, rowOf(inside, told.length + 1), message, trial?.message ?? "");
    onRow(3, (state) => [FINISH.change(state, { squash: !squash })], 20);
  },
});

/** It opens at once, so that a key typed ahead reaches nothing else. `reviewing`: its diff is on show. */
export function openFinish(state: Dashboard, agent: Agent, reviewing: boolean): Step {
  // The row hears of newer work before the page has fetched it.
  const seen = (reviewing && (viewOf(state).review?.revision ?? agent.git?.revision)) || undefined;
  const isWaiting = (one: Finishing): boolean => one.agent.id === agent.id && !one.trial;
  return [
    FINISH.open(state, { agent, trial: null, message: field(""), squash: false }),
    ask(
      "radar.worktree.try_finish",
      { name: agent.id, seen },
      (later, { finish: trial }) => [
        FINISH.change(later, { trial, message: field(MESSAGES.get(later, agent.id) ?? trial.message) }, isWaiting),
      ],
      (later, { message }) =>
        showOutcome(FINISH.read(later, isWaiting) ? FINISH.close(later) : later, { tone: "error", text: message }),
    ),
  ];
}
