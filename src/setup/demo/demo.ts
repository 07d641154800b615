// A whole installation of Radar in a temporary folder, with scripted agents in it.
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findDaemon } from "../../client/connect.ts";
import { Daemon } from "../../client/daemon.ts";
import { findTmux, socketOf } from "../../mux/tmux/install.ts";
import { distFile } from "../../system/build.ts";
import { basicEnvironment } from "../../system/environment.ts";
import { shellQuote } from "../../system/programs.ts";

const AGENTS = [
  { project: "shop", name: "fix-login", loop: "Release the login fix [shell npm publish]" },
  { project: "shop", name: "lint-sweep", loop: "Clear every lint warning [work 90000]" },
  { project: "shop", name: "api-docs", loop: "Document the orders API [work 3000]" },
  { project: "ledger", name: "pick-store", loop: "Set up storage for the ledger [ask]" },
  { project: "ledger", name: "flaky-test", loop: "Find why the import test is flaky [work 14000]" },
  { project: "ledger", name: "spare", loop: "" },
];

const SETTINGS = "[adopt]\nenabled = false\n\n[notify]\ndesktop = false\n";

// It acts when its standard input closes, so the demo is removed even if this process is killed.
// The daemon stops by itself once its store has gone.
const CLEAN_UP = `cat >/dev/null
"$1" -N -S "$2" kill-server
for try in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; rm -rf "$3"; sleep 0.05; [ -e "$3" ] || break; done`;

function prepareHome(home: string): Record<string, string> {
  const bin = join(home, "bin");
  const path = [bin, dirname(process.execPath), process.env.PATH].join(":");
  for (const folder of ["bin", ".config/radar", ...AGENTS.map(({ project }) => project)])
    mkdirSync(join(home, folder), { recursive: true });
  symlinkSync(distFile("scripted-agent.js"), join(bin, "claude"));
  writeFileSync(join(home, ".config/radar/config.toml"), SETTINGS);
  writeFileSync(join(home, ".profile"), `PATH=${shellQuote(path)}\n`);
  const kept = Object.entries(basicEnvironment(process.env)).filter(([name]) => !/^(XDG|RADAR)_/.test(name));
  return {
    ...Object.fromEntries(kept),
    HOME: home,
    XDG_RUNTIME_DIR: home,
    TMUX_TMPDIR: home,
    PATH: path,
    SHELL: "/bin/sh",
  };
}

/** Points this process at the demo's installation while `show` runs, and removes all of it afterwards. */
export async function withDemoFleet(show: () => Promise<void>): Promise<void> {
  const tmux = findTmux();
  const base = process.env.TMPDIR && process.env.TMPDIR.length < 40 ? process.env.TMPDIR : "/tmp";
  const home = mkdtempSync(join(base, "radar-demo-"));
  const env = prepareHome(home);
  for (const name of Object.keys(process.env))
    if (/^(XDG_|RADAR_(CONFIG|TMUX|CONTROL))/.test(name)) delete process.env[name];
  Object.assign(process.env, env);
  const cleanUp = spawn("/bin/sh", ["-c", CLEAN_UP, "sh", tmux.path, socketOf("radar"), home], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });

  const daemon = new Daemon();
  let over = false;
  const populate = async (): Promise<void> => {
    for (const { project, name, loop } of AGENTS) {
      if (!over)
        await daemon.call("radar.agent.launch", {
          kind: "claude",
          name,
          cwd: join(home, project),
          workspace: project,
          env: { ...env, SCRIPTED_LOOP: loop },
        });
    }
  };
  try {
    await daemon.client();
    const populating = populate().catch(() => {});
    await show().finally(() => {
      over = true;
      return populating;
    });
  } finally {
    daemon.close();
    const running = await findDaemon();
    await running?.client.call("radar.daemon.stop", {}).catch(() => {});
    await running?.client.closed;
    cleanUp.stdin.end();
    await new Promise((resolve) => cleanUp.on("exit", resolve));
  }
}
