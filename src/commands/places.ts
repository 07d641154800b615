import { resolve } from "node:path";
import { callerPlace } from "../client/caller.ts";
import { sanitise } from "../terminal/text.ts";
import {
  argument,
  type Command,
  type CommandSet,
  type Context,
  command,
  flag,
  option,
  REQUEST_ID,
  request,
} from "./command.ts";
import { listTable, plainLines } from "./format/agent.ts";
import { LINES } from "./inspect.ts";

const WORKSPACE = argument("WORKSPACE", "a workspace's name or id");
const PANE = argument("PANE", "a pane's id, or its agent's name");
const FORCE = flag("stop the agents in it first");
const ONCE = { requestId: REQUEST_ID };

/** What is listed of a server that cannot be read is only remembered. */
async function noteUnread({ daemon, note }: Context): Promise<void> {
  for (const { name, status, problem } of (await daemon.call("radar.snapshot", {})).servers)
    if (status === "unavailable") note(`The server ${name} cannot be read, so it is listed as last seen. ${problem}`);
}

const WORKSPACES: Command[] = [
  command({
    name: "workspace list",
    summary: "List the workspaces",
    access: "read",
    input: {},
    async run(_input, context) {
      const json = await context.daemon.call("radar.workspace.list", {});
      await noteUnread(context);
      const rows = json.workspaces.map((one) => [one.name, one.id, one.tabs, one.panes, one.agents.join(", ")]);
      return { json, text: listTable(["NAME", "ID", "TABS", "PANES", "AGENTS"], rows, "No workspaces.") };
    },
  }),
  command({
    name: "workspace create",
    summary: "Make a workspace, with a shell in it",
    example: "shop --cwd ~/code/shop",
    access: "act",
    input: { name: argument("NAME", "its name"), cwd: option("DIR", "its directory"), ...ONCE },
    async run({ name, cwd, requestId }, { daemon }) {
      const json = await daemon.call("radar.workspace.create", { name, cwd: resolve(cwd ?? "") }, requestId);
      return { json, text: sanitise(`Created ${json.workspace.name}.`) };
    },
  }),
  command({
    name: "workspace rename",
    summary: "Give a workspace another name",
    example: "shop store",
    access: "act",
    input: { workspace: WORKSPACE, name: argument("NEW", "its new name"), ...ONCE },
    run: request("radar.workspace.rename", ({ workspace }) => sanitise(`Renamed to ${workspace.name}.`)),
  }),
  command({
    name: "workspace close",
    summary: "Close a workspace and all its panes",
    example: "shop",
    access: "destroy",
    input: { workspace: WORKSPACE, force: FORCE, ...ONCE },
    confirm: ({ workspace, force }) =>
      `Close ${workspace}${force ? " and stop its agents" : ""}? Whatever runs in its panes ends.`,
    run: request("radar.workspace.close", ({ workspace }) => sanitise(`Closed ${workspace.name}.`)),
  }),
  command({
    name: "workspace focus",
    summary: "Move your attached tmux client, or Herdr's focus, to a workspace",
    example: "shop",
    access: "act",
    input: { workspace: WORKSPACE },
    run: async ({ workspace }, { daemon }) => ({
      json: await daemon.call("radar.workspace.focus", { workspace, caller: callerPlace() }),
      text: "",
    }),
  }),
];

const PANES: Command[] = [
  command({
    name: "pane list",
    summary: "List the panes",
    example: "--workspace shop",
    access: "read",
    input: { workspace: option("WORKSPACE", "only those of this workspace") },
    async run(params, context) {
      const json = await context.daemon.call("radar.pane.list", params);
      await noteUnread(context);
      const rows = json.panes.map((one) => [one.id, one.workspace, one.tab, one.agent, one.command, one.cwd]);
      return { json, text: listTable(["ID", "WORKSPACE", "TAB", "AGENT", "COMMAND", "DIRECTORY"], rows, "No panes.") };
    },
  }),
  command({
    name: "pane split",
    summary: "Open a shell beside or below a pane, and print its id",
    example: "fix-login --direction down",
    access: "act",
    input: {
      pane: PANE,
      direction: option("WHERE", "default: right", ["right", "down"]),
      cwd: option("DIR", "default: the pane's own"),
      ...ONCE,
    },
    async run({ requestId, cwd, ...params }, { daemon }) {
      const json = await daemon.call("radar.pane.split", { ...params, cwd: cwd && resolve(cwd) }, requestId);
      return { json, text: json.pane.id };
    },
  }),
  command({
    name: "pane read",
    summary: "Print a pane's screen or its recent output",
    example: "tmux:radar:%8 --lines 50",
    access: "read",
    input: {
      pane: PANE,
      source: option("SOURCE", "what to read (default: recent)", ["visible", "recent", "recent-unwrapped"]),
      lines: LINES,
    },
    run: request("radar.pane.read", ({ text }) => plainLines(text)),
  }),
  command({
    name: "pane send-text",
    summary: "Type text into a pane, with no check of what is there",
    example: "tmux:radar:%8 'npm test' --enter",
    access: "act",
    input: { pane: PANE, text: argument("TEXT", "what to type"), enter: flag("then press Enter"), ...ONCE },
    run: request("radar.pane.send_text"),
  }),
  command({
    name: "pane focus",
    summary: "Move your attached tmux client, or Herdr's focus, to a pane",
    example: "tmux:radar:%8",
    access: "act",
    input: { pane: PANE },
    run: async ({ pane }, { daemon }) => ({
      json: await daemon.call("radar.pane.focus", { pane, caller: callerPlace() }),
      text: "",
    }),
  }),
  command({
    name: "pane close",
    summary: "Close a pane, or its whole tab",
    example: "tmux:radar:%8",
    access: "destroy",
    input: { pane: PANE, tab: flag("every pane of its tab"), force: FORCE, ...ONCE },
    confirm: ({ pane, tab, force }) =>
      `Close ${tab ? "the tab of " : ""}${pane}${force ? " and stop its agents" : ""}? Whatever runs there ends.`,
    run: request("radar.pane.close", ({ pane }) => `Closed ${pane.id}.`),
  }),
];

export const PLACES: CommandSet = {
  commands: [...WORKSPACES, ...PANES],
  groups: { workspace: "Workspaces: the sessions of tmux", pane: "Panes, with or without an agent" },
};
