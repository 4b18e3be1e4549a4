CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    started_at INTEGER NOT NULL,
    client TEXT NOT NULL,
    profile TEXT,
    tool_id TEXT NOT NULL,
    tool TEXT NOT NULL,
    decision TEXT NOT NULL,
    reason TEXT,
    error TEXT,
    http_status INTEGER,
    duration_us INTEGER NOT NULL
);
CREATE INDEX audit_by_time ON audit (started_at);

-- Each tool's definition as it was first seen, or last accepted.
CREATE TABLE pins (
    tool_id TEXT PRIMARY KEY,
    hash TEXT NOT NULL,
    definition TEXT NOT NULL
);

ALTER TABLE results ADD COLUMN profile TEXT;
