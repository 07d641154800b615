// A resumed Qwen Code takes its approval mode from its flags, whatever was chosen in the session. It keeps its model.
import type { FlagSpec } from "../arguments.ts";
import { inMode, narrowing as narrowingBy } from "../gemini/keep.ts";
import type { Kept, Session } from "../kind.ts";
import { qwenScreen } from "./screen.ts";

const MODES = qwenScreen.modes ?? {};

export const narrowing = (flags: FlagSpec) => narrowingBy(flags, Object.keys(MODES));

export const keeping =
  (flags: FlagSpec) =>
  async ({ args, screen, records }: Session): Promise<Kept> => {
    const [mode] = Object.entries(MODES).find(([, { match }]) => match.test(screen?.footer.join("\n") ?? "")) ?? [];
    if (!mode) return { args, mode: null, refusal: "its screen does not show its approval mode" };
    for await (const _ of records(/"functionCall":\{[^{]*"name":"(?:cron_create|loop_wakeup)"/))
      return { args, mode, refusal: "it has scheduled a prompt for itself" };
    return { args: inMode(flags, args, mode), mode };
  };
