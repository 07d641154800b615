// Going from one attached agent to another.

/** What a key, or the wheel, asks for while an agent has the screen. */
export const INTENTS = ["back", "previous", "next", "next_urgent", "scrollback", "palette", "help", "wheel"] as const;
export type Intent = (typeof INTENTS)[number];
export type Hop = "previous" | "next" | "next_urgent";

export const isHop = (intent: string): intent is Hop => ["previous", "next", "next_urgent"].includes(intent);

/** The nearest one that `usable` allows, round the ends, and never `current` itself. */
export function hopFrom(
  order: readonly string[],
  current: string,
  hop: Hop,
  usable: (id: string) => boolean,
): string | null {
  const ring = hop === "previous" ? order.toReversed() : order;
  const at = ring.indexOf(current);
  return [...ring.slice(at + 1), ...ring.slice(0, Math.max(0, at))].find(usable) ?? null;
}

export const nowhereToHop = (hop: Hop): string =>
  hop === "next_urgent" ? "No other running agent needs you" : "No other agent is running";

/** A view that is left by a key says which by its exit status. */
const FIRST_STATUS = 10;

export const statusOfIntent = (intent: Intent): number => FIRST_STATUS + INTENTS.indexOf(intent);
export const intentOfStatus = (status: number | undefined): Intent => INTENTS[(status ?? 0) - FIRST_STATUS] ?? "back";
export const isLeftByKey = (status: number): boolean => INTENTS[status - FIRST_STATUS] !== undefined;
