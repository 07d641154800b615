// Which of a Draft's changes are to the checks themselves, and not to what they check.

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml } from "smol-toml";
import type { ChangedFile } from "../../../model/diff.ts";
import { attempt, isTable } from "../../../model/values.ts";
import { reachedIn } from "./makefile.ts";
import {
  isShellScript,
  looksLikeChecker,
  MAKEFILES,
  manifestOf,
  type Reach,
  type Reader,
  reachOf,
  scriptsOf,
  UTILITY,
} from "./reach.ts";
import { dropsInlineTests, type Hunk, isTestFile, silencesOthers, weakens } from "./tests.ts";

export interface Trees {
  base: Reader;
  draft: Reader;
  hunks(path: string): Promise<Hunk[]>;
}

type Change = Pick<ChangedFile, "path" | "change">;

/** What follows a tool's name in the name of its settings: `.eslintrc.json`, `jest.config.js`, `ruff.toml`. */
const SETTINGS =
  /^(rc(\.\w+)?|ignore|file(\.\w+)?|\.(config|conf|workspace|setup)\.[\w.]+|\.(toml|ini|cfg|jsonc?|ya?ml|xml(\.dist)?|opts))$/i;
/** The settings that are not named after their tool. */
const OTHER_SETTINGS: [program: RegExp, path: RegExp][] = [
  [/^(npm|pnpm|yarn|bun)$/, /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml|node_modules\/\.bin\/.*)$/],
  [/^(vue-)?tsc$/, /(^|\/)tsconfig[\w.-]*\.json$/],
  [/^vitest$/, /(^|\/)vite\.config\.\w+$/],
  [/^(pytest|unittest|tox|flake8|mypy)$/, /(^|\/)tox\.ini$|^(pytest|unittest|sitecustomize)(\.py$|\/)/],
  [/^cargo$/, /(^|\/)(\.cargo\/config(\.toml)?|\.?(clippy|rustfmt)\.toml|\.config\/nextest\.toml)$/],
  [/^golangci-lint$/, /(^|\/)\.golangci\.\w+$/],
  [/^g?make$/, /\.mk$/],
  [/^rspec$/, /(^|\/)\.rspec$/],
  [/^flake8$/, /(^|\/)\.flake8$/],
  [/^pre-commit$/, /^\.pre-commit-config\.yaml$/],
];
/** Build files that also list dependencies and sources. Only lines about tests count in them. */
const BUILD_FILE = /^(pom\.xml|build\.gradle(\.kts)?|CMakeLists\.txt|setup\.cfg|composer\.json|meson\.build|mix\.exs)$/;
const ABOUT_TESTS = /test(?!Implementation|Compile|Runtime|<\/scope)|skip|exclude|ignore|addopts/i;
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepare"];

function tomlOf(text: string | null): Record<string, unknown> {
  return attempt(() => parseToml(text?.replace(/^\uFEFF/, "") ?? "")) ?? {};
}

const at = (value: unknown, key: string): unknown =>
  key
    .split(".")
    .reduce((inner, part) => (isTable(inner) && Object.hasOwn(inner, part) ? inner[part] : undefined), value);

const differing = (before: unknown, after: unknown, keys: readonly string[]): string[] =>
  keys.filter((key) => !isDeepStrictEqual(at(before, key), at(after, key)));

/** One more command that must also pass makes a script no easier. */
const onlyGrew = (before: unknown, after: unknown): boolean =>
  typeof before === "string" &&
  typeof after === "string" &&
  after.startsWith(before) &&
  /^( && [^;|&\n]+)+$/.test(after.slice(before.length));

function packageKeys(before: string | null, after: string | null, { scripts, programs }: Reach): string[] {
  const [was, is] = [scriptsOf(before), scriptsOf(after)];
  const changed = [...new Set([...scripts, ...(scripts.size > 0 ? INSTALL_SCRIPTS : [])])].filter(
    (name) => was[name] !== is[name] && !onlyGrew(was[name], is[name]),
  );
  const [old, now] = [manifestOf(before), manifestOf(after)];
  const tools = [...programs].filter((name) => /^[\w-]+$/.test(name));
  // A tool can be swapped for another package under its own name.
  const swapped = differing(
    old,
    now,
    tools.flatMap((name) => [`dependencies.${name}`, `devDependencies.${name}`]),
  ).filter((key) => /[:/]/.test(String(at(now, key) ?? "")));
  const settings = tools.flatMap((name) => [name, `${name}Config`, `${name}Ignore`]);
  const left = [old.workspaces].flat().some((one) => typeof one === "string" && ![now.workspaces].flat().includes(one));
  return [
    ...changed.map((name) => `scripts.${name}`),
    ...differing(old, now, settings),
    ...swapped,
    ...(left ? ["workspaces"] : []),
  ];
}

/** For a file that holds more than checks: the keys in it that count. Null for any other file. */
async function keysIn({ path, change }: Change, reach: Reach, trees: Trees): Promise<string[] | null> {
  const [name, folder] = [posix.basename(path), posix.dirname(path)];
  const both = (): Promise<[string | null, string | null]> => Promise.all([trees.base(path), trees.draft(path)]);
  if (name === "package.json")
    return change === "added" && !reach.packages.has(folder) ? [] : packageKeys(...(await both()), reach);
  if (name === "Cargo.toml" && (change === "added" || !reach.programs.has("cargo"))) return [];
  if (name === "pyproject.toml" || name === "Cargo.toml") {
    const [before, after] = (await both()).map(tomlOf);
    const tools = [...reach.programs, "coverage"].filter((tool) => !/^(uv|poetry|pdm)$/.test(tool));
    const cargo = [
      "lib",
      "test",
      "lints",
      "package.autotests",
      "workspace.exclude",
      "workspace.default-members",
      "workspace.lints",
    ];
    return differing(before, after, name === "Cargo.toml" ? cargo : tools.map((tool) => `tool.${tool}`));
  }
  const goals = MAKEFILES.includes(name) ? reach.goals.get(folder) : undefined;
  if (!goals) return null;
  const [before, after] = (await both()).map((text) => reachedIn(text ?? "", goals).lines);
  return isDeepStrictEqual(before, after) ? [] : [goals.join(" ") || "its first rule"];
}

function isSettings(path: string, { programs, consulted }: Reach): boolean {
  const name = posix.basename(path).replace(/^\./, "").toLowerCase();
  return (
    consulted.has(path) ||
    [...programs].some(
      (program) =>
        (!UTILITY.test(program) &&
          !/^(make|npm)$/.test(program) &&
          name.startsWith(program) &&
          SETTINGS.test(name.slice(program.length))) ||
        OTHER_SETTINGS.some(([tool, file]) => tool.test(program) && file.test(path)),
    )
  );
}

/** How it is put to a person, or null if the change is ordinary work. */
async function judge(file: Change, reach: Reach, trees: Trees): Promise<string | null> {
  const { path, change } = file;
  const keys = await keysIn(file, reach, trees);
  if (keys) return keys.length > 0 ? `${path} (${keys.join(", ")})` : null;
  if (isSettings(path, reach)) return path;
  if (reach.executed.has(path)) {
    // A check may well name the program that is to be written.
    if (change === "added") return looksLikeChecker(path) && !isTestFile(path) ? path : null;
    if (!isTestFile(path) || isShellScript(path, (await trees.base(path)) ?? "")) return path;
  }
  if ([...reach.programs].every((program) => UTILITY.test(program))) return null;
  if (BUILD_FILE.test(posix.basename(path)) && change !== "added") {
    const hunks = await trees.hunks(path);
    const lines = hunks.flatMap(({ removed, added }) => [
      ...removed,
      ...added.filter((line) => !/add_|_test\./.test(line)),
    ]);
    return lines.some((line) => ABOUT_TESTS.test(line)) ? path : null;
  }
  if (!isTestFile(path))
    return path.endsWith(".rs") && reach.programs.has("cargo") && dropsInlineTests(await trees.hunks(path))
      ? `${path} (its tests)`
      : null;
  if (change === "deleted") return `${path} (deleted)`;
  const hunks = await trees.hunks(path);
  // A change with no lines is to a binary file, or to a file's mode.
  return (change === "added" ? silencesOthers(hunks) : hunks.length === 0 || weakens(hunks)) ? path : null;
}

export interface Redefinition {
  path: string;
  /** The path, and what of it. */
  words: string;
}

export const redefinitions = async (...given: Parameters<typeof redefinedFiles>): Promise<string[]> =>
  (await redefinedFiles(...given)).map(({ words }) => words);

export async function redefinedFiles(
  checks: readonly string[],
  files: readonly ChangedFile[],
  trees: Trees,
): Promise<Redefinition[]> {
  // Under another name, a file may no longer be run.
  const changes = files.flatMap(({ path, old_path, change }): Change[] =>
    old_path === null
      ? [{ path, change }]
      : [
          { path: old_path, change: "deleted" },
          { path, change: "added" },
        ],
  );
  const manifests = changes.map(({ path }) => path).filter((path) => posix.basename(path) === "package.json");
  const reach = await reachOf(checks, trees.base, manifests);
  const found: Redefinition[] = [];
  for (const change of changes) {
    const words = await judge(change, reach, trees);
    if (words !== null) found.push({ path: change.path, words });
  }
  return found;
}
