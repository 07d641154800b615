// What a resumed Copilot CLI is allowed comes from its flags, whatever was chosen in the session.
import { type FlagSpec, hasFlag, withoutFlags } from "../arguments.ts";
import type { Chosen, Kept, Session } from "../kind.ts";
import { copilotScreen } from "./screen.ts";

const MODES = copilotScreen.modes ?? {};
const ALLOWING = "--allow-all --yolo --allow-all-tools --allow-all-paths --allow-all-urls --assisted-approval";
const WORKING_MODES = "--mode --plan --autopilot";

export const narrowing =
  (flags: FlagSpec) =>
  ({ args, modes }: Chosen): string[] | null =>
    modes.length > 1 && modes.at(-1) === "manual" && hasFlag(flags, args, ALLOWING)
      ? withoutFlags(flags, args, ALLOWING)
      : null;

export const keeping =
  (flags: FlagSpec) =>
  async ({ args, screen, model, records }: Session): Promise<Kept> => {
    const footer = screen?.footer.join("\n") ?? "";
    const [approval] = Object.entries(MODES).find(([, { match }]) => match.test(footer)) ?? [];
    const working = /\b(Interactive|Plan|Autopilot) ·/.exec(footer)?.[1]?.toLowerCase();
    if (!approval || !working) return { args, mode: null, refusal: "its screen does not show its modes" };
    const mode = `${working}, ${approval}`;
    for await (const _ of records(/^\{"type":"session\.schedule_created"/))
      return { args, mode, refusal: "it has scheduled a prompt for itself" };
    const allowing = { "allow-all": ["--allow-all"], assisted: ["--assisted-approval"] }[approval] ?? [];
    const others = withoutFlags(
      flags,
      args,
      `${WORKING_MODES} --allow-all --yolo --assisted-approval ${model ? "--model" : ""}`,
    );
    return { args: [...others, ...allowing, "--mode", working, ...(model ? ["--model", model] : [])], mode };
  };
