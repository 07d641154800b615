// Hands the daemon to systemd or launchd, and takes it back. No agent is touched either way.

import { existsSync, lstatSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, findDaemon } from "../../client/connect.ts";
import { daemonCommand } from "../../client/start-daemon.ts";
import { chosenBackend } from "../../config/backend.ts";
import { codeOf, messageOf, RadarError } from "../../model/errors.ts";
import { findTmux } from "../../mux/tmux/install.ts";
import { distFile } from "../../system/build.ts";
import { ensurePrivateFolder, readText, writeAtomically } from "../../system/files.ts";
import { resolvePaths } from "../../system/paths.ts";
import {
  askManager,
  DAEMON_UNIT,
  launchdDomain,
  launchdFile,
  launchdTarget,
  SOCKET_UNIT,
  systemctl,
} from "../../system/service-manager.ts";
import { type Layout, serviceLayout, startsAtLogin } from "./status.ts";
import { launchdAgent, MARK, type ServiceFacts, systemdUnits, WEB_UNIT } from "./units.ts";
import { keepFlags, keptFlags, servedAt, untilServed, WEB_TARGET, webLayout } from "./web.ts";

export interface Service {
  manager: "systemd" | "launchd";
  installed: boolean;
  /** It starts at login. */
  enabled: boolean;
  active: boolean;
  /** Null if `radar web` is no part of it. `url` is null while nothing serves the client. */
  web: { url: string | null } | null;
  files: string[];
  notes: string[];
}

/** They say which installation this is, and where its programs are. */
const KEPT_VARIABLES =
  /^(PATH|LANG|TZ|TMUX_TMPDIR|XDG_(CONFIG|STATE|DATA)_HOME|RADAR_(TMUX_SERVER|CONTROL_BACKEND)|HERDR_(SOCKET_PATH|SESSION))$/;

const AGENT = launchdTarget();
/** launchd gives a job 20 s to end before it kills it. */
const UNLOAD_MS = 25_000;
const STILL_LOADED = /Input\/output error|in progress|already (loaded|bootstrapped)/i;

const works = (attempt: Promise<void>): Promise<boolean> =>
  attempt.then(
    () => true,
    () => false,
  );

const isThere = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
const isOurs = (path: string): boolean => !!readText(path)?.includes(MARK);

/** Homebrew deletes the folder of each version at an upgrade, and keeps a link to the current one. */
export function versionlessPath(program: string): string {
  const linked = program.replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/");
  return existsSync(linked) ? linked : program;
}

function facts(webFlags?: string[]): ServiceFacts {
  const { configFile, daemonLog } = resolvePaths();
  const kept = Object.entries(process.env).filter(([name, value]) => value && KEPT_VARIABLES.test(name));
  const env = { ...Object.fromEntries(kept), ...(process.env.RADAR_CONFIG && { RADAR_CONFIG: configFile }) };
  return {
    daemon: daemonCommand().map(versionlessPath),
    web: webFlags && [
      ...[process.execPath, distFile("radar.js")].map(versionlessPath),
      "web",
      "--no-pair",
      ...webFlags,
    ],
    tmux: chosenBackend() === "tmux" ? findTmux().path : "tmux",
    env: env as Record<string, string>,
    log: daemonLog,
  };
}

export async function serviceStatus(): Promise<Service> {
  const { manager, files: all } = serviceLayout();
  const files = [...all, webLayout().file].filter(isThere);
  const installed = all.every(isThere);
  const web = isThere(webLayout().file) ? { url: await servedAt() } : null;
  const asked = (): Promise<void> =>
    manager === "systemd" ? systemctl("is-active", "--quiet", SOCKET_UNIT) : askManager("launchctl", "print", AGENT);
  const lingers = manager !== "systemd" || existsSync(`/var/lib/systemd/linger/${userInfo().username}`);
  const moved = files.some((file) => isOurs(file) && readText(file)?.includes("radar.js")) && !mentionsThisBuild(files);
  const notes = [
    installed && !lingers && 'It runs only while you are logged in. "loginctl enable-linger" keeps it up from boot.',
    moved && 'It runs another Node or another copy of Radar. "radar service install" points it at this one.',
    files.some((file) => !isOurs(file)) && "Its files were not written by Radar, which leaves them alone.",
    web?.url === null &&
      `The web client is not being served. ${manager === "systemd" ? '"journalctl --user -u radar-web"' : resolvePaths().daemonLog} says why.`,
  ].filter((note) => note !== false);
  return {
    manager,
    installed,
    enabled: startsAtLogin(),
    active: installed && (await works(asked())),
    web,
    files,
    notes,
  };
}

function mentionsThisBuild(files: readonly string[]): boolean {
  const now = { ...facts(), env: {} };
  const text = serviceLayout().manager === "systemd" ? systemdUnits(now)[DAEMON_UNIT] : launchdAgent(now);
  const line = /^.*radar\.js.*$/m.exec(text ?? "")?.[0] ?? "";
  return files.some((file) => readText(file)?.includes(line));
}

async function stopDaemon(): Promise<boolean> {
  const running = await findDaemon();
  await running?.client.call("radar.daemon.stop", { replace: true }).catch(() => {});
  await running?.client.closed;
  return running !== null;
}

/** `bootout` returns while the job is still going, and until it has gone its label cannot be loaded again. */
async function bootstrap(file = launchdFile()): Promise<void> {
  for (const deadline = performance.now() + UNLOAD_MS; ; ) {
    try {
      return await askManager("launchctl", "bootstrap", launchdDomain(), file);
    } catch (error) {
      if (!STILL_LOADED.test(messageOf(error)) || performance.now() > deadline) throw error;
    }
    await sleep(250);
    // Any command can have started one meanwhile, which would keep launchd's out.
    if (file === launchdFile()) await stopDaemon();
  }
}

function layoutWith(web: boolean): Layout {
  const [layout, added] = [serviceLayout(), webLayout()];
  return web ? { ...layout, files: [...layout.files, added.file], links: [...layout.links, ...added.links] } : layout;
}

function writeFiles(webFlags: string[] | undefined): void {
  const { manager, files, links } = layoutWith(!!webFlags);
  const foreign = files.find((file) => isThere(file) && !isOurs(file));
  if (foreign) {
    throw new RadarError(
      "foreign_service",
      `${foreign} was not written by Radar, so nothing was changed. If Home Manager made it, the service is set up already.`,
    );
  }
  const known = facts(webFlags);
  const texts = manager === "systemd" ? systemdUnits(known) : {};
  try {
    for (const path of [...files, ...links]) mkdirSync(dirname(path), { recursive: true });
    const agent = (file: string): string => launchdAgent(known, file === launchdFile() ? undefined : known.web);
    for (const file of files) writeAtomically(file, texts[basename(file)] ?? agent(file), 0o644);
    for (const link of links.filter((path) => !isThere(path))) symlinkSync(`../${basename(link)}`, link);
  } catch (error) {
    throw new RadarError("unwritable_file", `Cannot write in ${dirname(files[0] ?? "")} (${codeOf(error)}).`);
  }
}

const stopWeb = (): Promise<boolean> =>
  works(
    serviceLayout().manager === "systemd"
      ? systemctl("stop", WEB_UNIT)
      : askManager("launchctl", "bootout", WEB_TARGET),
  );

/** The files stay even if the manager cannot be reached, as over some SSH logins: it reads them at the next login. */
export async function installService(webFlags = isOurs(webLayout().file) ? keptFlags() : undefined): Promise<Service> {
  const { manager } = serviceLayout();
  ensurePrivateFolder(resolvePaths().stateDir);
  writeFiles(webFlags);
  keepFlags(webFlags);
  let stopped = false;
  const failure = await (async () => {
    if (manager === "systemd") await systemctl("daemon-reload");
    else stopped = await works(askManager("launchctl", "bootout", AGENT));
    stopped = (await stopDaemon()) || stopped;
    if (manager === "systemd") await systemctl("start", SOCKET_UNIT, DAEMON_UNIT);
    else await bootstrap();
    if (!webFlags) return;
    await stopWeb();
    await (manager === "systemd" ? systemctl("start", WEB_UNIT) : bootstrap(webLayout().file));
    await untilServed();
  })().catch(messageOf);
  if (failure && stopped) (await connect()).client.close();
  const service = await serviceStatus();
  return failure ? { ...service, notes: [`It could not be started now. ${failure}`, ...service.notes] } : service;
}

/** With `keepDaemon`, a daemon that was running goes on as one that Radar started itself. */
export async function uninstallService(keepDaemon: boolean): Promise<Service & { removed: string[] }> {
  const hasWeb = isOurs(webLayout().file);
  const { manager, files, links } = layoutWith(hasWeb);
  const removed = files.filter(isOurs);
  if (removed.length === 0) return { ...(await serviceStatus()), removed };
  const running = await findDaemon();
  running?.client.close();
  if (hasWeb) await stopWeb();
  keepFlags(undefined);
  // Never the tmux server's unit, which holds the agents.
  await works(
    manager === "systemd" ? systemctl("stop", SOCKET_UNIT, DAEMON_UNIT) : askManager("launchctl", "bootout", AGENT),
  );
  for (const path of [...links, ...removed]) rmSync(path, { force: true });
  if (manager === "systemd") await works(systemctl("daemon-reload"));
  // launchd's may still be on its way out, and answer.
  else if (running?.daemon.supervised) await stopDaemon();
  if (running && keepDaemon) (await connect()).client.close();
  return { ...(await serviceStatus()), removed };
}
