// The layout's rules: imports point down or sideways, never up and never in a circle, among subfolders too.
import { dirname, join } from "node:path";

const FLOORS = [
  ["model", "terminal"],
  ["system", "store", "config", "protocol"],
  ["mux", "agents", "client", "setup"],
  ["commands", "daemon"],
  ["cli", "dashboard", "web"],
  ["features"],
  ["entries", "main.ts"],
];

const floorOf = (file) => FLOORS.findIndex((folders) => folders.includes(file.split("/")[0]));
const featureOf = (file) => /^features\/([^/]+)\//.exec(file)?.[1];
const isDaemons = (file) => /^(features\/[^/]+\/)?daemon[/.]|^entries\/daemon\.ts$/.test(file);
const isModel = (file) => /^(features\/[^/]+\/)?model\//.test(file);

/** One circle for each group of nodes that reach one another. */
function circlesIn(graph) {
  const circles = [];
  const clear = new Set();
  const visit = (node, trail) => {
    if (trail.includes(node)) circles.push([...trail.slice(trail.indexOf(node)), node]);
    if (trail.includes(node) || clear.has(node)) return;
    for (const next of graph.get(node) ?? []) visit(next, [...trail, node]);
    clear.add(node);
  };
  for (const node of graph.keys()) visit(node, []);
  return circles;
}

/** The two files or folders, side by side in one folder, that an import leads between. */
function siblings(file, target) {
  const [from, to] = [file.split("/"), target.split("/")];
  const depth = from.findIndex((part, index) => part !== to[index]) + 1;
  return [from, to].map((parts) => parts.slice(0, depth).join("/"));
}

function problemWith(file, target) {
  if (floorOf(target) > floorOf(file)) return "which is above it";
  // An api.ts names the types of its service. They cost a client nothing.
  if (isDaemons(target) && !isDaemons(file) && file !== "main.ts" && !file.endsWith("/api.ts"))
    return "which is the daemon's alone";
  const [own, other] = [featureOf(file), featureOf(target)];
  if (own && other && own !== other && target !== `features/${other}/api.ts`)
    return "but may reach that feature only through its api.ts";
}

/** `sources` maps each path under src/ to its text. Type imports count too. */
export function importProblems(sources) {
  const problems = [];
  const graph = new Map();
  for (const [file, text] of sources) {
    if (floorOf(file) === -1) problems.push(`${file} is in no folder of the layout`);
    const specifiers = Array.from(text.matchAll(/\b(?:from|import)\s*\(?\s*"([^"]+)"/g), (match) => match[1]);
    if (isModel(file) && specifiers.some((name) => name.startsWith("node:")))
      problems.push(`${file} is pure, and imports a Node module`);
    for (const name of specifiers.filter((one) => one.startsWith("."))) {
      const target = join(dirname(file), name);
      const problem = problemWith(file, target);
      const [from, to] = siblings(file, target);
      if (problem) problems.push(`${file} imports ${target}, ${problem}`);
      else graph.set(from, (graph.get(from) ?? new Set()).add(to));
    }
  }
  return [...problems, ...circlesIn(graph).map((circle) => `a circle: ${circle.join(" → ")}`)];
}
