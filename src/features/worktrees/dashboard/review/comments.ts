// Writing, sending and discarding comments. The daemon keeps them; the page shows a change before it is confirmed.
import { confirm, offer } from "../../../../dashboard/overlays/confirm.ts";
import { closeForm, openForm, refuseForm } from "../../../../dashboard/overlays/form.ts";
import { ask, operate, showError, showMessage, whyOffline } from "../../../../dashboard/requests.ts";
import type { Dashboard, Step } from "../../../../dashboard/state.ts";
import { plural } from "../../../../model/words.ts";
import type { Agent } from "../../../../protocol/views.ts";
import { shown, shownName } from "../../../../terminal/shown.ts";
import { type Place, placeOf, placeWords } from "../../model/places.ts";
import type { KeptComment } from "../../model/review.ts";
import { receiptOf } from "../actions.ts";
import { cursorOf, itemsOf, lookAgain, viewOf, withData } from "./view.ts";

const MAX_QUOTE = 300;

export const unsentOf = (state: Dashboard): KeptComment[] =>
  viewOf(state).review?.comments.filter((comment) => comment.state !== "queued") ?? [];

function withComments(state: Dashboard, agent: Agent, change: (comments: KeptComment[]) => KeptComment[]): Dashboard {
  const { review } = viewOf(state);
  if (!review || state.selected !== agent.id) return state;
  return withData(state, { review: { ...review, comments: change(review.comments) } });
}

/** What is typed is saved, and the form opens with it again, until the daemon has it. `value` is that of an old comment. */
function openComment(state: Dashboard, agent: Agent, id: string, place: Place, value?: string): Dashboard {
  const { path, line, side } = place;
  const quote = place.quote?.slice(0, MAX_QUOTE);
  const help = shown(quote?.trim() ?? "").text;
  return openForm(state, {
    title: shownName(placeWords(place)),
    keptAs: `comment ${agent.git?.root} ${value === undefined ? [path, side, line] : id}`,
    fields: [{ key: "text", label: "Comment", value, placeholder: value ? "empty removes it" : "", help }],
    submit(later, { text = "" }, forget) {
      const refusal = whyOffline(later);
      if (refusal) return [refuseForm(later, refusal)];
      const comment: KeptComment[] = text.trim() ? [{ ...place, id, text, state: "unsent" }] : [];
      return [
        withComments(closeForm(later), agent, (all) => [...all.filter((one) => one.id !== id), ...comment]),
        ask(
          "radar.review.comment",
          { name: agent.id, id, path, line, side, quote, text },
          (last) => [forget(last)],
          (last, error) => [refuseForm(openComment(lookAgain(last), agent, id, place, value), error.message)],
        ),
      ];
    },
  });
}

export function editComment(state: Dashboard, agent: Agent): Step {
  const view = viewOf(state);
  const [item, next] = itemsOf(view).slice(cursorOf(view), cursorOf(view) + 2);
  if (!item) return [state];
  const beneath = next?.type === "comment" && !next.astray && next.comment.state !== "queued" && next.comment;
  const comment = item.type === "comment" ? item.comment : beneath;
  if (comment && comment.state === "queued") return showMessage(state, `That comment is queued for ${agent.name}.`);
  if (comment) return [openComment(state, agent, comment.id, comment, comment.text)];
  const id = `${state.now.toString(36)}-${view.review?.comments.length}`;
  return item.type === "comment" ? [state] : [openComment(state, agent, id, placeOf(item))];
}

function send(state: Dashboard, agent: Agent, again: boolean): Step {
  const isDue = (comment: KeptComment): boolean => comment.state === "unsent" || again;
  const what = plural(unsentOf(state).filter(isDue).length, "comment");
  const queued = withComments(state, agent, (all) =>
    all.map((one) => (isDue(one) ? { ...one, state: "queued" } : one)),
  );
  const [sending, ...effects] = operate(queued, {
    doing: `Sending ${what}`,
    method: "radar.review.send",
    params: { name: agent.id, revision: viewOf(state).review?.revision, again },
    done: ({ sent, delivery }) => receiptOf(plural(sent, "comment"), delivery),
  });
  return [
    sending,
    ...effects.map((effect): typeof effect =>
      effect.type === "ask"
        ? { ...effect, onFailed: (later, error) => effect.onFailed(lookAgain(later), error) }
        : effect,
    ),
  ];
}

export function sendComments(state: Dashboard, agent: Agent): Step {
  const comments = unsentOf(state);
  const refusal = whyOffline(state) ?? (comments.length === 0 ? "There is no comment to send." : null);
  if (refusal) return showMessage(state, refusal);
  if (comments.some((comment) => comment.state === "unsent")) return send(state, agent, false);
  return offer(state, {
    title: `Send ${plural(comments.length, "comment")} again?`,
    verb: "Send again",
    story: `Radar could not tell whether ${agent.name} got the last prompt with comments. Look at its screen first.`,
    act: (later) => send(later, agent, true),
  });
}

export function discardComments(state: Dashboard, agent: Agent): Step {
  const ids = unsentOf(state).map(({ id }) => id);
  if (ids.length === 0) return showMessage(state, "There is no comment to discard.");
  return confirm(state, {
    title: `Discard ${plural(ids.length, "comment")}?`,
    verb: "Discard",
    story: `${agent.name} has not been sent ${ids.length === 1 ? "it" : "them"}.`,
    act: (later) => [later, ask("radar.review.discard", { name: agent.id, ids }, undefined, showError)],
  });
}
