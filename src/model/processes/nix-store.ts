// Paths in the Nix store, and the launcher scripts that point into it.

export interface StorePackage {
  /** `<store>/<hash>-<name>-<version>` */
  root: string;
  hash: string;
  name: string;
  version: string | null;
}

const BOLT_FAMILIES = ["pi-bolt", "pi-bolt-child"];

/** The package that holds a path. As in Nix, the version begins at the first dash that no letter follows. */
export function storePackage(path: string, store: string): StorePackage | null {
  if (!path.startsWith(`${store}/`)) return null;
  const parts = path.slice(store.length + 1).split("/");
  if (parts.some((part) => part === "" || part === "." || part === "..")) return null;
  const [, hash, name, version = null] = /^([a-z0-9]+)-([\w+.?=-]+?)(?:-(\d[\w+.?=-]*))?$/.exec(parts[0] ?? "") ?? [];
  return hash && name ? { root: `${store}/${parts[0]}`, hash, name, version } : null;
}

/** Pi-Bolt's payload and its entrypoint share no file name, so only the package ties them together. */
export function boltFamily(found: StorePackage | null): string | null {
  return found && BOLT_FAMILIES.includes(found.name) ? found.name : null;
}

/** Name and version, and the start of the hash where only that tells it from `other`. */
export function packageLabel(found: StorePackage, other: StorePackage | null): string {
  const isTwin = other?.name === found.name && other.version === found.version && other.hash !== found.hash;
  return `${found.name}${found.version ? `-${found.version}` : ""}${isTwin ? ` ${found.hash.slice(0, 7)}` : ""}`;
}

export const MAX_LAUNCHER_BYTES = 8192;

/** Plain words, quoted text and `"$@"`: nothing that could run or chain another command. */
const FINAL_EXEC = /^[ \t]*exec[ \t]+(\/[\w+./=-]+)(?:[ \t]+(?:[\w+./=:,@%$-]|"[^"`\\(]*"|'[^']*')+)*[ \t]*$/;
/** The line after one of these runs only on some condition, or is no line of its own. */
const CONTINUED = /(\\|&&|\|)[ \t]*(#.*)?$/;

/** The file that a launcher script hands over to, if it has the one shape that can be read without running it. */
export function launcherTarget(script: string, family: string, store: string): string | null {
  if (!script.startsWith("#!") || script.length > MAX_LAUNCHER_BYTES || script.includes("\0")) return null;
  if (script.match(/\bexec\b/g)?.length !== 1) return null;
  const lines = script.trimEnd().split("\n");
  const target = FINAL_EXEC.exec(lines.pop() ?? "")?.[1];
  const before = lines.findLast((line) => !/^\s*(#|$)/.test(line)) ?? "";
  if (!target || CONTINUED.test(before) || script.includes("<<")) return null;
  const found = storePackage(target, store);
  if (found?.name !== family || found.version === null) return null;
  return [family, "pi"].some((program) => target === `${found.root}/bin/${program}`) ? target : null;
}
