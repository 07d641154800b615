// Pairing, revoking, and the rights of a connection that is a device's.

import { ECDH, randomBytes } from "node:crypto";
import type { Call, HandlersOf } from "../../../daemon/feature.ts";
import { tryToStore } from "../../../daemon/log.ts";
import type { Principal } from "../../../daemon/operations/operations.ts";
import type { Connection } from "../../../daemon/server/connection.ts";
import type { Services } from "../../../daemon/services.ts";
import { RadarError } from "../../../model/errors.ts";
import { attempt } from "../../../model/values.ts";
import type { Asker } from "../../../protocol/views.ts";
import { durably } from "../../../store/database.ts";
import { type Device, pairingPath, type Subscription } from "../../../web/contract.ts";
import { ANNOUNCER } from "../../attention/api.ts";
import { CODE_LENGTH, CODE_LIFE_MS, codeFrom, PairingCodes } from "../model/codes.ts";
import { isPushService } from "../model/push-services.ts";
import { refusalOf } from "../model/rights.ts";
import type { PairedDevice } from "../protocol.ts";
import { type DeviceRecord, type Devices, notPaired } from "./devices.ts";

const brief = ({ id, name, read_only }: DeviceRecord): Device => ({ id, name, read_only });

const AUTH_BYTES = 16;

function checkKeys({ keys }: Subscription): void {
  const isPoint = attempt(() => ECDH.convertKey(Buffer.from(keys.p256dh, "base64url"), "prime256v1"));
  if (isPoint && Buffer.from(keys.auth, "base64url").length >= AUTH_BYTES) return;
  throw new RadarError("bad_subscription", "The subscription's keys are not those of Web Push. Subscribe again.");
}

function principalOf({ id, name, read_only }: DeviceRecord, devices: Devices): Principal {
  return {
    access: read_only ? "read" : "act",
    who: () => ({ type: "device", name, agent: null }),
    admit(method, params) {
      if (!devices.stored.get(id)) throw notPaired();
      const why = refusalOf(read_only, method, params);
      if (why) throw new RadarError("forbidden", why);
    },
  };
}

export function deviceMethods(services: Services, devices: Devices): HandlersOf<"device" | "web"> {
  const { operations, clock, db } = services;
  const codes = new PairingCodes<{ readOnly: boolean; asker: Asker }>();
  /** Each with its device's id. */
  const connections = new Map<Connection, string>();

  const view = (record: DeviceRecord): PairedDevice => ({
    ...brief(record),
    paired_at: record.paired_at,
    last_seen_at: record.last_seen_at,
    connected: [...connections.values()].includes(record.id),
    push: record.push !== null,
  });

  const revoke = (call: Call, nameOrId: string): Promise<{ device: PairedDevice }> =>
    operations.run(call, { name: null, agentId: null }, async (target) => {
      const record = devices.find(nameOrId);
      target.name = record.name;
      durably(db, () => devices.stored.remove(record.id));
      for (const [connection, id] of connections) if (id === record.id) connection.close();
      return { device: { ...view(record), connected: false, push: false } };
    });

  function announce(device: Device, asker: Asker): void {
    const by = asker.type === "agent" ? ` The agent ${asker.name ?? "that ran it"} asked for its code.` : "";
    const body = `${device.name} can now ${device.read_only ? "read" : "control"} your agents.${by} If it is not yours: radar web revoke ${device.id}`;
    services.use(ANNOUNCER).notice({ title: "A new device was paired", body }, { type: "device_paired", device });
  }

  return {
    "radar.device.pair": ({ read_only = false }, { principal }) => {
      const server = devices.server();
      if (!server) throw new RadarError("web_not_running", 'There is nothing to pair with. Start "radar web" first.');
      devices.checkRoom();
      const code = codeFrom(randomBytes(CODE_LENGTH));
      codes.add(code, { readOnly: read_only, asker: principal.who() }, clock.now());
      const expires_at = new Date(clock.now() + CODE_LIFE_MS).toISOString();
      return { pairing: { url: server.url + pairingPath(code), code, expires_at } };
    },
    "radar.device.list": () => ({ devices: devices.stored.all().map(view), url: devices.server()?.url ?? null }),
    "radar.device.revoke": ({ device }, call) => revoke(call, device),

    "radar.web.serve": async ({ url, pid, push_services }) => {
      const fresh = devices.servers.get("server")?.vapid ?? (await import("./web-push.ts")).newVapidKeys();
      const running = devices.server();
      if (running && running.process.pid !== pid) {
        const message = `"radar web" is already running at ${running.url} (pid ${running.process.pid}). "radar web pair" pairs a device with it.`;
        throw new RadarError("already_running", message);
      }
      const process = devices.birthOf(pid);
      if (!process) throw new RadarError("not_found", `The daemon cannot see the process ${pid}.`);
      const vapid = devices.servers.get("server")?.vapid ?? fresh;
      devices.servers.putDurably("server", { url, process, push_services, vapid });
      return { push_key: vapid.publicKey };
    },
    "radar.web.redeem": async ({ code, name }, call) => {
      const grant = codes.take(code, clock.now());
      if (!grant)
        throw new RadarError("bad_code", 'That code is wrong, used or expired. Get a new one with "radar web pair".');
      // It stays out of the operation, whose reply is stored.
      const token = randomBytes(32).toString("base64url");
      const request = { ...call, params: { name }, principal: { ...call.principal, who: () => grant.asker } };
      const device = await operations.run(request, { name: null, agentId: null }, async (target) => {
        const record = devices.add(name, grant.readOnly, token);
        target.name = record.name;
        return brief(record);
      });
      announce(device, grant.asker);
      return { token, device };
    },
    "radar.web.identify": ({ token }) => {
      const record = devices.withToken(token);
      return { device: brief(record), push_endpoint: record.push?.subscription.endpoint ?? null };
    },
    "radar.web.assume": ({ token }, call) => {
      const record = devices.withToken(token);
      const connection = call.connection as Connection;
      const seen = (): void => devices.change(record.id, { last_seen_at: new Date().toISOString() });
      connection.principal = principalOf(record, devices);
      connections.set(connection, record.id);
      connection.closed.addEventListener("abort", () => {
        connections.delete(connection);
        tryToStore(seen);
      });
      tryToStore(seen);
      return {};
    },
    "radar.web.unpair": ({ token }, call) => {
      const record = devices.withToken(token);
      return revoke({ ...call, params: { device: record.id }, principal: principalOf(record, devices) }, record.id);
    },
    "radar.web.subscribe": ({ token, origin, subscription }) => {
      const { id } = devices.withToken(token);
      if (subscription) {
        if (!isPushService(subscription.endpoint, devices.server()?.push_services ?? [])) {
          const message =
            'This browser uses a push service that Radar does not know. "radar web --push-service" adds one.';
          throw new RadarError("bad_subscription", message);
        }
        checkKeys(subscription);
        // A browser that pairs again keeps its subscription, and would be told everything twice.
        for (const other of devices.stored.all())
          if (other.push?.subscription.endpoint === subscription.endpoint) devices.change(other.id, { push: null });
      }
      devices.change(id, { push: subscription && { subscription, origin } });
      return {};
    },
  };
}
