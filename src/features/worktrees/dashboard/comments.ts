// Comments that are not sent yet. They stay while the selection moves.

import { confirm } from "../../../dashboard/overlays/confirm.ts";
import { closeForm, openForm } from "../../../dashboard/overlays/form.ts";
import { operate, showMessage, whyOffline } from "../../../dashboard/requests.ts";
import { type Dashboard, type Step, slot } from "../../../dashboard/state.ts";
import type { RadarError } from "../../../model/errors.ts";
import { plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import { isAt, type Place, placeWords } from "../model/places.ts";
import type { ReviewComment } from "../model/types.ts";
import { receiptOf } from "./actions.ts";

const COMMENTS = slot<Readonly<Record<string, readonly ReviewComment[]>>>("comments", {});
const NONE: readonly ReviewComment[] = [];

export const commentsOn = (state: Dashboard, { id }: Agent): readonly ReviewComment[] =>
  COMMENTS.get(state)[id] ?? NONE;

const withComments = (state: Dashboard, { id }: Agent, comments: readonly ReviewComment[]): Dashboard =>
  COMMENTS.set(state, { ...COMMENTS.get(state), [id]: comments });

export const unsentComments = (state: Dashboard): string[] =>
  [...state.agents.values()].flatMap((agent) => {
    const { length } = commentsOn(state, agent);
    return length === 0 ? [] : `${plural(length, "comment")} for ${agent.name}`;
  });

export function editComment(state: Dashboard, agent: Agent, place: Place): Step {
  const value = commentsOn(state, agent).find((one) => isAt(one, place))?.text;
  return [
    openForm(state, {
      title: placeWords(place),
      fields: [
        { key: "text", label: "Comment", value, placeholder: value ? "empty removes it" : "", help: place.quote },
      ],
      submit(later, { text = "" }) {
        const others = commentsOn(later, agent).filter((one) => !isAt(one, place));
        return [withComments(closeForm(later), agent, text.trim() ? [...others, { ...place, text }] : others)];
      },
    }),
  ];
}

export function sendComments(state: Dashboard, agent: Agent): Step {
  const comments = commentsOn(state, agent);
  const refusal = whyOffline(state) ?? (comments.length === 0 ? "There is no comment to send." : null);
  if (refusal) return showMessage(state, refusal);
  const what = plural(comments.length, "comment");
  // They leave at once, so that a second key cannot send them twice, and come back unless the agent has them.
  const restore = (later: Dashboard): Dashboard =>
    withComments(later, agent, [...comments, ...commentsOn(later, agent)]);
  const [sending, ...effects] = operate(withComments(state, agent, NONE), {
    doing: `Sending ${what}`,
    method: "radar.worktree.review",
    params: { name: agent.id, comments: [...comments] },
    done: ({ delivery }) => receiptOf(what, delivery),
    next: (later, { delivery }) => [receiptOf(what, delivery).tone === "error" ? restore(later) : later],
  });
  return [
    sending,
    ...effects.map((effect) =>
      effect.type === "ask"
        ? { ...effect, onFailed: (later: Dashboard, error: RadarError) => effect.onFailed(restore(later), error) }
        : effect,
    ),
  ];
}

export function discardComments(state: Dashboard, agent: Agent): Step {
  const { length } = commentsOn(state, agent);
  if (length === 0) return showMessage(state, "There is no comment to discard.");
  const story = `${agent.name} has not been sent ${length === 1 ? "it" : "them"}.`;
  return confirm(state, {
    title: `Discard ${plural(length, "comment")}?`,
    verb: "Discard",
    story,
    local: true,
    act: (later) => [withComments(later, agent, NONE)],
  });
}
