// One start of a harness's agent.

import { homedir } from "node:os";
import { lastingArguments } from "../../../agents/kinds.ts";
import { unpassableNote } from "../../../daemon/lifecycle/launch-plan.ts";
import type { ServerWatch } from "../../../daemon/observe/server-watch.ts";
import type { Services } from "../../../daemon/services.ts";
import { type AgentRecord, newRecord, type Recipe } from "../../../model/agent.ts";
import { listing, withoutTilde } from "../../../model/words.ts";
import { requireAbility } from "../../../mux/multiplexer.ts";
import { socketOf } from "../../../mux/tmux/install.ts";
import { ensureServer } from "../../../mux/tmux/standalone.ts";
import { projectOf } from "../../../system/programs.ts";
import { isOneShot } from "../model/entries.ts";
import { type Declared, hasPrompt } from "../model/fields.ts";
import { kindOf } from "./arguments.ts";
import type { Command } from "./plan.ts";

/** It holds no prompt and no value of a variable, because it is stored. */
function recipeFor(declared: Declared, program: string, args: readonly string[]): Recipe {
  const kind = kindOf(declared);
  const lasting = hasPrompt(declared) ? [] : (lastingArguments(kind, args) ?? [...args]);
  return { kind: kind.name, program, args: lasting, homeVariables: {}, variableNames: [], byHand: false };
}

/** The agent of a harness that has not run yet. It holds the name, and gives the harness its row. */
export function placeholderAgent(
  id: string,
  name: string,
  declared: Declared,
  cwd: string,
  socket: string,
): AgentRecord {
  const now = Date.now();
  const recipe = recipeFor(declared, "", []);
  const record = newRecord({ id, name, cwd, socket, workspace: projectOf(cwd).name, recipe }, now);
  const end = { at: now, code: null, signal: null, lost: null, pane: null, pendingServer: null };
  return { ...record, end, state: "exited", reason: "stopped", detail: "has not run yet" };
}

async function serverFor(
  { backend, tmux_socket }: Declared,
  record: AgentRecord,
  services: Services,
): Promise<ServerWatch> {
  const { servers } = services.observer;
  const socket = backend === "tmux" ? socketOf(withoutTilde(tmux_socket ?? "default", homedir())) : null;
  if (socket === null || socket === servers.own.mux.socket) return servers.own;
  await services.lanes.run(socket, () => ensureServer(socket));
  return servers.holding({ ...record, socket });
}

export async function readyServer(declared: Declared, record: AgentRecord, services: Services): Promise<ServerWatch> {
  const server = await serverFor(declared, record, services);
  requireAbility(server.mux, "log");
  await server.mux.start();
  if (server.status !== "running") await server.refresh();
  return server;
}

/** A server of another version than the tmux on PATH is spoken to with its own program. */
export function clientFor({ process }: ServerWatch, { observer }: Services): string {
  return (process && observer.processes.executable(process.pid)) ?? "tmux";
}

function oddLinesNote(lines: readonly number[]): string[] {
  const numbers = listing(lines.map(String));
  return lines.length > 0
    ? [`These lines of env_file were not passed, because a shell cannot hold their names: ${numbers}.`]
    : [];
}

/** A resident agent goes on in its conversation. The caller holds its lane. Returns notes for the user. */
export async function spawn(
  record: AgentRecord,
  declared: Declared,
  { kind, cwd, program, args, env, oddLines }: Command,
  { server, fresh }: { server: ServerWatch; fresh: boolean },
  services: Services,
): Promise<string[]> {
  const goesOn = !fresh && !isOneShot(declared);
  const resumable = goesOn && !!kind.resume;
  const sameWork = record.recipe.kind === kind.name && record.cwd === cwd;
  const sessionId = resumable && sameWork ? (record.session?.id ?? null) : null;
  const unsure = sameWork ? "Radar does not know which one was its own" : "its kind or workdir has changed";
  const why = kind.resume ? unsure : `Radar cannot resume one of ${kind.name}`;
  const lost = goesOn && !!kind.input && !sessionId && record.observation.turn > 0;
  if (record.cwd !== cwd) services.fleet.apply(record, { type: "planned", cwd, workspace: projectOf(cwd).name });
  return services.launches.execute(record, {
    recipe: recipeFor(declared, program, args),
    program,
    env,
    sessionId,
    firstArgs: args,
    site: { server, workspace: { name: record.workspace } },
    notes: [
      ...(lost ? [`${record.name} begins a new conversation: ${why}.`] : []),
      ...unpassableNote(env),
      ...oddLinesNote(oddLines),
    ],
  });
}
