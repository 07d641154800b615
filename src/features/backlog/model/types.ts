// All that is stored of a backlog.

export const ITEM_STATES = ["queued", "running", "review", "landing", "landed", "failed", "cancelled"] as const;
export type ItemState = (typeof ITEM_STATES)[number];

/** Only a person's own words may land without a review. */
export type Source = "person" | "agent" | "issue";

/** That have not ended, in one repository. */
export const MAX_ITEMS = 5000;
export const MAX_AFTER = 64;
/** As for a Target's goal. */
export const MAX_TEXT = 16_384;
