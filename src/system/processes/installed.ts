// Programs as they lie on disk. Files are looked at, and never run.

import { lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Program } from "../../model/processes/binary.ts";
import { boltFamily, launcherTarget, MAX_LAUNCHER_BYTES, storePackage } from "../../model/processes/nix-store.ts";
import { attempt, oncePerKey } from "../../model/values.ts";
import { peekJson, readRange } from "../files.ts";
import { findProgram } from "../programs.ts";

const MAX_LINKS = 40;
const SHEBANG_BYTES = 256;

/** Empty for anything but a plain file. */
function firstBytes(path: string, bytes: number): string {
  return attempt(() => (statSync(path).isFile() ? readRange(path, 0, bytes).toString("latin1") : "")) ?? "";
}

function formOf(path: string): Program["form"] {
  if (/\.[cm]?[jt]s$/.test(path)) return "node script";
  const [shebang = ""] = firstBytes(path, SHEBANG_BYTES).split("\n");
  if (!shebang.startsWith("#!")) return "native";
  return /\b(node|nodejs|bun)\b/.test(shebang) ? "node script" : "other script";
}

/** A `package.json` without a name only sets the module type of its folder. */
function npmPackageOf(script: string): string | null {
  for (let folder = dirname(script); folder !== "/"; folder = dirname(folder)) {
    if ((peekJson(join(folder, "package.json")) as { name?: unknown } | null | undefined)?.name) return folder;
  }
  return null;
}

/** When the newest link on the way to a file was made, links to folders included. */
function newestLink(path: string): number {
  let newest = 0;
  let reached = "/";
  const ahead = path.split("/");
  for (let links = 0; ahead.length > 0 && links < MAX_LINKS; ) {
    const next = resolve(reached, ahead.shift() ?? "");
    const stat = lstatSync(next);
    if (!stat.isSymbolicLink()) {
      reached = next;
      continue;
    }
    const target = readlinkSync(next);
    if (target.startsWith("/")) reached = "/";
    ahead.unshift(...target.split("/"));
    newest = Math.max(newest, stat.ctimeMs);
    links++;
  }
  return newest;
}

/** npm dates every file 1985, so only ctime tells. But a new hard link moves that too, and pnpm makes many. */
function writtenAt(path: string): number {
  const { nlink, ctimeMs, birthtimeMs, mtimeMs } = statSync(path);
  return nlink > 1 ? Math.max(birthtimeMs, mtimeMs) : ctimeMs;
}

/** One look at what is installed, by this process's own PATH. It remembers, so each request makes a new one. */
export class Installed {
  readonly store: string;

  constructor() {
    const store = resolve(process.env.NIX_STORE_DIR || "/nix/store");
    this.store = attempt(() => realpathSync(store)) ?? store;
  }

  readonly onPath = oncePerKey((name) => (name ? findProgram(name, process.env.PATH, "/") : null));

  readonly linkedAt = oncePerKey((path) => attempt(() => newestLink(path)) ?? 0);

  /** What a path leads to now, if anything. */
  readonly at = oncePerKey((path): Program | null => {
    const real = attempt(() => realpathSync(path));
    if (!real) return null;
    const form = formOf(real);
    const root = storePackage(real, this.store)?.root ?? (form === "node script" ? npmPackageOf(real) : null);
    return { path: real, root: root ?? real, form };
  });

  /** A file that may be there no longer. */
  formerly(path: string): Program {
    return { path, root: storePackage(path, this.store)?.root ?? path, form: "native" };
  }

  changedAt({ path, root }: Program): number {
    // A store package never changes, though optimising the store touches its files.
    if (storePackage(path, this.store)) return attempt(() => statSync(root).birthtimeMs) ?? 0;
    const files = root === path ? [path] : [path, join(root, "package.json")];
    return Math.max(...files.map((file) => attempt(() => writtenAt(file)) ?? 0));
  }

  /** The entrypoint in a Pi-Bolt package that a launcher declares. For anything else, the program itself. */
  behindLauncher(entry: Program, family: string): Program {
    const own = storePackage(entry.path, this.store);
    if ((own?.name === family && own.version) || entry.form !== "other script") return entry;
    const target = launcherTarget(firstBytes(entry.path, MAX_LAUNCHER_BYTES + 1), family, this.store);
    const payload = target && this.at(target);
    // A target that links out of its package is a further hop.
    return payload && target.startsWith(`${payload.root}/`) ? payload : entry;
  }

  /** Where PATH has a newer build of a store program. The old one stays on disk until it is collected. */
  successorOf(path: string): string | null {
    const old = this.at(path);
    const ours = old && storePackage(old.path, this.store);
    if (!ours) return null;
    const family = boltFamily(ours);
    const entry = this.onPath(family ?? basename(path));
    const found = entry && this.at(entry);
    if (!found || found.root === ours.root) return null;
    const theirs = storePackage((family ? this.behindLauncher(found, family) : found).path, this.store);
    return theirs?.name === ours.name ? entry : null;
  }
}
