// Amounts of money, as people type and read them.
import { RadarError } from "./errors.ts";

export const MAX_DOLLARS = 1_000_000;
export const NOT_DOLLARS = "must be dollars above zero, such as 5, $5 or 0.50, and at most a million.";

/** A comma counts only between thousands: `5,50` could be five and a half, or a slip. */
const AMOUNT = /^(?:usd|us\$|\$)? ?((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+) ?(?:usd|\$)?$/i;

export function dollarsIn(given: unknown): number | null {
  const digits = typeof given === "string" ? AMOUNT.exec(given.trim().slice(0, 64))?.[1] : undefined;
  const usd = typeof given === "number" ? given : Number(digits?.replaceAll(",", ""));
  return usd > 0 && usd <= MAX_DOLLARS ? usd : null;
}

export function parseDollars(given: string): number {
  const usd = dollarsIn(given);
  if (usd !== null) return usd;
  const hint =
    /^(\.?0*)$/.test(given) && given !== "0" ? " A shell takes $5 for a variable, so quote it or leave the $ out." : "";
  throw new RadarError("usage", `The budget ${JSON.stringify(given.slice(0, 40))} ${NOT_DOLLARS}${hint}`);
}

/** With as many digits as it takes to show a small amount. */
export const amountOf = (usd: number): string =>
  `$${
    usd > 0 && usd < 0.1
      ? Number(usd.toPrecision(3))
          .toFixed(8)
          .replace(/0{1,6}$/, "")
      : usd.toFixed(2)
  }`;
