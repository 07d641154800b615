import { lstatSync } from "node:fs";
import { resolve } from "node:path";
import { KINDS, kindNamed } from "../agents/kinds.ts";
import { ruleProblems, screenSpecOf } from "../agents/user-rules.ts";
import { loadConfig } from "../config/load.ts";
import { codeOf, RadarError } from "../model/errors.ts";
import { suggestion } from "../model/names.ts";
import { screenEvidence } from "../model/observation/evidence.ts";
import { readScreen } from "../model/screen/read.ts";
import { parseSaved } from "../model/screen/saved.ts";
import type { Explanation } from "../protocol/views.ts";
import { readText, writeAtomically } from "../system/files.ts";
import { resolvePaths } from "../system/paths.ts";
import { usageError } from "./command.ts";
import { readUserText } from "./user-text.ts";

const MAX_SCREEN_BYTES = 1 << 20;

/** Returns the file's whole path. It replaces nothing but an earlier report. */
export function saveReport(file: string, report: string | undefined): string {
  if (report === undefined)
    throw new RadarError("unsupported", "The Radar that runs this agent is too old to save its screen. Update it.");
  const path = resolve(file);
  try {
    const old = lstatSync(path, { throwIfNoEntry: false });
    const text = old?.isFile() && old.size <= MAX_SCREEN_BYTES ? readText(path) : null;
    if (old && text !== "" && !parseSaved(text ?? "").report)
      throw new RadarError("unwritable_file", `${path} exists, and is not a saved screen. Choose another name.`);
    writeAtomically(path, report);
  } catch (error) {
    if (error instanceof RadarError) throw error;
    throw new RadarError("unwritable_file", `${path} cannot be written (${codeOf(error)}). Check the path.`);
  }
  return path;
}

/** Reads a screen with the built-in rules and the user's, and no daemon. */
export async function explainSavedScreen(
  file: string,
  givenKind: string | undefined,
  note: (message: string) => void,
): Promise<Explanation> {
  const { config, problems } = loadConfig(resolvePaths().configFile);
  for (const problem of [...problems, ...ruleProblems(config.rules)]) note(problem);
  const { screen, report } = parseSaved(await readUserText(file, MAX_SCREEN_BYTES));
  const kindName = givenKind ?? report?.kind;
  if (typeof kindName !== "string") throw usageError(`${file} does not say whose screen it is. Give --kind.`);
  const kind = kindNamed(kindName);
  const spec = screenSpecOf(kind, config.rules);
  if (spec.rules.length === 0 && !KINDS.includes(kind)) {
    const names = KINDS.map(({ name }) => name);
    const hint = suggestion(kindName, names) || " Add some under [[rules]] in the settings.";
    throw new RadarError("unknown_kind", `There are no screen rules for ${JSON.stringify(kindName)}.${hint}`);
  }
  const reading = readScreen(spec, screen);
  const { activity, reason, detail } = reading;
  return {
    state: activity ?? "unknown",
    reason,
    detail,
    evidence: [screenEvidence(reading, null, activity !== null)],
    notes: [],
  };
}
