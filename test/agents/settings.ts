// Changes to an agent's own settings. Paths are from the rig's HOME.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

type Home = { home: string };

export function write({ home }: Home, path: string, content: unknown): undefined {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content));
}

export function append({ home }: Home, path: string, lines: string): undefined {
  appendFileSync(join(home, path), `\n${lines}\n`);
}

const isTable = (value) => value?.constructor === Object;

function merged(old, added) {
  if (!isTable(old) || !isTable(added)) return added;
  return { ...old, ...Object.fromEntries(Object.keys(added).map((key) => [key, merged(old[key], added[key])])) };
}

/** Adds keys to a JSON file, at any depth. */
export function merge(rig: Home, path: string, added: object): undefined {
  const file = join(rig.home, path);
  write(rig, path, merged(existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {}, added));
}

const GUARD = "! grep -q SECRET || { sleep 1; echo no secrets here >&2; exit 2; }";

/** The `guard` trait's hook, in the form that Claude Code made common. */
export const guardHooks = (event: string) => ({
  hooks: { [event]: [{ hooks: [{ type: "command", command: GUARD }] }] },
});
