// Looks at the machine, changes nothing, and starts no daemon.

import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Kind } from "../agents/kind.ts";
import { KINDS } from "../agents/kinds.ts";
import { type SettingInForce, settingsInForce } from "../agents/settings.ts";
import { ANY_DRIVEN } from "../agents/summary.ts";
import { ruleProblems } from "../agents/user-rules.ts";
import { isNewerThanTested, tooOld, versionOf } from "../agents/version.ts";
import { findDaemon } from "../client/connect.ts";
import { backendOf } from "../config/backend.ts";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { messageOf } from "../model/errors.ts";
import { HerdrInstance } from "../mux/herdr/connection.ts";
import { herdrSocket } from "../mux/herdr/socket.ts";
import { adoptedSockets, findTmux, ownServerName, probeSocket, socketOf } from "../mux/tmux/install.ts";
import type { Sections, Server, Snapshot } from "../protocol/views.ts";
import { currentBuild, isNewer } from "../system/build.ts";
import { checkPrivateFolder, socketFolder } from "../system/files.ts";
import { currentUid, type Paths, resolvePaths } from "../system/paths.ts";
import { isMacos } from "../system/processes/platform.ts";
import { findProgram } from "../system/programs.ts";
import { type Check, type Finding, ok, problem, warning } from "./findings.ts";
import { statusOf } from "./integrations.ts";

/** Radar's errors give the cause in their first sentence, and the way out after it. */
async function check(name: string, examine: () => Finding | Promise<Finding>): Promise<Check> {
  try {
    return { name, ...(await examine()) };
  } catch (error) {
    const [cause = "", ...way] = messageOf(error).split(/(?<=\.) (?=[A-Z])/);
    return { name, ...problem(cause, way.join(" ") || null) };
  }
}

function node(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  return major * 100 + minor >= 2019
    ? ok(process.version)
    : problem(`${process.version} is too old`, "Install Node 20.19 or later.");
}

function stateFolder({ stateDir }: Paths): Finding {
  const owner = statSync(stateDir, { throwIfNoEntry: false })?.uid ?? currentUid();
  return owner === currentUid()
    ? ok(stateDir)
    : problem(`${stateDir} belongs to another user`, "Point XDG_STATE_HOME at a folder of your own.");
}

async function daemon(onSnapshot: (snapshot: Snapshot) => void): Promise<Finding> {
  const running = await findDaemon();
  if (!running) return ok("not running; it starts when it is needed");
  onSnapshot(await running.client.call("radar.snapshot", {}));
  running.client.close();
  const { version, pid, supervised } = running.daemon;
  const restart = isMacos() ? "radar service install" : "systemctl --user restart radar-daemon";
  const way = supervised ? restart : "radar daemon start";
  return isNewer(currentBuild(), running.daemon)
    ? warning(`an older build (${version}) is running`, `Replace it with "${way}". No agent is disturbed.`)
    : ok(`version ${version}, pid ${pid}`);
}

async function server(socket: string, own: boolean, watched: readonly Server[]): Promise<Finding> {
  if (own) checkPrivateFolder(dirname(socket));
  const trouble = watched.find((known) => known.socket === socket && known.status === "unavailable")?.problem;
  const found = trouble ? Promise.reject(new Error(trouble)) : probeSocket(socket);
  const words = { listening: "running", stale: "not running (its socket is stale)", missing: "not running" };
  return found.then(
    (status) => ok(words[status]),
    (error) =>
      own ? Promise.reject(error) : warning(messageOf(error), "Fix it, or take it out of [adopt] in the settings."),
  );
}

function notifications({ notify }: Config): Finding {
  const [program] = notify.command;
  if (program && !findProgram(program, process.env.PATH))
    return problem(`${program} is not a program on PATH`, "Fix notify.command in the settings.");
  const notifier = isMacos() ? "osascript" : "notify-send";
  if (!notify.desktop) return ok("desktop notifications are off");
  return findProgram(notifier, process.env.PATH)
    ? ok(`through ${notifier}`)
    : warning(
        `${notifier} is not on PATH, so none reach the desktop`,
        "Install it (libnotify), or set notify.desktop = false.",
      );
}

async function multiplexer(config: Config, watched: readonly Server[]): Promise<Check> {
  let name = "backend";
  const found = await check(name, async () => {
    name = backendOf(config);
    if (name === "tmux") return ok(findTmux().version);
    const socket = watched.find((one) => one.own && one.name.startsWith("herdr"))?.socket ?? herdrSocket();
    return ok(`${(await new HerdrInstance(socket).ask("ping")).version} at ${socket}`);
  });
  return { ...found, name };
}

// What `radar doctor` says of one installed agent: its version, and its settings that bear on Radar.
const MAX_VALUE = 40;

async function programFinding(kind: Kind, program: string): Promise<Finding> {
  const { name, integration, tested } = kind;
  if (!tested) return ok(`${program}; read by its screen alone, with rules that were not tested on it`);
  const version = await versionOf(program, process.env);
  const old = tooOld(kind, version);
  if (old) return problem(old, `Update ${program}.`);
  const installed = integration && statusOf(name).installed;
  const offer =
    integration && !installed
      ? `For those started by hand, "radar integration install ${name}" adds ${integration.adds}.`
      : null;
  if (version === null)
    return warning(`${program} fails on --version`, `Run it yourself to see why. ${offer ?? ""}`.trim());
  const found = `${version || "version unknown"} at ${program}${installed ? ", with Radar's hooks installed" : ""}`;
  if (!isNewerThanTested(kind, version)) return ok(found, offer);
  const way =
    'If Radar misreads it, update Radar, or report it with the file from "radar agent explain NAME --save FILE".';
  return warning(`${found}; newer than ${tested}, the last that Radar was tested with`, `${way} ${offer ?? ""}`.trim());
}

function describe({ key, value, source, effect, fix }: SettingInForce): Finding {
  // A table or a long value may hold a command line, or a secret.
  const isPlain = typeof value !== "object" && String(value).length <= MAX_VALUE;
  const detail = `${isPlain ? `${key} = ${JSON.stringify(value)}` : key} in ${source}: ${effect}`;
  return fix ? warning(detail, fix) : ok(detail);
}

/** By this process's variables, and for a project in this directory. */
function settingFindings({ settings, input }: Kind): Finding[] {
  const [env, cwd] = [process.env, process.cwd()];
  const keymap = input?.keymap({ pid: 0, cwd, env, args: [] });
  const unbound = (what: string): Finding =>
    warning(
      `${keymap?.file} leaves no key that Radar can press to ${what}, so it refuses to`,
      "Bind that action to Enter, Esc, or a key with Ctrl or Alt.",
    );
  return [
    ...(settings ? settingsInForce(settings, env, cwd).map(describe) : []),
    ...(keymap?.submit.every(({ onlyAtWork }) => onlyAtWork) ? [unbound("send a prompt")] : []),
    ...(keymap?.interrupt.length === 0 ? [unbound("interrupt a turn")] : []),
  ];
}

/** `added` gives the checks of features. */
export async function examine(added: (live: Partial<Sections> | undefined) => Promise<Check[]>): Promise<Check[]> {
  const paths = resolvePaths();
  const { config, problems, broken } = loadConfig(paths.configFile);
  const faults = [...problems, ...ruleProblems(config.rules)];
  const fix = broken ? "Fix it. Until then the file is not used." : "Fix it. The other settings are in force.";
  const sound = existsSync(paths.configFile) ? paths.configFile : `the defaults, as there is no ${paths.configFile}`;
  const settings = faults.length > 0 ? faults.map((fault) => problem(fault, fix)) : [ok(sound)];
  let watched: Server[] = [];
  let sections: Partial<Sections> | undefined;
  const daemonCheck = await check("daemon", () =>
    daemon((snapshot) => {
      ({ servers: watched, sections } = snapshot);
    }),
  );
  const backend = await multiplexer(config, watched);
  const own = socketOf(ownServerName(config));
  const installed = KINDS.flatMap((kind) => {
    const program = kind.programs.map((name) => findProgram(name, process.env.PATH)).find(Boolean);
    if (!program) return [];
    const inForce = settingFindings(kind).map((finding) => ({ name: `${kind.name} setting`, ...finding }));
    return [check(kind.name, () => programFinding(kind, program)), ...inForce];
  });
  const none = warning("none found on PATH", `Install ${ANY_DRIVEN}. "radar demo" needs none.`);
  return Promise.all([
    check("node", node),
    backend,
    check("socket folder", () => ok(socketFolder(paths))),
    check("state folder", () => stateFolder(paths)),
    ...settings.map((finding) => ({ name: "settings", ...finding })),
    ...(await added(sections)),
    daemonCheck,
    ...[...new Set([...(backend.name === "tmux" ? [own] : []), ...adoptedSockets(config)])].map((socket) =>
      check(`tmux server ${socket}`, () => server(socket, socket === own, watched)),
    ),
    check("notifications", () => notifications(config)),
    ...(installed.length > 0 ? installed : [{ name: "agents", ...none }]),
  ]);
}
