#!/usr/bin/env node
// Becomes dist/radar.js. A plain `radar ls` and `radar mcp` go straight to bundles of their own, which load sooner.
const { load } = require("./loader.js");

const [first, second = "--json", ...more] = process.argv.slice(2);
if (first === "mcp" && process.argv.length === 3) load("./mcp.js").serveTools(false).then(process.exit);
else load(first === "ls" && second === "--json" && more.length === 0 ? "./bare-list.js" : "./main.js");
