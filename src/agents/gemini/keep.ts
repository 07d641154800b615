// A resumed Gemini takes its approval mode and its model from its flags, whatever was chosen in the session.
import { narrowedTo } from "../../model/modes.ts";
import { type FlagSpec, flagValue, hasFlag, withoutFlags } from "../arguments.ts";
import type { Chosen, Kept, Session } from "../kind.ts";
import { geminiScreen } from "./screen.ts";

const MODES = geminiScreen.modes ?? {};

export function inMode(flags: FlagSpec, args: readonly string[], mode: string): string[] {
  return [...withoutFlags(flags, args, "-y --yolo --approval-mode"), "--approval-mode", mode];
}

export const narrowing =
  (flags: FlagSpec, order = Object.keys(MODES)) =>
  ({ args, modes }: Chosen): string[] | null => {
    const given = hasFlag(flags, args, "-y --yolo") ? "yolo" : flagValue(flags, args, "--approval-mode");
    const mode = narrowedTo(order, modes, given);
    return mode ? inMode(flags, args, mode) : null;
  };

export const keeping =
  (flags: FlagSpec) =>
  ({ args, screen }: Session): Kept => {
    const [mode] = Object.entries(MODES).find(([, { match }]) => match.test(screen?.status.join("\n") ?? "")) ?? [];
    if (!mode) return { args, mode: null, refusal: "its screen does not show its approval mode" };
    const model = /\b(gemini-[\w.-]+)(?: |$)/m.exec(screen?.footer.join("\n") ?? "")?.[1];
    const others = model ? withoutFlags(flags, args, "-m --model") : args;
    return { args: [...inMode(flags, others, mode), ...(model ? ["--model", model] : [])], mode };
  };
