// The launch form. It opens on the task, and the rest is a Tab away.
import { isCommand } from "../../model/prompt.ts";
import { after } from "../../model/values.ts";
import { withoutTilde, wordsOf } from "../../model/words.ts";
import { edit, field } from "../../terminal/field.ts";
import type { Input } from "../../terminal/input.ts";
import { editArea, insert, moveLine } from "../../terminal/text-area.ts";
import { type Handle, overlay } from "../overlays/kind.ts";
import { confirmCommand, inEditor } from "../overlays/prompt.ts";
import { andThen, ask, whyOffline } from "../requests.ts";
import { SAVING_FAILED } from "../saved.ts";
import { type Dashboard, type Step, selectedAgent, toggled } from "../state.ts";
import { drawLaunchForm } from "./draw.ts";
import {
  completions,
  homeOf,
  isReady,
  kindChoices,
  type LaunchForm,
  optionsOf,
  pathOf,
  projectOf,
  rememberedFor,
  rowsOf,
  wantsOf,
} from "./form.ts";
import { type LaunchPlace, type Options, projectKey, REMEMBERED, TASK_DRAFTS } from "./options.ts";
import { askAfterTasks, type LaunchParams, launch, takeFailedTask } from "./tasks.ts";

const draftKey = ({ host }: LaunchPlace): string => host ?? "local";
const change = (state: Dashboard, changed: Partial<LaunchForm>): Step => [
  LAUNCH.change(state, { refusal: null, submitted: false, ...changed }),
];

function paramsFor(state: Dashboard, form: LaunchForm, options: Options, kind: string): LaunchParams {
  const { kinds, models, args, directory: cwd, worktree, base, orchestrator } = options;
  const prompt = form.task.text.trim() === "" ? undefined : form.task.text;
  const words = wordsOf(args[kind] ?? "", homeOf(state, form));
  const isAsOpened = cwd === (rememberedFor(state, form).directory ?? projectOf(state, form).root);
  return {
    kind: withoutTilde(kind, homeOf(state, form)),
    cwd,
    host: form.from.host,
    place: isAsOpened && !worktree ? form.from.place : undefined,
    model: models[kind]?.trim() || undefined,
    args: words.length > 0 ? words : undefined,
    worktree: worktree ? { base: base.trim() || undefined } : undefined,
    orchestrator: orchestrator || undefined,
    ...(prompt && { prompt, name_from: kinds.length > 1 ? "prompt+kind" : "prompt" }),
    ...(prompt && isCommand(prompt) && { as_command: true }),
  };
}

function launchAll(current: Dashboard, form: LaunchForm, options: Options): Step {
  const { from, task, chosen } = form;
  const { root } = projectOf(current, form);
  // The worktree that `B` or several kinds call for is no choice of the user's.
  const remember = (state: Dashboard, project: string): Dashboard => {
    const key = projectKey(from.host, project);
    return REMEMBERED.set(state, key, {
      ...options,
      worktree: chosen.worktree ?? REMEMBERED.get(state, key)?.worktree ?? false,
    });
  };
  const isHere = options.directory === root;
  const closed: Step = [TASK_DRAFTS.set(LAUNCH.close(current), draftKey(from), undefined)];
  return options.kinds.reduce((step, kind) => {
    const params = paramsFor(current, form, options, kind);
    const kept = { text: task.text, host: from.host, options: { ...options, kinds: [kind] } };
    const onLaunched = (state: Dashboard): Step => {
      if (isHere) return [remember(state, root)];
      const found = (later: Dashboard, project: { root: string }): Step => [remember(later, project.root)];
      return [state, ask("radar.directory", { host: from.host, path: options.directory }, found, (later) => [later])];
    };
    return andThen(step, (state) => launch(state, params, params.prompt ? kept : undefined, onLaunched));
  }, closed);
}

function submit(current: Dashboard, form: LaunchForm): Step {
  const offline = whyOffline(current);
  if (offline) return change(current, { refusal: offline });
  if (!isReady(current, form)) return change(current, { submitted: true });
  const options = optionsOf(current, form);
  if (options.kinds.length === 0)
    return change(current, { focus: "kind", refusal: "Choose an agent, or type a program." });
  const [state] = change(current, {});
  return confirmCommand(state, form.task.text, options.kinds.join(", "), (later) => launchAll(later, form, options));
}

function focusOn(state: Dashboard, focus: string): Step {
  const { kind: _, ...typed } = LAUNCH.read(state)?.typed ?? {};
  return change(state, { focus, typed, cycle: null, cursor: null, ticking: false });
}

const stepFocus = (state: Dashboard, form: LaunchForm, step: 1 | -1): Step =>
  focusOn(state, after(["task", ...rowsOf(state, form).map(({ key }) => key)], form.focus, step));

/** Until several are being ticked, the kind under the cursor is the choice. */
function pointAt(state: Dashboard, form: LaunchForm, cursor: string | undefined): Step {
  if (cursor === undefined) return change(state, { typed: form.typed });
  const chosen = form.ticking ? form.chosen : { ...form.chosen, kinds: [cursor] };
  return change(state, { typed: form.typed, cursor, chosen });
}

const cursorOf = (state: Dashboard, form: LaunchForm): string => form.cursor ?? optionsOf(state, form).kinds[0] ?? "";
const stepKind = (state: Dashboard, form: LaunchForm, step: 1 | -1): Step =>
  pointAt(state, form, after(kindChoices(state, form), cursorOf(state, form), step));

function onKindInput(state: Dashboard, form: LaunchForm, input: Input): Step {
  const name = input.type === "key" ? input.name : "";
  if (name === "left" || name === "right") return stepKind(state, form, name === "right" ? 1 : -1);
  if (name === "space") {
    const [cursor, { kind: _, ...typed }] = [cursorOf(state, form), form.typed];
    if (cursor === "") return [state];
    const { kinds: old } = optionsOf(state, form);
    const kinds = form.ticking || old.length > 1 ? [...toggled(new Set(old), cursor)] : [cursor];
    return change(state, { typed, cursor, ticking: true, chosen: { ...form.chosen, kinds } });
  }
  const kind = edit(form.typed.kind ?? field(""), input);
  if (kind.text === (form.typed.kind?.text ?? "")) return [state];
  const next = { ...form, typed: { ...form.typed, kind } };
  return pointAt(state, next, kindChoices(state, next)[0]);
}

function complete(state: Dashboard, form: LaunchForm, step: 1 | -1): Step | null {
  const paths = completions(state, form);
  if (paths.length === 0) return null;
  const at = ((form.cycle?.at ?? (step > 0 ? -1 : 0)) + step + paths.length) % paths.length;
  const typed = { ...form.typed, directory: field(`${paths[at]}/`) };
  return change(state, { typed, cycle: paths.length > 1 ? { paths, at } : null });
}

/** Tab finishes a name that has been begun. After a whole one it goes on to the next field. */
function isUnfinished(state: Dashboard, form: LaunchForm): boolean {
  const text = form.typed.directory?.text ?? "/";
  if (form.focus !== "directory" || /\/$|^~$/.test(text)) return false;
  return !completions(state, form).some((path) => pathOf(state, form, path) === pathOf(state, form, text));
}

function onArrow(state: Dashboard, form: LaunchForm, step: 1 | -1): Step {
  if (form.focus === "kind") return stepKind(state, form, step);
  const task = form.focus === "task" && moveLine(form.task, step);
  if (task) return change(state, { task });
  return (form.focus === "directory" && complete(state, form, step)) || stepFocus(state, form, step);
}

const LAUNCH: Handle<LaunchForm> = overlay({
  keys: "launch",
  wants: wantsOf,
  unsent: (state, { task }) => (SAVING_FAILED.get(state) && task.text.trim() ? ["the task of a launch"] : []),
  offers(state, form, action) {
    if (action === "new_line" || action === "editor") return form.focus === "task";
    return action !== "down" || form.focus === "kind" || completions(state, form).length > 0;
  },
  settle(state, form) {
    if (form.submitted && isReady(state, form)) return submit(state, form);
    // A task that failed while the form was opening.
    const failed = form.task.text === "" && !form.submitted && takeFailedTask(state, form.from.host);
    const [next, { text, options }] = failed || [state, { text: form.task.text, options: null }];
    const kept = TASK_DRAFTS.set(next, draftKey(form.from), text.trim() ? text : undefined);
    return options ? change(kept, { task: field(text), chosen: options }) : [kept];
  },
  onAction(state, form, action) {
    switch (action) {
      case "submit":
        return submit(state, form);
      case "close":
        return [LAUNCH.close(state)];
      case "swap":
        return (isUnfinished(state, form) && complete(state, form, 1)) || stepFocus(state, form, 1);
      case "previous_field":
        return stepFocus(state, form, -1);
      case "down":
      case "up":
        return onArrow(state, form, action === "down" ? 1 : -1);
      case "new_line":
        return form.focus === "task" ? change(state, { task: insert(form.task, "\n") }) : [state];
      case "editor":
        return [state, inEditor(form.task, (later, task) => LAUNCH.change(later, { task }))];
    }
  },
  onInput(state, form, input) {
    const row = rowsOf(state, form).find(({ key }) => key === form.focus);
    if (!row) return change(state, { task: editArea(form.task, input) });
    if (row.type === "kinds") return onKindInput(state, form, input);
    if (row.type === "text")
      return change(state, { typed: { ...form.typed, [row.key]: edit(row.value, input) }, cycle: null });
    const name = input.type === "key" ? input.name : "";
    const on = ["space", "left", "right"].includes(name) ? !row.on : { y: true, n: false }[name];
    return typeof on === "boolean" ? change(state, { chosen: { ...form.chosen, [row.key]: on } }) : [state];
  },
  draw: (scene, form, over) => drawLaunchForm(scene, form, over, focusOn),
});

export function openLaunchForm(state: Dashboard, from: LaunchPlace): Step {
  return askAfterTasks(
    LAUNCH.open(state, {
      from,
      beside: selectedAgent(state)?.kind,
      task: field(TASK_DRAFTS.get(state, draftKey(from)) ?? ""),
      focus: "task",
      typed: {},
      chosen: {},
      cursor: null,
      ticking: false,
      cycle: null,
      submitted: false,
      refusal: null,
    }),
  );
}
