// Takes a request to a host and brings its answer back, across any number of cuts in the link.

import type { Call } from "../../../daemon/feature.ts";
import { codeOf, messageOf, RadarError, relayedError } from "../../../model/errors.ts";
import type { Results } from "../../../protocol/methods.ts";
import { currentBuild } from "../../../system/build.ts";
import { qualifyAdvice } from "../model/names.ts";
import { cutOff } from "./link.ts";
import type { Machine } from "./machine.ts";
import { paramsFor, qualify } from "./qualify.ts";

/** How long a new request waits for a try at connecting that is under way. */
const CONNECT_MS = 10_000;
/** How long one that was cut off waits for the link. Any later, and it would act when nobody expects it to. */
const SETTLE_MS = 60_000;
const RESEND_PAUSE_MS = 100;
/** How long past its timeout a wait may take to bring the host's own answer. */
const LATE_MS = 1500;

/** The link failed, or the daemon at its end did. */
const CUT = ["host_cut", "disconnected", "busy"];

export function unavailable({ name, problem, closed }: Machine): RadarError {
  const why = closed ? `${name} has been removed.` : (problem?.message ?? `Radar is still connecting to ${name}.`);
  return new RadarError("host_unavailable", `${why} Nothing was sent just now.`);
}

/** Waits for a link, if one is on its way. */
export async function reach(machine: Machine, isReady: () => boolean, { connection }: Call): Promise<void> {
  if (isReady()) return;
  machine.hurry();
  await machine.until(() => isReady() || !machine.isTrying, connection.closed, CONNECT_MS);
  if (!isReady()) throw unavailable(machine);
}

async function send({ name, link, record, mirror }: Machine, call: Call): Promise<object> {
  const params = paramsFor(name, call);
  try {
    const result = await (link?.ask({ ...call, params }) ?? Promise.reject(cutOff(name)));
    return qualify(name, result, call.declared?.result.names ?? {}, mirror.rowNames) as object;
  } catch (error) {
    const code = codeOf(error) ?? "internal";
    if (CUT.includes(code)) throw cutOff(name);
    const { version } = currentBuild();
    const differs = (code === "unknown_method" || code === "bad_params") && record.version !== version;
    const older = code === "unknown_method" ? " Its Radar is older than this one: update it." : "";
    const hint = differs
      ? ` Its Radar is ${record.version}, and this one ${version}: install the same on both.`
      : older;
    throw relayedError(code, `On ${name}: ${qualifyAdvice(name, messageOf(error))}${hint}`);
  }
}

/** Null if the link is not back in time. The host runs a request once under its id, however often it is sent. */
async function sendUntilAnswered(machine: Machine, call: () => Call, patienceMs: number): Promise<object | null> {
  for (;;) {
    const { closed } = call().connection;
    await machine.until(() => machine.isCurrent, closed, patienceMs);
    if (!machine.isCurrent || closed.aborted) return null;
    try {
      return await send(machine, call());
    } catch (error) {
      if (codeOf(error) !== "host_cut") throw error;
      await machine.clock.sleep(RESEND_PAUSE_MS);
    }
  }
}

export async function forwardWait(machine: Machine, call: Call): Promise<object | null> {
  const { timeout_ms } = call.params as { timeout_ms?: number };
  const deadline = machine.clock.now() + (timeout_ms ?? Number.POSITIVE_INFINITY);
  const left = (): number | undefined => timeout_ms && Math.max(0, deadline - machine.clock.now());
  const { closed } = call.connection;
  // Its own channel, so that giving up here ends the wait there.
  const over = new AbortController();
  const giveUp = (): void => over.abort();
  const timer = timeout_ms === undefined ? undefined : setTimeout(giveUp, Math.min(timeout_ms + LATE_MS, 2 ** 31 - 1));
  const connection = { closed: over.signal };
  closed.addEventListener("abort", giveUp);
  machine.hurry();
  try {
    const next = (): Call => ({ ...call, connection, params: { ...call.params, timeout_ms: left() } });
    const answer = await sendUntilAnswered(machine, next, Number.POSITIVE_INFINITY);
    if (!answer && machine.closed) throw new RadarError("not_found", `The host ${machine.name} has been removed.`);
    return answer;
  } finally {
    clearTimeout(timer);
    closed.removeEventListener("abort", giveUp);
    giveUp();
  }
}

export async function forward(machine: Machine, call: Call): Promise<object> {
  const { id, method } = call;
  const retry = call.declared?.retry;
  const { name } = machine;
  if (method === "radar.agent.wait") {
    const wait = { outcome: "no_signal", state: "unknown", reason: null, detail: `${name} is out of touch` } as const;
    return (await forwardWait(machine, call)) ?? ({ wait, delivery: null } satisfies Results[typeof method]);
  }
  if (method === "radar.agent.get" && !machine.isCurrent) {
    const { agent: given } = paramsFor(name, call) as { agent?: string };
    const agent = machine.mirror.find(`${name}/${given}`);
    if (agent && machine.problem) return { agent };
  }
  if (retry === "never" && !machine.isCurrent && machine.problem) throw unavailable(machine);
  await reach(machine, () => machine.isCurrent, call);
  if (retry === "never") return send(machine, call);

  const answer = await sendUntilAnswered(machine, () => call, SETTLE_MS);
  if (answer) return answer;
  if (retry === "free") throw cutOff(name);
  throw new RadarError(
    "outcome_unknown",
    `The link to ${name} was cut before it answered, so this may or may not have happened. Once it is back, "radar op get ${id}" says which, and sending it again with --request-id ${id} acts at most once.`,
  );
}
