// Enrolment captures how a registered lead was started, so that Radar can start it again in its session.
import { hasBareArgument, kindNamed, resumeOf } from "../../../agents/kinds.ts";
import { isInterpreter } from "../../../agents/recognise.ts";
import type { AgentRecord } from "../../../model/agent.ts";
import type { AgentChange } from "../../../model/changes.ts";
import { RadarError } from "../../../model/errors.ts";
import type { ProcessSource } from "../../../system/processes/source.ts";
import { freshValue } from "../model/channels.ts";
import type { Registration } from "../model/types.ts";

export function enrolment(
  record: AgentRecord,
  registration: Registration | undefined,
  processes: ProcessSource,
): AgentChange {
  const { name, run, recipe } = record;
  const refuse = (why: string): RadarError => new RadarError("cannot_enrol", `${name} cannot be enrolled: ${why}.`);
  if (!registration?.process || !run) throw refuse("it is not a running agent that a registration has joined");
  if (registration.owner !== undefined) throw refuse("it is a worker, and its owner's to restart");
  const session = freshValue(registration.channels.context, Date.now())?.session;
  if (!session) throw refuse("it has published no current session");

  const { launch, process } = registration;
  const isKnown = kindNamed(recipe.kind).resume !== undefined;
  // Radar already has the command of what it launched, and of the kinds that it knows.
  const [running = "", ...runningArgs] = processes.argv(process.pid);
  const seen =
    isKnown || !recipe.byHand ? recipe : { program: processes.executable(process.pid) ?? running, args: runningArgs };
  const [program, args] = launch ? [launch.executable, launch.argv] : [seen.program, seen.args];
  const script = isInterpreter(program) ? args.slice(0, 1) : [];
  const flags = args.slice(script.length);
  if (!isKnown && hasBareArgument(flags))
    throw refuse("its command has a bare argument, which could be a prompt that a restart would send again");
  const enrolled = { ...recipe, program, enrolled: true };
  return {
    type: "enrolled",
    recipe: { ...enrolled, args: [...script, ...(resumeOf(enrolled)?.lasting(flags) ?? [])] },
    cwd: launch?.cwd ?? record.cwd,
    session: { id: session, used: true },
  };
}
