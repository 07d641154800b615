// Adds and removes Radar's MCP server in the text of an agent's settings, and leaves every other byte where it can.
import { isDeepStrictEqual } from "node:util";
import { field, listAt } from "../agents/json.ts";
import type { Kind, ToolSettings } from "../agents/kind.ts";
import { SERVER_NAME, SERVER_SCRIPT } from "../agents/tool-server.ts";
import { parseToml, type Table } from "../config/toml/parse.ts";
import { removeTableLines } from "../config/toml/splice.ts";
import { RadarError } from "../model/errors.ts";
import { readText } from "../system/files.ts";
import type { Env } from "../system/paths.ts";
import { insert, remove, tableIn } from "./hook-settings.ts";

export const HEADER = '// Added by "radar integration install". Remove it with "radar integration uninstall".';

const JSON_KEY = "mcpServers";
const TOML_KEY = "mcp_servers";

function refuse(path: string, why: string): RadarError {
  return new RadarError("bad_settings", `${path} ${why}. Nothing was changed; fix it, or pass --no-tools.`);
}

function tomlIn(text: string, path: string): Table {
  const invalid = (_: string, line: number | null): Error => refuse(path, `is not valid TOML (line ${line ?? 1})`);
  return parseToml(text, invalid, { integersAsBigInt: "asNeeded" });
}

function serversIn({ type }: ToolSettings, text: string, path: string): unknown {
  return type === "json" ? tableIn(text, path, JSON_KEY) : tomlIn(text, path)[TOML_KEY];
}

const scriptOf = (servers: unknown): string => String(listAt(servers, SERVER_NAME, "args")[0]);

/** Whichever state folder it points at. */
const isOurs = (servers: unknown): boolean => scriptOf(servers).endsWith(`/agent-radar/assets/${SERVER_SCRIPT}`);

export function hasTools(settings: ToolSettings, text: string, path: string, assets: string): boolean {
  if (settings.type === "module") return text === `${HEADER}\n${settings.source(assets)}\n`;
  return scriptOf(serversIn(settings, text, path)) === `${assets}/${SERVER_SCRIPT}`;
}

export function hasInstalledTools({ tools }: Kind, env: Env, assets: string): boolean {
  const path = tools?.settings.path(env);
  return !!tools && !!path && hasTools(tools.settings, readText(path) ?? "", path, assets);
}

/** Codex adds tables of its own beneath the server's, and those go too. Comments stay. */
function withoutTable(text: string, path: string): string {
  const rest = (source: string): unknown => {
    const { [TOML_KEY]: servers, ...others } = tomlIn(source, path);
    return [others, Object.entries(servers ?? {}).filter(([name]) => name !== SERVER_NAME)];
  };
  const after = removeTableLines(text, [TOML_KEY, SERVER_NAME]);
  if (isDeepStrictEqual(rest(after), rest(text)) && !isOurs(tomlIn(after, path)[TOML_KEY])) return after;
  throw new RadarError(
    "bad_settings",
    `Radar cannot take ${TOML_KEY}.${SERVER_NAME} out of ${path}. Remove it by hand.`,
  );
}

/** Null: the file is Radar's own, and goes. */
export function withoutTools(settings: ToolSettings, text: string, path: string): string | null {
  if (settings.type === "module") return text.startsWith(HEADER) ? null : text;
  if (!text.includes(SERVER_SCRIPT)) return text;
  const servers = serversIn(settings, text, path);
  if (!isOurs(servers)) return text;
  if (settings.type === "toml") return withoutTable(text, path);
  return remove(text, Object.keys(servers as object).length > 1 ? [JSON_KEY, SERVER_NAME] : [JSON_KEY]);
}

export function withTools(settings: ToolSettings, given: string | null, path: string, assets: string): string {
  const text = given === null ? null : withoutTools(settings, given, path);
  if (settings.type === "module") {
    if (text !== null) throw refuse(path, "exists and is not Radar's");
    return `${HEADER}\n${settings.source(assets)}\n`;
  }
  const start = text ?? "";
  if (field(serversIn(settings, start, path), SERVER_NAME) !== undefined)
    throw refuse(path, `already has a server named ${SERVER_NAME}, which Radar did not add`);
  if (settings.type === "json")
    return insert(start.trim() === "" ? "{}\n" : start, [JSON_KEY, SERVER_NAME], settings.entry(assets));

  const gap = start === "" ? [] : start.endsWith("\n") ? [""] : ["", ""];
  const table = [...gap, `[${TOML_KEY}.${SERVER_NAME}]`, ...settings.entry(assets), ""];
  const after = start + table.join(start.includes("\r\n") ? "\r\n" : "\n");
  try {
    tomlIn(after, path);
  } catch {
    throw refuse(path, `gives ${TOML_KEY} on one line, where no table can be added to it`);
  }
  return after;
}
