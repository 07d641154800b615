// The one user of the price package. Only a reader loads this, and only for a model that the ledger has not looked up.

import { calcPrice } from "@pydantic/genai-prices";
import { attempt } from "../../../model/values.ts";
import type { Listed } from "../model/prices.ts";

/** A model that runs on the user's own machine can have the name of one that is sold. */
const LOCAL = /ollama|lm-?studio|llama[.-]?cpp|vllm|local/i;

/** At its provider's prices if the package knows them, or else at its maker's. */
export function listedPrices(model: string, provider: string): Listed | null {
  if (LOCAL.test(provider)) return null;
  const find = (providerId?: string) => attempt(() => calcPrice({}, model, { providerId }));
  const prices = ((provider ? find(provider) : null) ?? find())?.model.prices;
  return prices ? (Array.isArray(prices) ? prices : [{ prices }]) : null;
}
