#!/usr/bin/env node
// Becomes dist/radar.js. A plain `radar ls` has a bundle of its own, which loads in half the time.
const [first, second = "--json", ...more] = process.argv.slice(2);
require(first === "ls" && second === "--json" && more.length === 0 ? "./bare-list.js" : "./main.js");
