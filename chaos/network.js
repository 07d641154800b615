// For the parts that ask for a network namespace, or for programs that the campaign does not otherwise need.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";

/** Takes each program's Debian package, and gives its path. */
export function findPrograms(part, packages) {
  const folders = [...process.env.PATH.split(":"), "/usr/sbin", "/sbin"];
  const found = Object.keys(packages).map((name) => [name, folders.map((one) => join(one, name)).find(existsSync)]);
  const missing = found.flatMap(([name, path]) => (path ? [] : name));
  if (missing.length === 0) return Object.fromEntries(found);
  const wanted = [...new Set(missing.map((name) => packages[name]))].join(" ");
  throw new Error(`--with ${part} needs ${missing.join(", ")}. On Debian: apt-get install ${wanted}`);
}

/** Brings up loopback, once it is sure that this network is not the machine's. */
export function enterOwnNetwork(part) {
  if (Object.keys(networkInterfaces()).some((name) => name !== "lo" && name !== "near"))
    throw new Error(`--with ${part} runs only in a network namespace of its own.`);
  execFileSync(findPrograms(part, { ip: "iproute2" }).ip, ["link", "set", "lo", "up"]);
}
