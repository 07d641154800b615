// Writes the library's types to dist/types/. Request types are inferred from zod, which is bundled and so
// not installed beside Radar: the declarations that they reach are copied in, and imported by relative path.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { root } from "./dependencies.js";

const ENTRY = "entries/library";
const SPECIFIER = /(?<=^(?:import|export|\})[^"\n]* from "|^(?:import|declare module) "|\bimport\(")[^"]+/gm;

const folderOf = (name) => dirname(createRequire(join(root, "package.json")).resolve(`${name}/package.json`));

function emit(folder) {
  const options = ["-p", "tsconfig.types.json", "--outDir", folder];
  const tsc = join(folderOf("typescript"), "bin", "tsc");
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, ...options], { cwd: root, encoding: "utf8" });
  if (status !== 0) throw new Error(`The library's types could not be written.\n${stdout}${stderr}`);
}

/** Modules are named by their path under dist/types/, with no extension. */
function moduleNamed(specifier, importer) {
  if (specifier.startsWith(".")) return join(dirname(importer), specifier.replace(/\.[jt]s$/, ""));
  if (/^zod(\/|$)/.test(specifier)) return join(specifier, "index");
  throw new Error(`The library's types reach ${specifier} through ${importer}, and its users may not have that.`);
}

export function writeDeclarations() {
  const emitted = join(root, ".cache", `types-${process.pid}`);
  const modules = new Set([ENTRY]);
  try {
    emit(emitted);
    for (const name of modules) {
      const source = name.startsWith("zod/") ? join(folderOf("zod"), name.slice("zod/".length)) : join(emitted, name);
      const text = readFileSync(`${source}.d.ts`, "utf8").replace(SPECIFIER, (specifier) => {
        const imported = moduleNamed(specifier, name);
        modules.add(imported);
        return `./${relative(dirname(name), imported)}.js`;
      });
      const target = join(root, "dist", "types", `${name}.d.ts`);
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, text);
    }
  } finally {
    rmSync(emitted, { recursive: true, force: true });
  }
}
