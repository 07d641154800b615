/** In `requests.inherited`. 0 is a conversation's own request, and 1 may be. The lowest claim has it. */
export const INHERITED = 2;

/** Step N takes the ledger from format N to N + 1. A released step never changes: add another. */
export const LEDGER_MIGRATIONS: readonly string[] = [
  // The daemon and a reader can both find it empty.
  `
  CREATE TABLE IF NOT EXISTS conversations (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    parent INTEGER,
    project TEXT,
    agent_id TEXT,
    agent_name TEXT,
    subscription INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 1,
    UNIQUE (kind, name)
  );
  CREATE INDEX IF NOT EXISTS conversations_by_parent ON conversations (parent);
  CREATE TABLE IF NOT EXISTS models (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    provider TEXT NOT NULL,
    listed TEXT,
    looked_up TEXT,
    UNIQUE (name, provider)
  );
  CREATE TABLE IF NOT EXISTS requests (
    key TEXT NOT NULL UNIQUE,
    conversation INTEGER NOT NULL,
    inherited INTEGER NOT NULL,
    at INTEGER,
    after TEXT,
    model INTEGER NOT NULL,
    input INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    long_write INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cost REAL,
    unreadable INTEGER NOT NULL
  );
  CREATE INDEX IF NOT EXISTS requests_by_conversation ON requests (conversation);
  CREATE TRIGGER IF NOT EXISTS request_changed AFTER UPDATE ON requests BEGIN
    UPDATE conversations SET stale = 1 WHERE id IN (old.conversation, new.conversation);
  END;
  CREATE TABLE IF NOT EXISTS checkpoints (
    conversation INTEGER NOT NULL,
    key TEXT NOT NULL,
    origin INTEGER NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (conversation, key)
  );
  CREATE INDEX IF NOT EXISTS checkpoints_by_origin ON checkpoints (origin);
  CREATE TRIGGER IF NOT EXISTS checkpoint_added AFTER INSERT ON checkpoints BEGIN
    UPDATE conversations SET stale = 1 WHERE id IN (SELECT conversation FROM checkpoints WHERE origin = new.origin);
  END;
  CREATE TABLE IF NOT EXISTS spans (
    conversation INTEGER NOT NULL,
    began INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (conversation, began)
  );
  CREATE TABLE IF NOT EXISTS totals (
    conversation INTEGER NOT NULL,
    slot INTEGER NOT NULL,
    model TEXT NOT NULL,
    inherited INTEGER NOT NULL,
    unpriced INTEGER NOT NULL,
    input INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    output INTEGER NOT NULL,
    cost REAL NOT NULL,
    unreadable INTEGER NOT NULL,
    PRIMARY KEY (conversation, slot, model, inherited, unpriced)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS notes (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS versions (
    key TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    place TEXT
  ) WITHOUT ROWID
  `,
];
