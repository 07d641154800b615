// A resumed OpenCode takes the agent and the model of its last turn, and approves by itself only as its flag says.
import { narrowedTo } from "../../model/modes.ts";
import { type FlagSpec, withoutFlags } from "../arguments.ts";
import type { Chosen, Kept, Session } from "../kind.ts";

/** The input box's last row, such as `Plan auto · gpt-5 OpenAI`. */
const CHOSEN = /^ *┃ {2}(\S.*?)( auto)? · (\S.*?)(?: {3}|$)/;
const LAST_TURN = /▣ +(.+?) · (.+?)(?: · | {3}|$)/;

export const keeping =
  (flags: FlagSpec) =>
  ({ args, lines }: Session): Kept => {
    const last = (row: RegExp): string[] => row.exec(lines.findLast((line) => row.test(line)) ?? "") ?? [];
    const [, agent, auto, model = ""] = last(CHOSEN);
    if (!agent) return { args, mode: null, refusal: "its screen does not show which of its agents is chosen" };
    const [, usedAgent, usedModel] = last(LAST_TURN);
    // As it wakes, it shows an input box before it has opened its conversation.
    if (!usedAgent) return { args, mode: null, refusal: "its screen does not show its last turn" };
    const isUnused = usedAgent !== agent || !`${model} `.startsWith(`${usedModel} `);
    return {
      args: [...withoutFlags(flags, args, "--auto"), ...(auto ? ["--auto"] : [])],
      mode: `${agent}${auto ?? ""}, ${model.split(" · ")[0]}`,
      refusal: isUnused
        ? "its agent or model was switched after its last turn, and a resume would undo that"
        : undefined,
    };
  };

export const narrowing =
  (flags: FlagSpec) =>
  ({ args, modes }: Chosen): string[] | null =>
    narrowedTo(["asking", "auto"], modes, "auto") ? withoutFlags(flags, args, "--auto") : null;
