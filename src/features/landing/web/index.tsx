import type { WebFeature } from "../../../web/browser/state/features.ts";
import { lazy } from "../../../web/browser/ui/lazy.tsx";
import { isLanding, mayLand, rowWords } from "../model/shown.ts";

const LandAgent = lazy(async () => (await import("./land.tsx")).LandAgent);
const ShowProgress = lazy(async () => (await import("./progress.tsx")).ShowProgress);

export const LANDINGS: WebFeature = {
  summary: ({ landing }) => (landing ? rowWords(landing) : null),
  facts: ({ landing }) => [
    ["landing", landing && rowWords(landing)],
    ["pull request", landing?.url],
  ],
  Offers: ({ agent }) => (agent.landing ? <ShowProgress name={agent.landing.id} version={agent.landing} /> : null),
  AfterReview: ({ agent, isCurrent }) => (
    <>
      {agent.landing && isLanding(agent) && <ShowProgress name={agent.landing.id} version={agent.landing} />}
      {mayLand(agent) && <LandAgent agent={agent} isCurrent={isCurrent} />}
    </>
  ),
  Land: lazy(async () => (await import("./land.tsx")).LandWork),
};
