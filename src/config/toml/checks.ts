// `[[check]]`, as a Target and a project's own file both write it.
import { optional, pipe, transform } from "zod/mini";
import type { Check } from "../../model/checks.ts";
import { duration, list, notAKey, text } from "./strict.ts";
import { wholeTable } from "./tables.ts";

const MAX_CHECKS = 32;
const MAX_NAME = 80;
const TIMEOUT_MS = 10 * 60_000;

const CHECK = pipe(
  wholeTable(
    {
      name: optional(text(MAX_NAME)),
      run: text(undefined, 'Add the command, such as run = "npm test".'),
      timeout: optional(duration),
    },
    notAKey,
  ),
  transform(
    ({ name, run, timeout }): Check => ({
      name: name ?? [...(run.split("\n", 1)[0] ?? "")].slice(0, MAX_NAME).join(""),
      run,
      timeoutMs: timeout ?? TIMEOUT_MS,
    }),
  ),
);

export const CHECKS = list(CHECK, MAX_CHECKS);
