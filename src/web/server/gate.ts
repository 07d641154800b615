// The one gate. Every request and every upgrade passes it before anything else looks at them.
// Loopback earns no trust: other users, other sites and every proxied request arrive from there.

import { randomBytes } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Daemon } from "../../client/daemon.ts";
import { codeOf, RadarError } from "../../model/errors.ts";
import { type Device, SOCKET_PATH, SOCKET_PROTOCOL } from "../contract.ts";
import { Rate } from "./rate.ts";

export interface Caller {
  token: string;
  device: Device;
  push_endpoint: string | null;
}

/** `files`: the client's own, which hold nothing of the user's. `pairing`: the one route that a stranger may use. */
export type Pass = { to: "files" } | { to: "pairing" } | { to: "api"; caller: Caller };

const TICKET_MS = 30_000;
const MAX_TICKETS_EACH = 16;

const notPaired = (): RadarError =>
  new RadarError("not_paired", 'This device is not paired. Get a code with "radar web pair".');

export class Gate {
  private readonly hosts: string[];
  private readonly strangers = new Rate(60, 5);
  /** By token. A device that has been let in has a rate of its own, which strangers cannot use up. */
  private readonly known = new Map<string, Rate>();
  private tickets: { ticket: string; caller: Caller; expiresAt: number }[] = [];

  constructor(
    private readonly origins: readonly string[],
    private readonly daemon: Pick<Daemon, "call">,
  ) {
    this.hosts = origins.map((origin) => new URL(origin).host);
  }

  async admit(request: IncomingMessage): Promise<Pass> {
    this.checkHost(request);
    if (request.method === "GET" || request.method === "HEAD") return { to: "files" };
    this.checkOrigin(request);
    if (request.method === "POST" && request.url === "/api/pair") {
      this.strangers.take();
      return { to: "pairing" };
    }
    const token = /^Bearer ([\w-]{43})$/.exec(request.headers.authorization ?? "")?.[1];
    return { to: "api", caller: await this.identify(token) };
  }

  async admitSocket(request: IncomingMessage): Promise<Caller> {
    this.checkHost(request);
    this.checkOrigin(request);
    const [protocol, ticket] = (request.headers["sec-websocket-protocol"] ?? "").split(/\s*,\s*/);
    const found = this.tickets.find((one) => one.ticket === ticket && performance.now() < one.expiresAt);
    this.tickets = this.tickets.filter((one) => one !== found);
    if (request.url !== SOCKET_PATH || protocol !== SOCKET_PROTOCOL) throw notPaired();
    return this.identify(found?.caller.token);
  }

  ticketFor(caller: Caller): string {
    const [ticket, now] = [randomBytes(32).toString("hex"), performance.now()];
    const oldest = this.tickets.filter((one) => one.caller.token === caller.token).at(-MAX_TICKETS_EACH);
    this.tickets = this.tickets.filter((one) => now < one.expiresAt && one !== oldest);
    this.tickets.push({ ticket, caller, expiresAt: now + TICKET_MS });
    return ticket;
  }

  /** The daemon is asked every time, so a revoked token stops working at once. */
  private async identify(token: string | undefined): Promise<Caller> {
    if (token === undefined) throw notPaired();
    (this.known.get(token) ?? this.strangers).take();
    try {
      const found = await this.daemon.call("radar.web.identify", { token });
      if (!this.known.has(token)) this.known.set(token, new Rate(120, 10));
      return { token, ...found };
    } catch (error) {
      if (codeOf(error) === "not_paired") this.known.delete(token);
      throw error;
    }
  }

  /** A hostile name can be made to resolve to loopback, and its pages then count as this origin. */
  private checkHost({ headers }: IncomingMessage): void {
    if (this.hosts.includes(headers.host?.toLowerCase() ?? "")) return;
    throw new RadarError("bad_host", 'Radar does not answer to this name. Give it to "radar web --url".');
  }

  private checkOrigin({ headers }: IncomingMessage): void {
    if (this.origins.includes(headers.origin ?? "")) return;
    throw new RadarError(
      "bad_origin",
      'Only Radar\'s own pages may ask this. Give their address to "radar web --url".',
    );
  }
}
