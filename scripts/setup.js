// Makes a checkout ready to run: dependencies, the build and tmux. Each step is skipped when it is up to date.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fail, installDependencies, root } from "./dependencies.js";

const MANAGERS = [
  { name: "brew", steps: ["install tmux"], asUser: true },
  { name: "apt-get", steps: ["update -qq", "install -y -qq tmux"] },
  { name: "dnf", steps: ["install -y tmux"] },
  { name: "yum", steps: ["install -y tmux"] },
  { name: "pacman", steps: ["-S --noconfirm tmux"] },
  { name: "zypper", steps: ["--non-interactive install tmux"] },
  { name: "apk", steps: ["add tmux"] },
];

const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const has = (program) => spawnSync("/bin/sh", ["-c", 'command -v "$0"', program]).status === 0;
const run = (program, args) => spawnSync(program, args, { cwd: root, stdio: ["inherit", 2, 2] }).status === 0;

function build() {
  const files = ["src", "assets", "scripts"].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  const stale = [...files, "package-lock.json"].some((path) => changedAt(path) > changedAt("dist/radar.js"));
  if (stale && !run(process.execPath, ["scripts/build.js"])) fail("The build failed.");
}

async function agrees(question) {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const reply = await new Promise((resolve) =>
    lines.on("close", () => resolve("")).question(`${question} [y/N] `, resolve),
  );
  lines.close();
  return /^y/i.test(reply.trim());
}

async function installTmux() {
  const manager = MANAGERS.find(({ name }) => has(name));
  if (!manager) fail("tmux is missing, and no known package manager is here. Install tmux 3.2 or later.");
  const sudo = manager.asUser || process.getuid() === 0 ? "" : "sudo ";
  const commands = manager.steps.map((step) => `${sudo}${manager.name} ${step}`);
  const shown = commands.join(" && ");
  if (sudo && !(process.stdin.isTTY && (await agrees(`Radar needs tmux. Run "${shown}"?`))))
    fail(`tmux is missing. Install it with: ${shown}`);
  // Only the last step must succeed: a package index can fail in part and still serve.
  const results = commands.map((command) => command.split(" ")).map(([program, ...args]) => run(program, args));
  if (!results.at(-1)) fail(`tmux could not be installed. Try it yourself: ${shown}`);
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major * 100 + minor < 2019) fail(`Node ${process.versions.node} is too old. Install Node 20.19 or later.`);
if (changedAt("package-lock.json") > changedAt("node_modules/.package-lock.json") || !changedAt("node_modules/esbuild"))
  installDependencies();
build();
if (!has("tmux")) await installTmux();
