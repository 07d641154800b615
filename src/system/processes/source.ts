import type { Written } from "../../model/observation/rhythm.ts";
import { type Birth, type ProcessInfo, sameBirth } from "../../model/process.ts";
import { attempt } from "../../model/values.ts";

/** Facts about processes. Whatever has gone, or cannot be read, is null or empty. */
export interface ProcessSource {
  /** Zombies count as gone. */
  info(pid: number): ProcessInfo | null;
  children(pid: number): number[];
  argv(pid: number): string[];
  /** False where `argv` is a guess at where each argument ends. */
  isExact(pid: number): boolean;
  cwd(pid: number): string | null;
  environment(pid: number): Record<string, string> | null;
  /** With `written`, only those that it has open for writing. */
  openFiles(pid: number, written?: boolean): string[];
  /** Only Linux keeps count. */
  written?(pid: number): Written | null;
  /** A path that runs the very program that the process is running. */
  executable(pid: number): string | null;
  /** This user's processes that started with this variable set to this value. */
  marked(name: string, value: string): number[];
  /** The process that listens on a Unix socket. */
  listener(socket: string): number | null;
  /** Drops anything cached, ahead of a decision that must not rest on old facts. */
  refresh(): void;
}

/** The process, if that very one is still running. */
export function living(source: ProcessSource, birth: Birth | null): ProcessInfo | null {
  const info = birth && source.info(birth.pid);
  return info && sameBirth(info.birth, birth) ? info : null;
}

const MAX_DESCENDANTS = 10_000;

/** Nearest first. `enter` can keep the walk out of a branch. */
export function descendants(
  source: ProcessSource,
  root: number,
  enter: (info: ProcessInfo) => boolean = () => true,
): ProcessInfo[] {
  const found: ProcessInfo[] = [];
  const queue = [root];
  for (const pid of queue) {
    for (const child of source.children(pid)) {
      const info = source.info(child);
      if (!info || info.parent !== pid || found.length >= MAX_DESCENDANTS || !enter(info)) continue;
      found.push(info);
      queue.push(child);
    }
  }
  return found;
}

/** Signals a process only after checking, afresh, that its PID has not passed to another. */
export function signalBirth(source: ProcessSource, birth: Birth, signal: NodeJS.Signals): void {
  source.refresh();
  if (!living(source, birth)) return;
  // It may have ended in between, or not be ours to signal. Callers check what is left.
  attempt(() => process.kill(birth.pid, signal));
}
