import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function fail(message) {
  console.error(`radar: ${message}`);
  process.exit(1);
}

/** Its output goes to standard error, so that `npm start -s -- ls --json` prints only JSON. */
export function installDependencies() {
  const flags = [
    "--include=dev",
    "--ignore-scripts",
    "--global=false",
    "--dry-run=false",
    "--no-audit",
    "--no-fund",
    "--prefix",
    root,
  ];
  const { status } = spawnSync("npm", ["ci", ...flags], { cwd: root, stdio: ["ignore", 2, 2] });
  if (status !== 0)
    fail('The dependencies could not be installed. Mend what npm says above, or run "npm ci" yourself.');
}
