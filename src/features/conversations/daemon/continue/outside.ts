// Finds a process that has a conversation open and is no agent that Radar knows to have it.

import type { Conversation, Kind } from "../../../../agents/kind.ts";
import { isInteractive, recognise } from "../../../../agents/recognise.ts";
import type { Services } from "../../../../daemon/services.ts";
import type { Env } from "../../../../system/paths.ts";
import { descendants } from "../../../../system/processes/source.ts";

export function outsideHolder(
  { observer, fleet }: Services,
  kind: Kind,
  home: Env,
  { id, path, cwd }: Conversation,
): number | null {
  if (kind.resume?.heldBy) return kind.resume.heldBy(id, home);
  const { processes } = observer;
  processes.refresh();
  // Where Radar knows an agent's conversation, its command line may name one that it has left.
  const roots = fleet.all().flatMap(({ run, session }) => (session && run?.process ? run.process.pid : []));
  const known = new Set(roots.flatMap((pid) => [pid, ...descendants(processes, pid).map(({ birth }) => birth.pid)]));
  const others = processes.marked("HOME", home.HOME ?? "").flatMap((pid) => {
    const agent = known.has(pid) ? null : recognise(processes.argv(pid));
    return agent?.kind === kind ? { pid, ...agent } : [];
  });
  // A database that all conversations share says nothing of this one.
  const writes = (pid: number): boolean => path.includes(id) && processes.openFiles(pid, true).includes(path);
  const isServer = (args: readonly string[]): boolean => !!kind.isSharedServer?.(args);
  // A shared server keeps a conversation for a while after its last client has left.
  const isServed = others.some(({ pid, args }) => isServer(args) && writes(pid));
  const holder = others.find(
    (other) =>
      !isServer(other.args) &&
      (writes(other.pid) ||
        kind.sessionIn?.(other.args) === id ||
        (isServed && isInteractive(other) && processes.cwd(other.pid) === cwd)),
  );
  return holder?.pid ?? null;
}
