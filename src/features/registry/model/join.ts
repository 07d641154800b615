// A registration joins a pane by its location and its exact birth identity, and by nothing else.
import { type Birth, sameBirth } from "../../../model/process.ts";
import type { Claim, ClaimedLocation, Registration } from "./types.ts";

export interface JoinablePane {
  location: Required<ClaimedLocation>;
  /** Every workspace that its tab is linked into. */
  workspaces: readonly string[];
  /** The processes that hold its terminal. */
  holders: readonly Birth[];
}

/** A claim's boot id where the system has none. Its start is then in seconds since 1970. */
export const NO_BOOT_ID = "none";

export function birthOf({ boot_id, pid, start_ticks }: Claim): Birth {
  return { bootId: boot_id === NO_BOOT_ID ? "" : boot_id, pid, startTicks: start_ticks };
}

function problemOf(
  { location, process }: Pick<Registration, "location" | "process">,
  pane: JoinablePane,
): string | null {
  const { backend, instance, tab, pane: id } = pane.location;
  const here =
    location?.backend === backend &&
    location.pane === id &&
    (location.instance ?? instance) === instance &&
    (location.tab ?? tab) === tab &&
    (location.workspace === undefined || pane.workspaces.includes(location.workspace));
  if (!here) return "its pane is not where it reported";
  if (!process) return "it claimed no process";
  return pane.holders.some((holder) => sameBirth(holder, birthOf(process)))
    ? null
    : "the process that it claimed does not hold its pane";
}

/** For each registration that names this pane, why it is unresolved; null for the one, if any, that joins. */
export function judgeJoins(
  registrations: readonly Pick<Registration, "location" | "process">[],
  pane: JoinablePane,
): (string | null)[] {
  const problems = registrations.map((registration) => problemOf(registration, pane));
  const contested = problems.filter((problem) => problem === null).length > 1;
  return problems.map((problem) => problem ?? (contested ? "another registration claims the same pane" : null));
}
