// `--host`. A command that only asks the daemon runs here and asks that host's. Any other is run over there.

import { setTimeout as sleep } from "node:timers/promises";
import { needTerminal } from "../../../cli/output.ts";
import { requestId } from "../../../client/client.ts";
import { connect, reconnect } from "../../../client/connect.ts";
import { Daemon } from "../../../client/daemon.ts";
import { type Command, type CommandResult, type Context, usageError } from "../../../commands/command.ts";
import { commandLine } from "../../../commands/command-line.ts";
import { codeOf, RadarError } from "../../../model/errors.ts";
import { noSuch } from "../../../model/names.ts";
import type { Method, Params, Results } from "../../../protocol/methods.ts";
import type { Snapshot } from "../../../protocol/views.ts";
import { LOCAL } from "../model/names.ts";
import { type RemoteCommand, runRemotely } from "./remote-command.ts";

type Values = Record<string, unknown>;

const RUNS_HERE = /^(launch|attach|next|start|stop|restart|logs|(agent|op|workspace|pane) .*)$/;
const SETTLE_MS = 60_000;
const RETRY_MS = 300;

/** Another machine's daemon, reached through this one's. Views stay here, and so does the environment. */
class HostDaemon extends Daemon {
  override readonly host: string;
  override readonly scoped = true;
  private readonly cwd: string;

  /** `cwd`: the directory as the user gave it, which only that machine can resolve. */
  constructor(host: string, cwd = "~") {
    super();
    this.host = host.normalize("NFC");
    this.cwd = cwd;
  }

  override async call<M extends Method>(
    method: M,
    params: Params<M> | (() => Params<M>),
    id = requestId(),
  ): Promise<Results[M]> {
    const { host } = this;
    if (method === "radar.snapshot") return (await this.snapshot()) as Results[M];
    if (method === "radar.view.next") {
      await this.snapshot();
      return super.call(method, { host } as Params<M>, id);
    }
    if (host === LOCAL || method.startsWith("radar.view.")) return super.call(method, params, id);
    const wrapped = (): Params<"radar.host.call"> => {
      const given = typeof params === "function" ? params() : params;
      const { env: _env, caller: _caller, ...rest } = given as Record<string, unknown>;
      return { host, method, params: rest.cwd === undefined ? rest : { ...rest, cwd: this.cwd } };
    };
    return (await super.call("radar.host.call", wrapped, id)) as Results[M];
  }

  private async snapshot(): Promise<Snapshot> {
    const { host } = this;
    const whole = await super.call("radar.snapshot", {});
    const hosts = whole.sections.hosts ?? [];
    const names = hosts.map(({ name }) => name);
    if (host !== LOCAL && !names.includes(host)) throw noSuch("host", host, names, "radar host list");
    return {
      ...whole,
      agents: whole.agents.filter((agent) => agent.host === host),
      servers: host === LOCAL ? whole.servers : [],
      sections: { hosts: hosts.filter(({ name }) => name === host) },
    };
  }
}

/** `repeatable`: running it again after a cut does nothing twice. `unsettled` is what to say if it cannot be. */
async function runAcrossCuts(
  run: RemoteCommand,
  repeatable: "always" | "if-silent" | "never",
  unsettled: string,
): Promise<void> {
  let spoke = false;
  const onOutput = (): void => {
    spoke = true;
  };
  for (let cutAt: number | null = null; ; await sleep(RETRY_MS)) {
    const { client } = await (cutAt === null ? connect() : reconnect());
    try {
      process.exitCode = await runRemotely(client, { ...run, onOutput });
      return;
    } catch (error) {
      const isCut = codeOf(error) === "host_cut" || codeOf(error) === "disconnected";
      if (!isCut && (cutAt === null || codeOf(error) !== "host_unavailable")) throw error;
      cutAt = isCut || cutAt === null ? Date.now() : cutAt;
      if (repeatable === "never" || (repeatable === "if-silent" && spoke) || Date.now() > cutAt + SETTLE_MS)
        throw new RadarError(
          "outcome_unknown",
          `The link to ${run.host} was cut before the command ended. ${unsettled}`,
        );
    } finally {
      client.close();
    }
  }
}

/** The dashboard, or a flag that goes with no command. */
export function runBareOn(host: string, args: string[]): Promise<void> {
  if (args.length > 0 && args[0] !== "--popup")
    return runAcrossCuts({ host, args, input: "none" }, "if-silent", "Run it again.");
  needTerminal();
  return runAcrossCuts({ host, args, input: "terminal" }, "always", "Its agents go on.");
}

function inputOf({ name, terminal }: Command, input: Values, json: boolean): RemoteCommand["input"] {
  if (terminal === "needed") needTerminal();
  const isAttended = process.stdin.isTTY && process.stdout.isTTY && !json;
  if (terminal === "needed" || (isAttended && terminal === "preferred")) return "terminal";
  // Unasked, it would swallow the input of the loop that it runs in.
  return name === "mcp" || Object.values(input).some((value) => value === "-" || value === "/dev/stdin")
    ? "piped"
    : "none";
}

export async function runOn(
  host: string,
  command: Command,
  input: Values,
  context: Context,
  json: boolean,
): Promise<CommandResult | null> {
  if (input.here && host !== LOCAL)
    throw usageError("--here opens a window of this tmux, so it does not go with --host.");
  if (host === LOCAL || RUNS_HERE.test(command.name)) {
    const daemon = new HostDaemon(host, input.cwd as string | undefined);
    return command.run(input, { ...context, daemon }).finally(() => daemon.close());
  }
  const id = "requestId" in command.input ? String(input.requestId ?? requestId()) : undefined;
  const args = commandLine(command, { ...input, requestId: id });
  // Whatever had to be asked has been, on this terminal.
  args.splice(command.name.split(" ").length, 0, ...(command.confirm ? ["--yes"] : []), ...(json ? ["--json"] : []));
  const run = { host, args, input: inputOf(command, input, json) };
  const isSafe = run.input === "none" && (id !== undefined || command.access === "read");
  const unsettled = id
    ? `Run it again with --request-id ${id}, which acts at most once.`
    : command.access === "read"
      ? "Run it again."
      : "It may or may not have happened: check before you run it again.";
  await runAcrossCuts(run, isSafe ? "if-silent" : "never", unsettled);
  return null;
}
