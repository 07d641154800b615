import { join } from "node:path";
import type { Env } from "../../system/paths.ts";

/** What tells OpenCode from a fork of it. */
export interface Variant {
  /** Its program, its folders and its database. In capitals it begins the names of its variables. */
  name: string;
  /** The names of its settings files, and of its folders in a project. A later one overrides an earlier one. */
  files: readonly string[];
  folders: readonly string[];
  /** The agent that it starts with. */
  firstAgent: string;
}

export const variableOf = ({ name }: Variant, ending: string): string => `${name.toUpperCase()}_${ending}`;

export const configFolder = ({ name }: Variant, env: Env): string =>
  join(env.XDG_CONFIG_HOME || join(env.HOME ?? "", ".config"), name);
