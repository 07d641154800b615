import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { KINDS } from "../agents/kinds.ts";
import { STATUS_FOLDER } from "../agents/quota.ts";
import { SERVER_SCRIPT } from "../agents/tool-server.ts";
import { distFile } from "../system/build.ts";
import { ensurePrivateFolder, readText, writeAtomically } from "../system/files.ts";
import type { Paths } from "../system/paths.ts";
import { shellQuote } from "../system/programs.ts";

/** What tells one installation from another. Some agents pass no variables to their servers. */
const PLACES = [
  "XDG_CONFIG_HOME",
  "XDG_RUNTIME_DIR",
  "TMUX_TMPDIR",
  "RADAR_TMUX_SERVER",
  "RADAR_CONTROL_BACKEND",
  "HERDR_SOCKET_PATH",
  "HERDR_SESSION",
];

function serverScript({ stateDir, configFile }: Paths): string {
  const places = {
    ...Object.fromEntries(PLACES.map((name) => [name, process.env[name]])),
    XDG_STATE_HOME: dirname(stateDir),
    RADAR_CONFIG: process.env.RADAR_CONFIG && configFile,
  };
  return [
    "# Starts Radar's MCP server. Radar writes this anew whenever its daemon starts.",
    ...Object.entries(places).flatMap(([name, value]) => (value ? `export ${name}=${shellQuote(value)}` : [])),
    `exec ${shellQuote(process.execPath)} ${shellQuote(distFile("radar.js"))} mcp "$@"\n`,
  ].join("\n");
}

/** Copies what runs inside agents and panes to the state folder, where its path outlives any upgrade. */
export function installAssets(paths: Paths): void {
  for (const folder of [paths.stateDir, paths.assets, paths.spool, join(paths.stateDir, STATUS_FOLDER)])
    ensurePrivateFolder(folder);
  const shipped = readdirSync(distFile("assets")).map(
    (name) => [name, readFileSync(distFile("assets", name), "utf8")] as const,
  );
  const written = KINDS.flatMap((kind) => Object.entries(kind.assets?.(paths.assets) ?? {}));
  const own = Object.entries({ "package.json": '{ "type": "module" }\n', [SERVER_SCRIPT]: serverScript(paths) });
  for (const [name, content] of [...shipped, ...written, ...own]) {
    const path = join(paths.assets, name);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    if (readText(path) !== content) writeAtomically(path, content);
  }
}
