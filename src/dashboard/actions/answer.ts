// Answering the selected agent, in a key or in words.
import { choiceNumber, sortChoices } from "../../model/answer.ts";
import { hasEnded } from "../../model/state.ts";
import type { Agent } from "../../protocol/views.ts";
import { onAgent, onAgents, whyUnreachable } from "../act.ts";
import { currentPage } from "../current-page.ts";
import { layOut } from "../layout.ts";
import { type Aftermath, asDrawn, CHANGED, labelOf, onAnswerKey, whyNotNow } from "../overlays/consent.ts";
import { openPrompt } from "../overlays/prompt.ts";
import { showRequest } from "../overlays/request.ts";
import { SCREEN } from "../pages/screen.ts";
import { type Action, type Dashboard, type DashboardFeature, selectedAgent } from "../state.ts";
import { draw } from "../view/draw.ts";

/** Without spaces and the frames that agents draw, which differ from one width to the next. */
const squeezed = (text: string): string => text.replace(/[\s\u2500-\u259f↪]+/g, "");

/** Whether every line of the request, and the choice, stood on screen when the key was pressed. */
function isOnShow(current: Dashboard, item: Agent, number: number): boolean {
  const state = asDrawn(current);
  const { dialog } = item;
  const { detailsPanel: panel, request } = layOut(state);
  if (!dialog?.text || dialog.cut || dialog.multiple || state.overlays.length > 0) return false;
  if (request) return true;
  if (!panel || currentPage(state) !== SCREEN) return false;
  const { glyphs, width } = draw(state, state.now).frame;
  const rows = Array.from({ length: panel.height }, (_, row) => {
    const start = (panel.y + row) * width + panel.x;
    return squeezed(glyphs.slice(start, start + panel.width).join(""));
  });
  const shown = rows.join("");
  let end = 0;
  const rowEnds = rows.map((row) => (end += row.length));
  // Each line ends a row, in order: `rm -r a` is not on show in `rm -r a/b`.
  let from = 0;
  for (const line of dialog.text.split("\n").map(squeezed).filter(Boolean)) {
    const found = rowEnds.find((at) => at - line.length >= from && shown.endsWith(line, at));
    if (found === undefined) return false;
    from = found;
  }
  return shown.includes(squeezed(labelOf(item, number) ?? ""));
}

function changedAt(state: Dashboard, { id }: Agent): number {
  const changed = CHANGED.get(state);
  return changed?.agent === id ? changed.at : 0;
}

const aftermathOf = ({ id }: Agent): Aftermath => ({
  onSent: (state) => CHANGED.set(state, { agent: id, at: state.now }),
  onRefused: (state) => state,
});

/** The footer names the approval for this once, and the refusal. Any other choice has to be read. */
function choiceHint(state: Dashboard, number: number): string | false {
  const { dialog, reason } = selectedAgent(state) ?? {};
  if (!dialog) return false;
  const sorts = sortChoices(dialog.choices, reason === "error" || reason === "stopped" ? null : (reason ?? null));
  const [yes, no] = (["once", "refusal"] as const).map((sort) => sorts.indexOf(sort)) as [number, number];
  const is = (index: number): boolean => index >= 0 && choiceNumber(dialog, index) === number;
  if (yes < 0 || dialog.multiple) return number === 1 && dialog.choices.length > 0 && "answer";
  return is(yes) ? "yes" : is(no) && "no";
}

function choice(number: number): Action {
  return {
    ...onAgent((state, item) => {
      const aftermath = aftermathOf(item);
      return onAnswerKey(state, `choice_${number}`, {
        ...aftermath,
        item,
        changedAt: changedAt(state, item),
        ticks: undefined,
        onTicked: (later) => later,
        showRest: (later) => (isOnShow(later, item, number) ? null : showRequest(later, item, aftermath, true)),
      });
    }),
    anywhere: true,
    rank: 0,
    hint(state) {
      const agent = selectedAgent(state);
      return !!agent?.dialog && !whyUnreachable(state, agent) && choiceHint(state, number);
    },
  };
}

const takesWords = ({ dialog, reason }: Agent): boolean =>
  !!dialog && (reason === "permission" || reason === "question");

export const ANSWERING: DashboardFeature["actions"] = {
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => [`choice_${number}`, choice(number)])),
  request: {
    ...onAgent((state, item) =>
      item.dialog ? showRequest(state, item, aftermathOf(item), false) : `${item.name} shows no dialog.`,
    ),
    anywhere: true,
    rank: 22,
    hint: (state) => !!selectedAgent(state)?.dialog && "request",
  },
  prompt: {
    ...onAgents((state, to) => {
      const [only] = to;
      // Words meant as a prompt must not refuse a dialog that has only just opened.
      const answers = only && to.length === 1 && takesWords(only) && !whyNotNow(state, only, changedAt(state, only));
      return openPrompt(state, answers ? { to, dialog: only.dialog?.id, ...aftermathOf(only) } : { to });
    }),
    anywhere: true,
    hint(state) {
      const agent = selectedAgent(state);
      if (!agent || hasEnded(agent.state)) return false;
      return takesWords(agent) || agent.state === "done" ? "reply" : agent.state !== "blocked" && "prompt";
    },
  },
};
