// A scratch installation for one target. On request it has a daemon with a scripted agent, and `radar web` on loopback.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ScratchHome } from "../scripts/scratch-home.js";

const ROOT = join(import.meta.dirname, "..");
const MAX_MEGABYTES = 400;

export class Site extends ScratchHome {
  state = join(this.home, ".local/state/agent-radar");
  facts = { home: this.home, project: this.project };
  pids = {};
  webErrors = "";

  constructor() {
    super("fuzz");
  }

  async start(withWeb) {
    // A copy, so that a build meanwhile changes nothing.
    const dist = join(this.home, "radar/dist");
    cpSync(join(ROOT, "dist"), dist, { recursive: true });
    for (const name of ["node_modules", "package.json"]) symlinkSync(join(ROOT, name), join(dist, "..", name));
    const tmux = execFileSync("sh", ["-c", "command -v tmux"], { encoding: "utf8" }).trim();
    const radar = join(dist, "radar.js");
    this.furnish(join(this.home, ".config/radar"), { tmux, radar, claude: join(dist, "scripted-agent.js") });
    const options = { env: this.env, cwd: this.project };
    execFileSync(process.execPath, [radar, "launch", "claude", "--name", "a"], options);
    const { pid, socket } = JSON.parse(readFileSync(join(this.state, "daemon.json"), "utf8"));
    this.pids.daemon = pid;
    this.facts.socket = socket;
    if (!withWeb) return;
    const web = spawn(process.execPath, [radar, "web", "--port", "0", "--json"], options);
    this.pids.web = web.pid;
    web.stderr.on("data", (text) => (this.webErrors += text));
    this.facts.port = JSON.parse(await once(web.stdout, "data")).web.port;
  }

  /** What went wrong that no reply showed. */
  faults() {
    const faults = Object.entries(this.pids).flatMap(([name, pid]) => {
      const status = existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/status`, "utf8") : "";
      const megabytes = Math.round(Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024);
      if (Number.isNaN(megabytes)) return `the ${name} process has ended`;
      return megabytes > MAX_MEGABYTES ? `the ${name} process grew to ${megabytes} MB` : [];
    });
    const log = join(this.state, "daemon.log");
    const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n") : [];
    return [
      ...faults,
      ...lines.filter((line) => /\bat .*\.c?js:\d/.test(line)).map((line) => `the daemon logged: ${line}`),
      ...(this.webErrors ? [`radar web printed: ${this.webErrors.slice(0, 1000)}`] : []),
    ];
  }

  dispose() {
    for (const pid of Object.values(this.pids).reverse()) if (existsSync(`/proc/${pid}`)) process.kill(pid, "SIGKILL");
    if (existsSync(join(this.bin, "tmux"))) spawnSync("tmux", ["-L", "radar", "kill-server"], { env: this.env });
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}
