// Asking takes some agents seconds, so only `radar doctor` and a launch that has failed do.
import { execFile } from "node:child_process";
import type { Env } from "../system/paths.ts";
import type { Kind } from "./kind.ts";

const TIMEOUT_MS = 15_000;

/** Null if the program fails, and empty if it prints no version. */
export function askVersion(program: string, env: Env, cwd?: string): Promise<string | null> {
  return new Promise((resolve) => {
    const options = { env, cwd, timeout: TIMEOUT_MS, killSignal: "SIGKILL" } as const;
    const child = execFile(program, ["--version"], options, (error, stdout, stderr) =>
      resolve(error ? null : (/\d+\.\d+\S*/.exec(stdout.trim() || stderr)?.[0] ?? "")),
    );
    child.stdin?.end();
  });
}

export const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, "en", { numeric: true }) < 0;

/** Says so if this version is too old. A build from source calls itself 0.0.0, and is taken on trust. */
export function tooOld({ name, oldest }: Kind, version: string | null): string | null {
  const release = /^\d+(\.\d+)+/.exec(version ?? "")?.[0];
  const isOld = oldest && release && release !== "0.0.0" && isOlder(release, oldest);
  return isOld ? `${name} ${version} is too old: Radar takes ${oldest} or later` : null;
}
