// The forms that fork an agent, and hand its work off.
import { DRIVEN } from "../../../agents/summary.ts";
import { nameOnHost, whyNotName } from "../../../dashboard/actions/steer.ts";
import { followTask, type Task } from "../../../dashboard/launch/tasks.ts";
import { changeField, closeForm, openForm } from "../../../dashboard/overlays/form.ts";
import { keepDraft, remembered } from "../../../dashboard/overlays/prompt.ts";
import { andThen, ask, operate, withNotes } from "../../../dashboard/requests.ts";
import type { Dashboard, Step } from "../../../dashboard/state.ts";
import type { Agent } from "../../../protocol/views.ts";

const checkingName =
  (state: Dashboard, agent: Agent) =>
  ({ name }: Readonly<Record<string, string>>) => ({ name: name ? whyNotName(state, agent, name) : undefined });

const selecting = (state: Dashboard, { agent }: { agent: Agent }): Step => [{ ...state, awaited: agent.id }];

/** Should the copy end before it takes its prompt, the launch form offers that in the same folder. */
const taskFor = ({ kind, host, cwd }: Agent, text: string): Task => ({
  text,
  host: host === "local" ? undefined : host,
  options: { kinds: [kind], models: {}, args: {}, directory: cwd, worktree: false, base: "", orchestrator: false },
});

export function fork(state: Dashboard, agent: Agent): Step {
  const { id, name, git } = agent;
  const worktree = {
    key: "worktree",
    label: "Worktree",
    value: git?.worktree ? "yes" : "no",
    choices: ["no", "yes"],
    help: "Yes gives the copy a worktree of its own, with the uncommitted work. With no, both edit the same files.",
  };
  const form = openForm(state, {
    title: `Fork ${name}`,
    keptAs: `fork ${id}`,
    fields: [
      { key: "prompt", label: "Prompt", placeholder: "optional", help: `The copy knows all that ${name} knows.` },
      ...(git ? [worktree] : []),
      { key: "name", label: "Name", placeholder: `${nameOnHost(agent)}-fork` },
    ],
    check: checkingName(state, agent),
    submit: (later, values, forget) =>
      operate(closeForm(later), {
        doing: `Forking ${name}`,
        method: "radar.agent.fork",
        params: {
          agent: id,
          name: values.name || undefined,
          worktree: values.worktree === "yes",
          prompt: values.prompt?.trim() || undefined,
        },
        done: ({ agent: copy, notes, delivery }) =>
          withNotes(`Forked ${name} as ${copy.name}.`, [
            ...notes,
            ...(delivery?.message && delivery.status !== "queued" ? [`Its prompt: ${delivery.message}`] : []),
          ]),
        next(last, result) {
          const { agent: copy, delivery } = result;
          const { prompt = "" } = values;
          const failed = delivery?.status === "refused" || delivery?.status === "unconfirmed";
          const step = selecting(forget(failed ? keepDraft(last, copy, prompt) : remembered(last, prompt)), result);
          return delivery?.status === "queued"
            ? andThen(step, (selected) => followTask(selected, taskFor(copy, prompt), delivery))
            : step;
        },
      }),
  });
  return [form];
}

export function handOff(state: Dashboard, agent: Agent): Step {
  const { id, name, host } = agent;
  const title = `Hand off ${name}`;
  const help = `A fresh agent gets a briefing on the work. Once it has that, ${name} is stopped, and can be started again.`;
  const form = openForm(state, {
    title,
    fields: [
      { key: "kind", label: "To", placeholder: "looking for installed agents…", choices: [], help },
      { key: "model", label: "Model", placeholder: "its default", help },
      { key: "name", label: "Name", placeholder: "its kind", help },
    ],
    check: (values) => ({ ...checkingName(state, agent)(values), kind: values.kind ? undefined : "Choose an agent." }),
    submit: (later, { kind = "", model, name: newName }) =>
      operate(closeForm(later), {
        doing: `Handing ${name} off to ${kind}`,
        method: "radar.agent.handoff",
        params: { agent: id, kind, model: model?.trim() || undefined, name: newName || undefined },
        done: ({ agent: heir, pending, delivery, notes }) => {
          if (pending) return withNotes(`The work of ${name} passes to ${heir.name} once that is ready.`, notes);
          const told = !delivery || ["accepted", "observed"].includes(delivery.status);
          const briefing = told ? [] : [`The briefing is ${delivery.status}. ${delivery.message ?? ""}`];
          return withNotes(`Handed ${name} off to ${heir.name}.`, [...briefing, ...notes]);
        },
        next: selecting,
      }),
  });
  const offer = (later: Dashboard, { kinds }: { kinds: string[] }): Step => {
    const choices = kinds.filter((kind) => DRIVEN.includes(kind));
    const value = choices.find((kind) => kind !== agent.kind) ?? choices[0];
    return [changeField(later, title, "kind", { choices, value, placeholder: "no known agent is installed" })];
  };
  const params = { host: host === "local" ? undefined : host };
  return [form, ask("radar.kinds", params, offer, (later) => offer(later, { kinds: DRIVEN }))];
}
