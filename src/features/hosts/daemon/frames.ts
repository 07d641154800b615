// Checks what a host sends, so that one bad machine cannot break the view of the others.

import * as z from "zod/mini";
import { nullable, looseObject as object, optional } from "zod/mini";
import { MAX_AGENTS } from "../../../daemon/fleet/fleet.ts";
import { STATES } from "../../../model/state.ts";
import { parseJson } from "../../../model/values.ts";
import { checkShape } from "../../../protocol/check.ts";
import { describeIssue } from "../../../protocol/issues.ts";
import type { FromBridge } from "../model/bridge.ts";

const text = z.string();
const name = text.check(z.regex(/^[^\p{Cc}/]{1,512}$/u));
const time = z.iso.datetime();
const problem = object({ code: text, message: text });

const row = object({
  id: name,
  name,
  kind: text,
  state: z.catch(z.enum(STATES), "unknown"),
  reason: nullable(text),
  detail: nullable(text),
  since: time,
  created_at: time,
  turn: z.number(),
  cwd: text,
  workspace: text,
  tab: text,
  server: text,
  model: nullable(text),
  subagent_ids: z.array(text),
  dialog: nullable(
    object({
      id: text,
      // An older host sends only a summary.
      text: z.catch(text, ""),
      cut: z.catch(z.boolean(), true),
      choices: z.array(text),
      numbers: optional(z.array(z.number())),
    }),
  ),
  location: nullable(object({ workspace: text, tab: text, pane: text })),
});
const rows = z.array(row).check(z.maxLength(2 * MAX_AGENTS));

const FRAMES: Record<FromBridge["type"], z.ZodMiniType> = {
  "radar-bridge": object({
    revision: z.number(),
    version: text,
    user: z.catch(text, ""),
    hostname: z.catch(text, ""),
    home: z.catch(text, "/"),
    shares: z.catch(z.array(text), []),
  }),
  snapshot: object({ agents: rows }),
  changes: object({ changed: rows, removed: z.array(text) }),
  attention: object({ id: text }),
  sections: object({ sections: object({}) }),
  down: object({ problem }),
  reply: object({ channel: z.number(), id: text, result: optional(object({})), error: optional(problem) }),
  pong: object({}),
};

/** Null for a line that is no frame, or one of a later release. `line` is null if it was too long. */
export function decodeFrame(line: Buffer | null): FromBridge | { type: "malformed"; why: string } | null {
  if (line === null) return { type: "malformed", why: "a line of over 64 MiB" };
  const frame = parseJson(line.toString()) as { type?: unknown } | null;
  const type = frame?.type;
  if (typeof type !== "string" || !Object.hasOwn(FRAMES, type)) return null;
  const parsed = checkShape(FRAMES[type as FromBridge["type"]], frame);
  return parsed.success ? (parsed.data as FromBridge) : { type: "malformed", why: type + describeIssue(parsed.error) };
}
