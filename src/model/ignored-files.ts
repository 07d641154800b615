// What an ignored file is, going by its name. Only what is surely made by a tool is deleted at once.

/** Installed packages and caches. */
const DISPOSABLE = new Set(
  `node_modules bower_components .pnpm-store .npm __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox
  .gradle .dart_tool .turbo .parcel-cache .sass-cache .nyc_output .next .nuxt .svelte-kit .angular .vite .docusaurus
  .stack-work dist-newstyle .zig-cache zig-cache .elixir_ls .direnv DerivedData Pods .DS_Store .eslintcache
  .stylelintcache .coverage`.split(/\s+/),
);
const COMPILED = /\.(py[co]|o|class|tsbuildinfo|egg-info)$/;
/** All that a Python environment holds, unless it was made in a folder with other things. */
const IN_ENVIRONMENT = /^(pyvenv\.cfg|bin|etc|include|lib|lib64|man|share|\.gitignore|\.lock)$/;
/** Usual names for build output, which people also use for other things. */
const OUTPUT = new Set(
  "dist build _build .build out .output target bin obj coverage htmlcov vendor deps .cache".split(" "),
);
/** Settings, keys and data, which no build gives back wherever they lie. */
const PRECIOUS = /^\.env($|\.)|\.(env|key|keystore|jks|p12|tfstate|sqlite3?)$/i;

export type Worth = "disposable" | "output" | "own";

/** `inside` lists a folder's names, and `around` is the worth of the folder that holds it. */
export function worthOf(name: string, inside: readonly string[] | null, around: Worth): Worth {
  if (around === "disposable") return around;
  if (DISPOSABLE.has(name) || COMPILED.test(name) || inside?.includes("CACHEDIR.TAG")) return "disposable";
  if (inside?.includes("pyvenv.cfg") && inside.every((one) => IN_ENVIRONMENT.test(one))) return "disposable";
  if (inside) return OUTPUT.has(name) ? "output" : around;
  return PRECIOUS.test(name) ? "own" : around;
}
