// The bundle holds other people's code, and their licences ask that their notices travel with it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { root } from "./dependencies.js";

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

function bundledPackages() {
  const { metafile } = buildSync({
    absWorkingDir: root,
    entryPoints: ["src/**/*.ts"],
    outdir: "dist",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    external: Object.keys(manifestOf(root).dependencies),
    metafile: true,
    write: false,
  });
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  return [...new Set(folders)].sort().map((folder) => join(root, folder));
}

function noticeOf(folder) {
  const { name, version, license, author } = manifestOf(folder);
  const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
  // Some packages name the MIT licence and leave its text out. Radar's own licence has the same terms.
  if (!file && license === "MIT" && author?.name) {
    const terms = readFileSync(join(root, "LICENSE"), "utf8").replace(/^Copyright.*/m, `Copyright (c) ${author.name}`);
    return `${name} ${version} (${license})\n\n${terms.trim()}\n`;
  }
  if (!file) throw new Error(`${name} is bundled, and has no licence file to ship with it.`);
  return `${name} ${version} (${license})\n\n${readFileSync(join(folder, file), "utf8").trim()}\n`;
}

export function writeNotices() {
  const notices = ["Radar's bundle includes the following packages.\n", ...bundledPackages().map(noticeOf)];
  writeFileSync(join(root, "dist", "THIRD-PARTY-NOTICES.txt"), notices.join(`\n${"-".repeat(80)}\n\n`));
}
