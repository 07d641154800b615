// Finds the agent among a pane's processes, and tells whose hook a hook is.

import { kindNamed } from "../../agents/kinds.ts";
import {
  isInteractive,
  isShell,
  isShellAtPrompt,
  mayLaunch,
  programName,
  type Recognised,
  recognise,
} from "../../agents/recognise.ts";
import { type AgentProcess, workerOf } from "../../model/agent.ts";
import type { Birth, ProcessInfo } from "../../model/process.ts";
import { descendants, living, type ProcessSource } from "../../system/processes/source.ts";

export interface Located {
  /** The outermost process of the agent, and the one beneath its wrappers that does the work. */
  outer: ProcessInfo;
  worker: ProcessInfo;
  agent: Recognised;
  /** No further process can take over from the worker. */
  final: boolean;
}

/** The agent that holds the terminal of the pane whose first process is `rootPid`. */
export function locateAgent(processes: ProcessSource, rootPid: number): Located | null {
  const root = processes.info(rootPid);
  if (!root) return null;
  const onThisTerminal = (info: ProcessInfo): boolean => info.terminal === root.terminal;
  const agentsAmong = (infos: ProcessInfo[]): { info: ProcessInfo; argv: string; agent: Recognised }[] =>
    infos.flatMap((info) => {
      const argv = info.foreground ? processes.argv(info.birth.pid) : [];
      const agent = recognise(argv);
      return agent && isInteractive(agent) ? { info, argv: argv.join("\0"), agent } : [];
    });

  const [outer] = agentsAmong([root, ...descendants(processes, rootPid, onThisTerminal)]);
  if (!outer) return null;
  let worker = outer;
  let relaunches = 0;
  while (relaunches < Number(worker.agent.kind.relaunches || 1) && mayLaunch(worker.agent, worker.agent)) {
    const launcher = worker;
    // A shell script's subshells have its very command line. So has a program that relaunches itself a second time.
    const isNext = ({ agent, argv }: typeof outer): boolean =>
      (argv !== launcher.argv || relaunches > 0) && mayLaunch(launcher.agent, agent);
    const next = agentsAmong(descendants(processes, launcher.info.birth.pid, onThisTerminal)).find(isNext);
    if (!next) return { outer: outer.info, worker: worker.info, agent: worker.agent, final: false };
    if (launcher.agent.via === "runtime") relaunches++;
    worker = next;
  }
  return { outer: outer.info, worker: worker.info, agent: worker.agent, final: true };
}

/** A process of no known kind, taken as an agent on its own word. */
export function asPlainAgent(processes: ProcessSource, birth: Birth): Located | null {
  const info = living(processes, birth);
  const [program = "", ...args] = processes.argv(birth.pid);
  const agent = { kind: kindNamed(programName(program)), args, via: null };
  return info && { outer: info, worker: info, agent, final: true };
}

/** The processes that have a pane's terminal: its foreground job, seen through the shells that run it. */
export function foregroundOf(processes: ProcessSource, pid: number): ProcessInfo[] {
  const info = processes.info(pid);
  if (!info) return [];
  const below = !info.foreground || isShell(processes.argv(pid)) ? processes.children(pid) : [];
  const inner = below
    .flatMap((child) => foregroundOf(processes, child))
    .filter(({ terminal }) => terminal === info.terminal);
  return info.foreground && info.state !== "stopped" ? [info, ...inner] : inner;
}

/** The pane whose terminal a process is on, and whose first process is it or one of its ancestors. */
export function paneAbove<T extends { pid: number }>(
  processes: ProcessSource,
  birth: Birth | null,
  panes: Iterable<T>,
): T | undefined {
  const line = new Set<number>();
  const own = living(processes, birth);
  for (
    let info = own;
    info && info.terminal === own?.terminal && !line.has(info.birth.pid);
    info = processes.info(info.parent)
  )
    line.add(info.birth.pid);
  return [...panes].find(({ pid }) => line.has(pid));
}

/** A wrapper that ends with `exec bash` keeps the agent's PID and start time. */
export function isInteractiveShell(processes: ProcessSource, { pid }: Birth): boolean {
  return isShellAtPrompt(processes.argv(pid));
}

/** A process above a hook, as the hook recorded it. `startTicks` is null where there is no /proc. */
export interface Ancestor {
  pid: number;
  startTicks: number | null;
  argv: string[];
}

export function isAncestor(ancestor: Ancestor, birth: Birth | null): boolean {
  return ancestor.pid === birth?.pid && (ancestor.startTicks ?? birth.startTicks) === birth.startTicks;
}

const PASS_THROUGH = /^(env|timeout|nice|nohup|setsid|stdbuf|bwrap)$/;

/**
 * Whether a hook came from this run's own agent, and not from another that it started.
 * `ancestry` begins with the hook's parent.
 */
export function isOwnHook(ancestry: readonly Ancestor[], run: Pick<AgentProcess, "worker" | "process">): boolean {
  const at = ancestry.findIndex((ancestor) => isAncestor(ancestor, workerOf(run)));
  const agent = ancestry[at];
  if (!agent) return false;
  const isPlumbing = ({ argv }: Ancestor): boolean =>
    isShell(argv)
      ? !recognise(argv) || argv.join() === agent.argv.join()
      : PASS_THROUGH.test(programName(argv[0] ?? ""));
  const [actor, ...others] = ancestry.slice(0, at).filter((ancestor) => !isPlumbing(ancestor));
  if (!actor) return true;
  // A wrapper script whose program goes by some other name.
  return others.length === 0 && isShell(agent.argv) && recognise(actor.argv) === null;
}
