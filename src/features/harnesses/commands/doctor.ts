// What `radar doctor` says of harness.toml.

import { messageOf } from "../../../model/errors.ts";
import type { Sections } from "../../../protocol/views.ts";
import { type Check, type Finding, ok, problem, warning } from "../../../setup/findings.ts";
import { startsAtLogin } from "../../../setup/services/status.ts";
import type { Paths } from "../../../system/paths.ts";
import { harnessFile, readPlain } from "../config/file.ts";
import { parseHarnesses } from "../config/parse.ts";
import { HARNESS_KINDS } from "../kinds.ts";

/** Without a daemon, only what the file itself shows. */
function harnesses(paths: Paths, live: Partial<Sections> | undefined): Finding[] {
  const path = harnessFile(paths);
  const text = readPlain(path);
  if (text === null) return [];
  const { entries, profiles, warnings } = parseHarnesses(text, HARNESS_KINDS);
  const found = entries.map(({ name, faults, warnings }) => ({ name, problem: faults[0]?.message ?? null, warnings }));
  const all = live?.harnesses ?? found;
  const faults = [...all, ...profiles].flatMap((one) => (one.problem ? `${one.name}: ${one.problem}` : []));
  const idle = [...warnings, ...all.flatMap(({ name, warnings }) => warnings.map((one) => `${name}: ${one}`))];
  const unstarted = entries.some(({ declared }) => declared.schedule !== undefined) && !startsAtLogin();
  const findings = [
    ...faults.map((fault) => problem(fault, `Fix it in ${path}. The other entries run.`)),
    ...idle.map((one) => warning(one, `Fix it in ${path}.`)),
    ...(unstarted
      ? [warning("nothing starts the daemon after a reboot, so no schedule runs", "radar service install")]
      : []),
  ];
  return findings.length > 0 ? findings : [ok(`${entries.length} in ${path}`)];
}

export function harnessChecks(paths: Paths, live: Partial<Sections> | undefined): Check[] {
  try {
    return harnesses(paths, live).map((finding) => ({ name: "harnesses", ...finding }));
  } catch (error) {
    const fix = `Fix ${harnessFile(paths)}. Until then the last good one stays in force.`;
    return [{ name: "harnesses", ...problem(messageOf(error), fix) }];
  }
}
