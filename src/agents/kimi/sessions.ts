// Where Kimi Code keeps a conversation: sessions/WORKSPACE/ID/, with state.json and a wire.jsonl for each agent in it.
import { join } from "node:path";
import { listFolder } from "../../system/files.ts";
import type { Env } from "../../system/paths.ts";
import { kimiHome } from "./settings.ts";

export const MAIN = "main";

export const wireOf = (folder: string, agent = MAIN): string => `${folder}/agents/${agent}/wire.jsonl`;

export function workspaceFolders(env: Env): string[] {
  const root = join(kimiHome(env), "sessions");
  return listFolder(root).flatMap((name) => (name.startsWith(".") ? [] : `${root}/${name}`));
}

export const sessionFolders = (env: Env): string[] =>
  workspaceFolders(env).flatMap((folder) => listFolder(folder).map((id) => `${folder}/${id}`));
