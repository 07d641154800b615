// Where the kinds keep their conversations.

import { homedir } from "node:os";
import type { Kind } from "../../agents/kind.ts";
import { kindsWith } from "../../agents/kinds.ts";
import type { Env } from "../../system/paths.ts";
import type { Home } from "./api.ts";

export function homeIn({ name, homeVariables = [] }: Kind, env: Env): Home {
  const own = homeVariables.flatMap((variable) => (env[variable] ? [[variable, env[variable]]] : []));
  return { kind: name, env: { HOME: env.HOME || homedir(), ...Object.fromEntries(own) } };
}

export const homeKey = (home: Home): string => JSON.stringify(home);

/** Each kind's home under these environments, and its usual one, and then the others. Two can still be one folder. */
export function homesIn(environments: readonly Env[], others: readonly Home[] = []): Home[] {
  const homes = kindsWith("transcripts").flatMap((kind) =>
    environments.flatMap((env) => [homeIn(kind, env), homeIn(kind, { HOME: env.HOME })]),
  );
  return [...new Map([...homes, ...others].map((home) => [homeKey(home), home])).values()];
}
