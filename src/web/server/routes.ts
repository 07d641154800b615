// The routes under /api/. A request comes here only once the gate has let it in.

import { homedir, hostname } from "node:os";
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { Hono } from "hono/tiny";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Daemon } from "../../client/daemon.ts";
import { RadarError } from "../../model/errors.ts";
import { MAX_PICTURE_BYTES, type Routes, type Session } from "../contract.ts";
import type { Caller, Gate } from "./gate.ts";
import { keepPicture } from "./pictures.ts";
import { refusalOf, statusOf } from "./refusals.ts";

/** Only pairing has no caller. */
type Admitted = { Bindings: { caller: Caller } };

interface Parts {
  daemon: Pick<Daemon, "call">;
  gate: Gate;
  pushKey: string;
  pictures: string;
}

const MAX_JSON_BYTES = 8 << 10;

const atMost = (maxSize: number, shown: string): MiddlewareHandler =>
  bodyLimit({
    maxSize,
    onError() {
      throw new RadarError("too_large", `That is over ${shown}. Send something smaller.`);
    },
  });

/** The daemon checks its fields. */
async function bodyOf<Path extends keyof Routes>({ req }: Context<Admitted, Path>): Promise<Routes[Path]["body"]> {
  const body = await req.json().catch(() => null);
  if (typeof body === "object" && body !== null) return body;
  throw new RadarError("bad_request", "The body must be a JSON object.");
}

export function createRoutes({ daemon, gate, pushKey, pictures }: Parts): Hono<Admitted> {
  const small = atMost(MAX_JSON_BYTES, "8 KiB");
  return new Hono<Admitted>()
    .post("/api/pair", small, async (c) => {
      const { code, name } = await bodyOf<"/api/pair">(c);
      return c.json(await daemon.call("radar.web.redeem", { code, name: name || "device" }));
    })
    .post("/api/session", small, (c) => {
      const { device, push_endpoint } = c.env.caller;
      const ticket = gate.ticketFor(c.env.caller);
      const machine = { machine: hostname(), home: homedir() };
      return c.json({ device, ...machine, push_key: pushKey, push_endpoint, ticket } satisfies Session);
    })
    .post("/api/unpair", small, async (c) => {
      await daemon.call("radar.web.unpair", { token: c.env.caller.token });
      return c.json({});
    })
    .post("/api/push", small, async (c) => {
      const { subscription } = await bodyOf<"/api/push">(c);
      const origin = c.req.header("origin") ?? "";
      return c.json(await daemon.call("radar.web.subscribe", { token: c.env.caller.token, origin, subscription }));
    })
    .post("/api/picture", atMost(MAX_PICTURE_BYTES, `${MAX_PICTURE_BYTES >> 20} MiB`), async (c) => {
      const { device, token } = c.env.caller;
      if (device.read_only) throw new RadarError("forbidden", "This device is read-only.");
      const bytes = Buffer.from(await c.req.arrayBuffer());
      // It may have been revoked while it was sending.
      await daemon.call("radar.web.identify", { token });
      return c.json({ path: keepPicture(pictures, bytes) });
    })
    .notFound(() => {
      throw new RadarError("not_found", "There is nothing at this address.");
    })
    .onError((error, c) => c.json(refusalOf(error), statusOf(error) as ContentfulStatusCode));
}
