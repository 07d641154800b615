// The bundled dashboard in a real terminal (a private tmux), before a stand-in daemon that the test scripts.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buildSync } from "esbuild";
import { expect, onTestFinished } from "vitest";
import type { Agent } from "../../src/protocol/views.ts";
import { resolvePaths } from "../../src/system/paths.ts";

const ENTRY = `import { runDashboard } from "./src/dashboard/run.ts";
require("node:fs").writeFileSync("pid", String(process.pid));
runDashboard({});`;

export interface Stage {
  root: string;
  /** Results by method. A method with none is never answered. */
  answers: Record<string, unknown>;
  requests: { method: string; params: unknown }[];
  tmux(...args: string[]): string;
  press(...keys: string[]): void;
  shows(text: string | RegExp): Promise<void>;
  push(push: object): void;
  dropConnections(): void;
}

export async function openStage(agents: Agent[]): Promise<Stage> {
  const root = mkdtempSync(join(tmpdir(), "radar-stage-"));
  const env = { PATH: process.env.PATH, HOME: root, XDG_RUNTIME_DIR: root, TMUX_TMPDIR: root, LANG: "C.UTF-8" };
  const tmux = (...args: string[]): string =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", ...args], { env, cwd: root, encoding: "utf8" });
  buildSync({
    stdin: { contents: ENTRY, resolveDir: join(import.meta.dirname, "../..") },
    outfile: join(root, "dashboard.cjs"),
    bundle: true,
    platform: "node",
  });

  const answers: Stage["answers"] = { "radar.hello": { pid: process.pid, supervised: true }, "radar.subscribe": {} };
  const requests: Stage["requests"] = [];
  const sockets: Socket[] = [];
  const push = (push: object): void => void sockets.at(-1)?.write(`${JSON.stringify({ id: "", push })}\n`);
  const daemon = createServer((socket) => {
    sockets.push(socket);
    const lines = createInterface(socket).on("error", () => {});
    lines.on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      requests.push({ method, params });
      if (method in answers) socket.write(`${JSON.stringify({ id, result: answers[method] })}\n`);
      if (method === "radar.subscribe") push({ type: "snapshot", revision: 1, agents, servers: [] });
    });
  });
  const socket = join(root, "daemon.sock");
  await new Promise<void>((resolve) => daemon.listen(socket, resolve));
  const { stateDir, daemonRecord } = resolvePaths(env);
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  writeFileSync(daemonRecord, JSON.stringify({ socket, pid: process.pid }));

  const shell = ["env", "HISTFILE=", "PS1=$ ", "bash", "--norc"];
  tmux("new-session", "-d", "-x", "80", "-y", "24", ...shell);
  onTestFinished(() => {
    tmux("kill-server");
    daemon.close();
    rmSync(root, { recursive: true, force: true });
  });
  const stage: Stage = {
    root,
    answers,
    requests,
    tmux,
    push,
    press: (...keys) => void tmux("send-keys", ...keys),
    shows: (text) => expect.poll(() => tmux("capture-pane", "-p")).toMatch(text),
    dropConnections: () => {
      for (const connection of sockets.splice(0)) connection.destroy();
    },
  };
  stage.press("node dashboard.cjs", "Enter");
  await stage.shows("radar · current");
  return stage;
}
