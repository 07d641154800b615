// Keeps out of a process the kinds and libraries that it does not use, where `await import()` is no option because
// the callers are synchronous. The chunks end up as CommonJS, so they can be loaded in the middle of a call.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Longer data stays with its kind's code. */
const MAX_INLINE_CHARS = 300;

/** Source for plain data and regular expressions. Null for anything that holds code. */
function literal(value) {
  if (value instanceof RegExp || value === undefined) return String(value);
  if (typeof value === "function") return null;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const isList = Array.isArray(value);
  if (!isList && Object.getPrototypeOf(value) !== Object.prototype) return null;
  const parts = Object.entries(value).map(([key, item]) => [isList ? "" : `${JSON.stringify(key)}:`, literal(item)]);
  if (parts.some(([, text]) => text === null)) return null;
  const body = parts.map((part) => part.join("")).join(",");
  return isList ? `[${body}]` : `{${body}}`;
}

function standIn(name, path, kind) {
  const members = Object.entries(kind).map(([key, value]) => {
    const text = literal(value);
    return text !== null && text.length <= MAX_INLINE_CHARS
      ? `${key}: ${text}`
      : `get ${key}() { return load_${name}().${key}; }`;
  });
  return `let real_${name};
const load_${name} = () => (real_${name} ??= __loadNow(import(${JSON.stringify(path)})).${name});
export const ${name} = { ${members.join(",\n")} };`;
}

const listedIn = (list) =>
  Array.from(readFileSync(list, "utf8").matchAll(/^export \{ (\w+) \} from "(.+)";$/gm), (line) => line.slice(1));

const replacingList = (linesFor) => ({
  name: "list-of-kinds",
  setup: ({ onLoad }) =>
    onLoad({ filter: /src.agents.list\.ts$/ }, ({ path }) => ({ contents: linesFor(path).join("\n") })),
});

/** Bundles each of these kinds as its short data, such as its programs' names. Asking for anything else loads it. */
export function lazyKinds(kinds) {
  return replacingList((list) => listedIn(list).map(([name, path]) => standIn(name, path, kinds[name])));
}

/** The same for a bundle that reads every kind's transcripts and nothing else of it, and so takes only those. */
export function transcriptsOnly(kinds) {
  const entryOf =
    (list) =>
    ([name, path]) => {
      const { programs, homeVariables } = kinds[name];
      const isApart = readFileSync(join(dirname(list), path), "utf8").includes(`transcripts: ${name}Transcripts,`);
      const [taken, from] = isApart ? [`${name}Transcripts`, `${dirname(path)}/transcript.ts`] : [name, path];
      return `import { ${taken} as from_${name} } from "${from}";
export const ${name} = { ...${literal({ name, programs, homeVariables })}, transcripts: from_${name}${isApart ? "" : ".transcripts"} };`;
    };
  return replacingList((list) => listedIn(list).map(entryOf(list)));
}

/** For a chunk that esbuild has written: it splits only at `import()`. */
export const withSynchronousLoads = (code) => code.replace(/__loadNow\(import\(("[^"]+")\)\)/g, "require($1)");

/** A library that src/ takes with `require` gets a file of its own. `found` collects them, as entry points. */
export function lazyLibraries(found) {
  return {
    name: "lazy-libraries",
    setup: ({ onResolve }) =>
      onResolve({ filter: /^[a-z][\w-]*$/ }, ({ kind, path, importer }) => {
        if (kind !== "require-call" || path === "libsql" || importer.includes("node_modules")) return undefined;
        found[`lib-${path}`] = path;
        return { path: `./lib-${path}.js`, external: true };
      }),
  };
}
