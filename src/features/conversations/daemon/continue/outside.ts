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
  conversation: Conversation,
): { pid: number; isSure: boolean } | null {
  const { id, path, cwd } = conversation;
  const listed = kind.resume?.heldBy?.(id, home);
  if (listed !== undefined) return listed === null ? null : { pid: listed, isSure: true };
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
  if (holder) return { pid: holder.pid, isSure: true };

  // Some show no sign of which they have. Each is then taken to be in one of the last that were written in its directory.
  const writtenAt = conversation.updatedAt();
  const isAccountedFor = fleet.all().some(({ session, end }) => session?.id === id && !!end && end.at >= writtenAt);
  const silent = others.filter(
    (other) =>
      isInteractive(other) &&
      processes.cwd(other.pid) === cwd &&
      !kind.sessionIn?.(other.args) &&
      !processes.openFiles(other.pid, true).some((file) => file.endsWith(".jsonl")),
  );
  const writer = silent.find(({ pid }) => (processes.info(pid)?.startedAt ?? Infinity) < writtenAt);
  if (!writer || isAccountedFor) return null;
  const isOthers = (one: Conversation | null): boolean =>
    one?.cwd === cwd && one.id !== id && !one.parent && !fleet.all().some(({ session }) => session?.id === one.id);
  const later = kind.transcripts?.list(home).filter((one) => one.updatedAt > writtenAt && isOthers(one.open())) ?? [];
  return later.length < silent.length ? { pid: writer.pid, isSure: false } : null;
}
