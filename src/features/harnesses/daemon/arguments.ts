// The command lines by which each kind runs with nobody at it.

import type { Kind } from "../../../agents/kind.ts";
import { kindNamed } from "../../../agents/kinds.ts";
import { type Declared, GENERIC, hasPrompt } from "../model/fields.ts";

export function kindOf({ harness = GENERIC }: Declared): Kind {
  return kindNamed(harness === GENERIC ? "sh" : harness);
}

/** Why this kind cannot run as declared, if it cannot. */
export function unrunnable(declared: Declared): string | null {
  return hasPrompt(declared) && !kindOf(declared).oneShot
    ? `prompt cannot be given to ${declared.harness}, because Radar does not know how it takes one. Put it in args.`
    : null;
}

function flagsFor(declared: Declared): { accept: string[]; flags: string[]; ignored: string[] } {
  const { auto_accept, model, max_turns, quiet } = declared;
  const oneShot = kindOf(declared).oneShot;
  const prompted = hasPrompt(declared);
  const ignored: string[] = [];
  const honour = (key: string, flags: string[] | false | undefined): string[] => {
    if (!flags) ignored.push(key);
    return flags || [];
  };
  const accept = auto_accept ? honour("auto_accept", oneShot?.accept) : [];
  const modelFlag = kindOf(declared).modelFlags?.[0] ?? (oneShot && !oneShot.noModel && "--model");
  const flags = model
    ? honour("model", !!modelFlag && (prompted || !oneShot?.modelNeedsPrompt) && [modelFlag, model])
    : [];
  if (prompted && max_turns)
    flags.push(...honour("max_turns", !!oneShot?.maxTurns && [oneShot.maxTurns, `${max_turns}`]));
  if (prompted && quiet === undefined) flags.push(...(oneShot?.quiet ?? []));
  else if (prompted) flags.push(...honour("quiet", quiet ? oneShot?.quiet : oneShot?.loud));
  return { accept, flags, ignored };
}

export function ignoredKeys(declared: Declared): string[] {
  return flagsFor(declared).ignored.map((key) => `${key} has no effect: ${declared.harness} has no flag for it.`);
}

export function argumentsFor(declared: Declared, workdir: string, prompt: string | null): string[] {
  const { accept, flags } = flagsFor(declared);
  const oneShot = kindOf(declared).oneShot;
  if (oneShot && prompt !== null) return oneShot.args(accept, flags, prompt);
  return [...accept, ...flags, ...(declared.args ?? []).map((word) => word.replaceAll("{workdir}", () => workdir))];
}
