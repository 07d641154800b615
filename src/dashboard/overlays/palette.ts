// Every command of the command line, by fuzzy name.

import { KIND_NAMES } from "../../agents/summary.ts";
import type { Command } from "../../commands/command.ts";
import { commandLine, flagOf, isPositional } from "../../commands/command-line.ts";
import { keyFor } from "../../config/keys/keymap.ts";
import { messageOf } from "../../model/errors.ts";
import { wordsOf } from "../../model/words.ts";
import { act } from "../act.ts";
import { actOn } from "../act-on.ts";
import { inKeys } from "../advice.ts";
import { showMessage, showOutcome } from "../requests.ts";
import { type Dashboard, type Outcome, type Step, selectedAgent } from "../state.ts";
import { confirm } from "./confirm.ts";
import { closeForm, type FormField, type FormValues, openForm } from "./form.ts";
import { type Choice, pick } from "./picker.ts";
import { READER, type Reading, readerText } from "./reader.ts";

/** Moving about is quicker by key. */
const UNLISTED = /^(down|up|page_|first|last|palette|.*fold|.*_page|other_panel|choice_)/;
const YES = "yes";
/** They serve scripts. A typed line can still give them. */
const HIDDEN = ["requestId", "dialog", "noWait"];

/** Its action needs no agent, and so stands for it whatever is typed. */
const isOnlyAction = ({ action, input }: Command): boolean => !!action && !("agent" in input);

/** The others speak to a model. */
export const isForPeople = ({ name, tool }: Command): boolean => !tool && name !== "mcp";
const verbsOf = ({ name, aliases = [] }: Command): string[] => [name, ...aliases];

function argumentsOf({ home }: Dashboard, command: Command, values: FormValues): string[] {
  const given = Object.entries(command.input).flatMap(([key, { form }]) => {
    const value = values[key];
    return value ? [[key, form === "repeated" || form === "rest" ? wordsOf(value, home) : value]] : [];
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
        const outcome: Outcome = {
          tone,
          text: (status === 0 ? text : inKeys(later.keymap, text)).trim() || `radar ${name}: done.`,
          id,
          pending: false,
        };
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

const agentNamed = ({ agents }: Dashboard, wanted: string | undefined) =>
  [...agents.values()].find(({ name }) => name === wanted);

function askFor(state: Dashboard, command: Command, known: FormValues): Step {
  const inputs = Object.entries(command.input)
    .filter(([key]) => !HIDDEN.includes(key))
    .sort(([, a], [, b]) => Number(isPositional(b)) - Number(isPositional(a)));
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
  if (fields.length === 0) return runChecked(state, command, argumentsOf(state, command, {}), {});
  const check = (values: FormValues) => {
    const missing = inputs.filter(([key, { required }]) => required && !values[key]);
    return Object.fromEntries(missing.map(([key, { label, summary }]) => [key, `Give ${label}: ${summary}.`]));
  };
  const submit = (later: Dashboard, values: FormValues): Step => {
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ""));
    // An answer is for the dialog that was up when the form opened.
    const dialog = "dialog" in command.input && agentNamed(state, given.agent)?.dialog?.id;
    return runChecked(
      closeForm(later),
      command,
      argumentsOf(later, command, dialog ? { ...given, dialog } : given),
      given,
    );
  };
  const firstEmpty = fields.findIndex(({ value }) => !value);
  return [openForm(state, { title: `radar ${command.name}`, fields, check, submit }, Math.max(0, firstEmpty))];
}

function invoke(state: Dashboard, command: Command, known: FormValues): Step {
  const agent = agentNamed(state, known.agent);
  const { action } = command;
  if (action && isOnlyAction(command)) return act(state, action);
  if (action && agent) return actOn(state, agent.id, action);
  if (command.name === "agent answer" && agent?.dialog) return actOn(state, agent.id, "request");
  const missing = Object.entries(command.input).some(([key, one]) => isPositional(one) && !known[key]);
  return missing
    ? askFor(state, command, known)
    : runChecked(state, command, argumentsOf(state, command, known), known);
}

function candidatesFor(state: Dashboard, input: string): string[] {
  const { agents, sections, features } = state;
  if (input === "agent") return [...agents.values()].map(({ name }) => name);
  if (input === "workspace") return sections.places?.workspaces.map(({ name }) => name) ?? [];
  return features.flatMap((feature) => feature.candidates?.(state, input) ?? []);
}

const firstArgument = ({ input }: Command): string | undefined =>
  Object.entries(input).find(([, { form }]) => form === "argument")?.[0];

/** The selected agent, for a command whose first argument can name it. */
function defaultFor(state: Dashboard, command: Command): FormValues {
  const [key, name] = [firstArgument(command), selectedAgent(state)?.name];
  const fits = key && key !== "workspace" && name && candidatesFor(state, key).includes(name);
  return fits ? { [key]: name } : {};
}

/** Whether a typed line gives anything but options. */
function hasArgument({ input }: Command, words: readonly string[]): boolean {
  const takesValue = (word = ""): boolean =>
    Object.entries(input).some(
      ([key, { form, short }]) => form !== "flag" && [flagOf(key), `-${short}`].includes(word),
    );
  return words.some((word, at) => !word.startsWith("-") && !takesValue(words[at - 1]));
}

/** A whole command line. */
function typedChoice(state: Dashboard, commands: readonly Command[], typed: string): Choice | null {
  const text = typed.replace(/^radar +/, "");
  const [{ command, verb = "" } = {}] = commands
    .flatMap((one) => verbsOf(one).map((name) => ({ command: one, verb: name })))
    .filter((one) => `${text}${text === typed ? "" : " "}`.startsWith(`${one.verb} `))
    .sort((a, b) => b.verb.length - a.verb.length);
  if (!command) return null;
  const given = wordsOf(text.slice(verb.length), state.home);
  const needsName = command.input[firstArgument(command) ?? ""]?.required && !hasArgument(command, given);
  const named = needsName ? Object.values(defaultFor(state, command)) : [];
  const args = [...command.name.split(" "), ...named, ...given];
  return {
    label: text,
    note: named.length > 0 ? `as typed, for ${named[0]}` : "as typed",
    // Loosely, `answer api 1` would match another agent, `api-1`, and `launch pi` some action's words.
    leads:
      given.some((word) => word.startsWith("-")) ||
      (command.name === "launch" && KIND_NAMES.includes(given[0] ?? "")) ||
      (given.length > 1 && candidatesFor(state, "agent").includes(given[0] ?? "")),
    choose: (later) => runChecked(atDashboard(later), command, args, null),
  };
}

/** Whatever is chosen happens at the dashboard, where its outcome shows. */
const atDashboard = (state: Dashboard): Dashboard => ({
  ...state,
  overlays: [],
  options: { ...state.options, resume: undefined },
});

export function paletteChoices(state: Dashboard): Choice[] {
  const entry = (command: Command, verb: string, named: FormValues): Choice => {
    const isBare = Object.keys(named).length === 0;
    const known = isBare ? defaultFor(state, command) : named;
    const [implied] = isBare ? Object.values(known) : [];
    return {
      label: [verb, ...Object.values(named)].join(" "),
      note: implied ? `for ${implied}: ${command.summary}` : command.summary,
      choose: (later) => invoke(atDashboard(later), command, known),
      more: isOnlyAction(command) ? undefined : (later) => askFor(atDashboard(later), command, known),
    };
  };
  const entries = (state.commands ?? []).filter(isForPeople).flatMap((command) => {
    const key = firstArgument(command);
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
  const asTyped = (text: string): Choice | null => typedChoice(state, commands, text);
  return [
    pick(state, { title: "Commands", placeholder: "a verb and a name", choices: paletteChoices(state), asTyped }),
  ];
}
