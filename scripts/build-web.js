// Bundles the browser client. What the inbox does not need is in chunks of its own, and every asset's name holds its hash.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { build } from "esbuild";

const [SCRIPT, STYLE] = ["src/entries/browser.ts", "src/web/browser/style/index.css"];

// esbuild makes a chunk for each set of views that share some code, which left the inbox in a dozen files, and a phone
// waits a round trip for every six. Once each view imports the whole of the first page, that is one chunk.
const firstPageInOneChunk = (root) => ({
  name: "first-page-in-one-chunk",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\..*\.tsx$/ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { path: relative(root, join(resolveDir, path)), namespace: "view" } : undefined,
    );
    onLoad({ filter: /./, namespace: "view" }, ({ path }) => ({
      contents: `import "./${SCRIPT}"; export * from "./${path}";`,
      resolveDir: root,
    }));
  },
});

export async function buildWeb(root, folder, plugins) {
  const common = { absWorkingDir: root, bundle: true, minify: true, target: ["es2022", "safari16", "chrome110"] };
  const { outputs } = (
    await build({
      ...common,
      plugins: [...plugins, firstPageInOneChunk(root)],
      entryPoints: { app: SCRIPT, style: STYLE },
      outdir: join(folder, "assets"),
      entryNames: "[name]-[hash]",
      format: "esm",
      splitting: true,
      metafile: true,
    })
  ).metafile;
  const addressOf = (path) => `/${relative(folder, resolve(root, path))}`;
  const [script, style] = [SCRIPT, STYLE].map((entry) =>
    Object.keys(outputs).find((path) => outputs[path].entryPoint === entry),
  );
  // Named in the page, they load beside the script and not a round trip after it.
  const needed = outputs[script].imports.filter(({ kind }) => kind === "import-statement");
  const tags = [
    `<link rel="stylesheet" href="${addressOf(style)}">`,
    `<script type="module" src="${addressOf(script)}"></script>`,
    ...needed.map(({ path }) => `<link rel="modulepreload" href="${addressOf(path)}">`),
  ];

  cpSync(join(root, "src/web/browser/public"), folder, { recursive: true });
  const page = join(folder, "index.html");
  writeFileSync(page, readFileSync(page, "utf8").replace("<!-- assets -->", tags.join("\n    ")));
  await build({
    ...common,
    entryPoints: ["src/entries/service-worker.ts"],
    outfile: join(folder, "sw.js"),
    define: { __ASSETS__: JSON.stringify(Object.keys(outputs).map(addressOf)) },
  });
}
