// A whole installation of Radar in a temporary folder, with scripted agents in it.
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findDaemon } from "../../client/connect.ts";
import { Daemon } from "../../client/daemon.ts";
import { findTmux, socketOf } from "../../mux/tmux/install.ts";
import { distFile } from "../../system/build.ts";
import { basicEnvironment } from "../../system/environment.ts";
import { shellQuote } from "../../system/programs.ts";
import { CAST, PROJECTS } from "./stories.ts";

const SETTINGS = `[adopt]
enabled = false

[notify]
desktop = false

[prices]
scripted = { input = 5, output = 25, cache_read = 0.5 }
`;
const GIT_SETTINGS = "[user]\nname = Demo\nemail = demo@example.invalid\n[init]\ndefaultBranch = main\n";

/** Of the user's own variables, these stay. Any other could lead an agent or git to their real folders. */
const OF_THE_TERMINAL =
  /^(TERM\w*|TMUX(_PANE)?|COLOR\w+|(NO|FORCE)_COLOR|EDITOR|VISUAL|NODE_\w+|RADAR_(?!CONFIG|TMUX|CONTROL|SOCKET)\w+)$/;

// It acts when its standard input closes, so the demo is removed even if this process is killed.
// The daemon goes first, since a launch that is under way would make its folders again.
const CLEAN_UP = `[ "$(cat)" = stopped ] || "$4" "$5" daemon stop
"$1" -N -S "$2" kill-server
for try in 1 2 3 4 5 6 7 8 9 10; do sleep 0.1; rm -rf "$3"; sleep 0.05; [ -e "$3" ] || break; done`;

function prepareHome(home: string): Record<string, string> {
  const bin = join(home, "bin");
  const path = [bin, dirname(process.execPath), process.env.PATH].join(":");
  for (const folder of ["bin", ".config/radar"]) mkdirSync(join(home, folder), { recursive: true });
  symlinkSync(distFile("scripted-agent.js"), join(bin, "claude"));
  writeFileSync(join(home, ".config/radar/config.toml"), SETTINGS);
  writeFileSync(join(home, ".gitconfig"), GIT_SETTINGS);
  writeFileSync(join(home, ".profile"), `PATH=${shellQuote(path)}\n`);
  const kept = Object.entries(basicEnvironment(process.env)).filter(([name]) => !/^(XDG|RADAR)_/.test(name));
  return {
    ...Object.fromEntries(kept),
    HOME: home,
    XDG_RUNTIME_DIR: home,
    TMUX_TMPDIR: home,
    PATH: path,
    SHELL: "/bin/sh",
    GIT_CONFIG_NOSYSTEM: "1",
    SCRIPTED_DEMO: home,
    SCRIPTED_WITNESSES: "hooks,status,messages",
  };
}

/** False if git could not make it a repository. */
function makeProject(cwd: string, files: Record<string, string>): boolean {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const steps = [["init"], ["add", "--all"], ["commit", "-m", "Begin"]];
  return steps.every((args) => spawnSync("git", args, { cwd, stdio: "ignore" }).status === 0);
}

/** Points this process at the demo's installation while `show` runs, and removes all of it afterwards. */
export async function withDemoFleet(show: () => Promise<void>): Promise<void> {
  const tmux = findTmux();
  const base = process.env.TMPDIR && process.env.TMPDIR.length < 40 ? process.env.TMPDIR : "/tmp";
  const home = realpathSync(mkdtempSync(join(base, "radar-demo-")));
  const env = prepareHome(home);
  for (const name of Object.keys(process.env)) if (!OF_THE_TERMINAL.test(name)) delete process.env[name];
  Object.assign(process.env, env);
  const cleanUp = spawn(
    "/bin/sh",
    ["-c", CLEAN_UP, "sh", tmux.path, socketOf("radar"), home, process.execPath, distFile("radar.js")],
    {
      cwd: "/",
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    },
  );

  const hasGit = Object.entries(PROJECTS)
    .map(([name, files]) => makeProject(join(home, name), files))
    .every(Boolean);
  // What the user launches starts here.
  process.chdir(join(home, "shop"));

  const daemon = new Daemon();
  let over = false;
  const populate = async (): Promise<void> => {
    for (const { project, name, story } of CAST) {
      if (over) return;
      const launch = { kind: "claude", name, cwd: join(home, project), workspace: project, env, prompt: story?.prompt };
      const inWorktree =
        story && hasGit && (await daemon.call("radar.agent.launch", { ...launch, worktree: {} }).catch(() => null));
      // Git may be missing, or too old.
      if (!inWorktree && !over) await daemon.call("radar.agent.launch", launch);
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
    process.chdir("/");
    daemon.close();
    const running = await findDaemon();
    await running?.client.call("radar.daemon.stop", {}).catch(() => {});
    await running?.client.closed;
    cleanUp.stdin.end("stopped");
    await new Promise((resolve) => cleanUp.on("exit", resolve));
  }
}
