// Paired phones and browsers. Nothing of it is loaded until it is asked for.

import type { Feature } from "../../../daemon/feature.ts";
import type { Services } from "../../../daemon/services.ts";
import { DEVICE_METHODS } from "../protocol.ts";

type Handler = (params: object, call: unknown) => unknown;

export function createDevices(services: Services): Feature {
  let loaded: Promise<object> | undefined;
  const load = (): Promise<object> => (loaded ??= import("./methods.ts").then((one) => one.deviceMethods(services)));
  const handlerOf =
    (method: string): Handler =>
    async (params, call) =>
      ((await load()) as Record<string, Handler>)[method]?.(params, call);
  return { methods: Object.fromEntries(Object.keys(DEVICE_METHODS).map((method) => [method, handlerOf(method)])) };
}
