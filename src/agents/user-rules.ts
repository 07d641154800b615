import { PATTERN_FLAGS, type Rule } from "../config/schema.ts";
import { suggestion } from "../model/names.ts";
import { type ScreenSpec, withOverrides } from "../model/screen/rules.ts";
import type { Kind } from "./kind.ts";
import { kindNamed, kindsWith, knownKind } from "./kinds.ts";

const compile = (pattern: string | undefined): RegExp | undefined =>
  pattern ? new RegExp(pattern, PATTERN_FLAGS) : undefined;

/** A kind's screen rules, with the user's additions and overrides. */
export function screenSpecOf(kind: Kind, rules: readonly Rule[]): ScreenSpec {
  const overrides = rules
    .filter((rule) => kindNamed(rule.kind).name === kind.name)
    .map(({ kind: _kind, match, unless, ...rest }) => ({ ...rest, match: compile(match), unless: compile(unless) }));
  return overrides.length > 0 ? withOverrides(kind.screen, overrides) : kind.screen;
}

/** Rules that would do nothing: they neither change a built-in rule nor make a whole new one. */
export function ruleProblems(rules: readonly Rule[]): string[] {
  const wellKnown = kindsWith("input").flatMap(({ name }) => (name.length > 4 ? name : []));
  return rules.flatMap(({ kind, id, state, match }) => {
    // Any program can have rules, so only a near miss of a well-known agent is taken for a slip.
    const meant = knownKind(kind) ? "" : suggestion(kind, wellKnown);
    if (meant) return `The rule "${id}" is for the unknown kind "${kind}".${meant}`;
    const { rules: inForce, untested = [] } = kindNamed(kind).screen;
    const builtIn = [...inForce, ...untested].map((rule) => rule.id);
    if (builtIn.includes(id) || (state && match)) return [];
    return `The rule "${id}" is not one of ${kind}'s, so it needs both "state" and "match".${suggestion(id, builtIn)}`;
  });
}
