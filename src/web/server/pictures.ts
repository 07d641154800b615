// Pictures for prompts. They are kept for an agent to read, and never served.

import { randomBytes } from "node:crypto";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RadarError } from "../../model/errors.ts";
import { ensurePrivateFolder, listFolder } from "../../system/files.ts";

const KEPT_FOR_MS = 7 * 24 * 3600_000;
const MAX_KEPT_BYTES = 500 << 20;
const MAX_KEPT = 2000;

/** How each begins, in hexadecimal. */
const SIGNATURES = { png: /^89504e470d0a1a0a/, jpg: /^ffd8ff/, gif: /^474946383[79]61/, webp: /^52494646.{8}57454250/ };

/** Returns its path, of which the device chooses no part. */
export function keepPicture(folder: string, bytes: Buffer): string {
  const start = bytes.toString("hex", 0, 12);
  const [ending] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  if (!ending) throw new RadarError("bad_picture", "That is not a PNG, JPEG, GIF or WebP picture.");
  ensurePrivateFolder(folder);
  const sizes = listFolder(folder).flatMap((name) => {
    const { mtimeMs, size } = statSync(join(folder, name));
    if (Date.now() - mtimeMs < KEPT_FOR_MS) return size;
    rmSync(join(folder, name), { force: true });
    return [];
  });
  if (sizes.length >= MAX_KEPT || sizes.reduce((sum, size) => sum + size, bytes.length) > MAX_KEPT_BYTES)
    throw new RadarError("too_large", `There is no room for more pictures this week. Remove some from ${folder}.`);
  const path = join(folder, `${randomBytes(8).toString("hex")}.${ending}`);
  writeFileSync(path, bytes, { mode: 0o600, flag: "wx" });
  return path;
}
