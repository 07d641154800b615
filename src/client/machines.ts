// The machines that a view gathers from, and the words for one that it lacks.
import type { Sections } from "../protocol/views.ts";

export interface Machine {
  host: string;
  /** False while it is out of touch, and nothing is to be asked of it. */
  reachable: boolean;
  older: boolean;
}

/** This one first. */
export function machinesIn({ hosts = [] }: Partial<Sections>): Machine[] {
  return [
    { host: "local", reachable: true, older: false },
    ...hosts.map(({ name, status, older = false }) => ({ host: name, reachable: status === "current", older })),
  ];
}

/** The parameter that sends a request there. */
export const onHost = (host: string): { host?: string } => (host === "local" ? {} : { host });

/** A folder or an id as this machine's daemon takes it. */
export const nameOn = (host: string, name: string): string => (host === "local" ? name : `${host}/${name}`);

/** The machine of a name, an id or an absolute path. */
export const hostOf = (name: string): string => /^([^/]+)\//.exec(name)?.[1] ?? "local";

export const outOfTouch = (host: string): string => `${host} is left out: it is out of touch.`;
export const leftOut = (host: string, error: string): string =>
  `${host} is left out: ${error.replace(`On ${host}: `, "")}`;

/** For what hosts send by themselves, such as `backlog`: each that may have more than is shown. */
export function gapsIn(sections: Partial<Sections>, what: string): string[] {
  return machinesIn(sections).flatMap(({ host, reachable, older }) => {
    if (!reachable) return `${host} is out of touch, so its ${what} may be missing or out of date.`;
    return older ? `${host} has an older Radar, so its ${what} may be missing.` : [];
  });
}
