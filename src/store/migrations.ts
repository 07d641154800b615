/** Step N takes the store from format N to N + 1. A released step never changes: add another. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL
  );
  CREATE TABLE agent_texts (
    agent_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (agent_id, kind)
  );
  CREATE TABLE servers (
    socket TEXT PRIMARY KEY,
    record TEXT NOT NULL
  );
  CREATE TABLE operations (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    agent_id TEXT,
    completed_at INTEGER,
    record TEXT NOT NULL,
    prompt TEXT
  );
  CREATE INDEX operations_by_completion ON operations (completed_at)
  `,
  `
  CREATE TABLE registrations (
    agent_id TEXT PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    registered_at INTEGER NOT NULL,
    record TEXT NOT NULL
  );
  CREATE TABLE spawns (
    request_id TEXT PRIMARY KEY,
    token TEXT NOT NULL UNIQUE,
    agent_id TEXT,
    record TEXT NOT NULL
  );
  CREATE INDEX spawns_by_agent ON spawns (agent_id)
  `,
  `
  CREATE TABLE records (
    collection TEXT NOT NULL,
    key TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (collection, key)
  )
  `,
];
