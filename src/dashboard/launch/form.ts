// The launch form's values: what was typed, else what the project remembers, else the default.
import { basename, dirname, join, resolve } from "node:path";
import { DRIVEN } from "../../agents/summary.ts";
import { withoutTilde, withTilde } from "../../model/words.ts";
import { type Field, field } from "../../terminal/field.ts";
import { answerTo, failureOf, want } from "../requests.ts";
import type { Dashboard, Want } from "../state.ts";
import { type LaunchPlace, type Options, projectKey, REMEMBERED } from "./options.ts";

export interface LaunchForm {
  from: LaunchPlace;
  /** The kind of the agent that was selected. */
  beside: string | undefined;
  task: Field;
  /** `task`, or the key of a row. */
  focus: string;
  /** The rows of text that have been edited, by key. */
  typed: Readonly<Record<string, Field>>;
  /** What has been chosen here, or came back with a task that failed. */
  chosen: Partial<Options>;
  /** The kind under the cursor, and whether Space has begun a list of several. */
  cursor: string | null;
  ticking: boolean;
  /** The folders that the arrows go through, and where they are. */
  cycle: { paths: readonly string[]; at: number } | null;
  /** Enter came before the daemon had said what is installed. */
  submitted: boolean;
  refusal: string | null;
}

export const kindsWant = ({ from: { host } }: LaunchForm): Want<"radar.kinds"> => want("radar.kinds", { host });
export const directoryWant = ({ from: { host } }: LaunchForm, path: string): Want<"radar.directory"> =>
  want("radar.directory", { host, path });

export const homeOf = (state: Dashboard, { from }: LaunchForm): string => from.farHome ?? state.home;
export const pathOf = (state: Dashboard, form: LaunchForm, text: string): string =>
  resolve(form.from.farHome ?? state.cwd, withoutTilde(text, homeOf(state, form)));

const startWant = (state: Dashboard, form: LaunchForm): Want<"radar.directory"> =>
  directoryWant(form, pathOf(state, form, form.from.cwd));

/** The folder whose entries complete the directory, and the start of the name. */
function completing(state: Dashboard, form: LaunchForm): { folder: string; start: string } | null {
  const text = form.typed.directory?.text;
  if (!text || form.focus !== "directory") return null;
  const path = pathOf(state, form, text);
  if (text.endsWith("/") || text === "~") return { folder: path, start: "" };
  return text.endsWith("/.") ? { folder: path, start: "." } : { folder: dirname(path), start: basename(path) };
}

export function completions(state: Dashboard, form: LaunchForm): readonly string[] {
  const asked = completing(state, form);
  if (form.cycle || !asked) return form.cycle?.paths ?? [];
  const { folder, start } = asked;
  return (answerTo(state, directoryWant(form, folder))?.folders ?? [])
    .filter((name) => name.startsWith(start) && (start !== "" || !name.startsWith(".")))
    .map((name) => withTilde(join(folder, name), homeOf(state, form)));
}

export function wantsOf(state: Dashboard, form: LaunchForm): Want[] {
  const folder = completing(state, form)?.folder;
  const wants = [kindsWant(form), startWant(state, form), ...(folder ? [directoryWant(form, folder)] : [])];
  return wants.filter(({ key }, at) => wants.findIndex((other) => other.key === key) === at);
}

const isAnswered = (state: Dashboard, wanted: Want): boolean =>
  answerTo(state, wanted) !== undefined || failureOf(state, wanted) !== undefined;

/** Whether the defaults are known. */
export const isReady = (state: Dashboard, form: LaunchForm): boolean =>
  isAnswered(state, startWant(state, form)) &&
  (optionsOf(state, form).kinds.length > 0 || isAnswered(state, kindsWant(form)));

export function projectOf(state: Dashboard, form: LaunchForm): { root: string; repository: boolean } {
  const wanted = startWant(state, form);
  return answerTo(state, wanted) ?? { root: pathOf(state, form, form.from.cwd), repository: false };
}

export const rememberedFor = (state: Dashboard, form: LaunchForm): Partial<Options> =>
  REMEMBERED.get(state, projectKey(form.from.host, projectOf(state, form).root)) ?? {};

export function optionsOf(state: Dashboard, form: LaunchForm): Options {
  const { root, repository } = projectOf(state, form);
  const { typed, chosen, from, beside } = form;
  const known = { ...rememberedFor(state, form), ...chosen };
  const installed = answerTo(state, kindsWant(form))?.kinds ?? [];
  const usual = installed.find((kind) => kind === beside) ?? installed.find((kind) => DRIVEN.includes(kind));
  const kinds = known.kinds ?? [usual ?? installed[0] ?? []].flat();
  const byKind = (name: "models" | "args"): Record<string, string> => ({
    ...known[name],
    ...Object.fromEntries(kinds.map((kind) => [kind, typed[`${name} ${kind}`]?.text ?? known[name]?.[kind] ?? ""])),
  });
  return {
    kinds,
    models: byKind("models"),
    args: byKind("args"),
    directory: typed.directory?.text ? pathOf(state, form, typed.directory.text) : (known.directory ?? root),
    // Several agents on one task would otherwise edit the same files.
    worktree: chosen.worktree ?? (!!from.worktree || (kinds.length > 1 && repository) || !!known.worktree),
    base: typed.base?.text ?? known.base ?? "",
    orchestrator: known.orchestrator ?? false,
  };
}

/** The kinds on offer: those that match what was typed, then that text itself, as any other program. */
export function kindChoices(state: Dashboard, form: LaunchForm): string[] {
  const typed = form.typed.kind?.text.trim() ?? "";
  const installed = answerTo(state, kindsWant(form))?.kinds ?? [];
  if (typed === "") return [...new Set([...installed, ...optionsOf(state, form).kinds])];
  const matching = installed.filter((kind) => kind.startsWith(typed));
  return [...new Set([...(matching.includes(typed) ? [typed] : []), ...matching, typed])];
}

export type Row = { key: string; label: string; help: string } & (
  | { type: "kinds" }
  | { type: "text"; value: Field; placeholder: string }
  | { type: "switch"; key: "worktree" | "orchestrator"; on: boolean }
);

export function rowsOf(state: Dashboard, form: LaunchForm): Row[] {
  const { kinds, models, args, directory, worktree, base, orchestrator } = optionsOf(state, form);
  const text = (key: string, label: string, value: string | undefined, placeholder: string, help: string): Row => ({
    type: "text",
    key,
    label,
    help,
    placeholder,
    value: form.typed[key] ?? field(value ?? ""),
  });
  const shownDirectory = withTilde(directory, homeOf(state, form));
  const several = kinds.length > 1;
  const baseRow = text(
    "base",
    "Base",
    base,
    "the current branch",
    "The branch or commit that the worktree starts from.",
  );
  return [
    { type: "kinds", key: "kind", label: "Agent", help: "←→ choose. Space ticks several. Or type any program." },
    ...kinds.flatMap((kind) => [
      text(`models ${kind}`, several ? `${kind} model` : "Model", models[kind], "its default", `The model of ${kind}.`),
      text(`args ${kind}`, several ? `${kind} args` : "Arguments", args[kind], "none", "Quote one that has spaces."),
    ]),
    text("directory", "Directory", shownDirectory, shownDirectory, "Type a path. Tab or ↓ completes it."),
    { type: "switch", key: "worktree", label: "Worktree", on: worktree, help: "A branch and a checkout of its own." },
    ...(worktree ? [baseRow] : []),
    {
      type: "switch",
      key: "orchestrator",
      label: "Orchestrator",
      on: orchestrator,
      help: "It may start and direct other agents.",
    },
  ];
}
