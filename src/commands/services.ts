// What these need is loaded only when they run.

import { existsSync, rmSync } from "node:fs";
import { INTEGRATED } from "../agents/summary.ts";
import { messageOf } from "../model/errors.ts";
import { webFlags } from "../model/web-address.ts";
import type { Remains } from "../setup/remains.ts";
import type { Service } from "../setup/services/install.ts";
import { resolvePaths } from "../system/paths.ts";
import { sanitise } from "../terminal/text.ts";
import { argument, type CommandResult, type CommandSet, type Context, command, flag, usageError } from "./command.ts";
import { stopDaemon } from "./daemon.ts";
import { WEB_INPUT } from "./web-input.ts";

const services = (): Promise<typeof import("../setup/services/install.ts")> => import("../setup/services/install.ts");

const SHELLS = ["bash", "zsh", "fish"];

function described(service: Service): CommandResult {
  const { manager, installed, enabled, active, web, files, notes } = service;
  const serving = web?.url ? [`The web client is at ${web.url}. "radar web pair" pairs a device.`] : [];
  const state = `installed, ${enabled ? "starts" : "does not start"} at login, and is ${active ? "active" : "not active"}`;
  const head = `The ${manager} service is ${installed ? state : "not installed"}.`;
  return {
    json: { service },
    text: [head, ...files.map((file) => `  ${file}`), ...serving, ...notes].map(sanitise).join("\n"),
  };
}

async function whatStays({ note }: Context): Promise<Remains & Record<"state" | "config", string | null>> {
  const { store, stateDir, configDir } = resolvePaths();
  const folders = { state: existsSync(stateDir) ? stateDir : null, config: existsSync(configDir) ? configDir : null };
  try {
    if (existsSync(store)) return { ...(await import("../setup/remains.ts")).remainsIn(store), ...folders };
  } catch (error) {
    note(`The agents and worktrees cannot be listed. ${messageOf(error)}`);
  }
  return { agents: [], worktrees: [], ...folders };
}

const uninstall = command({
  name: "uninstall",
  summary: "Remove every hook, MCP entry and service that Radar installed, and list what is left",
  access: "destroy",
  input: {},
  confirm: () => "Remove Radar's hooks, MCP entries and service, and stop its daemon? The agents keep running.",
  async run(_input, context) {
    const integrations = await import("../setup/integrations.ts");
    const removed: string[] = [];
    const failed: string[] = [];
    for (const kind of INTEGRATED) {
      try {
        const { changed, path } = integrations.uninstall(kind);
        if (changed) removed.push(path);
      } catch (error) {
        failed.push(messageOf(error));
      }
    }
    if (existsSync(resolvePaths().stateDir)) await stopDaemon();
    const service = await (await services()).uninstallService(false);
    removed.push(...service.removed);
    const { historyIndex } = resolvePaths();
    if (existsSync(historyIndex)) removed.push(historyIndex);
    for (const part of ["-journal", ""]) rmSync(historyIndex + part, { force: true });
    const left = await whatStays(context);

    const section = (heading: string, items: readonly (string | null)[]): string[] =>
      items.some(Boolean) ? [heading, ...items.flatMap((item) => (item ? `  ${item}` : []))] : [];
    const running = left.agents.map(({ name, server }) => `${name}, in the tmux server ${server}`);
    const lines = [
      ...(removed.length + failed.length === 0 ? ["Radar had installed no hook, MCP entry or service."] : []),
      ...section("Taken out:", removed),
      ...section("Could not be taken out:", failed),
      ...section("Left, because Radar did not write them:", service.files),
      ...section("Left running:", running),
      ...section("Worktrees left:", left.worktrees),
      ...section("State and settings left:", [left.state, left.config]),
      "Remove the program itself as you installed it, such as with: npm uninstall -g agent-radar",
    ];
    const json = { removed, failed, left: { ...left, units: service.files } };
    return { json, text: lines.map(sanitise).join("\n"), failed: failed.length > 0 };
  },
});

export const SERVICES: CommandSet = {
  commands: [
    command({
      name: "service install",
      summary: "Have systemd or launchd run the daemon from every login",
      access: "act",
      input: { web: flag('keep "radar web" running too'), ...WEB_INPUT },
      run: async (input) => described(await (await services()).installService(webFlags(input))),
    }),
    command({
      name: "service uninstall",
      summary: "Remove the service; the daemon and the agents keep running",
      access: "act",
      input: {},
      async run() {
        const service = await (await services()).uninstallService(true);
        const removed = service.removed.map((file) => sanitise(`Removed ${file}`));
        return { json: { service }, text: removed.join("\n") || described(service).text };
      },
    }),
    command({
      name: "service status",
      summary: "Show whether the service is installed and active",
      access: "read",
      input: {},
      run: async () => described(await (await services()).serviceStatus()),
    }),
    command({
      name: "completion",
      summary: "Print a shell's completion script",
      example: "zsh",
      access: "read",
      input: { shell: { ...argument("SHELL", "bash, zsh or fish"), choices: SHELLS } },
      async run({ shell }) {
        const name = shell.toLowerCase();
        if (!SHELLS.includes(name)) throw usageError(`Give one of: ${SHELLS.join(", ")}.`);
        const script = (await import("../setup/completion.ts")).COMPLETION_SCRIPTS[name] ?? "";
        return { json: { script }, text: script };
      },
    }),
    uninstall,
  ],
  groups: { service: "The daemon under systemd or launchd" },
};
