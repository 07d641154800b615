// Asking takes some agents seconds, so only `radar doctor`, a saved report and a launch that has failed do.
import { execFile } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { isTable } from "../model/values.ts";
import { peekJson } from "../system/files.ts";
import type { Env } from "../system/paths.ts";
import type { Kind } from "./kind.ts";

const TIMEOUT_MS = 15_000;

/** Null if the program fails, and empty if it prints no version. */
export function askVersion(program: string, env: Env, cwd?: string): Promise<string | null> {
  return new Promise((resolve) => {
    const options = { env, cwd, timeout: TIMEOUT_MS, killSignal: "SIGKILL" } as const;
    const child = execFile(program, ["--version"], options, (error, stdout, stderr) =>
      resolve(error ? null : (/\d+\.\d+(?:\S*\w)?/.exec(stdout.trim() || stderr)?.[0] ?? "")),
    );
    child.stdin?.end();
  });
}

/** The version of the npm package that has this program as a command. A version manager's shim is no such command. */
function packagedVersion(path: string): string | null {
  try {
    const real = realpathSync(path);
    const [folder] = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(real) ?? [];
    const { bin, version } = (folder && (peekJson(join(folder, "package.json")) as Record<string, unknown>)) || {};
    const command = isTable(bin) ? bin[path.replace(/^.*\//, "")] : null;
    return folder && typeof command === "string" && join(folder, command) === real && typeof version === "string"
      ? version
      : null;
  } catch {
    return null;
  }
}

/** As `askVersion`, without starting a program that npm installed. It misses an update that the agent keeps elsewhere. */
export const versionOf = async (path: string, env: Env): Promise<string | null> =>
  packagedVersion(path) ?? askVersion(path, env);

/** By their numbers. `localeCompare` could do this, but would load 14 ms of collation tables for it. */
export function isOlder(version: string, than: string): boolean {
  const [ours = [], theirs = []] = [version, than].map((text) => text.match(/\d+/g)?.map(Number));
  const at = theirs.findIndex((part, index) => part !== ours[index]);
  return at >= 0 && (ours[at] ?? -1) < (theirs[at] ?? 0);
}

/** A build from source calls itself 0.0.0, and is taken on trust. */
function releaseOf(version: string | null): string | undefined {
  const release = /^\d+(\.\d+)+/.exec(version ?? "")?.[0];
  return release === "0.0.0" ? undefined : release;
}

/** Says so if this version is too old. */
export function tooOld({ name, oldest }: Kind, version: string | null): string | null {
  const release = releaseOf(version);
  const isOld = oldest && release && isOlder(release, oldest);
  return isOld ? `${name} ${version} is too old: Radar needs ${oldest} or later` : null;
}

export function isNewerThanTested({ tested }: Kind, version: string | null): boolean {
  const release = releaseOf(version);
  return !!tested && !!release && isOlder(tested, release);
}
