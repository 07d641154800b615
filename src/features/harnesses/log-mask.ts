// Runs between a pane and its log: log-mask.js FILE. FILE lists what to mask, and its going says that this is ready.

import { readFileSync, readSync, rmSync, writeFileSync } from "node:fs";
import type { Secrets } from "../../model/censor.ts";
import { Mask } from "./model/secrets.ts";

const file = process.argv[2] ?? "";
// One character to a byte, so that a piece may end anywhere.
const asBytes = (text: string): string => Buffer.from(text).toString("latin1");
const secrets = JSON.parse(readFileSync(file, "utf8")) as Secrets;
const mask = new Mask(secrets.map(([name, value]) => [asBytes(name), asBytes(value)]));
rmSync(file);

const buffer = Buffer.alloc(1 << 16);
for (let length = readSync(0, buffer); length > 0; length = readSync(0, buffer))
  writeFileSync(1, mask.push(buffer.toString("latin1", 0, length)), "latin1");
writeFileSync(1, mask.end(), "latin1");
