import { randomUUID } from "node:crypto";
import { type FlagSpec, withoutFlags } from "../arguments.ts";
import type { Forking } from "../forking.ts";

export const piForking = (flags: FlagSpec): Forking => ({
  async copy({ source, args, run }) {
    const id = randomUUID();
    // This mode ends with its input. It keeps its arguments, as it will not start without a model that they may provide.
    await run([...args, "--fork", source.path, "--session-id", id, "--mode", "rpc"]);
    return id;
  },
  // These can be relative. The variables of its home say the same, in full.
  staying: (args) => withoutFlags(flags, args, "--session-dir --agent-dir"),
});
