import { codeOf, messageOf } from "../../model/errors.ts";
import type { Refusal } from "../contract.ts";

declare module "../../model/error-codes.ts" {
  interface ErrorCodes {
    web: "bad_host" | "bad_origin" | "bad_picture" | "port_unavailable" | "too_fast";
  }
}

const STATUS: Readonly<Record<string, number>> = {
  bad_request: 400,
  bad_params: 400,
  bad_subscription: 400,
  not_paired: 401,
  bad_code: 403,
  bad_origin: 403,
  forbidden: 403,
  not_found: 404,
  too_many_devices: 409,
  too_large: 413,
  bad_picture: 415,
  bad_host: 421,
  too_fast: 429,
};

/** Any other failure is the daemon's or the disk's, and may pass. */
export const statusOf = (error: unknown): number => STATUS[codeOf(error) ?? ""] ?? 503;

export const refusalOf = (error: unknown): Refusal => ({
  error: { code: codeOf(error) ?? "internal", message: messageOf(error) },
});
