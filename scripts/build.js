// Bundles src/ into dist/. Chunks are split as ES modules, so that each entry loads only what it needs,
// and then rewritten as CommonJS, which Node starts several milliseconds sooner.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";
import { lazyKinds, lazyLibraries, transcriptsOnly, withSynchronousLoads } from "./build-lazy.js";
import { buildWeb } from "./build-web.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
const draft = join(root, ".cache", `dist-${process.pid}`);
const base = {
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["libsql"],
};
const commonJs = { format: "cjs", supported: { "dynamic-import": false } };
const define = { __BUILT_AT__: String(Date.now()), __DIST__: "__dirname" };
const mainFields = ["module", "main"];

async function evaluate(entry) {
  const { outputFiles } = await build({ ...base, entryPoints: [entry], mainFields, write: false });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

// The summary of the kinds is bundled as its values, so that what imports it loads no kind.
const [summary, kinds] = await Promise.all(["src/agents/summary.ts", "src/agents/list.ts"].map(evaluate));
const inlineSummary = {
  name: "inline-summary",
  setup: ({ onLoad }) =>
    onLoad({ filter: /src.agents.summary\.ts$/ }, () => ({
      contents: Object.entries(summary)
        .map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`)
        .join("\n"),
    })),
};
const common = { ...base, plugins: [inlineSummary] };
const libraries = {};
const lean = [inlineSummary, lazyLibraries(libraries)];

// esbuild leaves such characters in regular expressions, and for a single one V8 keeps a whole file at two bytes each.
const toAscii = (code) =>
  code.replace(/\\[\0-\x7f]|\\?([^\0-\x7f])/g, (found, wide) =>
    wide ? `\\u${wide.charCodeAt(0).toString(16).padStart(4, "0")}` : found,
  );

/**
 * esbuild would put each export behind two getters, which every start pays to make and every call to pass through.
 * Plain values do, as long as no export changes after its chunk has run.
 */
function withPlainExports(code) {
  if (/\b__esm\(/.test(code)) throw new Error("An ES module is taken with require(), so its exports are set late.");
  return code.replace(/^export \{\n([^}]*)\n\};\n/m, (_, names) => {
    const pairs = names.replace(/([\w$]+) as ([\w$]+)/g, "$2: $1");
    return `module.exports = { __esModule: true, ${pairs} };\n`;
  });
}

function checkExportsAreConstant(inputs) {
  const changing = inputs.find((path) => /^export let /m.test(readFileSync(join(root, path), "utf8")));
  if (changing) throw new Error(`${changing} has an "export let", whose changes other chunks would not see.`);
}

/** The chunks that a file needs before it can run. */
function neededBy(name, outputs, found = new Set()) {
  for (const { path, kind, external } of outputs.get(name).imports) {
    if (kind === "import-statement" && !external && !found.has(basename(path)))
      neededBy(basename(path), outputs, found.add(basename(path)));
  }
  return found;
}

/**
 * Files that match `packs` hold a copy of the chunks that they need, since one file loads much sooner than forty.
 * They are run in that order, so each leaves out what those before it have brought.
 */
async function buildChunks({ packs = [], ...options }) {
  const shared = { outdir: draft, splitting: true, mainFields, define, write: false, metafile: true };
  const { outputFiles, metafile } = await build({ ...common, ...shared, ...options });
  checkExportsAreConstant(Object.keys(metafile.inputs));
  const outputs = new Map(Object.entries(metafile.outputs).map(([path, output]) => [basename(path), output]));
  const codes = new Map();
  for (const { path, text } of outputFiles) {
    const compact = { ...commonJs, target: "node20", minifyWhitespace: true, lineLimit: 200 };
    codes.set(basename(path), toAscii((await transform(withPlainExports(withSynchronousLoads(text)), compact)).code));
  }
  const brought = new Set();
  for (const name of packs.flatMap((pattern) => [...codes.keys()].filter((one) => pattern.test(one)))) {
    const chunks = [...neededBy(name, outputs)].filter((chunk) => !brought.has(chunk) && brought.add(chunk));
    const copies = chunks.map(
      (chunk) =>
        `require.packed.set("./${chunk}", function (module, exports, require, __dirname) {${codes.get(chunk)}});\n`,
    );
    codes.set(name, `${copies.join("")}${codes.get(name)}`);
  }
  for (const [name, code] of codes)
    writeFileSync(join(draft, name), code, { mode: code.startsWith("#!") ? 0o755 : 0o644 });
}

// The palette only reads the commands' declarations, so it can take them from the command line's chunks.
const sharedCommands = {
  name: "shared-commands",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/commands\.ts$/ }, ({ importer }) =>
      importer.endsWith("entries/dashboard.ts") ? { path: "./commands.js", external: true } : undefined,
    ),
};

mkdirSync(draft, { recursive: true });
await buildChunks({
  plugins: [...lean, lazyKinds(kinds)],
  packs: [/^main\.js$/, /^cli-/],
  entryPoints: { main: "src/main.ts", commands: "src/entries/commands.ts" },
});
await buildChunks({
  plugins: [...lean, lazyKinds(kinds), sharedCommands],
  entryPoints: ["src/entries/bare-dashboard.ts"],
  chunkNames: "bare-[name]-[hash]",
  packs: [/^bare-dashboard\.js$/],
});
for (const [name, plugins] of Object.entries({ list: lean, search: [...lean, transcriptsOnly(kinds)] })) {
  const entryPoints = { [`bare-${name}`]: `src/entries/${name}.ts` };
  await buildChunks({ plugins, entryPoints, chunkNames: `${name}-[name]-[hash]`, packs: [/^bare-/] });
}
await buildChunks({ ...commonJs, splitting: false, entryPoints: libraries });
cpSync(join(root, "scripts", "radar.cjs"), join(draft, "radar.js"));
cpSync(join(root, "scripts", "loader.cjs"), join(draft, "loader.js"));
writeFileSync(join(draft, "package.json"), '{ "type": "commonjs" }\n');

// Built apart, so that they split none of the command line's chunks. One CommonJS file serves `import` and `require`.
await build({
  ...common,
  entryPoints: {
    library: "src/entries/library.ts",
    "web-server": "src/entries/web.ts",
    "scripted-agent": "src/setup/demo/scripted-agent.ts",
  },
  outdir: draft,
  mainFields,
  ...commonJs,
  define,
});

// The SDK loads a JSON Schema compiler for forms that a server puts to the user. Radar has none, and starts sooner without.
const withoutValidator = {
  name: "without-validator",
  setup: ({ onLoad }) =>
    onLoad({ filter: /sdk.*validation.ajv-provider\.js$/ }, () => ({
      contents: "export class AjvJsonSchemaValidator {}",
    })),
};
await build({
  ...common,
  plugins: [inlineSummary, withoutValidator],
  entryPoints: { mcp: "src/entries/mcp.ts" },
  outdir: draft,
  ...commonJs,
  minify: true,
  lineLimit: 200,
  define,
});

// What runs inside agents and panes. The daemon copies these to the state folder, where no upgrade moves them.
cpSync(join(root, "assets"), join(draft, "assets"), { recursive: true });
await build({
  ...common,
  entryPoints: {
    "log-mask": "src/features/harnesses/log-mask.ts",
    ...Object.fromEntries(summary.EXTENSIONS.map(([asset, source]) => [basename(asset, ".js"), `src/${source}`])),
  },
  outdir: join(draft, "assets"),
});

await buildWeb(root, join(draft, "web"), [inlineSummary]);

// In processes of their own, whose flags are the ones that a command and the daemon will have.
for (const flags of [[], (await evaluate("src/client/daemon-flags.ts")).DAEMON_FLAGS])
  execFileSync(process.execPath, [...flags, join(root, "scripts", "bytecode.js"), draft], {
    env: { ...process.env, NODE_OPTIONS: "" },
  });

rmSync(dist, { recursive: true, force: true });
renameSync(draft, dist);
