// Where `radar web` listens, and the names by which it is reached.

import { RadarError } from "./errors.ts";

export const DEFAULT_PORT = 7433;

export interface WebOptions {
  port?: number | undefined;
  url?: string | undefined;
  pushService?: string[] | undefined;
}

/** Its addresses are origins. */
export interface Address {
  port: number;
  url: string | undefined;
  pushServices: string[];
}

function originOf(flag: string, given: string): string {
  const url = URL.canParse(given) ? new URL(given) : null;
  const isLocal = url?.protocol === "http:" && ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname);
  if (!url || (url.protocol !== "https:" && !isLocal)) {
    const message = `${flag} takes an https:// address, or http://localhost:PORT for a tunnel. Plain HTTP would show the network what is sent.`;
    throw new RadarError("usage", message);
  }
  if (url.href !== `${url.origin}/`)
    throw new RadarError("usage", `${flag} takes a name and a port, and no path. Give ${url.origin}`);
  return url.origin;
}

/** For a command with `--web`: the flags that give `radar web` these options, or undefined without it. */
export function webFlags({ web, ...options }: WebOptions & { web?: boolean | undefined }): string[] | undefined {
  const { port, url, pushServices } = checkAddress(options);
  const flags = [
    ...(options.port === undefined ? [] : ["--port", String(port)]),
    ...(url ? ["--url", url] : []),
    ...pushServices.flatMap((origin) => ["--push-service", origin]),
  ];
  if (!web && flags.length > 0) throw new RadarError("usage", `${flags[0]} goes with --web.`);
  return web ? flags : undefined;
}

export function checkAddress({ port = DEFAULT_PORT, url, pushService = [] }: WebOptions): Address {
  if (port > 65_535) throw new RadarError("usage", "--port takes a number up to 65535.");
  return {
    port,
    url: url === undefined ? undefined : originOf("--url", url),
    pushServices: pushService.map((given) => originOf("--push-service", given)),
  };
}
