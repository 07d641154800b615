// The form for a new or an existing harness. It sends only what was changed.

import { closeForm, type FormField, type FormValues, openForm, refuseForm } from "../../../dashboard/overlays/form.ts";
import { ask, showError, showOutcome, whyOffline, withNotes } from "../../../dashboard/requests.ts";
import type { Dashboard, Step } from "../../../dashboard/state.ts";
import { withTilde } from "../../../model/words.ts";
import { readEntry } from "../model/entries.ts";
import { FIELDS, type Field } from "../model/fields.ts";
import { harnessShape } from "../model/schema.ts";
import { asTyped, fromTyped, wordsIn } from "../model/typed.ts";
import type { Value, Values } from "../model/types.ts";
import type { Harness } from "../protocol.ts";
import { narrowedTo, SHOWS_ALL } from "./profiles.ts";

const MEMBERSHIP: Field = { type: "list", help: "the profiles that it is in; a new name makes one", absent: "none" };
const ALL: [key: string, field: Field][] = [...Object.entries(FIELDS), ["profiles", MEMBERSHIP]];

const lineOf = (key: string, values: Values): string =>
  key === "profiles" && asTyped(values[key]) === "[]" ? "" : asTyped(values[key]);

function formField([key, field]: [string, Field], values: Values, kinds: readonly string[]): FormField {
  const value = lineOf(key, values);
  const { type, help, absent } = field;
  const fixed = type === "boolean" ? ["true", "false"] : type === "text" ? field.choices : undefined;
  const choices = key === "harness" ? kinds : fixed && ["", ...fixed];
  const words = field.choices ? `Any of ${field.choices.join(", ")}, or [] for none.` : "Quote a word that has spaces.";
  return {
    key,
    label: key,
    value,
    placeholder: absent,
    help: `${help.charAt(0).toUpperCase()}${help.slice(1)}. ${type === "list" ? words : ""}`,
    choices: choices && [...new Set([...choices, value])],
  };
}

/** Those that were retyped, and those that the file has in the wrong type, such as a number in quotes. */
function changesIn(typed: FormValues, was: Values): Record<string, Value | null> {
  const changed = ALL.filter(([key]) => {
    const old = was[key];
    return (
      (typed[key] ?? "") !== lineOf(key, was) ||
      (old !== undefined && harnessShape()[key]?.safeParse(old).success === false)
    );
  });
  return Object.fromEntries(changed.map(([key, field]) => [key, fromTyped(field, typed[key] ?? "")]));
}

function problemsIn(name: string, typed: FormValues, kinds: readonly string[]): Record<string, string> {
  const given = ALL.map(([key, field]) => [key, fromTyped(field, typed[key] ?? "")] as const);
  const table = Object.fromEntries(given.filter(([key, value]) => value !== null && key !== "profiles"));
  const { faults } = readEntry(name, table, kinds, wordsIn(typed.profiles ?? "") ?? []);
  const open = ALL.filter(([key, { type }]) => type === "list" && !wordsIn(typed[key] ?? ""));
  return Object.fromEntries([
    ...faults.toReversed().map(({ key, message }) => [key, message]),
    ...open.map(([key]) => [key, `${key} has a quote that is not closed.`]),
  ]);
}

export function editRaw(state: Dashboard): Step {
  const path = state.sections.harness_file?.path ?? "";
  const reload = (later: Dashboard): Step => [later, ask("radar.daemon.reload", {})];
  return [state, { type: "edit", what: { path }, onDone: reload, onFailed: showError }];
}

function saved(state: Dashboard, { name, agent, warnings, outdated, profiles }: Harness): Step {
  const profile = narrowedTo(state);
  const shown = profile === null || profiles.includes(profile) ? state : SHOWS_ALL.set(state, true);
  const notes = [...(outdated ? ["It takes the change at its next start."] : []), ...warnings];
  const awaited = agent === state.selected ? null : agent;
  return showOutcome({ ...closeForm(shown), awaited }, withNotes(`Saved ${name}.`, notes));
}

const refused = (state: Dashboard, error: Parameters<typeof showError>[1]): Step => {
  const marked = refuseForm(state, error.message);
  // The form may have been closed meanwhile.
  return marked === state ? showError(state, error) : [marked];
};

/** `name` is null for a new harness, and `values` are then only suggestions. */
function open(state: Dashboard, name: string | null, values: Values): Dashboard {
  const kinds = state.sections.harness_file?.kinds ?? [];
  const naming: FormField = { key: "name", label: "name", placeholder: "required", help: "Its agent gets this name." };
  const done = (later: Dashboard, { harness }: { harness: Harness }): Step => saved(later, harness);
  return openForm(state, {
    title: name === null ? "New harness" : `Edit ${name}`,
    fields: [...(name === null ? [naming] : []), ...ALL.map((one) => formField(one, values, kinds))],
    check: (typed) => problemsIn(name ?? typed.name?.trim() ?? "", typed, kinds),
    submit(later, typed) {
      const offline = whyOffline(later);
      if (offline) return [refuseForm(later, offline)];
      if (name === null) {
        const params = { harness: typed.name?.trim() ?? "", set: changesIn(typed, {}) };
        return [later, ask("radar.harness.add", params, done, refused)];
      }
      const set = changesIn(typed, values);
      if (Object.keys(set).length === 0) return [closeForm(later)];
      return [later, ask("radar.harness.edit", { harness: name, set, was: values }, done, refused)];
    },
    // What was typed waits in the form.
    editor: (later, typed) =>
      editRaw(typed.name || Object.keys(changesIn(typed, values)).length > 0 ? later : closeForm(later)),
  });
}

export function newHarness(state: Dashboard): Step {
  const harness = state.sections.harness_file?.kinds[0] ?? "";
  return [open(state, null, { harness, workdir: withTilde(state.cwd, state.home) })];
}

export function editHarness(state: Dashboard, { name }: Harness): Step {
  return [state, ask("radar.harness.get", { harness: name }, (later, { values }) => [open(later, name, values)])];
}
