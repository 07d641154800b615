// Proposes a project's `.radar.toml` from the files at the top of its repository.
import { attempt, isTable, parseJson } from "../../../model/values.ts";

export interface Proposal {
  setup: string[];
  checks: { name: string; run: string }[];
  copy: string[];
}

/** A file's text, or null if there is none. */
type Read = (name: string) => string | null;
type Found = Partial<Proposal>;

/** Scripts that end by themselves, the quick ones first. */
const SCRIPTS = ["lint", "typecheck", "type-check", "check", "build", "test"];
/** What `npm init` writes, what waits for changes, and what rewrites the files that it checks. */
const NO_CHECK = /no test specified|--watch(All)?(?![\w=])|--(fix|write)\b/;
const MANAGERS = [
  ["pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"],
  ["bun.lock", "bun", "bun install --frozen-lockfile"],
  ["bun.lockb", "bun", "bun install --frozen-lockfile"],
  [".yarnrc.yml", "yarn", "yarn install --immutable"],
  ["yarn.lock", "yarn", "yarn install --frozen-lockfile"],
  ["package-lock.json", "npm", "npm ci"],
  ["npm-shrinkwrap.json", "npm", "npm ci"],
] as const;

function node(read: Read): Found {
  const manifest = parseJson(read("package.json")?.replace(/^\uFEFF/, "") ?? "");
  if (!isTable(manifest)) return {};
  const scripts = isTable(manifest.scripts) ? manifest.scripts : {};
  const [, manager = "npm", install] = MANAGERS.find(([file]) => read(file) !== null) ?? [];
  const needs = [manifest.dependencies, manifest.devDependencies, manifest.workspaces].some(
    (some) => !!some && Object.keys(some).length > 0,
  );
  const usable = SCRIPTS.filter((name) => typeof scripts[name] === "string" && !NO_CHECK.test(scripts[name]));
  const isCalled = (name: string): boolean =>
    usable.some(
      (other) => other !== name && new RegExp(`(run|yarn|pnpm)( -\\S+)* ${name}( |$)`).test(`${scripts[other]}`),
    );
  return {
    setup: install ? [install] : needs ? ["npm install --no-package-lock"] : [],
    checks: usable
      .filter((name) => !isCalled(name))
      // `bun test` is bun's own runner, and not the script.
      .map((name) => ({
        name,
        run: name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`,
      })),
  };
}

function rust(read: Read): Found {
  const manifest = read("Cargo.toml");
  if (manifest === null) return {};
  return {
    checks: [{ name: "cargo test", run: `cargo test${/^\[workspace\]/m.test(manifest) ? " --workspace" : ""}` }],
  };
}

function go(read: Read): Found {
  if (read("go.mod") === null) return {};
  return { checks: ["vet", "test"].map((verb) => ({ name: `go ${verb}`, run: `go ${verb} ./...` })) };
}

function python(read: Read): Found {
  const manifest = read("pyproject.toml");
  if (manifest === null) return {};
  const [prefix, install] =
    read("uv.lock") !== null
      ? ["uv run ", "uv sync --frozen"]
      : read("poetry.lock") !== null
        ? ["poetry run ", "poetry install"]
        : ["python3 -m "];
  const tools = [
    ...(/^\[tool\.ruff\b/m.test(manifest) ? [{ name: "ruff", run: `${prefix}ruff check .` }] : []),
    ...(/^\[tool\.mypy\b/m.test(manifest) ? [{ name: "mypy", run: `${prefix}mypy .` }] : []),
  ];
  return { setup: install ? [install] : [], checks: [...tools, { name: "pytest", run: `${prefix}pytest` }] };
}

function make(read: Read): Found {
  const text = read("GNUmakefile") ?? read("makefile") ?? read("Makefile") ?? "";
  const goals = [...text.matchAll(/^([\w .-]+)::?(?![:=])/gm)].flatMap(([, names = ""]) => names.split(" "));
  const found = ["lint", "check", "test"].filter((goal) => goals.includes(goal));
  return { checks: found.map((goal) => ({ name: `make ${goal}`, run: `make ${goal}` })) };
}

/** `ignored`: the files at the top that git ignores. */
export function propose(read: Read, ignored: readonly string[]): Proposal {
  const languages = [node, rust, go, python].map((detect) => attempt(() => detect(read)) ?? {});
  const { checks: goals = [] } = make(read);
  const own = languages.flatMap(({ checks = [] }) => checks);
  return {
    setup: [
      ...(read(".gitmodules") === null ? [] : ["git submodule update --init --recursive"]),
      ...languages.flatMap(({ setup = [] }) => setup),
    ],
    // A Makefile that tests is how its authors want the tools run.
    checks: goals.some(({ run }) => run === "make test") ? goals : [...goals, ...own],
    copy: ignored.filter((name) => /^\.env(\.[\w.-]+)?$/.test(name)),
  };
}

export const checksText = ({ checks }: Proposal): string =>
  checks.map(({ name, run }) => `[[check]]\nname = ${JSON.stringify(name)}\nrun = ${JSON.stringify(run)}\n`).join("\n");

export function proposalText(proposal: Proposal): string {
  const { setup, copy, checks } = proposal;
  return [
    '# Nothing here runs until "radar worktree trust", and any change takes that back.',
    "",
    "[worktree]",
    // Secrets are the user's to hand out.
    ...(copy.length > 0 ? [`# copy = ${JSON.stringify(copy)}`] : []),
    setup.length > 0 ? `setup = ${JSON.stringify(setup.join(" && "))}` : '# setup = "a command for each new worktree"',
    "",
    "# Work lands only if each of these passes in a clean checkout.",
    checks.length > 0 ? checksText(proposal) : '# [[check]]\n# run = "the command that tests this project"\n',
  ].join("\n");
}
