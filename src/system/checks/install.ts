// Dependencies for a clean checkout of a project that has no set-up command.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withoutRepository } from "../git/git.ts";
import type { Env } from "../paths.ts";
import { runShell } from "../shell-command.ts";

const INSTALL_TIMEOUT_MS = 10 * 60_000;
/** By the file that tells which one a project uses. Each installs from its cache alone, which the worktree's install filled. */
const INSTALLS: Record<string, [file: string, command: string][]> = {
  node_modules: [
    ["pnpm-lock.yaml", "pnpm install --offline --frozen-lockfile"],
    [".yarnrc.yml", "YARN_ENABLE_NETWORK=0 yarn install --immutable"],
    ["yarn.lock", "yarn install --offline --frozen-lockfile"],
    ["package.json", "npm install --offline --no-audit --no-fund --no-update-notifier"],
  ],
  ".venv": [["uv.lock", "uv sync --offline --frozen"]],
};

/** They are installed again wherever `outside`, a worktree's ignored files, has them. The checks judge the result. */
export async function installLike(
  path: string,
  outside: readonly string[],
  env: Env,
  signal: AbortSignal,
): Promise<void> {
  for (const entry of outside.toSorted((a, b) => a.length - b.length)) {
    const [, folder = "", name = ""] = /^(.*\/)?(node_modules|\.venv)\/$/.exec(entry) ?? [];
    const cwd = join(path, folder);
    const command = INSTALLS[name]?.find(([file]) => existsSync(join(cwd, file)))?.[1];
    if (!command || existsSync(join(path, entry))) continue;
    await runShell({ command, cwd, env: withoutRepository(env), timeoutMs: INSTALL_TIMEOUT_MS, keptBytes: 0, signal });
  }
}
