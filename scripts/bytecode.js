// node scripts/bytecode.js FOLDER: saves the bytecode of its bundles, for loader.cjs.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { bytecodeFile, compile } from "./loader.cjs";

const LOADED_BY_NODE = ["radar.js", "loader.js", "library.js", "scripted-agent.js"];
const folder = process.argv[2];

for (const name of readdirSync(folder)) {
  if (!name.endsWith(".js") || LOADED_BY_NODE.includes(name)) continue;
  // Every function, not only the outermost. The flag must be back by the time of saving, which records it.
  setFlagsFromString("--no-lazy");
  const script = compile(join(folder, name));
  setFlagsFromString("--lazy");
  writeFileSync(bytecodeFile(join(folder, name)), script.createCachedData());
}
