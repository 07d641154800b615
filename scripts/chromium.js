// The system's Chromium, for the browser tests and the benchmark.
import { existsSync } from "node:fs";
import { join } from "node:path";

export function findChromium() {
  const folders = (process.env.PATH ?? "").split(":");
  const places = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  return places.find(existsSync);
}

/** It can reach only loopback, so nothing that it does of its own accord leaves the machine. */
export async function launchChromium(home) {
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath: findChromium(),
    env: { HOME: home, PATH: "/usr/bin:/bin", LANG: "C.UTF-8" },
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1", "--no-proxy-server"],
  });
}
