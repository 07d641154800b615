import type { Recipe } from "../model/agent.ts";
import { EMPTY_SPEC } from "../model/screen/rules.ts";
import { claude } from "./claude/index.ts";
import { codex } from "./codex/index.ts";
import { gemini } from "./gemini/index.ts";
import type { Kind } from "./kind.ts";
import { opencode } from "./opencode/index.ts";
import { OTHER_SCREENS } from "./other-screens.ts";
import { pi } from "./pi/index.ts";

/** Agents that Radar knows by process and by screen alone: the kind, then its other process names. */
const OTHERS = [
  "agy antigravity antigravity-cli",
  "aider",
  "amp amp-local",
  "cline",
  "copilot github-copilot ghcs",
  "crush",
  "cursor cursor-agent",
  "devin devin-cli",
  "droid",
  "grok grok-build",
  "hermes hermes-agent",
  "kilo kilo-code",
  "kimi kimi-code",
  "kiro kiro-cli",
  "maki",
  "mastracode mastra-code",
  "omp",
  "qodercli qoder qodercn qoderclicn",
  "qwen qwen-code",
];

export const KINDS: readonly Kind[] = [
  claude,
  codex,
  gemini,
  opencode,
  pi,
  ...OTHERS.map((line): Kind => {
    const programs = line.split(" ");
    const name = programs[0] ?? line;
    return { name, programs, screen: OTHER_SCREENS[name] ?? EMPTY_SPEC };
  }),
];

const BY_PROGRAM = new Map(KINDS.flatMap((kind) => kind.programs.map((program) => [program, kind] as const)));

export function knownKind(program: string): Kind | undefined {
  return BY_PROGRAM.get(program.toLowerCase());
}

/** Any other program is a plain agent, of which Radar can tell only that it runs. */
export function kindNamed(name: string): Kind {
  return knownKind(name) ?? { name, programs: [name], screen: EMPTY_SPEC };
}

/** An enrolled lead of an unknown kind is resumed as registry publishers expect, which is Pi's way. */
export function resumeOf({ kind, enrolled }: Pick<Recipe, "kind" | "enrolled">): Kind["resume"] {
  return kindNamed(kind).resume ?? (enrolled ? pi.resume : undefined);
}

/** The session whose title a pane still bears, without the agent's mark. */
export function sessionInTitle(title: string): { kind: string; title: string } | null {
  const kind = KINDS.find(({ titleMark }) => titleMark?.test(title));
  const rest = kind?.titleMark && title.replace(kind.titleMark, "").trim();
  return kind && rest ? { kind: kind.name, title: rest } : null;
}

export function isIdentityVariable(name: string): boolean {
  return KINDS.some((kind) => kind.identityVariables?.test(name));
}
