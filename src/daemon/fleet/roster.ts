// A second note of each running agent, outside the store, from which it is found again when the store is lost.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { AgentRecord } from "../../model/agent.ts";
import { newObservation } from "../../model/observation/observation.ts";
import type { AgentStore, ServerRecord } from "../../store/agents.ts";
import { Collection } from "../../store/collection.ts";
import type { Db } from "../../store/database.ts";
import { ensurePrivateFolder, listFolder, peekJson, writeAtomically } from "../../system/files.ts";
import { logFault } from "../log.ts";
import type { Fleet } from "./fleet.ts";

interface Note {
  record: AgentRecord;
  server: ServerRecord | undefined;
  /** What keeps a harness tied to this agent, so that it is not started a second time. */
  harness: unknown;
  boot: unknown;
}

/** A note is written again only when this changes. */
function identityOf({ name, socket, session, run }: AgentRecord): string {
  return JSON.stringify([name, socket, session?.id, run?.id, run?.pane, run?.process?.pid]);
}

/** With none of its words, and no state: its witnesses are heard afresh. */
function bare(record: AgentRecord): AgentRecord {
  const run = record.run && { ...record.run, readUntil: 0 };
  const observation = newObservation(record.observation.turn, null);
  const stateless = { state: "unknown", reason: null, detail: null } as const;
  return { ...record, run, observation, endings: [], awaiting: undefined, ...stateless };
}

export class Roster {
  private readonly folder: string;
  private readonly harnesses: Collection<unknown>;
  private readonly supervisor: Collection<unknown>;
  /** The identity in each note that there is. */
  private readonly noted = new Map<string, string>();

  constructor(
    stateDir: string,
    db: Db,
    private readonly store: AgentStore,
  ) {
    this.folder = join(stateDir, "live");
    this.harnesses = new Collection(db, "harnesses");
    this.supervisor = new Collection(db, "supervisor");
  }

  /** Puts back each noted agent that the store lacks. Whether it still runs is then found out as for any other. */
  keep(fleet: Fleet): void {
    for (const name of listFolder(this.folder)) {
      const id = name.replace(/\.json$/, "");
      const record = fleet.byId(id) ?? this.restore(fleet, id);
      if (record?.run) this.noted.set(id, "");
      else rmSync(join(this.folder, name), { force: true });
    }
    fleet.follow(
      (record) => this.follow(record, record.run !== null),
      (record) => this.follow(record, false),
    );
  }

  private restore(fleet: Fleet, id: string): AgentRecord | undefined {
    const { record, server, harness, boot } = (peekJson(this.pathOf(id)) ?? {}) as Partial<Note>;
    if (record?.id !== id || !record.run || fleet.isTaken(record.name)) return undefined;
    if (server) this.store.saveServer(server);
    if (harness) this.harnesses.put(record.name, harness);
    if (harness && boot) this.supervisor.put("boot", boot);
    fleet.add(record);
    return record;
  }

  private follow(record: AgentRecord, runs: boolean): void {
    const { id, name, socket } = record;
    const identity = runs ? identityOf(record) : undefined;
    if (this.noted.get(id) === identity) return;
    try {
      if (identity === undefined) {
        rmSync(this.pathOf(id), { force: true });
        this.noted.delete(id);
        return;
      }
      const server = this.store.servers().find((one) => one.socket === socket);
      const note: Note = {
        record: bare(record),
        server,
        harness: this.harnesses.get(name),
        boot: this.supervisor.get("boot"),
      };
      ensurePrivateFolder(this.folder);
      writeAtomically(this.pathOf(id), JSON.stringify(note));
      this.noted.set(id, identity);
    } catch (error) {
      logFault("a note of an agent could not be written", error);
    }
  }

  private pathOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }
}
