-- The notebook of the `mem` pack.

CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    topic TEXT NOT NULL UNIQUE,
    category TEXT NOT NULL,
    -- A JSON list.
    tags TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    content TEXT NOT NULL,
    previous TEXT
);

CREATE VIRTUAL TABLE note_words USING fts5 (
    topic, tags, content, content = 'notes', content_rowid = 'id', tokenize = 'porter unicode61'
);
CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
    INSERT INTO note_words (rowid, topic, tags, content) VALUES (new.id, new.topic, new.tags, new.content);
END;
CREATE TRIGGER note_deleted AFTER DELETE ON notes BEGIN
    INSERT INTO note_words (note_words, rowid, topic, tags, content) VALUES ('delete', old.id, old.topic, old.tags, old.content);
END;
CREATE TRIGGER note_changed AFTER UPDATE ON notes BEGIN
    INSERT INTO note_words (note_words, rowid, topic, tags, content) VALUES ('delete', old.id, old.topic, old.tags, old.content);
    INSERT INTO note_words (rowid, topic, tags, content) VALUES (new.id, new.topic, new.tags, new.content);
END;
