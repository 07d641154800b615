// A harness's past conversations, for those that consent. Only conversations that Radar saw it hold count as its own:
// the user's, in the same directory, do not.

import { createReadStream } from "node:fs";
import { homedir } from "node:os";
import type { TranscriptEntry, Transcripts } from "../../../../agents/kind.ts";
import { kindNamed } from "../../../../agents/kinds.ts";
import { iso } from "../../../../daemon/fleet/handles.ts";
import { logFault } from "../../../../daemon/log.ts";
import type { AgentRecord } from "../../../../model/agent.ts";
import type { Censor } from "../../../../model/censor.ts";
import { RadarError } from "../../../../model/errors.ts";
import { parseJson } from "../../../../model/values.ts";
import { LineSplitter } from "../../../../protocol/framing.ts";
import { Collection } from "../../../../store/collection.ts";
import type { Env } from "../../../../system/paths.ts";
import { HARNESSES } from "../../../harnesses/api.ts";
import { cutTo } from "../../model/notices.ts";
import type { Trajectory } from "../../protocol.ts";
import type { OrchestrationParts, Tools } from "../parts.ts";
import { page, RESULT_LENGTH } from "./reading.ts";

interface Conversation {
  id: string;
  kind: string;
  at: number;
  homeVariables: Record<string, string>;
}

type Page = { entries: TranscriptEntry[]; next_offset: number | null };

const KEPT = 100;
const ENTRY_LENGTH = 2000;
const ENTRY_OVERHEAD = 30;
/** The trajectory of a kind whose conversations Radar cannot read. */
const LOG = "log";
const LOG_LINES = 1000;

/** The earlier files of a conversation, as far as it keeps them, and then its own. */
async function* chunksOf(path: string, { earlier }: Transcripts, env: Env): AsyncGenerator<Buffer> {
  for (const part of earlier?.(path, env) ?? []) yield* createReadStream(part.path, { end: part.end - 1 });
  yield* createReadStream(path);
}

/** `offset` counts lines. */
async function readPage(
  chunks: AsyncIterable<Buffer>,
  { entriesIn }: Transcripts,
  offset: number,
  censor: Censor,
): Promise<Page> {
  const entries: TranscriptEntry[] = [];
  const lines = new LineSplitter();
  let [index, length] = [0, 0];
  for await (const chunk of chunks) {
    for (const line of lines.push(chunk)) {
      if (index++ < offset) continue;
      const found = entriesIn(parseJson(String(line))).filter(({ text }) => text.trim() !== "");
      const share = Math.min(ENTRY_LENGTH, Math.ceil(RESULT_LENGTH / found.length));
      const more = found.map(({ role, text }) => ({ role, text: cutTo(censor(text), Math.max(share, 2), "start") }));
      length += more.reduce((sum, { text }) => sum + text.length + ENTRY_OVERHEAD, 0);
      if (length > RESULT_LENGTH && entries.length > 0) return { entries, next_offset: index - 1 };
      entries.push(...more);
    }
  }
  return { entries, next_offset: null };
}

export function trajectoryTools(parts: OrchestrationParts): Tools<"list_trajectories" | "get_trajectory"> {
  const { services, callers } = parts;
  const { fleet } = services;
  const stored = new Collection<Conversation[]>(services.db, "conversations");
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
      const { transcripts } = kindNamed(conversation.kind);
      const env = { HOME: homedir(), ...conversation.homeVariables };
      const path = transcripts?.find(conversation.id, env);
      if (!transcripts || !path) return [];
      const read = (offset: number): Promise<Page> =>
        readPage(chunksOf(path, transcripts, env), transcripts, offset, (text) => fleet.store.censored(id, text));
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
