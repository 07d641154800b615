// Every command of the command line, by fuzzy name.

import type { Command } from "../../commands/command.ts";
import { commandLine, isPositional } from "../../commands/command-line.ts";
import { keyFor } from "../../config/keys/keymap.ts";
import { messageOf } from "../../model/errors.ts";
import { act } from "../act.ts";
import { showMessage, showOutcome } from "../requests.ts";
import { type Dashboard, type Outcome, type Step, selectedAgent } from "../state.ts";
import { withoutFilter, withRows } from "../tree/rows.ts";
import { reveal } from "../tree/selection.ts";
import { confirm } from "./confirm.ts";
import { closeForm, type FormField, type FormValues, openForm } from "./form.ts";
import { type Choice, pick } from "./picker.ts";
import { READER, type Reading, readerText } from "./reader.ts";

/** Moving about is quicker by key. */
const UNLISTED = /^(down|up|page_|first|last|palette|.*fold|.*_page|other_panel)/;
const YES = "yes";

/** Its action needs no agent, and so stands for it whatever is typed. */
const isOnlyAction = ({ action, input }: Command): boolean => !!action && !("agent" in input);

/** The others speak to a model. */
export const isForPeople = ({ name, tool }: Command): boolean => !tool && name !== "mcp";
const verbsOf = ({ name, aliases = [] }: Command): string[] => [name, ...aliases];
const wordsOf = (text: string): string[] =>
  [...text.matchAll(/(--[\w-]+=)?(?:"([^"]*)"|'([^']*)')|\S+/g)].map(([word, flag = "", double, single]) =>
    (double ?? single) === undefined ? word : flag + (double ?? single),
  );

function argumentsOf(command: Command, values: FormValues): string[] {
  const given = Object.entries(command.input).flatMap(([key, { form }]) => {
    const value = values[key];
    return value ? [[key, form === "repeated" || form === "rest" ? wordsOf(value) : value]] : [];
  });
  return commandLine(command, Object.fromEntries(given));
}

/** One line of output is an outcome. More opens a reader, and closing that ends a command that is still going. */
function run(current: Dashboard, { name, terminal }: Command, args: string[]): Step {
  const id = current.serial;
  const reading = (text: string) => ({ ...readerText(text), title: `radar ${name}`, id });
  const isMine = (one: Reading): boolean => one.id === id;
  const isOpen = (state: Dashboard): boolean => READER.read(state, isMine) !== undefined;
  const [state] = showOutcome(current, { tone: "info", text: `radar ${name}…` }, { pending: true });
  const isPending = ({ outcomes }: Dashboard): boolean => outcomes.some((outcome) => outcome.id === id);
  const words = name.split(" ").length;
  return [
    state,
    {
      type: "command",
      args: [...args.slice(0, words), "--yes", ...args.slice(words)],
      onTerminal: terminal === "needed",
      wanted: (later) => isOpen(later) || isPending(later),
      onOutput(later, { text, status }) {
        if (isOpen(later)) return [READER.change(later, reading(text), isMine)];
        if (!isPending(later)) return [later];
        const cleared = { ...later, outcomes: later.outcomes.filter((outcome) => outcome.id !== id) };
        if (status === null || text.trim().includes("\n"))
          return [READER.openBeneath(cleared, { ...reading(text), scroll: 0 })];
        // Not `reporting`: what a command prints stays out of the log.
        const tone = status === 0 ? "info" : "error";
        const outcome: Outcome = { tone, text: text.trim() || `radar ${name}: done.`, id, pending: false };
        return [
          { ...cleared, outcomes: [...cleared.outcomes, outcome] },
          { type: "log", level: "info", text: `radar ${name} exited with ${status}` },
        ];
      },
    },
  ];
}

function runChecked(state: Dashboard, command: Command, args: string[], values: FormValues | null): Step {
  if (command.access !== "destroy") return run(state, command, args);
  let story = command.summary;
  try {
    story = (values && command.confirm?.(values)) || story;
  } catch (error) {
    return showMessage(state, messageOf(error), "error");
  }
  const line = args.filter((word) => word !== "--").join(" ");
  return confirm(state, { title: `radar ${line}`, verb: "Run", story, act: (later) => run(later, command, args) });
}

function askFor(state: Dashboard, command: Command, known: FormValues): Step {
  const inputs = Object.entries(command.input).sort(
    ([, a], [, b]) => Number(isPositional(b)) - Number(isPositional(a)),
  );
  const fields = inputs.map(
    ([key, { form, summary, choices, required }]): FormField => ({
      key,
      label: key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`),
      help: summary,
      value: known[key],
      placeholder: required ? "required" : form === "flag" ? "no" : "",
      choices: form === "flag" ? ["", YES] : form === "option" && choices ? ["", ...choices] : undefined,
    }),
  );
  if (fields.length === 0) return runChecked(state, command, argumentsOf(command, {}), {});
  const check = (values: FormValues) => {
    const missing = inputs.filter(([key, { required }]) => required && !values[key]);
    return Object.fromEntries(missing.map(([key, { label, summary }]) => [key, `Give ${label}: ${summary}.`]));
  };
  const submit = (later: Dashboard, values: FormValues): Step => {
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ""));
    return runChecked(closeForm(later), command, argumentsOf(command, given), given);
  };
  const firstEmpty = fields.findIndex(({ value }) => !value);
  return [openForm(state, { title: `radar ${command.name}`, fields, check, submit }, Math.max(0, firstEmpty))];
}

function invoke(state: Dashboard, command: Command, known: FormValues): Step {
  const agent = [...state.agents.values()].find(({ name }) => name === known.agent);
  const { action } = command;
  if (action && isOnlyAction(command)) return act(state, action);
  if (action && agent) {
    const shown = reveal(state, agent.id).selected === agent.id ? state : withRows(withoutFilter(state));
    const selected = reveal({ ...shown, marked: new Set() }, agent.id);
    if (selected.selected === agent.id) return act(selected, action);
  }
  const missing = Object.entries(command.input).some(([key, one]) => isPositional(one) && !known[key]);
  return missing ? askFor(state, command, known) : runChecked(state, command, argumentsOf(command, known), known);
}

function candidatesFor(state: Dashboard, input: string): string[] {
  const { agents, sections, features } = state;
  if (input === "agent") return [...agents.values()].map(({ name }) => name);
  if (input === "workspace") return sections.places?.workspaces.map(({ name }) => name) ?? [];
  return features.flatMap((feature) => feature.candidates?.(state, input) ?? []);
}

/** Whatever is chosen happens at the dashboard, where its outcome shows. */
const atDashboard = (state: Dashboard): Dashboard => ({
  ...state,
  overlays: [],
  options: { ...state.options, resume: undefined },
});

export function paletteChoices(state: Dashboard): Choice[] {
  const entry = (command: Command, verb: string, known: FormValues): Choice => ({
    label: [verb, ...Object.values(known)].join(" "),
    note: command.summary,
    choose: (later) => invoke(atDashboard(later), command, known),
    more: isOnlyAction(command) ? undefined : (later) => askFor(atDashboard(later), command, known),
  });
  const entries = (state.commands ?? []).filter(isForPeople).flatMap((command) => {
    const [key] = Object.entries(command.input).find(([, { form }]) => form === "argument") ?? [];
    const targets = key === undefined ? [] : candidatesFor(state, key).map((value) => ({ [key]: value }));
    return verbsOf(command).flatMap((verb) =>
      [{}, ...targets].map((known: FormValues) => ({ known, choice: entry(command, verb, known) })),
    );
  });
  const actions = state.keymap.tree
    .filter(({ action }) => !UNLISTED.test(action))
    .map(
      ({ action, help }): Choice => ({
        label: help.charAt(0).toLowerCase() + help.slice(1),
        note: `key ${keyFor(state.keymap, action)}`,
        choose: (later) => act(atDashboard(later), action),
      }),
    );
  const selected = selectedAgent(state)?.name;
  const rank = ({ known }: { known: FormValues }): number =>
    selected && known.agent === selected ? 0 : Object.keys(known).length === 0 ? 1 : 2;
  return [...entries.sort((a, b) => rank(a) - rank(b)).map(({ choice }) => choice), ...actions];
}

/** Opens a command's form, with some of its inputs filled in. */
export function openCommand(state: Dashboard, name: string, known: FormValues): Step {
  if (!state.commands)
    return [state, { type: "commands", onDone: (later, commands) => openCommand({ ...later, commands }, name, known) }];
  const command = state.commands.find((one) => one.name === name);
  return command ? askFor(state, command, known) : showMessage(state, `There is no command "${name}".`, "error");
}

export function openPalette(state: Dashboard): Step {
  const { commands } = state;
  if (!commands) {
    // An empty picker holds the keyboard meanwhile, or an agent beneath it would be attached again.
    return [
      pick(state, { title: "Commands", placeholder: "", choices: [] }),
      {
        type: "commands",
        onDone: (later, table) => openPalette({ ...later, commands: table, overlays: state.overlays }),
      },
    ];
  }
  const asTyped = (text: string): Choice | null => {
    const verbs = commands.flatMap((command) => verbsOf(command).map((verb) => ({ command, verb })));
    const { command, verb = "" } = verbs.findLast((one) => text.startsWith(`${one.verb} `)) ?? {};
    if (!command || isOnlyAction(command)) return null;
    const words = wordsOf(text.slice(verb.length));
    return {
      label: text,
      note: "as typed",
      // Loosely, `answer api 1` would match another agent, `api-1`.
      leads: words.length > 1 && candidatesFor(state, "agent").includes(words[0] ?? ""),
      choose: (later) => runChecked(atDashboard(later), command, [...command.name.split(" "), ...words], null),
    };
  };
  return [
    pick(state, { title: "Commands", placeholder: "a verb and a name", choices: paletteChoices(state), asTyped }),
  ];
}
