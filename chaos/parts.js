// What `--with` adds to a campaign. A part is one file in parts/, and all that it exports is optional:
//
//   checks      names for `ledger.breach`
//   sabotages   for `--prove`, as in sabotage.js; each runs with this part
//   faults      as in faults.js; the scene also holds `part`, the instance
//   namespaces  more flags for `unshare`
//   variables   names of environment variables to let in
//   byNameOnly  true to stay out of `--with all`, for what needs more than the repository
//   default     a class, made with the Trial. Its methods may be async, but for the last three:
//     prepare()      before the daemon starts
//     start()        once the workload runs
//     during(scene)  while each fault holds
//     check()        after each fault, once the states are true
//     windDown()     start no more work
//     end()          the last checks, before the last search for leaks
//     stop()         always, also after a failure
//     judges(row)    true for a row of the snapshot that is no scripted agent of this host
//     explains(what) true for a suspect of leaks.js that is the part's own
import { readdirSync } from "node:fs";

const folder = new URL("parts/", import.meta.url);
const names = readdirSync(folder).flatMap((file) => (file.endsWith(".js") ? file.slice(0, -3) : []));

export const PARTS = await Promise.all(
  names.map(async (name) => ({ name, ...(await import(new URL(`${name}.js`, folder))) })),
);

export function chooseParts(wanted) {
  const unknown = wanted.find((name) => name !== "all" && !names.includes(name));
  if (unknown !== undefined) throw new Error(`--with takes all, ${names.join(", ")}, and not "${unknown}".`);
  return PARTS.filter(({ name, byNameOnly }) => wanted.includes(name) || (wanted.includes("all") && !byNameOnly));
}
