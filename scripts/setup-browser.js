// Gets Debian's Chromium for the tests, where that needs no password. `npm start` never runs this.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { findChromium } from "./chromium.js";

const INSTALL = "apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core";

if (!findChromium() && process.getuid() === 0 && existsSync("/usr/bin/apt-get")) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  // A package index can fail in part and still serve.
  spawnSync("/bin/sh", ["-c", `apt-get update -qq; ${INSTALL}`], { env, stdio: ["ignore", "ignore", 2] });
}
if (!findChromium()) console.error(`Chromium is missing, so the browser tests will skip. Install it: sudo ${INSTALL}`);
