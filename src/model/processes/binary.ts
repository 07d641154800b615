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
