// Bundles src/ into dist/. Chunks are split as ES modules, so that each entry loads only what it needs,
// and then rewritten as CommonJS, which Node starts several milliseconds sooner.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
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

async function buildChunks(options) {
  const shared = { outdir: draft, splitting: true, external: ["libsql"], mainFields, define, write: false };
  for (const file of (await build({ ...common, ...shared, ...options })).outputFiles) {
    const { code } = await transform(withSynchronousLoads(file.text), {
      ...commonJs,
      target: "node20",
      minifyWhitespace: true,
      lineLimit: 200,
    });
    writeFileSync(file.path, toAscii(code), { mode: code.startsWith("#!") ? 0o755 : 0o644 });
  }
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
  entryPoints: {
    main: "src/main.ts",
    commands: "src/entries/commands.ts",
    "scripted-agent": "src/setup/demo/scripted-agent.ts",
  },
});
await buildChunks({
  plugins: [...lean, lazyKinds(kinds), sharedCommands],
  entryPoints: ["src/entries/bare-dashboard.ts"],
  chunkNames: "bare-[name]-[hash]",
});
const single = { ...commonJs, splitting: false };
await buildChunks({ ...single, plugins: lean, entryPoints: { "bare-list": "src/entries/list.ts" } });
await buildChunks({
  ...single,
  plugins: [...lean, transcriptsOnly(kinds)],
  entryPoints: { "bare-search": "src/entries/search.ts" },
});
await buildChunks({ ...single, entryPoints: libraries });
cpSync(join(root, "scripts", "radar.cjs"), join(draft, "radar.js"));
cpSync(join(root, "scripts", "loader.cjs"), join(draft, "loader.js"));
writeFileSync(join(draft, "package.json"), '{ "type": "commonjs" }\n');

// Built apart, so that they split none of the command line's chunks. One CommonJS file serves `import` and `require`.
await build({
  ...common,
  entryPoints: {
    library: "src/entries/library.ts",
    "web-server": "src/entries/web.ts",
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

// In a process of its own, whose flags are the ones that a command will have.
execFileSync(process.execPath, [join(root, "scripts", "bytecode.js"), draft], {
  env: { ...process.env, NODE_OPTIONS: "" },
});

rmSync(dist, { recursive: true, force: true });
renameSync(draft, dist);
