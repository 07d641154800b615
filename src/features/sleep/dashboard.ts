import type { DashboardFeature } from "../../dashboard/state.ts";

export const SLEEP: DashboardFeature = {
  stateLabel: (_state, { asleep }) =>
    asleep ? { mark: "☾", text: "asleep", ink: "subtle", replacesState: false } : null,
  overview: (_scene, { asleep }) => [["Asleep", asleep && "it has no process; a prompt or an attach wakes it"]],
};
