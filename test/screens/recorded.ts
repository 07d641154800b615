import { existsSync, readdirSync, readFileSync } from "node:fs";
import { KINDS } from "../../src/agents/kinds.ts";
import type { ScreenSpec } from "../../src/model/screen/rules.ts";
import { parseSaved } from "../../src/model/screen/saved.ts";
import type { Screen } from "../../src/model/screen/types.ts";

const folderOf = (kind: string): URL => new URL(`data/${kind}/`, import.meta.url);

/** The rules of each kind that has recorded screens. */
export const SPECS = Object.fromEntries(
  KINDS.filter(({ name }) => existsSync(folderOf(name))).map(({ name, screen }) => [name, screen]),
);

/** A screen of a real agent, saved as data/KIND/STATE--WHAT--SIZE.txt. The names are model-labelled. */
export interface Recording {
  name: string;
  kind: string;
  state: string;
  what: string;
  spec: ScreenSpec;
  screen: Screen;
  /** It is a file of `radar agent explain --save`. */
  isReport: boolean;
}

export function readRecording(kind: string, file: string, text: string): Recording {
  const [state = "", what = ""] = file.replace(".txt", "").split("--");
  if (!["idle", "working", "blocked", "unknown"].includes(state))
    throw new Error(`Name ${kind}/${file} STATE--WHAT--SIZE.txt, by the state that it should be read as.`);
  const { screen, report } = parseSaved(text);
  const name = `${kind}/${file.replace(".txt", "")}`;
  return { name, kind, state, what, spec: SPECS[kind], screen, isReport: report !== null };
}

export const RECORDINGS: Recording[] = Object.keys(SPECS).flatMap((kind) =>
  readdirSync(folderOf(kind)).map((file) =>
    readRecording(kind, file, readFileSync(new URL(file, folderOf(kind)), "utf8")),
  ),
);

/** The kinds that have a recording of this scene. */
export const kindsWith = (scene: string): string[] =>
  Object.keys(SPECS).filter((kind) => RECORDINGS.some(({ name }) => name.startsWith(`${kind}/${scene}`)));

/** What the tests must know of a kind's screens. Its file in kinds/ exports, as its default, what differs. */
const DEFAULTS = {
  /** The columns before each row of a reply. */
  replyMargin: 2,
  /** By scene, what it is read as where that differs from recorded.test.ts. */
  facts: {} as Record<string, object>,
};

const TRAITS = import.meta.glob<Partial<typeof DEFAULTS>>("./kinds/*.ts", { eager: true, import: "default" });

export const traitsOf = (kind: string) => ({ ...DEFAULTS, ...TRAITS[`./kinds/${kind}.ts`] });

export function recording(prefix: string): Recording {
  const found = RECORDINGS.find(({ name }) => name.startsWith(prefix));
  if (!found) throw new Error(`no recording starts with ${prefix}`);
  return found;
}
