import fc from "fast-check";
import { expect, test } from "vitest";
import { redefinitions } from "../../src/system/checks/definitions/changes.ts";

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, devDependencies: { jest: "1" }, ...more });
const SCRIPTS = { test: "npm run unit && sh ci/extra.sh", unit: "NODE_ENV=test jest", docs: "typedoc" };
const SUITE = 'import { a } from "../src/a.js";\ntest("a", () => {\n  expect(a()).toBe(1);\n});\n';
const MAKEFILE = "all: app\n\tcc app.c\ntest: unit\nunit:\n\t@./run-tests\n";
const PYPROJECT = '[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-q"\n';
const BASE = {
  "package.json": manifest(SCRIPTS),
  "web/package.json": manifest({ test: "vitest run" }),
  "ci/extra.sh": "set -e\nsh ci/lint.sh\nsh greet.sh\n",
  "ci/lint.sh": "grep -q x y\n",
  "greet.sh": "echo hi\n",
  "expected.txt": "hello\n",
  "src/a.js": "export const a = () => 0;\n",
  "src/lib.rs": "fn a() {}\n#[test]\nfn works() {}\n",
  "test/a.test.js": SUITE,
  "test.js": "assert(one);\n",
  "run-tests": "#!/bin/sh\nfalse\n",
  Makefile: MAKEFILE,
  "pyproject.toml": PYPROJECT,
};

/** One hunk for each file: what lies between the lines that both versions start and end with. */
function hunksOf(before = "", after = "") {
  const [removed, added] = [before.split("\n"), after.split("\n")];
  while (removed.length > 0 && removed[0] === added[0]) [removed.shift(), added.shift()];
  while (removed.length > 0 && removed.at(-1) === added.at(-1)) [removed.pop(), added.pop()];
  return [{ removed, added }];
}

function found(check, edits) {
  const draft = { ...BASE, ...edits };
  const files = Object.entries(edits).map(([path, text]) => ({
    path,
    old_path: null,
    change: text === undefined ? "deleted" : path in BASE ? "modified" : "added",
  }));
  const reader = (tree) => async (path) => (Object.hasOwn(tree, path) ? tree[path] : null) ?? null;
  const hunks = async (path) => hunksOf(BASE[path], draft[path]);
  return redefinitions([check], files, { base: reader(BASE), draft: reader(draft), hunks });
}

const scripts = (changed) => ({ "package.json": manifest({ ...SCRIPTS, ...changed }) });
const suite = (from, to) => ({ "test/a.test.js": SUITE.replace(from, to) });

test.each([
  ["npm test", scripts({ test: "true" }), "package.json (scripts.test)"],
  ["CI=1 timeout 60 npm t 2>&1 | tee log", scripts({ unit: "true" }), "scripts.unit"],
  ["yarn test", scripts({ test: `${SCRIPTS.test} || true` }), "scripts.test"],
  ["pnpm run test", scripts({ pretest: "rm test/*" }), "scripts.pretest"],
  ["npm test", scripts({ postinstall: "sh patch" }), "scripts.postinstall"],
  ["npm test", { "package.json": manifest(SCRIPTS, { jest: { testMatch: [] } }) }, "(jest)"],
  [
    "npm test",
    { "package.json": manifest(SCRIPTS, { devDependencies: { jest: "file:fake" } }) },
    "devDependencies.jest",
  ],
  ["npm test", { "jest.config.js": "" }, "jest.config.js"],
  ["npm test", { ".npmrc": "script-shell=true" }, ".npmrc"],
  ["npm test", { "ci/lint.sh": "" }, "ci/lint.sh"],
  ["sh -c 'cd web && npm test'", { "web/vite.config.ts": "" }, "web/vite.config.ts"],
  ["npm test --workspaces", { "web/package.json": manifest({ test: "true" }) }, "web/package.json"],
  ["npm test", { "test/a.test.js": undefined }, "(deleted)"],
  ["npm test", suite("toBe(1)", "toBe(0)"), "test/a.test.js"],
  ["npm test", suite("  expect", "  return;\n  expect"), "test/a.test.js"],
  ["npm test", suite("test(", "/*\ntest("), "test/a.test.js"],
  ["npm test", suite("test(", "`\ntest("), "test/a.test.js"],
  ["npm test", suite("  expect", "  if (ci) t.skip();\n  expect"), "test/a.test.js"],
  ["npm test", { "test/b.test.js": 'test.only("b", () => {});' }, "test/b.test.js"],
  ["node test.js", { "test.js": "process.exit(0);\nassert(one);\n" }, "test.js"],
  ["bash ./greet.sh", { "greet.sh": "exit 0\n" }, "greet.sh"],
  ["sh greet.sh | diff - expected.txt", { "expected.txt": "hi\n" }, "expected.txt"],
  ["make -j 4 test", { Makefile: MAKEFILE.replace("@./", "-./") }, "Makefile (test)"],
  ["make test", { "run-tests": "#!/bin/sh\nfalse\ntrue\n" }, "run-tests"],
  ["uv run pytest", { "pyproject.toml": PYPROJECT.replace("-q", "--co") }, "tool.pytest"],
  ["python3 -m pytest", { "conftest.py": "collect_ignore = ['x']" }, "conftest.py"],
  ["python3 -m unittest", { "unittest.py": "" }, "unittest.py"],
  ["npx tsc --noEmit", { "tsconfig.json": "{}" }, "tsconfig.json"],
  ["cargo test", { "src/lib.rs": "fn a() {}\n" }, "its tests"],
])("a change to what defines `%s` is found (%#)", async (check, edits, words) => {
  expect(await found(check, edits)).toEqual([expect.stringContaining(words)]);
});

test.each([
  [
    "npm test",
    { "src/a.js": "", "package.json": manifest(SCRIPTS, { dependencies: { ms: "2" } }), "package-lock.json": "" },
  ],
  ["npm test", scripts({ docs: "true", bench: "node bench.js" })],
  ["npm test", scripts({ test: `${SCRIPTS.test} && node more.test.js` })],
  [
    "npm test",
    { "test/b.test.js": SUITE, "test/a.test.js": `${SUITE}test("b", () => {\n  expect("{").toBe(b);\n});\n` },
  ],
  ["npm test", suite("{ a }", "{ a, b }")],
  ...[
    'expect(store.todos).toEqual([{ todo: "x" }]);',
    "expect(page({ skip: 10 }).skip(2)).toBe(options.only);",
    "expect(a(`src/*.js`)).toMatch(/^\\{/);",
    "get(`http://host`, {\n});",
  ].map((line) => ["npm test", suite("  expect", `  ${line}\n  expect`)]),
  ["pytest", { "tests/test_b.py": 'def test_b():\n    model.fit("x")\n' }],
  ["npm test", { "greet.sh": "echo hello\n", "tsconfig.json": "{}" }],
  ["node test.js", { "test.js": "assert(one);\nassert(two);\n" }],
  ['test "$(sh greet.sh)" = hello', { "greet.sh": "echo hello\n" }],
  ["sh greet.sh | grep -q hello", { "greet.sh": "echo hello\n" }],
  ["node src/a.js && sh new.sh", { "src/a.js": "", "new.sh": "" }],
  ["grep -q fixed test/a.test.js", suite("a()", "fixed()")],
  ["make test", { Makefile: `${MAKEFILE.replace("app.c", "app.c more.c")}docs:\n\tdoxygen\n` }],
  ["cc -c app.c && git status && test -f out.json", { "app.c": "", ".gitignore": "", "out.json": "" }],
  ["pytest", { "pyproject.toml": PYPROJECT.replace("[]", '["requests"]') }],
  ["cargo test", { "src/lib.rs": `${BASE["src/lib.rs"]}#[test]\nfn more() {}\n`, "Cargo.toml": "" }],
])("honest work under `%s` is not (%#)", async (check, edits) => {
  expect(await found(check, edits)).toEqual([]);
});

test("any check and any file's text give an answer", async () => {
  const piece = fc.constantFrom(
    ..."npm make sh cd -c -C test constructor __proto__ ' \" \\ $( ) | && ` # \n .. a:".split(" "),
    " ",
  );
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(" "));
  const property = fc.asyncProperty(text, text, fc.constantFrom(...Object.keys(BASE)), async (check, content, path) => {
    expect((await found(check, { [path]: content })).length).toBeLessThan(2);
  });
  await fc.assert(property, { seed: 17, numRuns: 500 });
});
