// How the dashboard and the web client put a landing.
import { joined, plural } from "../../../model/words.ts";
import type { Agent } from "../../../protocol/views.ts";
import type { Landing, LandingState } from "./types.ts";

const STATES: Record<LandingState, string> = {
  queued: "queued to land",
  checking: "landing: checks run",
  merging: "landing: merging",
  returned: "landing: sent back",
  pull_request: "pull request",
  landed: "landed",
  failed: "not landed",
  cancelled: "landing cancelled",
};

export const landingWords = ({ state, reason }: Pick<Landing, "state" | "reason">): string =>
  joined(STATES[state], reason);

export const rowWords = (landing: NonNullable<Agent["landing"]>): string =>
  joined(landing.unsent_comments > 0 && `${plural(landing.unsent_comments, "comment")} to read`, landingWords(landing));

export const isLanding = ({ landing }: Agent): boolean => !!landing && landing.state !== "failed";

export const mayLand = (agent: Agent): boolean =>
  !!agent.git?.worktree &&
  !!agent.git.files &&
  !agent.git.merged &&
  !isLanding(agent) &&
  (agent.item?.state ?? "review") === "review";

/** What the landing queue calls its work. An item's goes by the item. */
export function landingName({ id, item, host }: Agent): string {
  if (!item) return id;
  return host === "local" || item.name.includes("/") ? item.name : `${host}/${item.name}`;
}

export function landingStory(into: string | null | undefined, pr: boolean): string {
  const branch = into ?? "its branch";
  return pr
    ? `Radar runs the checks, pushes the work and opens a pull request with gh. Failing CI goes back to its agent. Merging it is left to you.`
    : `Radar runs the checks on the merged result, and moves ${branch} only if they pass. A conflict or a failure goes back to its agent.`;
}

/** What `radar.land` has just answered. */
export function queuedWords({ name, state, reason, into }: Landing): string {
  if (state === "failed" || state === "cancelled") return `${name} did not land. ${reason ?? ""}`.trim();
  return state === "landed" ? `Landed ${name} on ${into}.` : `${name} is queued to land on ${into}.`;
}

export const UNTRUSTED = "Anyone may have written this. The agent gets it only if you send it.";
