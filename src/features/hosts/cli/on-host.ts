// `--host`. A command that only asks the daemon runs here and asks that host's. Any other is run over there.

import { setTimeout as sleep } from "node:timers/promises";
import { needTerminal } from "../../../cli/output.ts";
import { requestId } from "../../../client/client.ts";
import { connect, reconnect } from "../../../client/connect.ts";
import { type Command, type CommandResult, type Context, usageError } from "../../../commands/command.ts";
import { commandLine } from "../../../commands/command-line.ts";
import { codeOf, RadarError } from "../../../model/errors.ts";
import { LOCAL } from "../model/names.ts";
import { HostDaemon } from "./host-daemon.ts";
import { type RemoteCommand, runRemotely } from "./remote-command.ts";

type Values = Record<string, unknown>;

const RUNS_HERE = /^(launch|attach|next|start|stop|restart|logs|(agent|op|workspace|pane) .*)$/;
const SETTLE_MS = 60_000;
const RETRY_MS = 300;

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
