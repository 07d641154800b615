// Each fault strikes, calls `hold`, and has been lifted when it returns. All are the installation's own.
import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync, readdirSync, renameSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readProc } from "../bench/rig/processes.js";
import { isAlive } from "./processes.js";
import { signal } from "./site.js";

const JUMPS_MS = [30_000, 3_600_000, 26 * 3_600_000];

async function kill(pids) {
  for (const pid of pids) signal(pid, "SIGKILL");
  while (pids.some(isAlive)) await sleep(5);
}

async function pause(pids, hold) {
  for (const pid of pids) signal(pid, "SIGSTOP");
  await hold();
  for (const pid of pids) signal(pid, "SIGCONT");
}

/** Takes every block of the state disk, and whatever is freed meanwhile; or every inode. */
async function whileFull({ site, hold, random }) {
  const folder = site.env.XDG_STATE_HOME;
  const filler = openSync(join(folder, "filler"), "w");
  const inodesToo = random.chance(0.3);
  const block = Buffer.alloc(1 << 20);
  let files = 0;
  const fill = () => {
    try {
      while (inodesToo) writeFileSync(join(folder, `filler-${files++}`), "");
    } catch {
      // None is left.
    }
    try {
      for (;;) writeSync(filler, block);
    } catch {
      // It is full.
    }
  };
  fill();
  const topUp = setInterval(fill, 10);
  await hold();
  clearInterval(topUp);
  closeSync(filler);
  for (const name of readdirSync(folder)) if (name.startsWith("filler")) rmSync(join(folder, name));
}

async function withoutDescriptors(pids, hold) {
  const limit = (pid, soft) => {
    const { status, stderr } = spawnSync("prlimit", ["--pid", `${pid}`, `--nofile=${soft}:`]);
    if (status !== 0 && isAlive(pid)) throw new Error(`prlimit failed: ${stderr}`);
  };
  const before = pids.map((pid) => /open files +(\d+)/.exec(readProc(`${pid}/limits`))?.[1]);
  for (const pid of pids) limit(pid, 3);
  await hold();
  for (const [index, pid] of pids.entries()) limit(pid, before[index]);
}

function jump(direction) {
  return async ({ site, hold, random }) => {
    site.setClock(site.clockOffset + direction * random.pick(JUMPS_MS));
    await hold();
  };
}

const anyAgent = ({ ledger, random }) => random.pick(ledger.lives.update());

export const FAULTS = {
  "kill daemon": async ({ site, ledger, hold }) => {
    const daemons = site.playing("daemon");
    for (const pid of daemons) ledger.dismissed.add(pid);
    await kill(daemons);
    await hold();
    void site.startDaemon();
  },
  "pause daemon": ({ site, hold }) => pause(site.playing("daemon"), hold),
  "kill tmux": async ({ site, ledger, hold }) => {
    const servers = site.playing("tmux");
    for (const pid of servers) ledger.dismissed.add(pid);
    await kill(servers);
    await hold();
  },
  "pause tmux": ({ site, hold }) => pause(site.playing("tmux"), hold),
  "kill control client": ({ site, hold }) => kill(site.playing("control client")).then(hold),
  "kill agent": async (scene) => {
    const life = anyAgent(scene);
    if (life) await kill([Object.assign(life, { excused: true }).pid]);
    await scene.hold();
  },
  "pause agent": (scene) => pause([anyAgent(scene)?.pid], scene.hold),
  "kill dashboard": async ({ site, hold }) => {
    await kill(site.playing("dashboard"));
    site.openDashboard();
    await hold();
  },
  "pause dashboard": ({ site, hold }) => pause(site.playing("dashboard"), hold),
  "delete daemon's socket": async ({ site, hold, random }) => {
    const whole = random.chance(0.3);
    // In one step, since the daemon fills the folder again as soon as it is emptied.
    const aside = join(site.home, "deleted");
    if (whole && existsSync(site.runtime)) renameSync(site.runtime, aside);
    rmSync(whole ? aside : join(site.runtime, "control.sock"), { recursive: true, force: true, maxRetries: 5 });
    site.hangUp();
    await hold();
  },
  "delete tmux's socket": ({ site, hold }) => {
    rmSync(site.tmuxSocket, { force: true });
    return hold();
  },
  "fill disk": whileFull,
  "exhaust descriptors": ({ site, hold }) => withoutDescriptors(site.playing("daemon"), hold),
  "clock forward": jump(1),
  "clock back": jump(-1),
};
