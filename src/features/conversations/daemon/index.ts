// What agents were asked and what they answered, from their own transcripts.

import type { Feature } from "../../../daemon/feature.ts";
import type { FeatureFactory, Services } from "../../../daemon/services.ts";
import { CONVERSATIONS } from "../api.ts";
import { createContinuing } from "./continue/index.ts";
import { createHistory } from "./history.ts";
import { followConversations } from "./live.ts";
import { createReading } from "./reading/index.ts";
import { createRecap } from "./recap/index.ts";

function createLive(services: Services): Feature {
  const { service, feature } = followConversations(services);
  services.provide(CONVERSATIONS, service);
  return feature;
}

/** The first provides the service that the others use. */
export const CONVERSATION_FEATURES: readonly FeatureFactory[] = [
  createLive,
  createReading,
  createRecap,
  createHistory,
  createContinuing,
];
