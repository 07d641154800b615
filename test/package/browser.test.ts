import { build } from "esbuild";
import { expect, test } from "vitest";

test("the fold of pushes and the tree bundle for a browser, and use nothing of Node's", async () => {
  const entryPoints = ["src/client/fleet.ts", "src/client/tree/nodes.ts", "src/client/tree/arrange.ts"];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    platform: "browser",
    format: "esm",
    write: false,
    outdir: "unwritten",
  });
  expect(outputFiles).toHaveLength(entryPoints.length);
  for (const { text } of outputFiles) expect(text).not.toMatch(/\b(process|Buffer)\.|\brequire\(/);
});
