import * as z from "zod/mini";
import type { ErrorCode } from "../model/error-codes.ts";
import { RadarError } from "../model/errors.ts";
import { parseJson } from "../model/values.ts";
import { checkShape } from "./check.ts";
import { ENVELOPE_VERSION } from "./framing.ts";
import { describeIssue } from "./issues.ts";
import type { Declaration } from "./method.ts";

const short = z.string().check(z.maxLength(512));
/** Where the client sits. A bridge gives `asker`, which the daemon at its other end has worked out. */
const SENDER = z.object({
  token: z.optional(short),
  pid: z.optional(z.int().check(z.gte(1))),
  asker: z.optional(
    z.object({
      type: z.enum(["person", "agent", "radar", "program", "device"]),
      name: z.nullable(short),
      agent: z.nullable(short),
    }),
  ),
});
export type Sender = z.infer<typeof SENDER>;

export interface Decoded {
  id: string;
  method: string;
  params: object;
  from?: unknown;
}

/** What cannot be read says nothing, and refuses no request. */
export const senderOf = (from: unknown): Sender => checkShape(SENDER, from).data ?? {};

const IDENTIFIER = /^\P{Cc}{1,256}$/u;

/** `line` is null for one that was too long. A blank line is no request. */
export function decodeRequest(
  methods: Readonly<Record<string, Declaration>>,
  line: Buffer | null,
): Decoded | { id: string; error: RadarError } | null {
  const refuse = (id: string, code: ErrorCode, message: string): { id: string; error: RadarError } => ({
    id,
    error: new RadarError(code, message),
  });
  if (line === null) return refuse("", "bad_request", "The line is over 8 MiB.");
  if (line.length < 8 && line.toString().trim() === "") return null;
  const { version, id, method, params, from } = (parseJson(line.toString()) ?? {}) as Record<string, unknown>;
  if (typeof id !== "string" || !IDENTIFIER.test(id)) {
    return refuse(
      "",
      "bad_request",
      "A request is a JSON object whose id is 1 to 256 characters, none of them a control character.",
    );
  }
  if (version !== ENVELOPE_VERSION) return refuse(id, "bad_version", `This daemon speaks version ${ENVELOPE_VERSION}.`);
  if (typeof method !== "string") return refuse(id, "bad_request", "The request names no method.");
  const declared = Object.hasOwn(methods, method) ? methods[method] : undefined;
  if (!declared) return refuse(id, "unknown_method", `There is no method ${JSON.stringify(method.slice(0, 80))}.`);
  const parsed = checkShape(declared.params, params ?? {});
  if (!parsed.success) return refuse(id, "bad_params", `params${describeIssue(parsed.error).replace(/^(?! )/, ".")}`);
  return { id, method, params: parsed.data, from };
}
