// A harness's past conversations, for those that consent. Only conversations that Radar saw it hold count as its own:
// the user's, in the same directory, do not.

import { homedir } from "node:os";
import type { Conversation } from "../../../../agents/kind.ts";
import { kindNamed } from "../../../../agents/kinds.ts";
import { iso } from "../../../../daemon/fleet/handles.ts";
import { logFault } from "../../../../daemon/log.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import type { Censor } from "../../../../model/censor.ts";
import { RadarError } from "../../../../model/errors.ts";
import { Collection } from "../../../../store/collection.ts";
import type { Clock } from "../../../../system/clock.ts";
import { HARNESSES } from "../../../harnesses/api.ts";
import { cutTo } from "../../model/notices.ts";
import type { Trajectory, TrajectoryEntry } from "../../protocol.ts";
import type { OrchestrationParts, Tools } from "../parts.ts";
import { page, RESULT_LENGTH } from "./reading.ts";

interface Held {
  id: string;
  kind: string;
  at: number;
  homeVariables: Record<string, string>;
}

type Page = { entries: TrajectoryEntry[]; next_offset: number | null };

const KEPT = 100;
const ENTRY_LENGTH = 2000;
const ENTRY_OVERHEAD = 30;
const STEPS_IN_SLICE = 200;
/** The trajectory of a kind whose conversations Radar cannot read. */
const LOG = "log";
const LOG_LINES = 1000;

/** `offset` is a position. Rewinds show only from the end, so it reads back to there and keeps the earliest steps. */
async function readPage(conversation: Conversation, offset: number, censor: Censor, clock: Clock): Promise<Page> {
  const steps: { position: number; entries: TrajectoryEntry[]; length: number }[] = [];
  let [length, count, next] = [0, 0, null as number | null];
  for (const { position, entries: found } of conversation.before()) {
    if (position < offset) break;
    if (++count % STEPS_IN_SLICE === 0) await new Promise<void>((resolve) => clock.after(0, resolve));
    const share = Math.max(2, Math.min(ENTRY_LENGTH, Math.ceil(RESULT_LENGTH / found.length)));
    const entries = found
      .filter(({ text }) => text.trim() !== "")
      .map(
        ({ role, text }): TrajectoryEntry => ({
          role: role === "note" || role === "error" ? "log" : role,
          text: cutTo(censor(text), share, "start"),
        }),
      );
    const added = entries.reduce((sum, { text }) => sum + text.length + ENTRY_OVERHEAD, 0);
    if (added > 0) steps.unshift({ position, entries, length: added });
    length += added;
    for (let last = steps.at(-1); last && length > RESULT_LENGTH && steps.length > 1; last = steps.at(-1)) {
      [length, next] = [length - last.length, last.position];
      steps.pop();
    }
  }
  return { entries: steps.flatMap(({ entries }) => entries), next_offset: next };
}

export function trajectoryTools(parts: OrchestrationParts): Tools<"list_trajectories" | "get_trajectory"> {
  const { services, callers } = parts;
  const { fleet } = services;
  const stored = new Collection<Held[]>(services.db, "conversations");
  const noted = new WeakMap<AgentRecord, string>();

  fleet.follow(null, ({ id }) => stored.remove(id));
  fleet.follow((record) => {
    const { id, session, kind, recipe } = record;
    if (!session || noted.get(record) === session.id) return;
    try {
      const past = services.use(HARNESSES).of(record) ? (stored.get(id) ?? []) : null;
      const conversation = { id: session.id, kind, at: services.clock.now(), homeVariables: recipe.homeVariables };
      if (past?.every((one) => one.id !== session.id)) stored.put(id, [...past, conversation].slice(-KEPT));
      noted.set(record, session.id);
    } catch (error) {
      logFault("store write failed", error);
    }
  });

  const consents = (record: AgentRecord): boolean => !!services.use(HARNESSES).of(record)?.harvest_trajectory;

  async function consenting(name: string): Promise<AgentRecord> {
    const { harness } = await services.call("radar.harness.get", { harness: name });
    if (harness.harvest_trajectory) return callers.find(harness.agent ?? harness.name);
    throw new RadarError(
      "not_permitted",
      `The conversations of ${harness.name} are private. Only the user can open them, with harvest_trajectory = true in harness.toml.`,
    );
  }

  /** The newest first. */
  function trajectoriesOf({ id, name }: AgentRecord): (Trajectory & { read(offset: number): Promise<Page> })[] {
    const readable = (stored.get(id) ?? []).toReversed().flatMap((conversation) => {
      const env = { HOME: homedir(), ...conversation.homeVariables };
      const found = kindNamed(conversation.kind).transcripts?.find(conversation.id, env);
      if (!found) return [];
      const read = (offset: number): Promise<Page> =>
        readPage(found, offset, (text) => fleet.store.censored(id, text), services.clock);
      return { name, trajectory_id: conversation.id, started: iso(conversation.at), read };
    });
    const readLog = async (): Promise<Page> => {
      const { text } = await services.call("radar.harness.logs", { harness: name, lines: LOG_LINES });
      return { entries: [{ role: "log", text: cutTo(text, RESULT_LENGTH, "end") }], next_offset: null };
    };
    return readable.length > 0 ? readable : [{ name, trajectory_id: LOG, started: null, read: readLog }];
  }

  return {
    "radar.tool.list_trajectories": async ({ from, name, offset }) => {
      callers.admit(from, "read");
      const records = name === undefined ? fleet.all().filter(consents) : [await consenting(name)];
      const [shown, more] = page(records.flatMap(trajectoriesOf), offset);
      return { trajectories: shown.map(({ read: _read, ...trajectory }) => trajectory), ...more };
    },
    "radar.tool.get_trajectory": async ({ from, name, trajectory_id: wanted, offset = 0 }) => {
      callers.admit(from, "read");
      const found = trajectoriesOf(await consenting(name)).find(
        (one) => one.trajectory_id === (wanted ?? one.trajectory_id),
      );
      if (!found)
        throw new RadarError(
          "not_found",
          `${name} has no trajectory ${JSON.stringify(wanted?.slice(0, 80))}. list_trajectories gives the ids.`,
        );
      const { read, ...trajectory } = found;
      return { ...trajectory, ...(await read(offset)) };
    },
  };
}
