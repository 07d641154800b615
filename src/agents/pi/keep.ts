// Pi saves its model and thinking level in the conversation, and restores them unless a flag says otherwise.
import { type FlagSpec, flagValue, withoutFlags } from "../arguments.ts";
import type { Kept, Session } from "../kind.ts";

export const keeping =
  (flags: FlagSpec) =>
  ({ args, model }: Session): Kept => {
    const given = flagValue(flags, args, "--model");
    const isSwitched = !!model && given !== model && !given?.endsWith(`/${model}`);
    return {
      args: withoutFlags(flags, args, isSwitched ? "--thinking --model --provider" : "--thinking"),
      mode: model,
    };
  };
