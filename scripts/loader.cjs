// Becomes dist/loader.js. It runs the bundles from bytecode that the build saved: compiling is a quarter of a command's
// time. Node 22 has this built in, as `module.enableCompileCache`.
const { existsSync, readFileSync } = require("node:fs");
const { Script } = require("node:vm");

const modules = new Map();

// Bytecode suits one build of Node, and one set of flags. V8 checks both.
const bytecodeFile = (file) => `${file}.${process.version}${process.execArgv.length > 0 ? ".daemon" : ""}.bin`;

function compile(filename) {
  const source = `(function (module, exports, require, __dirname) {${readFileSync(filename, "utf8")}\n})`;
  const saved = bytecodeFile(filename);
  return new Script(source, { filename, cachedData: existsSync(saved) ? readFileSync(saved) : undefined });
}

/** Each takes Node milliseconds to set up, and most commands import it without ever calling it. */
const COSTLY = new Set(["node:child_process", "node:crypto", "node:fs/promises", "node:zlib"]);

function onFirstUse(name) {
  let loaded;
  const real = () => (loaded ??= require(name));
  return new Proxy(
    {},
    {
      get: (_, key) => real()[key],
      ownKeys: () => Object.keys(real()),
      getOwnPropertyDescriptor: (_, key) => ({ value: real()[key], enumerable: true, configurable: true }),
    },
  );
}

/** Chunks that came inside another file. */
const packed = new Map();

function load(name) {
  if (!name.startsWith("./")) return COSTLY.has(name) ? onFirstUse(name) : require(name);
  if (!modules.has(name)) {
    const run = packed.get(name) ?? compile(__dirname + name.slice(1)).runInThisContext();
    const module = { exports: {} };
    modules.set(name, module);
    try {
      run(module, module.exports, load, __dirname);
    } catch (error) {
      // As with no descriptor left. Kept, it would be an empty module for as long as this process lasts.
      modules.delete(name);
      throw error;
    }
  }
  return modules.get(name).exports;
}
load.packed = packed;

module.exports = { load, compile, bytecodeFile };
