// Which agent, if any, a command line runs.
import type { Kind } from "./kind.ts";
import { KINDS, knownKind } from "./kinds.ts";

export interface Recognised {
  kind: Kind;
  args: string[];
  /** What runs it, if it is a script. */
  via: "shell" | "runtime" | null;
}

const SHELL = /^(sh|ash|bash|dash|zsh|ksh|fish|csh|tcsh|nu)$/;
const RUNTIME = /^(node|nodejs|bun|deno|tsx|python[\d.]*)$/;
const FLAGS_WITH_VALUE = new Set([
  "-r",
  "--require",
  "--import",
  "--loader",
  "--experimental-loader",
  "-o",
  "-O",
  "--rcfile",
  "--init-file",
]);

/** `/nix/store/…/.claude-wrapped`, `claude.exe` and a login shell's `-bash` all lose their dressing. */
export function programName(path: string): string {
  return path
    .slice(path.lastIndexOf("/") + 1)
    .toLowerCase()
    .replace(/^[-.]/, "")
    .replace(/(-wrapped|\.(exe|cmd|bat|ps1|sh|py|[cm]?[jt]s))$/, "");
}

export function isShell(argv: readonly string[]): boolean {
  return SHELL.test(programName(argv[0] ?? ""));
}

export function isInterpreter(program: string): boolean {
  return SHELL.test(programName(program)) || RUNTIME.test(programName(program));
}

/** The index of the script that an interpreter runs, or -1 if it runs inline code or none. */
function scriptIndex(argv: readonly string[], shell: boolean): number {
  for (let index = 1; index < argv.length; index++) {
    const word = argv[index] ?? "";
    if (shell ? /^-[a-z]*c$/.test(word) : /^(-[cep]|--eval|--print)$/.test(word)) return -1;
    if (FLAGS_WITH_VALUE.has(word)) index++;
    else if (!word.startsWith("-") && word !== "run") return index;
  }
  return -1;
}

export function isShellAtPrompt(argv: readonly string[]): boolean {
  return isShell(argv) && scriptIndex(argv, true) === -1 && !argv.some((word) => /^-[a-z]*c$/.test(word));
}

function kindOfScript(path: string): Kind | undefined {
  const isEntry = /^(cli|index|main)$/.test(programName(path));
  const inPackage = ({ npmPackage }: Kind): boolean => isEntry && !!npmPackage && path.includes(`/${npmPackage}/`);
  return knownKind(programName(path)) ?? KINDS.find(inPackage);
}

export function recognise(argv: readonly string[]): Recognised | null {
  const name = programName(argv[0] ?? "");
  const via = SHELL.test(name) ? "shell" : RUNTIME.test(name) ? "runtime" : null;
  const index = via ? scriptIndex(argv, via === "shell") : 0;
  const kind = index === -1 ? undefined : via ? kindOfScript(argv[index] ?? "") : knownKind(name);
  return kind ? { kind, args: argv.slice(index + 1), via } : null;
}

export function isInteractive({ kind, args }: Recognised): boolean {
  return !(kind.isHeadless?.(args) ?? args.some((word) => word === "--version" || word === "--help"));
}

/** Whether `outer` may be only a launcher of `inner`. Otherwise `inner` is a child that an agent started. */
export function mayLaunch(outer: Recognised, inner: Recognised): boolean {
  const isLauncher = outer.via === "shell" || (outer.via === "runtime" && !!outer.kind.relaunches);
  return isLauncher && outer.kind === inner.kind && isInteractive(outer) === isInteractive(inner);
}
