-- Times are milliseconds since 1970. `runs` and `calls` hold bounded previews and expire; the totals stay.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    started_at INTEGER NOT NULL,
    client TEXT NOT NULL,
    error TEXT,
    call_count INTEGER NOT NULL,
    duration_us INTEGER NOT NULL,
    tokens_kept_out INTEGER,
    summary TEXT NOT NULL,
    -- The start of the command and the tools that it called, in lower case.
    search_text TEXT NOT NULL
);
CREATE INDEX runs_by_time ON runs (started_at);

-- Apart from `runs`, so that filtering those reads little.
CREATE TABLE run_texts (
    id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    command TEXT NOT NULL,
    is_whole INTEGER NOT NULL,
    reply TEXT NOT NULL,
    reply_tokens INTEGER NOT NULL
);

CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    client TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    error TEXT,
    result TEXT NOT NULL,
    result_tokens INTEGER NOT NULL,
    duration_us INTEGER NOT NULL,
    offset_us INTEGER NOT NULL
);
CREATE INDEX calls_by_time ON calls (started_at);
CREATE INDEX calls_by_run ON calls (run_id);

CREATE TABLE call_totals (
    hour INTEGER NOT NULL,
    client TEXT NOT NULL,
    tool TEXT NOT NULL,
    calls INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    duration_us INTEGER NOT NULL,
    tokens_saved INTEGER NOT NULL,
    trips_avoided INTEGER NOT NULL,
    latencies BLOB NOT NULL,
    PRIMARY KEY (hour, client, tool)
) WITHOUT ROWID;

CREATE TABLE run_totals (
    hour INTEGER NOT NULL,
    client TEXT NOT NULL,
    runs INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    tokens_saved INTEGER NOT NULL,
    PRIMARY KEY (hour, client)
) WITHOUT ROWID;

CREATE TABLE results (
    handle TEXT PRIMARY KEY,
    created_at INTEGER NOT NULL,
    is_json INTEGER NOT NULL,
    is_external INTEGER NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    size_bytes INTEGER NOT NULL,
    total_lines INTEGER NOT NULL,
    client TEXT NOT NULL,
    command TEXT NOT NULL,
    line_index BLOB NOT NULL
);
CREATE INDEX results_by_age ON results (created_at);

CREATE TABLE vectors (
    content_hash BLOB PRIMARY KEY,
    vector BLOB NOT NULL
) WITHOUT ROWID;
