import type { Activity, BlockReason, Outcome } from "../state.ts";
import type { Layout, Region, Screen, Subject } from "./types.ts";

/** A test on one region. It fails when the screen has no such region. */
export interface Condition {
  region: Region;
  match: RegExp;
  unless?: RegExp;
}

export interface ScreenRule extends Condition {
  id: string;
  state: Activity;
  reason?: BlockReason;
  /** Further conditions, which must all hold. */
  also?: readonly Condition[];
  /** `$1` to `$9` stand for the groups of `match`. A dialog's heading is the default. */
  detail?: string;
  /** What a permission is for. The first group of `match` is the command, or the file's name. */
  asks?: Subject;
  /** Marks a dialog that never shows all that it asks. */
  cut?: boolean;
  /** Marks an `idle` that a working agent could show too. */
  weak?: boolean;
  /** Marks a `working` that is no turn. */
  chore?: boolean;
  /** A dialog that asks nothing, behind which the agent goes on. */
  aside?: boolean;
}

/** A test on the `notice` region. The first group of an error's `match` is its text. */
export interface EndingRule {
  outcome: Outcome;
  match: RegExp;
}

/** How to read one kind of agent. In each list, the first match wins. */
export interface ScreenSpec {
  /** Null means that the agent no longer owns the screen, so that nothing on it counts. */
  layout?: (screen: Screen) => Layout | null;
  rules: readonly ScreenRule[];
  /** Rules that never met the real program, and count only once a user names them. They come last. */
  untested?: readonly ScreenRule[];
  endings?: readonly EndingRule[];
  /** The first group of each `match` is the value. */
  background?: readonly Condition[];
  model?: readonly Condition[];
  /** Its permission modes by name, narrowest first, each with its sign. */
  modes?: Readonly<Record<string, Condition>>;
  /** A mode of its input box that drops pastes, and the key that leaves it. No dialog may take that key for an answer. */
  commandMode?: Condition & { key: string };
  /** The agent says that it will go on by itself when its usage limit resets. */
  willResume?: Condition;
}

export interface RuleOverride {
  id: string;
  enabled?: boolean;
  state?: Activity;
  reason?: BlockReason;
  region?: Region;
  match?: RegExp;
  unless?: RegExp;
  detail?: string;
}

/** For programs that Radar does not know, which users can give rules. */
export const EMPTY_SPEC: ScreenSpec = { rules: [] };

/** Matches whenever its region exists. */
export const PRESENT = /^/;

/** The footer is drawn last and may hold the only sign of work, so an input box counts as idle only above one. */
export const SETTLED_BOX: ScreenRule = { id: "input-box", state: "idle", region: "footer", match: /\S/ };

/** A rule that gives the reason for a dialog. */
export function dialogRule(id: string, reason: BlockReason, match: RegExp, detail?: string): ScreenRule {
  return { id, state: "blocked", reason, region: "dialog", match, detail };
}

/** A rule for a usage limit that no dialog announces. */
export function limitRule(id: string, region: Region, match: RegExp, detail = "$1"): ScreenRule {
  return { id, state: "blocked", reason: "usage-limit", region, match, detail };
}

export const BLOCKED_TITLE = "title-blocked";

/** A rule for a title that says that a dialog is open. */
export function blockedTitle(match: RegExp, ...also: Condition[]): ScreenRule {
  return { id: BLOCKED_TITLE, state: "blocked", reason: "dialog", region: "title", match, also };
}

const WANTS = { command: "wants to run: $1", file: "wants to edit: $1", tool: "wants to use $1" };

/** A rule for a permission whose subject it can read. */
export function permissionRule(id: string, asks: Subject, match: RegExp, detail = WANTS[asks]): ScreenRule {
  return { ...dialogRule(id, "permission", match, detail), asks };
}

/**
 * A known id changes or disables that rule in its place. A new id goes ahead of the built-in rules,
 * and is ignored without a `state` and a `match`.
 */
export function withOverrides(spec: ScreenSpec, overrides: readonly RuleOverride[]): ScreenSpec {
  const named = spec.untested?.filter(({ id }) => overrides.some((override) => override.id === id)) ?? [];
  const builtIn = new Map([...spec.rules, ...named].map((rule) => [rule.id, rule]));
  const added = new Map<string, ScreenRule>();
  const disabled = new Set<string>();
  for (const { enabled, ...override } of overrides) {
    const { id, state, match } = override;
    const rules = builtIn.has(id) ? builtIn : added;
    const base = rules.get(id) ?? (state && match ? { id, state, match, region: "screen" as const } : undefined);
    if (!base) continue;
    const changes = Object.entries(override).filter(([, value]) => value !== undefined);
    rules.set(id, { ...base, ...Object.fromEntries(changes) });
    if (enabled === false) disabled.add(id);
    else if (enabled) disabled.delete(id);
  }
  return { ...spec, rules: [...added.values(), ...builtIn.values()].filter((rule) => !disabled.has(rule.id)) };
}
