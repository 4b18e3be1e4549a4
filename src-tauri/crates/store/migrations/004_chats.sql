CREATE TABLE chats (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    -- The title in lower case, for search. SQLite folds ASCII only.
    words TEXT NOT NULL,
    settings TEXT NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;

CREATE TABLE chat_messages (
    chat_id INTEGER NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    words TEXT NOT NULL,
    message TEXT NOT NULL,
    -- What only the provider needs of it, such as the signatures of thoughts.
    unseen TEXT NOT NULL,
    PRIMARY KEY (chat_id, position)
) STRICT;
