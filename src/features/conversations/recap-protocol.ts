import * as z from "zod/mini";
import { flag } from "../../protocol/fields.ts";
import { read, returns } from "../../protocol/method.ts";
import type { Recap } from "./model/recap.ts";

export const RECAP_METHODS = {
  /** `since` is in epoch milliseconds. `local` leaves the other hosts out. */
  "radar.recap": read(
    { since: z.int().check(z.gte(0), z.lte(8.64e15)), local: flag },
    returns<{ recap: Recap }>({
      recap: { agents: { id: true, name: true, problems: "advice" }, backlog: { name: true } },
    }),
    { remote: "on-request" },
  ),
};

declare module "../../protocol/methods.ts" {
  interface Methods extends Readonly<typeof RECAP_METHODS> {}
}
