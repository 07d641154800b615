// How usage is put to the user.

import { type ContextFill, costWords, fillWords, tokenWords, type Usage } from "../../../model/usage.ts";
import { joined, listing, plural } from "../../../model/words.ts";

interface Figures {
  usage?: Usage | null;
  context?: ContextFill | null;
}

/** What a total lacks, and what its cost means. */
export function caveatsOf({ unpriced, unreadable, subscription }: Usage): string[] {
  return [
    unpriced && `No price for ${listing(unpriced)}: add one under [prices] in config.toml.`,
    unreadable && `Left out: ${plural(unreadable, "request")} with missing or impossible counts.`,
    subscription && "What a subscription paid for is shown at API rates.",
  ].filter((line) => typeof line === "string");
}

/** The lines of `agent get` and the Overview. */
export function usageFacts({ usage, context }: Figures): [label: string, value: string | null | undefined][] {
  const fill = context?.window
    ? `${fillWords(context)} · ${tokenWords(context.tokens)} of ${tokenWords(context.window)} tokens`
    : context && `${tokenWords(context.tokens)} tokens`;
  const tokens =
    usage &&
    joined(
      `${tokenWords(usage.input)} in`,
      `${tokenWords(usage.output)} out`,
      `${tokenWords(usage.cache_read)} cache read`,
      usage.cache_write > 0 && `${tokenWords(usage.cache_write)} cache write`,
      usage.unreadable && `${plural(usage.unreadable, "unreadable request")} left out`,
    );
  const cost =
    usage &&
    joined(
      costWords(usage) + (usage.subscription ? " at API rates" : ""),
      usage.unpriced && `no price for ${listing(usage.unpriced)}`,
    );
  return [
    ["context", fill],
    ["tokens", tokens],
    ["cost", cost],
  ];
}
