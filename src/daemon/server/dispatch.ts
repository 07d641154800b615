// The one way from a call to its handler, for clients and for the daemon itself.

import { RadarError } from "../../model/errors.ts";
import { ACCESS } from "../../protocol/method.ts";
import type { Method } from "../../protocol/methods.ts";
import { type Call, type Feature, firstOf, type Handlers } from "../feature.ts";

export function dispatch(features: readonly Feature[], handlers: Partial<Handlers>, call: Call): unknown {
  const { method, params, declared, principal } = call;
  const handler = handlers[method as Method] as ((params: object, call: Call) => unknown) | undefined;
  if (!declared || !handler) throw new RadarError("unknown_method", `There is no method ${JSON.stringify(method)}.`);
  if (ACCESS.indexOf(declared.access) > ACCESS.indexOf(principal.access))
    throw new RadarError(
      "forbidden",
      `${method} takes "${declared.access}" access, and this client has "${principal.access}".`,
    );
  for (const feature of features) feature.checkCall?.(call);
  return firstOf(features, (feature) => feature.route?.(call)) ?? handler(params, call);
}
