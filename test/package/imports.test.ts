import { expect, test } from "vitest";
import { importProblems } from "../../scripts/import-rules.js";

const problemsOf = (files) => importProblems(new Map(Object.entries(files)));

test("imports that point down or sideways pass, as does main.ts's of the daemon", () => {
  expect(
    problemsOf({
      "main.ts": 'await import("./daemon/run.ts");',
      "daemon/run.ts": 'import { a } from "../mux/tmux/own.ts";\nimport "./log.ts";',
      "mux/tmux/own.ts": 'import { b } from "../../agents/kind.ts";\nimport { c } from "node:fs";',
    }),
  ).toEqual([]);
});

test.each([
  'import { run } from "../cli/run.ts";',
  'import type { Run } from "../cli/run.ts";',
  'import {\n  a,\n  b,\n} from "../cli/run.ts";',
  'export * from "../cli/run.ts";',
  'import "../cli/run.ts";',
  'await import(\n  "../cli/run.ts"\n);',
])("an upward import is caught: %j", (text) => {
  expect(problemsOf({ "system/files.ts": text })).toEqual(["system/files.ts imports cli/run.ts, which is above it"]);
});

test.each(["cli", "commands"])("%s may not import the daemon", (folder) => {
  expect(problemsOf({ [`${folder}/a.ts`]: 'import "../daemon/run.ts";' })).toEqual([
    expect.stringContaining("the daemon's alone"),
  ]);
});

test("a circle is caught, of files or of folders", () => {
  expect(problemsOf({ "cli/a.ts": 'import "./b.ts";', "cli/b.ts": 'import "./a.ts";' })).toEqual([
    "a circle: cli/a.ts → cli/b.ts → cli/a.ts",
  ]);
  expect(problemsOf({ "mux/a.ts": 'import "../agents/b.ts";', "agents/c.ts": 'import "../mux/d.ts";' })).toEqual([
    "a circle: mux → agents → mux",
  ]);
});

test("a circle of subfolders is caught, and so is one through a file beside them", () => {
  expect(problemsOf({ "daemon/a/x.ts": 'import "../b/y.ts";', "daemon/b/z.ts": 'import "../a/w.ts";' })).toEqual([
    "a circle: daemon/a → daemon/b → daemon/a",
  ]);
  expect(problemsOf({ "daemon/c.ts": 'import "./a/x.ts";', "daemon/a/y.ts": 'import "../c.ts";' })).toHaveLength(1);
});

test("the core imports no feature, and a feature only another's api", () => {
  const importing = (file, target) => problemsOf({ [file]: `import "${target}";` }).length;
  expect([
    importing("daemon/run.ts", "../features/runs/api.ts"),
    importing("features/runs/daemon/a.ts", "../../hosts/daemon/link.ts"),
    importing("features/runs/commands.ts", "./daemon/a.ts"),
    importing("features/runs/daemon/a.ts", "../../hosts/api.ts"),
    importing("entries/daemon.ts", "../features/runs/daemon/index.ts"),
  ]).toEqual([1, 1, 1, 0, 0]);
});

test("the model stays pure, and every file has a floor", () => {
  expect(problemsOf({ "model/a.ts": 'import "node:fs";', "utils/b.ts": "" })).toEqual([
    "model/a.ts is pure, and imports a Node module",
    "utils/b.ts is in no folder of the layout",
  ]);
});
