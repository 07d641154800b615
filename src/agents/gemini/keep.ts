// A resumed Gemini takes its approval mode and its model from its flags, whatever was chosen in the session.
import { type FlagSpec, withoutFlags } from "../arguments.ts";
import type { Kept, Session } from "../kind.ts";

const MODES = [
  ["yolo", /^ *YOLO\b/m],
  ["auto_edit", /^ *(auto-)?accept(ing)? edits\b/m],
  ["plan", /^ *plan\b/m],
  ["default", /^ *\S+ to (accept edits|plan)\b/m],
] as const;

export const keeping =
  (flags: FlagSpec) =>
  ({ args, screen }: Session): Kept => {
    const [mode] = MODES.find(([, sign]) => sign.test(screen?.status.join("\n") ?? "")) ?? [];
    if (!mode) return { args, mode: null, refusal: "its screen does not show its approval mode" };
    const model = /\b(gemini-[\w.-]+)(?: |$)/m.exec(screen?.footer.join("\n") ?? "")?.[1];
    const others = withoutFlags(flags, args, `-y --yolo --approval-mode ${model ? "-m --model" : ""}`);
    return { args: [...others, "--approval-mode", mode, ...(model ? ["--model", model] : [])], mode };
  };
