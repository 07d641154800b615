// Where omp keeps its settings and its conversations.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Env } from "../../system/paths.ts";

function profileOf(env: Env): string[] {
  const name = (env.OMP_PROFILE ?? env.PI_PROFILE)?.trim();
  return name && name !== "default" ? ["profiles", name] : [];
}

const usualHome = (env: Env): string => join(env.HOME ?? "", env.PI_CONFIG_DIR || ".omp", ...profileOf(env), "agent");

/** It shares this variable with Pi. A profile overrides it. */
export const ompHome = (env: Env): string =>
  env.PI_CODING_AGENT_DIR && profileOf(env).length === 0 ? resolve(env.PI_CODING_AGENT_DIR) : usualHome(env);

/** `omp config init-xdg` moves its data. */
export function sessionsFolder(env: Env): string {
  const moved = env.XDG_DATA_HOME && join(env.XDG_DATA_HOME, "omp", ...profileOf(env));
  return join(moved && ompHome(env) === usualHome(env) && existsSync(moved) ? moved : ompHome(env), "sessions");
}
