// What the board asks before it changes a backlog.
import { confirm } from "../../../dashboard/overlays/confirm.ts";
import {
  changeField,
  closeForm,
  type FormField,
  type FormSpec,
  type FormValues,
  openForm,
  refuseForm,
} from "../../../dashboard/overlays/form.ts";
import { inEditor } from "../../../dashboard/overlays/prompt.ts";
import { andThen, ask, operate, showOutcome, whyOffline, withNotes } from "../../../dashboard/requests.ts";
import type { Dashboard, Step } from "../../../dashboard/state.ts";
import { plural, withoutTilde, withTilde } from "../../../model/words.ts";
import type { Params } from "../../../protocol/methods.ts";
import { field } from "../../../terminal/field.ts";
import type { Backlog, Item } from "../protocol.ts";
import { fateOf, namesIn, START_HELP, VERBS } from "../shown.ts";

type Writing = "radar.backlog.add" | "radar.backlog.edit" | "radar.backlog.comment";

interface Asking<M extends Writing> extends Pick<FormSpec, "title" | "fields" | "keptAs"> {
  method: M;
  params(values: FormValues): Params<M>;
  done(name: string): string;
  next?(state: Dashboard, item: Item): Dashboard;
}

/** Its first field is `text`. It closes at once, so that Enter cannot send it twice, and comes back if it is refused. */
function write<M extends Writing>(state: Dashboard, asking: Asking<M>, refill: FormValues = {}): Dashboard {
  const { title, fields, keptAs, method, params, done, next } = asking;
  const opened = openForm(state, {
    ...{ title, fields, ...(keptAs && { keptAs }) },
    check: ({ text }) => ({ text: text?.trim() ? undefined : "Write something first." }),
    editor: (now, { text = "" }) => [
      now,
      inEditor(field(text), (later, edited) => changeField(later, title, "text", { value: edited.text })),
    ],
    submit(now, values, forget) {
      const refusal = whyOffline(now);
      if (refusal) return [refuseForm(now, refusal)];
      const onDone = (later: Dashboard, { item, notes }: { item: Item; notes: string[] }): Step =>
        andThen(showOutcome(forget(later), withNotes(done(item.name), notes)), (last) => [next?.(last, item) ?? last]);
      const onFailed = (later: Dashboard, { message }: Error): Step => [
        refuseForm(write(later, asking, values), message),
      ];
      return [closeForm(now), ask<Writing>(method, params(values), onDone, onFailed)];
    },
  });
  return Object.entries(refill).reduce((last, [key, value]) => changeField(last, title, key, { value }), opened);
}

const itemFields = (item?: Item): FormField[] => [
  { key: "text", label: "Task", value: item?.text ?? "", help: "It is done when the project's checks pass." },
  {
    ...{ key: "after", label: "After", value: item?.after.join(", ") ?? "", placeholder: "nothing" },
    help: "Items that must land before this one starts.",
  },
  { key: "agent", label: "Agent", value: item?.wanted_kind ?? "", placeholder: "the project's", help: "A kind." },
];

export function addItem(state: Dashboard, cwd: string, next: (state: Dashboard, item: Item) => Dashboard): Dashboard {
  const { home } = state;
  return write(state, {
    title: "Add to the backlog",
    keptAs: `backlog item ${cwd}`,
    fields: [
      ...itemFields(),
      { key: "name", label: "Name", placeholder: "made from the task" },
      { key: "cwd", label: "Project", value: withTilde(cwd, home), help: "Any folder of its repository." },
    ],
    method: "radar.backlog.add",
    params: ({ text = "", after = "", agent, name, cwd: typed }) => ({
      ...{ text, after: namesIn(after), cwd: withoutTilde(typed?.trim() || cwd, home) },
      ...{ agent: agent?.trim() || undefined, name: name?.trim() || undefined },
    }),
    done: (name) => `Added ${name}.`,
    next,
  });
}

/** A list has only the start of its text. */
export const editItem = (state: Dashboard, { name }: Item): Step => [
  state,
  ask("radar.backlog.get", { name }, (later, { item }) => [
    write(later, {
      title: `Edit ${name}`,
      fields: itemFields(item),
      method: "radar.backlog.edit",
      params: ({ text, after = "", agent }) => ({ name, text, after: namesIn(after), agent: agent?.trim() || null }),
      done: () => `Saved ${name}.`,
    }),
  ]),
];

export const commentOn = (state: Dashboard, { name }: Item): Step => [
  write(state, {
    title: `Send ${name} round again`,
    keptAs: `backlog comment ${name}`,
    fields: [{ key: "text", label: "Comment", help: "Its agent gets this, and the checks then run again." }],
    method: "radar.backlog.comment",
    params: ({ text = "" }) => ({ name, text }),
    done: () => `${name} goes round again.`,
  }),
];

export const change = (state: Dashboard, { name }: Item, verb: keyof typeof VERBS): Step =>
  operate(state, {
    doing: `${VERBS[verb][0]} ${name}`,
    method: `radar.backlog.${verb}`,
    params: { name },
    done: ({ notes }) => withNotes(`${VERBS[verb][1]} ${name}.`, notes),
  });

export function giveUp(state: Dashboard, item: Item, verb: "reject" | "remove"): Step {
  const word = verb === "reject" ? "Reject" : "Remove";
  return confirm(state, {
    title: `${word} ${item.name}?`,
    verb: word,
    story: fateOf(item, verb),
    act: (later) => change(later, item, verb),
  });
}

const [REVIEW, LAND] = ["waits for your review", "lands by itself"];

export const start = (state: Dashboard, { name, repository, counts }: Backlog): Step => [
  openForm(state, {
    title: `Start ${name}: ${plural(counts.queued, "item")} queued`,
    fields: [{ key: "how", label: "What passes", value: REVIEW, choices: [REVIEW, LAND], help: START_HELP }],
    submit: (later, { how }) =>
      operate(closeForm(later), {
        doing: `Starting ${name}`,
        method: "radar.backlog.start",
        params: { cwd: repository, land: how === LAND },
        done: ({ notes }) => withNotes(`Started the backlog of ${name}.`, notes),
      }),
  }),
];

export const pause = (state: Dashboard, { name, repository }: Backlog): Step =>
  operate(state, {
    doing: `Pausing ${name}`,
    method: "radar.backlog.pause",
    params: { cwd: repository },
    done: ({ notes }) => withNotes(`Paused ${name}. What runs goes on.`, notes),
  });
