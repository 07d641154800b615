// node [DAEMON FLAGS] scripts/bytecode.js FOLDER: saves the bytecode of its bundles, for loader.cjs.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { bytecodeFile, compile } from "./loader.cjs";

const LOADED_BY_NODE = ["radar.js", "loader.js", "library.js", "scripted-agent.js"];
const NOT_THE_DAEMONS = /^(bare-|list-|search-|mcp|web-server)/;
const folder = process.argv[2];
const isForDaemon = process.execArgv.length > 0;

for (const name of readdirSync(folder)) {
  if (!name.endsWith(".js") || LOADED_BY_NODE.includes(name)) continue;
  if (isForDaemon && NOT_THE_DAEMONS.test(name)) continue;
  // A command gets every function, and the daemon only the outermost: it would hold the unused ones in memory for weeks.
  if (!isForDaemon) setFlagsFromString("--no-lazy");
  const script = compile(join(folder, name));
  // The flag must be back by the time of saving, which records it.
  setFlagsFromString("--lazy");
  writeFileSync(bytecodeFile(join(folder, name)), script.createCachedData());
}
