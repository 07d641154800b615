import type { AgentRecord, Recipe } from "../model/agent.ts";
import { EMPTY_SPEC } from "../model/screen/rules.ts";
import { parseArguments } from "./arguments.ts";
import type { Kind } from "./kind.ts";
import * as listed from "./list.ts";
import { OTHER_KINDS } from "./others/index.ts";
import { FLAGS as PI_FLAGS } from "./pi/flags.ts";

// In the build, reading anything of a kind but its short data loads its code: see scripts/build-lazy.js.
export const KINDS: readonly Kind[] = [...Object.values(listed), ...OTHER_KINDS];

/** The kinds that have this part. It loads none of them. */
export function kindsWith(part: keyof Kind): Kind[] {
  return KINDS.filter((kind) => Object.getOwnPropertyDescriptor(kind, part)?.get ?? kind[part]);
}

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
  return kindNamed(kind).resume ?? (enrolled ? listed.pi.resume : undefined);
}

/** Undefined where Radar cannot tell a kind's flags from a first prompt. */
export function lastingArguments(kind: Kind, args: readonly string[]): string[] | undefined {
  return kind.resume?.lasting(args) ?? kind.lasting?.(args);
}

/** It has had a conversation that no start could open again. */
export function losesConversation({ recipe, inner, session, observation }: AgentRecord): boolean {
  const agent = inner ?? recipe;
  return !!kindNamed(agent.kind).input && !resumeOf(agent) && (session !== null || observation.turn > 0);
}

/** Whether such a lead's command has an argument that is neither a flag nor a flag's value. */
export function hasBareArgument(args: readonly string[]): boolean {
  return parseArguments(PI_FLAGS, args).positionals.length > 0;
}

/** The session whose title a pane still bears, without the agent's mark. */
export function sessionInTitle(title: string): { kind: string; title: string } | null {
  const kind = KINDS.find(({ titleMark }) => titleMark?.test(title));
  const rest = kind?.titleMark && title.replace(kind.titleMark, "").trim();
  return kind && rest ? { kind: kind.name, title: rest } : null;
}

export function worktreeTrustStep(kind: string): string | undefined {
  return knownKind(kind)?.worktreeTrustStep;
}

export function isIdentityVariable(name: string): boolean {
  return KINDS.some((kind) => kind.identityVariables?.test(name));
}
