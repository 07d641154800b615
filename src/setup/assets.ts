import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { KINDS } from "../agents/kinds.ts";
import { distFile } from "../system/build.ts";
import { ensurePrivateFolder, readText, writeAtomically } from "../system/files.ts";
import type { Paths } from "../system/paths.ts";

/** Copies what runs inside agents and panes to the state folder, where its path outlives any upgrade. */
export function installAssets(paths: Paths): void {
  for (const folder of [paths.stateDir, paths.assets, paths.spool]) ensurePrivateFolder(folder);
  const shipped = readdirSync(distFile("assets")).map(
    (name) => [name, readFileSync(distFile("assets", name), "utf8")] as const,
  );
  const written = KINDS.flatMap((kind) => Object.entries(kind.assets?.(paths.assets) ?? {}));
  for (const [name, content] of [...shipped, ...written, ["package.json", '{ "type": "module" }\n'] as const]) {
    const path = join(paths.assets, name);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (readText(path) !== content) writeAtomically(path, content);
  }
}
