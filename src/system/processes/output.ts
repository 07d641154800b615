import { execFile } from "node:child_process";

/** What a system tool prints, in a fixed language and time zone. Empty if it cannot be run. */
export function toolOutput(program: string, args: readonly string[]): Promise<string> {
  const env = { PATH: `${process.env.PATH}:/usr/bin:/bin:/usr/sbin`, LC_ALL: "C", TZ: "UTC" };
  return new Promise((resolve) => {
    execFile(program, args, { env, timeout: 5000, maxBuffer: 256 << 20 }, (_error, stdout) => resolve(stdout));
  });
}
