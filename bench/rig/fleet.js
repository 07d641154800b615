// Radar with agents of its own launching.
import { dial } from "./client.js";
import { Dashboard } from "./dashboard.js";
import { WITNESSES } from "./scripted.js";

export const FLEET_SIZE = 50;

export async function startRadar(installation) {
  installation.radar("daemon", "start");
  const client = await dial(installation.daemon().socket);
  await client.call("radar.server.start");
  return { client, dashboard: new Dashboard(installation) };
}

/** The first agents have the given witnesses, and the rest have all. */
export async function launchFleet(installation, witnesses = [], size = FLEET_SIZE) {
  const { client, dashboard } = await startRadar(installation);
  const names = Array.from({ length: size }, (_, index) => `agent-${index + 1}`);
  const agents = [];
  for (const [index, name] of names.entries()) {
    const env = { ...installation.env, SCRIPTED_WITNESSES: witnesses[index] ?? WITNESSES.all };
    await client.call("radar.agent.launch", { kind: "claude", name, cwd: installation.project, env });
  }
  for (const name of names) agents.push((await client.call("radar.agent.ready", { agent: name })).agent);
  await dashboard.showsCount("idle", size);
  return { client, dashboard, agents };
}

/** Every lasting process whose CPU is Radar's, by the part that it plays. */
export function radarProcesses(installation, dashboard) {
  const { pid } = installation.daemon();
  const controlClient = Number(installation.tmux("radar", "list-clients", "-F", "#{client_pid}"));
  return {
    daemon: pid,
    dashboard: dashboard.pid,
    tmux: installation.serverPid("radar"),
    "control client": controlClient,
  };
}
