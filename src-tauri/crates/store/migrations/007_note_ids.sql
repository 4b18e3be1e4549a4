-- A note gets an id, a relevance and a source file, and a topic may hold several notes.
-- SQLite cannot drop a UNIQUE constraint, so the table is made anew. Rows keep their `id`, so `note_words` stays valid.

CREATE TABLE new_notes (
    id INTEGER PRIMARY KEY,
    uuid TEXT NOT NULL UNIQUE,
    topic TEXT NOT NULL,
    category TEXT NOT NULL,
    -- A JSON list.
    tags TEXT NOT NULL,
    relevance INTEGER NOT NULL DEFAULT 5,
    given_relevance INTEGER NOT NULL DEFAULT 5,
    reads INTEGER NOT NULL DEFAULT 0,
    has_toc INTEGER NOT NULL DEFAULT 1,
    source_path TEXT,
    source_modified_at INTEGER,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    content TEXT NOT NULL,
    previous TEXT
);

INSERT INTO new_notes (id, uuid, topic, category, tags, created_at, updated_at, content, previous)
SELECT
    id,
    lower(printf(
        '%s-%s-4%.3s-8%.3s-%s',
        hex(randomblob(4)), hex(randomblob(2)), hex(randomblob(2)), hex(randomblob(2)), hex(randomblob(6))
    )),
    topic, category, tags, created_at, updated_at, content, previous
FROM notes;

DROP TABLE notes;
ALTER TABLE new_notes RENAME TO notes;
-- The length narrows the search for a note with the same text.
CREATE INDEX notes_by_topic ON notes (topic, length(content));

CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
    INSERT INTO note_words (rowid, topic, tags, content) VALUES (new.id, new.topic, new.tags, new.content);
END;
CREATE TRIGGER note_deleted AFTER DELETE ON notes BEGIN
    INSERT INTO note_words (note_words, rowid, topic, tags, content) VALUES ('delete', old.id, old.topic, old.tags, old.content);
END;
CREATE TRIGGER note_changed AFTER UPDATE OF topic, tags, content ON notes BEGIN
    INSERT INTO note_words (note_words, rowid, topic, tags, content) VALUES ('delete', old.id, old.topic, old.tags, old.content);
    INSERT INTO note_words (rowid, topic, tags, content) VALUES (new.id, new.topic, new.tags, new.content);
END;

-- Each note that came from OneTool's mem.db, as it was then. One that is deleted here is not offered again.
CREATE TABLE onetool_notes (
    uuid TEXT PRIMARY KEY,
    content_hash TEXT NOT NULL,
    updated_at INTEGER NOT NULL
) WITHOUT ROWID;
