#!/usr/bin/env node
// Becomes dist/radar.js. A plain `radar`, `radar ls` and `radar mcp` go straight to bundles of their own, which load sooner.
const { load } = require("./loader.js");

const words = process.argv.slice(2);
const are = (...wanted) => words.length === wanted.length && wanted.every((word, index) => word === words[index]);

if (are("mcp")) load("./mcp.js").serveTools(false).then(process.exit);
else if (are("ls") || are("ls", "--json")) load("./bare-list.js");
else if (are() || are("--popup")) load("./bare-dashboard.js");
else load("./main.js");
