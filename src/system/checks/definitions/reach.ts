// Follows a Target's checks through the base's scripts, to all that they run.
import { posix } from "node:path";
import { isTable, parseJson } from "../../../model/values.ts";
import { reachedIn } from "./makefile.ts";
import { type Invocation, invocationsIn } from "./shell.ts";

/** A file's text, or null if the tree has no such file. */
export type Reader = (path: string) => Promise<string | null>;

export interface Reach {
  /** By their names alone. */
  programs: Set<string>;
  /** Of `package.json`. They count in every package, since a workspace passes them on. */
  scripts: Set<string>;
  /** The folders in which a package manager is run. */
  packages: Set<string>;
  /** Make's goals, by the folder in which it is run. */
  goals: Map<string, string[]>;
  /** Files whose own exit status decides. */
  executed: Set<string>;
  /** Files that are given as a tool's settings, or as the right answer. */
  consulted: Set<string>;
}

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|turbo|lerna|nx|npm-run-all|run-[sp]|concurrently)$/;
const INTERPRETER = /^((ba|z|da|k)?sh|\.|source|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php|lua)$/;
const FOLDER_FLAG = /^(-C|--prefix|--cwd|--dir|--directory)$/;
const SETTINGS_FLAG = /^(-c|-f|--config\S*|--rcfile|--project|-p|--require|--import)$/;
const SETTINGS_FILE = /^\S*(\.(jsonc?|ya?ml|toml|ini|cfg|xml|mk)|rc|(config|setup|[Mm]akefile)[\w.-]*)$/;
const ALIASES: Record<string, string> = { t: "test", tst: "test" };
const CHECKER = /(^|[/._-])(checks?|tests?|specs?|lint|verify|validate|ci|assert\w*)([/._-]|$)/i;
const ANSWER = /(^|[/._-])(expected|golden|baseline|snapshot)s?([/._-]|$)/i;
/** A check made of these alone runs no tests and reads no settings. */
export const UTILITY =
  /^(test|\[\[?|true|false|:|echo|printf|cat|[ef]?grep|diff|cmp|ls|wc|jq|mkdir|cp|rm|git|tee|sleep|touch|exit|head|tail|fi|done|\})$/;
export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const MAX_COMMANDS = 2000;

export const looksLikeChecker = (path: string): boolean => CHECKER.test(path);
export const isShellScript = (path: string, text: string): boolean =>
  /\.(ba|z)?sh$/.test(path) || /^#!.*\b(ba|z|da|k)?sh\b/.test(text);

export function manifestOf(text: string | null): Record<string, unknown> {
  const value = parseJson(text?.replace(/^\uFEFF/, "") ?? "");
  return isTable(value) ? value : {};
}

export function scriptsOf(text: string | null): Record<string, unknown> {
  const { scripts } = manifestOf(text);
  return isTable(scripts) ? scripts : {};
}

/** A script's usual ways to name the top of the repository, or its own folder, both start the path anew. */
const within = (folder: string, path: string): string =>
  posix.join(folder, path.replace(/^(\$\{?\w+\}?|\$\(.*\))\//, ""));

/** `manifests`: the base's `package.json` files that have changed, which a workspace may reach from the top. */
export async function reachOf(checks: readonly string[], base: Reader, manifests: readonly string[]): Promise<Reach> {
  const reach: Reach = {
    programs: new Set(),
    scripts: new Set(),
    packages: new Set(),
    goals: new Map(),
    executed: new Set(),
    consulted: new Set(),
  };
  const followed = new Set<string>();

  async function followScripts(folder: string, words: readonly string[]): Promise<void> {
    reach.packages.add(folder);
    const names = words.map((word) => (Object.hasOwn(ALIASES, word) ? ALIASES[word] : word.replace(/^npm:/, "")) ?? "");
    for (const file of new Set([posix.join(folder, "package.json"), ...manifests])) {
      const scripts = scriptsOf(await base(file));
      const patterns = names.filter((name) => name.endsWith("*")).map((name) => name.replace(/\*+$/, ""));
      const matched = Object.keys(scripts).filter((name) => patterns.some((start) => name.startsWith(start)));
      for (const name of [...names, ...matched].flatMap((one) => [one, `pre${one}`, `post${one}`])) {
        reach.scripts.add(name);
        const line = scripts[name];
        if (typeof line === "string") await follow(line, posix.dirname(file), false);
      }
    }
  }

  async function followMake(folder: string, words: readonly string[]): Promise<void> {
    const goals = words.filter((word) => !/^-|=|^\d+$/.test(word) && within(".", word) !== folder);
    reach.goals.set(folder, [...(reach.goals.get(folder) ?? []), ...goals]);
    for (const name of MAKEFILES)
      for (const line of reachedIn((await base(posix.join(folder, name))) ?? "", goals).commands)
        await follow(line, folder, false);
  }

  async function followOne({ words, judged }: Invocation, cwd: string, inScript: boolean): Promise<void> {
    const [first = "", ...args] = words.flatMap((word) => (/^--[\w-]+=/.test(word) ? word.split(/=(.*)/s, 2) : word));
    const program = posix.basename(first);
    const after = (flag: RegExp): string[] => args.filter((_, index) => flag.test(args[index - 1] ?? ""));
    const folder = within(cwd, after(FOLDER_FLAG)[0] ?? ".").replace(/\/$/, "");
    reach.programs.add(program);
    const settings = UTILITY.test(program) ? [] : after(SETTINGS_FLAG).filter((word) => SETTINGS_FILE.test(word));
    for (const path of [...settings, ...args.filter((word) => ANSWER.test(word))])
      reach.consulted.add(within(cwd, path));
    if (PACKAGE_MANAGER.test(program) || (program === "node" && args[0] === "--run")) {
      await followScripts(folder, args);
      // `yarn jest` runs a program where there is no such script.
      if (program !== "npm") reach.programs.add(args.find((word) => /^\w/.test(word) && word !== "run") ?? program);
    }
    if (/^g?make$/.test(program)) await followMake(folder, args);

    // Past the script come its own arguments. `-n` and `--check` only parse it.
    const operand = args.find((word) => /^[^-].*[./]|^\.\//.test(word) && !settings.includes(word));
    const isRun =
      INTERPRETER.test(program) &&
      !args.some((word) => /^(-n|--check|-e|-c)$/.test(word) && args.indexOf(word) < args.indexOf(operand ?? ""));
    const named = isRun ? (operand ?? args[0]) : first.includes("/") ? first : undefined;
    if (named === undefined) return;
    const path = within(cwd, named);
    if (!looksLikeChecker(path) && (judged || inScript || /(^|\/)(src|lib)\//.test(path))) return;
    reach.executed.add(path);
    const text = await base(path);
    if (text !== null && (isShellScript(path, text) || /sh$/.test(program))) await follow(text, cwd, true);
  }

  async function follow(line: string, start: string, inScript: boolean): Promise<void> {
    if (followed.has(`${start}\0${line}`) || followed.size > MAX_COMMANDS) return;
    followed.add(`${start}\0${line}`);
    let cwd = start;
    for (const invocation of invocationsIn(line)) {
      const [program, to = "."] = invocation.words;
      if (program !== "cd") await followOne(invocation, cwd, inScript);
      else cwd = /[$`~]|^\//.test(to) || within(cwd, to).startsWith("..") ? start : within(cwd, to);
    }
  }

  for (const check of checks) await follow(check, ".", false);
  return reach;
}
