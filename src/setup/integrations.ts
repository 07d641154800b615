// The one place where Radar edits an agent's own settings, and only when asked.

import { isUtf8 } from "node:buffer";
import { readFileSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { hookCommand } from "../agents/hooks.ts";
import type { Integration, ToolSettings } from "../agents/kind.ts";
import { knownKind } from "../agents/kinds.ts";
import { INTEGRATED } from "../agents/summary.ts";
import { RadarError } from "../model/errors.ts";
import { attempt } from "../model/values.ts";
import { peekJson, readText, writeAtomically } from "../system/files.ts";
import { resolvePaths } from "../system/paths.ts";
import { replaceUserFile } from "../system/user-file.ts";
import { installAssets } from "./assets.ts";
import { type Edit, editOf, undoEdit } from "./edits.ts";
import { hasHooks, withHooks, withoutHooks } from "./hook-settings.ts";
import { hasStatusLine, withoutStatusLine, withStatusLine } from "./status-line-settings.ts";
import { HEADER, hasTools, withoutTools, withTools } from "./tool-settings.ts";

interface IntegrationStatus {
  kind: string;
  installed: boolean;
  path: string;
  adds: string;
  /** For a kind that tells its quota only to a status line: whether the one in that file passes it on. */
  status_line?: boolean;
  /** The tools with which it directs other agents. `installed` is null if their file cannot be read. */
  tools: { installed: boolean | null; path: string };
}

/** The file before and after an install. If nothing else has touched it since, an uninstall puts back every byte. */
interface Undo {
  path: string;
  before: string | null;
  after: string;
}

const BOM = "\uFEFF";
const keepingBom = (before: string | null, after: string): string => (before?.startsWith(BOM) ? BOM : "") + after;

interface Files {
  kind: string;
  integration: Integration;
  path: string;
  undoFile: string;
  tools: { settings: ToolSettings; path: string; undoFile: string };
}

function lookUp(name: string): Files {
  const kind = knownKind(name);
  if (!kind?.integration || !kind.tools)
    throw new RadarError(
      "unknown_kind",
      `There is no integration for ${JSON.stringify(name)}. There are: ${INTEGRATED.join(", ")}.`,
    );
  const undoFile = (part: string): string => join(resolvePaths().stateDir, `integration-${kind.name}${part}.json`);
  const { integration, tools } = kind;
  return {
    kind: kind.name,
    integration,
    path: integration.path(process.env),
    undoFile: undoFile(""),
    tools: { settings: tools.settings, path: tools.settings.path(process.env), undoFile: undoFile("-tools") },
  };
}

function loaderOf(integration: Extract<Integration, { type: "extension" }>): string {
  const url = pathToFileURL(join(resolvePaths().assets, integration.asset)).href;
  return `${HEADER}\n${integration.loader(JSON.stringify(url))}\n`;
}

/** With any byte-order mark, and only if writing it back would give the same bytes. */
function exactText(path: string): string | null {
  if (readText(path) === null) return null;
  const bytes = readFileSync(path);
  if (isUtf8(bytes)) return bytes.toString();
  throw new RadarError("bad_settings", `${path} is not UTF-8 text. Nothing was changed; save it as UTF-8.`);
}

function withoutOurs(integration: Extract<Integration, { type: "hooks" }>, text: string, path: string): string {
  const { statusLine } = integration;
  return withoutHooks(statusLine ? withoutStatusLine(text, statusLine) : text, path);
}

function toolsInstalled({ settings, path }: Files["tools"]): boolean | null {
  return attempt(() => hasTools(settings, readText(path) ?? "", path, resolvePaths().assets));
}

/** The file as it will be with the tools in it. It throws if they cannot go there. */
function planTools({ settings, path }: Files["tools"]): Undo {
  const before = exactText(path);
  const after = withTools(settings, readText(path), path, resolvePaths().assets);
  return { path, before, after: keepingBom(before, after) };
}

function installTools(tools: Files["tools"]): void {
  const plan = planTools(tools);
  const text = readText(tools.path) ?? "";
  replaceUserFile(tools.path, plan.after);
  // Settings can hold keys, so only the part that was replaced is kept.
  const isFirst = withoutTools(tools.settings, text, tools.path) === text;
  if (isFirst) writeAtomically(tools.undoFile, JSON.stringify(editOf(plan)));
}

function uninstallTools({ settings, path, undoFile }: Files["tools"]): boolean {
  const text = readText(path);
  const rest = text === null ? null : withoutTools(settings, text, path);
  const before = rest === text ? null : exactText(path);
  if (before !== null) {
    const undone = undoEdit(peekJson(undoFile) as Edit | undefined, before);
    const after = undone !== undefined ? undone : rest === null ? null : keepingBom(before, rest);
    if (after === null) rmSync(realpathSync(path));
    else replaceUserFile(path, after);
  }
  rmSync(undoFile, { force: true });
  return before !== null;
}

export function statusOf(name: string): IntegrationStatus {
  const { kind, integration, path, tools } = lookUp(name);
  const text = readText(path) ?? "";
  const installed =
    integration.type === "extension"
      ? text === loaderOf(integration)
      : hasHooks(text, path, integration.events, hookCommand(resolvePaths().assets, kind));
  const statusLine = integration.type === "hooks" && integration.statusLine;
  return {
    kind,
    installed,
    ...(statusLine && { status_line: hasStatusLine(text, statusLine, resolvePaths().assets) }),
    path,
    adds: integration.adds,
    tools: { installed: toolsInstalled(tools), path: tools.path },
  };
}

export function install(
  name: string,
  withItsTools = true,
): IntegrationStatus & { changed: boolean; caveat: string | undefined } {
  const { kind, integration, path, undoFile, tools } = lookUp(name);
  const paths = resolvePaths();
  const { installed } = statusOf(kind);
  let changed = !installed;
  const addsTools = withItsTools && !toolsInstalled(tools);
  // Tried first, so that a refusal leaves the hooks as they were too.
  if (addsTools) planTools(tools);
  installAssets(paths);
  const before = exactText(path);
  if (changed && integration.type === "extension") {
    if (before !== null && !before.startsWith(HEADER))
      throw new RadarError("bad_settings", `${path} exists and is not Radar's. Move it, and try again.`);
    replaceUserFile(path, loaderOf(integration));
  } else if (integration.type === "hooks") {
    const { events, statusLine } = integration;
    const text = readText(path) ?? "";
    const hooked = installed ? text : withHooks(text, path, events, hookCommand(paths.assets, kind));
    const after = keepingBom(before, statusLine ? withStatusLine(hooked, statusLine, paths.assets) : hooked);
    changed = after !== before;
    if (changed) replaceUserFile(path, after);
    if (withoutOurs(integration, text, path) === text)
      writeAtomically(undoFile, JSON.stringify({ path, before, after } satisfies Undo));
  }
  if (addsTools) installTools(tools);
  const caveat = changed && integration.type === "hooks" ? integration.caveat : undefined;
  return { ...statusOf(kind), changed: changed || addsTools, caveat };
}

/** `edited` names the files that it changed or removed. */
export function uninstall(name: string): IntegrationStatus & { changed: boolean; edited: string[] } {
  const { kind, integration, path, undoFile, tools } = lookUp(name);
  // In the reverse order of the install, because the two can share a file.
  const hadTools = uninstallTools(tools);
  const before = exactText(path);
  const undo = peekJson(undoFile) as Undo | undefined;
  let after = before;
  if (integration.type === "extension") after = before?.startsWith(HEADER) ? null : before;
  else if (undo?.path === path && undo.after === before) after = undo.before;
  else if (before !== null) after = keepingBom(before, withoutOurs(integration, readText(path) ?? "", path));

  if (after !== before && after === null) rmSync(realpathSync(path));
  else if (after !== before && after !== null) replaceUserFile(path, after);
  rmSync(undoFile, { force: true });
  const edited = [...new Set([after !== before ? path : [], hadTools ? tools.path : []].flat())];
  return { ...statusOf(kind), changed: edited.length > 0, edited };
}
