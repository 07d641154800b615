import { createHash } from "node:crypto";

/** SHA-256 in hexadecimal, cut to `digits`. */
export const hash = (text: string, digits?: number): string =>
  createHash("sha256").update(text).digest("hex").slice(0, digits);
