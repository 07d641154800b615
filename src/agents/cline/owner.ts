// Which conversation a Cline process has open. The first one on a machine runs its own turns, and its conversation names
// its process. It also starts the hub, which runs the turns of all later ones, and whose process theirs then name.

import { join } from "node:path";
import { attempt } from "../../model/values.ts";
import { readForeign } from "../../store/foreign.ts";
import { listFolder, peekJson } from "../../system/files.ts";
import { stateOf } from "../../system/lines.ts";
import { field } from "../json.ts";
import type { ObservedAgent } from "../kind.ts";
import { manifestOf } from "./messages.ts";
import { clineData, sessionsFolder } from "./settings.ts";

/** `ps` gives a process's start only to the second. */
const START_SLACK_MS = 1000;

const LAST = "SELECT coalesce(max(sequence), 0) AS last FROM hub_events";
const EVENTS = `SELECT session_id AS session, envelope_json ->> '$.payload.clientId' AS client,
  envelope_json ->> '$.payload.metadata.pid' AS pid FROM hub_events
  WHERE sequence > ? AND event IN ('hub.client.registered', 'run.started') AND created_at >= ? ORDER BY sequence`;

interface HubEvent {
  session: string | null;
  client: string;
  pid: number | null;
}

export class Owner {
  private readonly clients = new Set<string>();
  private read = 0;
  private inHub: string | null = null;

  constructor(private readonly agent: ObservedAgent) {}

  /** The one in which it last began a turn. */
  conversation(): string | null {
    this.readHub();
    return this.inHub ?? this.ofItsOwn();
  }

  /** The hub logs the process of each client, and the client that begins each turn. */
  private readHub(): void {
    const { env, pid, startedAt } = this.agent;
    const path = join(env.CLINE_DB_DATA_DIR || join(clineData(env), "db"), "hub-events-hub-production.db");
    if (!stateOf(path)) return;
    // The hub may be setting it up, or have it locked. The next search reads on from here.
    const found = attempt(() =>
      readForeign(path, (query) => ({
        events: query<HubEvent>(EVENTS, this.read, Math.floor(startedAt - START_SLACK_MS)),
        last: query<{ last: number }>(LAST)[0]?.last ?? 0,
      })),
    );
    this.read = found?.last ?? this.read;
    for (const event of found?.events ?? []) {
      if (event.pid === pid) this.clients.add(event.client);
      else if (event.session && this.clients.has(event.client)) this.inHub = event.session;
    }
  }

  private ofItsOwn(): string | null {
    const { env, pid, startedAt } = this.agent;
    const sessions = sessionsFolder(env);
    const written = listFolder(sessions)
      .map((id) => ({ id, at: stateOf(manifestOf(sessions, id))?.writtenAt ?? 0 }))
      .filter(({ at }) => at >= startedAt)
      .sort((a, b) => b.at - a.at);
    return written.find(({ id }) => field(peekJson(manifestOf(sessions, id)), "pid") === pid)?.id ?? null;
  }
}
