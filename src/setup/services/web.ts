// The service that keeps `radar web` running, beside the daemon's.

import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findDaemon } from "../../client/connect.ts";
import { peekJson, writeAtomically } from "../../system/files.ts";
import { resolvePaths } from "../../system/paths.ts";
import { isMacos } from "../../system/processes/platform.ts";
import { launchdDomain, launchdFile, unitFolder } from "../../system/service-manager.ts";
import type { Layout } from "./status.ts";
import { WEB_LABEL, WEB_UNIT } from "./units.ts";

const START_MS = 5000;

export const WEB_TARGET = `${launchdDomain()}/${WEB_LABEL}`;

export function webLayout(): { file: string } & Pick<Layout, "links"> {
  if (isMacos()) return { file: join(dirname(launchdFile()), `${WEB_LABEL}.plist`), links: [] };
  const folder = unitFolder(resolvePaths());
  return { file: join(folder, WEB_UNIT), links: [join(folder, "default.target.wants", WEB_UNIT)] };
}

const flagsFile = (): string => join(resolvePaths().stateDir, "web-service.json");

/** An install without `--web` writes the service again with the flags that it had. */
export function keptFlags(): string[] | undefined {
  const flags = peekJson(flagsFile());
  return Array.isArray(flags) ? flags.map(String) : undefined;
}

export function keepFlags(flags: readonly string[] | undefined): void {
  if (flags) writeAtomically(flagsFile(), JSON.stringify(flags));
  else rmSync(flagsFile(), { force: true });
}

/** The address that `radar web` serves, or null. It starts no daemon. */
export async function servedAt(): Promise<string | null> {
  const client = (await findDaemon())?.client;
  const listed = await client?.call("radar.device.list", {}).catch(() => null);
  client?.close();
  return listed?.url ?? null;
}

export async function untilServed(): Promise<void> {
  for (const deadline = performance.now() + START_MS; performance.now() < deadline && !(await servedAt()); )
    await sleep(100);
}
