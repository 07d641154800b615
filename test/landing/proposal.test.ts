import fc from "fast-check";
import { expect, test } from "vitest";
import { proposalText, propose } from "../../src/features/landing/model/proposal.ts";
import { parseProject } from "../../src/features/worktrees/config/project.ts";
import { runs } from "../support/runs.ts";

const projectOf = (files, ignored = []) =>
  parseProject(proposalText(propose((name) => files[name] ?? null, ignored)), "proposal");
const scripts = (given, more = {}) => ({ "package.json": JSON.stringify({ scripts: given, ...more }) });

test.each([
  [
    { ...scripts({ test: "vitest", lint: "eslint ." }), "package-lock.json": "" },
    "npm ci",
    ["npm run lint", "npm test"],
  ],
  [
    { ...scripts({ test: "pnpm lint && jest", lint: "x" }), "pnpm-lock.yaml": "" },
    "pnpm install --frozen-lockfile",
    ["pnpm test"],
  ],
  [scripts({ test: "node --test" }), null, ["npm test"]],
  [
    scripts({ test: "jest --watch", lint: "eslint --fix" }, { dependencies: { a: "1" } }),
    "npm install --no-package-lock",
    [],
  ],
  [scripts({ test: 'echo "Error: no test specified" && exit 1' }), null, []],
  [{ "Cargo.toml": "[workspace]\n" }, null, ["cargo test --workspace"]],
  [{ "go.mod": "" }, null, ["go vet ./...", "go test ./..."]],
  [{ "pyproject.toml": "[tool.ruff]", "uv.lock": "" }, "uv sync --frozen", ["uv run ruff check .", "uv run pytest"]],
  [{ "pyproject.toml": "" }, null, ["python3 -m pytest"]],
  [{ Makefile: "check := 1\r\nall test: x\r\n\tgo test\r\n", "go.mod": "" }, null, ["make test"]],
  [{ "package.json": "{" }, null, []],
])("from %j", (files, setup, checks) => {
  const project = projectOf(files, [".env"]);
  expect([project.setup, project.checks.map(({ run }) => run), project.copy]).toEqual([setup, checks, []]);
});

test("whatever a repository holds, the proposal is a valid file", () => {
  const names = fc.constantFrom("package.json", "Makefile", "Cargo.toml", "pyproject.toml", "go.mod", "yarn.lock");
  fc.assert(
    fc.property(fc.dictionary(names, fc.oneof(fc.string(), fc.json())), fc.array(fc.string()), (files, ignored) => {
      expect(projectOf(files, ignored).copy).toEqual([]);
    }),
    { seed: 23, numRuns: runs(100) },
  );
});
