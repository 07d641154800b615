// The tools for the backlog. What they add always waits for a person's review, and none of them lands anything.
import type { Principal } from "../../../../daemon/operations/operations.ts";
import type { Results } from "../../../../protocol/methods.ts";
import type { ItemStanding } from "../../protocol.ts";
import type { OrchestrationParts, Tools } from "../parts.ts";
import { page } from "./reading.ts";

const standing = ({ name, state, after, waits_for, reason }: Results["radar.backlog.get"]["item"]): ItemStanding => ({
  name,
  state,
  after,
  detail: reason ?? waits_for,
});

export function backlogTools({ services, callers }: OrchestrationParts): Tools<`backlog_${string}`> {
  return {
    "radar.tool.backlog_add": async ({ from, ...draft }, { id, principal: { access } }) => {
      const { record } = callers.admit(from, "write");
      // Whatever calls a tool is a model, even if Radar does not follow it.
      const principal: Principal = {
        access,
        who: () => ({ type: "agent", name: record?.name ?? null, agent: record?.id ?? null }),
      };
      const { item, notes } = await services.call(
        "radar.backlog.add",
        { ...draft, cwd: record?.cwd ?? from?.cwd },
        { id, principal },
      );
      return { ...standing(item), notes };
    },
    "radar.tool.backlog_list": async ({ from, offset }) => {
      const { record } = callers.admit(from, "read");
      const { items } = await services.call("radar.backlog.list", { cwd: record?.cwd ?? from?.cwd });
      const [shown, more] = page(items, offset);
      return { items: shown.map(standing), ...more };
    },
  };
}
