#!/usr/bin/env node
// Becomes dist/radar.js. What must start soonest goes straight to a bundle of its own.
const { load } = require("./loader.js");

const words = process.argv.slice(2);
const are = (...wanted) => words.length === wanted.length && wanted.every((word, index) => word === words[index]);
const isPlainSearch =
  words[0] === "history" && words[1] === "search" && words.every((word) => word === "--json" || word[0] !== "-");

if (are("mcp")) load("./mcp.js").serveTools(false).then(process.exit);
else if (are("ls") || are("ls", "--json")) load("./bare-list.js");
else if (are() || are("--popup")) load("./bare-dashboard.js");
else if (isPlainSearch) load("./bare-search.js");
else load("./main.js");
