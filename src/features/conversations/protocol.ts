import type { Plan } from "../../model/conversation.ts";
import { HISTORY_METHODS } from "./history/protocol.ts";
import type { Hint } from "./model/hint.ts";

export const CONVERSATION_METHODS = {
  ...HISTORY_METHODS,
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof CONVERSATION_METHODS> {}
}

declare module "../../protocol/views.ts" {
  interface Agent {
    /** Each is null if unknown. The texts are one line of up to 200 characters. */
    title?: string | null;
    last_prompt?: string | null;
    /** What it has said since that prompt. Null if the turn then failed or was interrupted. */
    last_answer?: string | null;
    plan?: Plan | null;
    /** Only while it works, and may be stuck. */
    hint?: Hint;
  }
}
