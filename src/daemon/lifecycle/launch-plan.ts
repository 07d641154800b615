// What a pane is to run: its program, arguments and variables, in the form that the launcher script reads.

import { basename } from "node:path";
import type { Kind, Wiring } from "../../agents/kind.ts";
import { isIdentityVariable, KINDS, kindsWith } from "../../agents/kinds.ts";
import type { Recipe } from "../../model/agent.ts";
import { RadarError } from "../../model/errors.ts";
import { suggestion } from "../../model/names.ts";
import { listing } from "../../model/words.ts";
import { withoutIdentity } from "../../system/environment.ts";
import { isDirectory } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { Installed } from "../../system/processes/installed.ts";
import { findProgram } from "../../system/programs.ts";

export type Variables = Record<string, string>;

/** Linux refuses to start a program with a longer argument or variable. */
const MAX_WORD_BYTES = 128 * 1024 - 1;
const SHELL_NAME = /^[A-Za-z_]\w*$/;
const MODEL = /^(?!-)[^\s\p{Cc}]{1,200}$/u;
const MAX_NAMED = 20;

export function checkDirectory(cwd: string, way = "Create it, or name another with --cwd"): void {
  if (cwd.startsWith("/") && isDirectory(cwd)) return;
  throw new RadarError("no_such_directory", `${JSON.stringify(cwd)} is not a directory. ${way}.`);
}

export function locateProgram(given: string, kind: Kind, env: Env, cwd: string): string {
  const names = given.includes("/") ? [given] : [given, ...kind.programs];
  const found = names.map((name) => findProgram(name, env.PATH, cwd)).find(Boolean);
  if (found) return found;
  const launchable = kindsWith("input").map(({ name }) => name);
  const hint = kind.name === given && KINDS.includes(kind) ? "" : suggestion(given, launchable);
  const where = given.includes("/") ? "is not an executable file" : "is not on PATH";
  throw new RadarError(
    "no_such_program",
    `${JSON.stringify(given)} ${where}.${hint || " Install it, or give its path."}`,
  );
}

/** The model becomes one of the agent's own arguments, so every later start keeps it. */
export function withModel(kind: Kind, args: readonly string[], model: string | undefined): string[] {
  if (model === undefined) return [...args];
  const refuse = (why: string): RadarError => new RadarError("bad_model", why);
  const { name, modelFlags } = kind;
  if (!modelFlags) throw refuse(`Radar does not know how ${name} takes a model. Pass its own flag, after --.`);
  if (!MODEL.test(model))
    throw refuse(
      `${JSON.stringify(model.slice(0, 80))} cannot name a model. A model has at most 200 characters, no spaces and no leading dash.`,
    );
  const rival = args.find((word) => modelFlags.includes(word.split("=", 1)[0] ?? word));
  if (rival) throw refuse(`The model is given twice, the second time by ${rival}. Give one of them.`);
  return [modelFlags[0], model, ...args];
}

/** The program where it was, or else where PATH now has it. A Nix store path gives way to the daemon's newer build. */
export function relocateProgram({ program }: Recipe, kind: Kind, env: Env, cwd: string): string {
  const found =
    (program.includes("/") && findProgram(program, "", cwd)) || locateProgram(basename(program), kind, env, cwd);
  return new Installed().successorOf(found) ?? found;
}

/** A caller's variables, less whatever says which terminal or agent the caller is. */
export function inheritable(env: Env): Variables {
  // A daemon needs its starter's Herdr socket. An agent gets that of its own pane.
  const isCallers = (name: string): boolean => name === "HERDR_SOCKET_PATH" || isIdentityVariable(name);
  return Object.fromEntries(Object.entries(withoutIdentity(env)).filter(([name]) => !isCallers(name)));
}

const naming = (names: readonly string[]): string => listing(names, MAX_NAMED);

export function unpassableNote(env: Variables): string[] {
  const odd = Object.keys(env).filter((name) => !SHELL_NAME.test(name) && !name.startsWith("BASH_FUNC_"));
  return odd.length > 0
    ? [`These variables were not passed, because a shell cannot hold their names: ${naming(odd)}.`]
    : [];
}

/** Less what a shell keeps for itself, and what no shell could have passed on. */
export function missingVariables(names: readonly string[], env: Variables): string[] {
  return names.filter((name) => !(name in env) && name !== "SHLVL" && SHELL_NAME.test(name));
}

export function missingNote(name: string, { variableNames }: Recipe, env: Variables): string[] {
  const missing = missingVariables(variableNames, env);
  return missing.length > 0 ? [`${name} was launched with variables that are missing now: ${naming(missing)}.`] : [];
}

/** This shell's value of a variable need not be the one that a wrapper gave it. */
export function wrapperNote(name: string, { wrapperVariables = [], homeVariables }: Recipe, env: Variables): string[] {
  const others = wrapperVariables.filter((one) => one in env && !(one in homeVariables));
  return others.length > 0 ? [`${name} no longer has the values that its wrapper gave to: ${naming(others)}.`] : [];
}

/** Less what a wrapper took away, such as a key that would be billed in place of a login. */
export function withoutRemoved(env: Env, { wrapperVariables = [], variableNames }: Recipe): Env {
  const isRemoved = (name: string): boolean => wrapperVariables.includes(name) && !variableNames.includes(name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isRemoved(name)));
}

/** Conversations must be looked for where they were kept, whatever this shell says. */
export function withHomeVariables(env: Variables, kind: Kind, { homeVariables }: Recipe): Variables {
  const others = Object.entries(env).filter(([name]) => !kind.homeVariables?.includes(name));
  return { ...Object.fromEntries(others), ...homeVariables };
}

export function encodeLaunch(cwd: string, env: Variables, argv: readonly string[], again?: Wiring["again"]): string {
  const variables = Object.entries(env).filter(([name]) => SHELL_NAME.test(name));
  const items = [
    ...(again ? [`R${again.status}`, ...[argv[0], ...again.args].map((word) => `B${word}`)] : []),
    `D${cwd}`,
    ...variables.map(([name, value]) => `E${name}=${value}`),
    ...argv.map((word) => `A${word}`),
  ];
  if (items.some((item) => Buffer.byteLength(item) > MAX_WORD_BYTES)) {
    throw new RadarError(
      "too_large",
      "An argument or a variable is over 128 KiB, the most that a program can be given. Send long text as a prompt.",
    );
  }
  return `${items.map((item) => item.replaceAll("\n", "\n+")).join("\n")}\n.\n`;
}
