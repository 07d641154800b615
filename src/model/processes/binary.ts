// Whether a process still runs what is installed.
import { areVersionsOfOne } from "./invocation.ts";
import { boltFamily, packageLabel, storePackage } from "./nix-store.ts";

export type UnknownReason = "no counterpart" | "payload unknown" | "unreadable" | "not the named program";

/** How what a process runs compares with what is installed now. */
export interface Binary {
  verdict: "current" | "stale" | "other_build" | "unknown";
  /** Why it is unknown, in a word or two. */
  reason: UnknownReason | null;
  /** The sentence behind any verdict but `current`. */
  detail: string | null;
  /** The running installation: a store package's name and version, or else a whole path. */
  package: string | null;
  /** The running file, relative to `running_root` if it is inside it. */
  exe: string | null;
  running_root: string | null;
  installed_package: string | null;
  installed_root: string | null;
}

export interface Program {
  /** With every link resolved. */
  path: string;
  /** Its store package, the npm package of a `node` script, or else the file itself. */
  root: string;
  form: "native" | "node script" | "other script";
}

/** What has happened to the running file since the process started, or why the file cannot be trusted to be it. */
export type Finding = "deleted" | "replaced" | "changed" | "runtime replaced" | "relinked" | "shim" | "interpreter";

export interface Evidence {
  store: string;
  /** The name that was looked up on PATH. */
  name: string;
  running: Program;
  finding: Finding | null;
  installed: Program | null;
  /** A link on the way from PATH to `installed` was made after the process started. */
  relinked: boolean;
  /** The path that it was started by: PATH's own, another that still leads to the running file, or not known. */
  startedBy: "path" | "pin" | null;
}

type Verdict = Pick<Binary, "verdict" | "reason" | "detail">;

const CURRENT: Verdict = { verdict: "current", reason: null, detail: null };
const stale = (detail: string): Verdict => ({ verdict: "stale", reason: null, detail });
const unknown = (reason: UnknownReason, detail: string): Verdict => ({ verdict: "unknown", reason, detail });

const FINDINGS: Record<Finding, Verdict> = {
  deleted: stale("its program has been deleted"),
  replaced: stale("its executable has been replaced"),
  changed: stale("its package has changed since it started"),
  "runtime replaced": stale("the runtime of its script has been replaced or deleted"),
  relinked: unknown(
    "payload unknown",
    "the link that it was started by has been made anew, and its old target is lost",
  ),
  shim: unknown("payload unknown", "it was started through a wrapper, and does not say what that ran"),
  interpreter: unknown("not the named program", "the process is an interpreter, and its script is not compared"),
};

function verdictOf({ store, name, running, finding, installed, relinked, startedBy }: Evidence): Verdict {
  if (finding) return FINDINGS[finding];
  if (!installed) return unknown("no counterpart", `the daemon's PATH has no ${name}`);
  const ours = storePackage(running.path, store);
  const theirs = storePackage(installed.path, store);
  const rebuilt = stale("PATH now gives another build");
  const hidden = unknown("payload unknown", `${name} on PATH is a launcher, and what it runs cannot be read from it`);
  if (boltFamily(ours)) {
    if (theirs?.name !== ours?.name || !theirs?.version) return hidden;
    return running.root === installed.root ? CURRENT : rebuilt;
  }
  if (running.root === installed.root) return CURRENT;
  if (ours && theirs && ours.name === theirs.name) return ours.version && !theirs.version ? hidden : rebuilt;
  // An npm package's script often only starts a native program that came with it.
  if (installed.root.includes("/node_modules/") && running.path.startsWith(`${installed.root}/`)) return CURRENT;
  if (installed.form !== "native" && installed.form !== running.form) return hidden;
  const wasOnPath = startedBy === "path" || (startedBy === null && areVersionsOfOne(running.root, installed.root));
  if (relinked && wasOnPath) return stale("PATH now gives another version");
  return { verdict: "other_build", reason: null, detail: `PATH gives ${installed.root}` };
}

export function compareBinary(evidence: Evidence): Binary {
  const { store, running, installed } = evidence;
  const ours = storePackage(running.path, store);
  const theirs = installed && storePackage(installed.path, store);
  return {
    ...verdictOf(evidence),
    package: ours ? packageLabel(ours, theirs) : running.root,
    exe: running.path.startsWith(`${running.root}/`) ? running.path.slice(running.root.length + 1) : running.path,
    running_root: running.root,
    installed_package: theirs ? packageLabel(theirs, ours) : (installed?.root ?? null),
    installed_root: installed?.root ?? null,
  };
}

export function unreadableBinary(detail: string): Binary {
  return {
    ...unknown("unreadable", detail),
    package: null,
    exe: null,
    running_root: null,
    installed_package: null,
    installed_root: null,
  };
}
