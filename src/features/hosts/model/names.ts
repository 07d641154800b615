// `host/name`: how one fleet tells apart the agents, panes and ids of several machines.
import { RadarError } from "../../../model/errors.ts";

export const LOCAL = "local";
export const MAX_HOSTS = 64;
const HOST_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,31}$/u;

export function checkHostName(given: string): string {
  const name = given.normalize("NFC");
  if (name.toLowerCase() === LOCAL)
    throw new RadarError("bad_name", `"${LOCAL}" is this machine. Choose another name.`);
  if (HOST_NAME.test(name)) return name;
  throw new RadarError(
    "bad_name",
    `${JSON.stringify(given.slice(0, 80))} cannot name a host. A name starts with a letter or digit, may also contain _ . -, and has a length of at most 32.`,
  );
}

export const qualified = (host: string, name: string): string => `${host}/${name}`;

/** Null unless it has the form `host/name`. */
export function splitHost(text: unknown): { host: string; name: string } | null {
  const [, host, name] = (typeof text === "string" && /^([^/]+)\/(.+)$/s.exec(text.normalize("NFC"))) || [];
  return host && name && HOST_NAME.test(host) ? { host, name } : null;
}

const ADVICE =
  /\b(radar (?:attach|start|stop|restart|land|logs(?: -f)?|(?:agent|worktree|harness|landing) [a-z-]+|(?:run|backlog) (?:get|diff|cancel|accept|forget|edit|retry|reject|remove|comment)) )(?=[\p{L}\p{N}])/gu;

/** A host's advice, such as `radar stop api`, would here act on this machine's `api`. */
export const qualifyAdvice = (host: string, text: string): string => text.replace(ADVICE, `$1${host}/`);
