// Pairing codes. Each works once and for a few minutes, and a handful of wrong guesses ends them all.

export const CODE_LIFE_MS = 5 * 60_000;
export const MAX_MISSES = 5;
export const CODE_LENGTH = 8;
const MAX_OPEN = 16;
/** Crockford's base 32, which has no two signs that look alike. */
const SIGNS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/** A code as it is shown, from one random byte for each sign. */
export const codeFrom = (random: Uint8Array): string =>
  Array.from(random, (byte) => SIGNS[byte % SIGNS.length])
    .join("")
    .replace(/^.{4}/, "$&-");

const normalise = (typed: string): string =>
  typed.toUpperCase().replace(/[\s-]/g, "").replace(/O/g, "0").replace(/[IL]/g, "1");

export class PairingCodes<Grant> {
  private open: { code: string; grant: Grant; expiresAt: number; misses: number }[] = [];

  add(code: string, grant: Grant, now: number): void {
    const added = { code: normalise(code), grant, expiresAt: now + CODE_LIFE_MS, misses: 0 };
    this.open = [...this.open, added].slice(-MAX_OPEN);
  }

  take(typed: string, now: number): Grant | undefined {
    const code = normalise(typed);
    // A clock that was set back lengthens no code's life.
    const live = this.open.filter(({ expiresAt }) => now < expiresAt && expiresAt - now <= CODE_LIFE_MS);
    const found = live.find((one) => one.code === code);
    this.open = live.filter((one) => (found ? one !== found : ++one.misses < MAX_MISSES));
    return found?.grant;
  }
}
