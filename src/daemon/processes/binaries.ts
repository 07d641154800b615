// Gathers the evidence of what a process runs, and of what is installed in its place.
import { resolve } from "node:path";
import {
  type Binary,
  compareBinary,
  type Evidence,
  type Finding,
  type Program,
  unreadableBinary,
} from "../../model/processes/binary.ts";
import { commandName, isNode, isOtherInterpreter, scriptArgument } from "../../model/processes/invocation.ts";
import { boltFamily, storePackage } from "../../model/processes/nix-store.ts";
import type { ProcessRow } from "../../model/processes/table.ts";
import type { Installed } from "../../system/processes/installed.ts";
import type { ProcessTable } from "../../system/processes/table.ts";

export interface Subject {
  row: ProcessRow;
  argv: readonly string[];
  cwd(): string | null;
  /** For an agent, the path that Radar started it by, or else its bare name. */
  program: string | null;
  /** What each path led to at earlier readings of this process. It is added to. */
  targets: Map<string, Program>;
}

interface Running {
  running: Program;
  finding: Finding | null;
  /** The path or name that it was started by, and any other that it may go by on PATH. */
  calledAs: string[];
}

/** One request's comparisons. */
export class Binaries {
  constructor(
    private readonly table: ProcessTable,
    private readonly disk: Installed,
  ) {}

  of(subject: Subject): Binary {
    const found = this.runningIn(subject);
    if (typeof found === "string") return unreadableBinary(found);
    const { disk } = this;
    const { running, finding, calledAs } = found;
    const family = boltFamily(storePackage(running.path, disk.store));
    const names = family ? [family] : calledAs.map(commandName);
    const name = names.find(disk.onPath) ?? names[0] ?? "";
    const entry = disk.onPath(name);
    const installed = entry ? disk.at(entry) : null;
    return compareBinary({
      store: disk.store,
      name,
      running,
      finding,
      installed: installed && family ? disk.behindLauncher(installed, family) : installed,
      relinked: !!entry && this.isSinceStart(disk.linkedAt(entry), subject),
      startedBy: this.startedBy(calledAs[0] ?? "", entry, running),
    });
  }

  /** Or why that cannot be said. */
  private runningIn(subject: Subject): Running | string {
    const { row, argv, program } = subject;
    const [called = ""] = argv;
    const exe = this.table.executable(row.birth.pid);
    if (!exe && this.table.namesExecutables) return "the system does not let Radar see its executable";
    const script = isNode(exe?.path ?? called) ? this.scriptOf(subject) : null;
    if (script) {
      const found = this.inferred(script, subject);
      return exe?.deleted && typeof found !== "string" ? { ...found, finding: "runtime replaced" } : found;
    }
    if (!exe) {
      const path = this.located(program ?? called);
      return path ? this.inferred(path, subject) : "ps does not say which file a process runs";
    }
    const running = this.disk.formerly(exe.path);
    const calledAs = [program ?? (called || exe.path), exe.path];
    if (exe.deleted) return { running, calledAs, finding: this.disk.at(exe.path) ? "replaced" : "deleted" };
    // The kernel names a script's process after the script.
    const isScript = isOtherInterpreter(exe.path) && !isOtherInterpreter(program ?? row.name);
    return { running, calledAs, finding: isScript ? "interpreter" : null };
  }

  /** The path by which a `node` process reached its script. */
  private scriptOf(subject: Subject): string | null {
    const { argv, program } = subject;
    const [called = ""] = argv;
    // A script that sets its title, as Pi does, wipes out its arguments.
    if (!isNode(called)) return this.located(program ?? called.split(" ")[0] ?? "");
    const word = scriptArgument(argv);
    if (!word) return null;
    const path = word.startsWith("/") ? word : resolve(subject.cwd() ?? "/", word);
    // `ps` cuts a path at its spaces, and a process may have changed directory.
    const isMisread = !this.disk.at(path) && !subject.targets.has(path);
    return (isMisread && program && this.located(program)) || path;
  }

  private located(program: string): string | null {
    return program.startsWith("/") ? program : program.includes("/") ? null : this.disk.onPath(program);
  }

  /** Nothing holds such a file open, so only times can tell whether the path still leads to what was loaded. */
  private inferred(path: string, subject: Subject): Running | string {
    const { disk } = this;
    const { program, targets } = subject;
    const calledAs = [program ?? path, path];
    const earlier = targets.get(path);
    const running = disk.at(earlier?.path ?? path);
    if (!running) {
      if (!earlier && path !== program) return "the file that it was started from cannot be found";
      return { running: earlier ?? disk.formerly(path), calledAs, finding: "deleted" };
    }
    const isNewer = this.isSinceStart(disk.changedAt(running), subject);
    // The link's new target must not be named as what is running.
    if (!earlier && this.isSinceStart(disk.linkedAt(path), subject))
      return { running: disk.formerly(path), calledAs, finding: isNewer ? "changed" : "relinked" };
    if (isNewer) return { running, calledAs, finding: "changed" };
    targets.set(path, running);
    const isShim = running.form === "other script" && !storePackage(running.path, disk.store)?.version;
    return { running, calledAs, finding: isShim ? "shim" : null };
  }

  private startedBy(called: string, entry: string | null, running: Program): Evidence["startedBy"] {
    if (called === entry) return "path";
    const isPinned = called.startsWith("/") ? this.disk.at(called)?.path === running.path : called.includes("/");
    return isPinned ? "pin" : null;
  }

  /** A time in the future comes from a wrong clock, and no restart would ever get past it. */
  private isSinceStart(time: number, { row }: Subject): boolean {
    return time > row.startedAt + this.table.startErrorMs && time < Date.now() + 1000;
  }
}
