import { readdirSync, readFileSync } from "node:fs";
import { claudeScreen } from "../../src/agents/claude/screen.ts";
import { codexScreen } from "../../src/agents/codex/screen.ts";
import { geminiScreen } from "../../src/agents/gemini/screen.ts";
import { opencodeScreen } from "../../src/agents/opencode/screen.ts";
import { piScreen } from "../../src/agents/pi/screen.ts";
import type { ScreenSpec } from "../../src/model/screen/rules.ts";
import { parseSavedScreen } from "../../src/model/screen/saved.ts";
import type { Screen } from "../../src/model/screen/types.ts";

export const SPECS = {
  claude: claudeScreen,
  codex: codexScreen,
  gemini: geminiScreen,
  opencode: opencodeScreen,
  pi: piScreen,
};
export type Kind = keyof typeof SPECS;

/** A screen of a real agent, saved as data/KIND/STATE--WHAT--SIZE.txt. The names are model-labelled. */
export interface Recording {
  name: string;
  kind: Kind;
  state: string;
  what: string;
  spec: ScreenSpec;
  screen: Screen;
}

export const RECORDINGS: Recording[] = (Object.keys(SPECS) as Kind[]).flatMap((kind) => {
  const folder = new URL(`data/${kind}/`, import.meta.url);
  return readdirSync(folder).map((file) => {
    const [state = "", what = ""] = file.split("--");
    const screen = parseSavedScreen(readFileSync(new URL(file, folder), "utf8"));
    return { name: `${kind}/${file.replace(".txt", "")}`, kind, state, what, spec: SPECS[kind], screen };
  });
});

export function recording(prefix: string): Recording {
  const found = RECORDINGS.find(({ name }) => name.startsWith(prefix));
  if (!found) throw new Error(`no recording starts with ${prefix}`);
  return found;
}
