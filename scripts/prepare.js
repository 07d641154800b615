// npm runs this in a checkout, and in the temporary clone of an install from a git URL.
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installDependencies, root } from "./dependencies.js";

const { env } = process;

// A global install runs this without the build tools.
if (!existsSync(join(root, "node_modules", "esbuild"))) installDependencies();

// For `npm install -g git+…`, npm links the global folder to this clone and then deletes the clone.
// With a real folder in the link's place, and the dependencies packed in, the install comes out whole.
if (env.npm_config_global === "true" && env._PACOTE_NO_PREPARE_) {
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const target = join(env.npm_config_global_prefix ?? "", "lib", "node_modules", manifest.name);
  if (lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink()) {
    rmSync(target);
    mkdirSync(target);
  }
  writeFileSync(join(root, "package.json"), JSON.stringify({ ...manifest, bundleDependencies: true }, null, 2));
}

// Loaded late: they need the build tools.
await import("./build.js");
(await import("./notices.js")).writeNotices();
(await import("./declarations.js")).writeDeclarations();
