// Reads agents' own settings, which may be missing or broken. The agent then goes by its defaults, and so does Radar.
import { dirname } from "node:path";
import { parse } from "jsonc-parser";
import { readText } from "../system/files.ts";

export function readSettings(path: string, parser: (text: string) => unknown = parse): unknown {
  try {
    return parser(readText(path) ?? "");
  } catch {
    return undefined;
  }
}

/** From the root down to this folder: the order in which a project's settings override one another. */
export function foldersDownTo(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...foldersDownTo(dirname(folder)), folder];
}
