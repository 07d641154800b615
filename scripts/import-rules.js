// The layout's rules: imports point down or sideways, never up and never in a circle, and only main.ts imports daemon/.
import { dirname, join } from "node:path";

const FLOORS = [
  ["model", "terminal"],
  ["system", "store", "config", "protocol"],
  ["mux", "agents", "client", "setup"],
  ["commands", "daemon"],
  ["cli", "dashboard", "mcp", "extensions"],
  ["main.ts"],
];

const folderOf = (file) => file.split("/")[0];
const floorOf = (file) => FLOORS.findIndex((folders) => folders.includes(folderOf(file)));

function findCircle(graph) {
  const clear = new Set();
  const visit = (node, trail) => {
    if (trail.includes(node)) return [...trail.slice(trail.indexOf(node)), node];
    if (clear.has(node)) return undefined;
    for (const next of graph.get(node) ?? []) {
      const circle = visit(next, [...trail, node]);
      if (circle) return circle;
    }
    clear.add(node);
  };
  return [...graph.keys()].map((node) => visit(node, [])).find(Boolean);
}

/** `sources` maps each path under src/ to its text. Type imports count too. */
export function importProblems(sources) {
  const problems = [];
  const files = new Map();
  const folders = new Map();
  for (const [file, text] of sources) {
    if (floorOf(file) === -1) problems.push(`${file} is in no folder of the layout`);
    const specifiers = Array.from(text.matchAll(/\b(?:from|import)\s*\(?\s*"([^"]+)"/g), (match) => match[1]);
    const targets = specifiers.filter((name) => name.startsWith(".")).map((name) => join(dirname(file), name));
    if (folderOf(file) === "model" && specifiers.some((name) => name.startsWith("node:")))
      problems.push(`${file} is pure, and imports a Node module`);
    files.set(file, targets);
    for (const target of targets.filter((other) => folderOf(other) !== folderOf(file))) {
      if (floorOf(target) > floorOf(file)) problems.push(`${file} imports ${target}, which is above it`);
      else if (folderOf(target) === "daemon" && file !== "main.ts")
        problems.push(`${file} imports ${target}; only main.ts may import daemon/`);
      folders.set(folderOf(file), [...(folders.get(folderOf(file)) ?? []), folderOf(target)]);
    }
  }
  const circles = [findCircle(files), findCircle(folders)].filter(Boolean);
  return [...problems, ...circles.map((circle) => `a circle: ${circle.join(" → ")}`)];
}
