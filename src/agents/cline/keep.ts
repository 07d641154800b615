// A resumed Cline takes its approvals, its mode and its model from its flags or its settings, which all Clines share.
import { narrowedTo } from "../../model/modes.ts";
import { type FlagSpec, flagValue, hasFlag, withoutFlags } from "../arguments.ts";
import type { Chosen, Kept, Session } from "../kind.ts";

const approving = (flags: FlagSpec, args: readonly string[], all: boolean): string[] => [
  ...withoutFlags(flags, args, `--auto-approve${all ? "" : " -y --yolo"}`),
  ...["--auto-approve", String(all)],
];

export const narrowing =
  (flags: FlagSpec) =>
  ({ args, modes }: Chosen): string[] | null => {
    const asks = flagValue(flags, args, "--auto-approve") === "false" && !hasFlag(flags, args, "-y --yolo");
    return narrowedTo(["ask", "auto-approve"], modes, asks ? "ask" : "auto-approve")
      ? approving(flags, args, false)
      : null;
  };

export const keeping =
  (flags: FlagSpec) =>
  ({ args, screen }: Session): Kept => {
    const footer = screen?.footer.join("\n") ?? "";
    const all = /Auto-approve all (en|dis)abled/.exec(footer)?.[1];
    if (!all) return { args, mode: null, refusal: "its footer does not show what it approves" };
    const mode = footer.includes("● Plan") ? "plan" : "act";
    // A model that was chosen in the session is in its settings.
    const isSwitched = !footer.includes(flagValue(flags, args, "-m --model") ?? "");
    const stale = `-p --plan -a --act${isSwitched ? " -m --model -P --provider" : ""}`;
    const others = approving(flags, withoutFlags(flags, args, stale), all === "en");
    return { args: [...others, `--${mode}`], mode: `${mode}, auto-approve ${all}abled` };
  };
