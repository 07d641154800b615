import { execFile, spawnSync } from "node:child_process";

const options = (): { env: NodeJS.ProcessEnv; timeout: number; maxBuffer: number } => ({
  env: { PATH: `${process.env.PATH}:/usr/bin:/bin:/usr/sbin`, LC_ALL: "C", TZ: "UTC" },
  timeout: 5000,
  maxBuffer: 256 << 20,
});

/** What a system tool prints, in a fixed language and time zone. Empty if it cannot be run. */
export function toolOutput(program: string, args: readonly string[]): Promise<string> {
  return new Promise((resolve) => {
    execFile(program, args, options(), (_error, stdout) => resolve(stdout));
  });
}

export function toolOutputSync(program: string, args: readonly string[]): Buffer {
  return spawnSync(program, args, options()).stdout ?? Buffer.alloc(0);
}
