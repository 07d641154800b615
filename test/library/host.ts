import { createRequire } from "node:module";
import { onTestFinished } from "vitest";
import { startFleet } from "../support/fleet.ts";

/** The built library, found by the package's name. */
export const library = createRequire(import.meta.url)("agent-radar");

/** Moves this process into a new installation. It never moves back, so nothing late can reach the user's own. */
export function enterFleet() {
  const fleet = startFleet();
  for (const name of Object.keys(process.env)) if (!name.startsWith("VITEST")) delete process.env[name];
  Object.assign(process.env, fleet.env);
  return fleet;
}

export async function connected() {
  const fleet = enterFleet();
  const radar = await library.connect();
  onTestFinished(() => radar.close());
  return { fleet, radar };
}
