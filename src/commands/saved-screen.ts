import { KINDS, kindNamed } from "../agents/kinds.ts";
import { ruleProblems, screenSpecOf } from "../agents/user-rules.ts";
import { loadConfig } from "../config/load.ts";
import { RadarError } from "../model/errors.ts";
import { suggestion } from "../model/names.ts";
import { screenEvidence } from "../model/observation/evidence.ts";
import { readScreen } from "../model/screen/read.ts";
import { parseSavedScreen } from "../model/screen/saved.ts";
import type { Explanation } from "../protocol/views.ts";
import { resolvePaths } from "../system/paths.ts";
import { readUserText } from "./user-text.ts";

const MAX_SCREEN_BYTES = 1 << 20;

/** Reads a screen with the built-in rules and the user's, and no daemon. */
export async function explainSavedScreen(
  file: string,
  kindName: string,
  note: (message: string) => void,
): Promise<Explanation> {
  const { config, problems } = loadConfig(resolvePaths().configFile);
  for (const problem of [...problems, ...ruleProblems(config.rules)]) note(problem);
  const kind = kindNamed(kindName);
  const spec = screenSpecOf(kind, config.rules);
  if (spec.rules.length === 0 && !KINDS.includes(kind)) {
    const names = KINDS.map(({ name }) => name);
    const hint = suggestion(kindName, names) || " Add some under [[rules]] in the settings.";
    throw new RadarError("unknown_kind", `There are no screen rules for ${JSON.stringify(kindName)}.${hint}`);
  }
  const reading = readScreen(spec, parseSavedScreen(await readUserText(file, MAX_SCREEN_BYTES)));
  const { activity, reason, detail } = reading;
  return {
    state: activity ?? "unknown",
    reason,
    detail,
    evidence: [screenEvidence(reading, null, activity !== null)],
    notes: [],
  };
}
