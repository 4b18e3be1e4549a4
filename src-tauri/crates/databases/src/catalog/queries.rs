//! Each database's SQL for its tables, columns and foreign keys. `{names}` stands for a list of parameters.

use crate::lexer::Dialect;

pub struct Queries {
    pub tables: &'static str,
    pub columns: &'static str,
    /// A row for each column of each key, in order.
    pub keys: &'static str,
}

pub fn of(dialect: Dialect) -> Queries {
    match dialect {
        Dialect::Sqlite => SQLITE,
        Dialect::Postgres => POSTGRES,
        Dialect::Mysql => MYSQL,
    }
}

const SQLITE: Queries = Queries {
    tables: "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite~_%' ESCAPE '~'",
    columns: "
        SELECT t.name AS owner, c.name, c.type AS kind, c.pk > 0 AS is_key, NOT c.\"notnull\" AS is_nullable,
            c.dflt_value AS initial
        FROM sqlite_master t, pragma_table_xinfo(t.name) c
        WHERE t.type IN ('table', 'view') AND t.name COLLATE NOCASE IN ({names}) AND c.hidden <> 1
        ORDER BY c.cid",
    // A key that names no columns refers to the primary key.
    keys: "
        SELECT t.name AS owner, CAST(k.id AS TEXT) AS id, k.\"from\" AS name, k.\"table\" AS referred_table,
            coalesce(k.\"to\", (SELECT name FROM pragma_table_info(k.\"table\") WHERE pk = k.seq + 1)) AS referred_column
        FROM sqlite_master t, pragma_foreign_key_list(t.name) k
        WHERE t.type = 'table' AND t.name COLLATE NOCASE IN ({names})
        ORDER BY t.name, k.id DESC, k.seq",
};

/// Has `relations`, in which a table outside the search path has its schema in its name.
macro_rules! with_relations {
    ($query:literal) => {
        concat!(
            "WITH relations AS (
                SELECT c.oid, c.relkind, n.nspname, c.relname, n.nspname || '.' || c.relname AS full_name,
                    CASE WHEN pg_table_is_visible(c.oid) THEN c.relname::text ELSE n.nspname || '.' || c.relname END AS name
                FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm')
            ) ",
            $query
        )
    };
}

const POSTGRES: Queries = Queries {
    tables: with_relations!(
        "SELECT name FROM relations
        WHERE relkind IN ('r', 'p', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'"
    ),
    columns: with_relations!(
        "SELECT asked AS owner, a.attname AS name, format_type(a.atttypid, a.atttypmod) AS kind,
            EXISTS (SELECT FROM pg_constraint WHERE conrelid = t.oid AND contype = 'p' AND a.attnum = ANY (conkey))::int AS is_key,
            (NOT a.attnotnull)::int AS is_nullable, pg_get_expr(d.adbin, d.adrelid) AS initial
        FROM (SELECT DISTINCT unnest(ARRAY[{names}]::text[]) AS asked) names
        JOIN relations t ON asked IN (t.name, t.full_name)
        JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
        LEFT JOIN pg_attrdef d ON d.adrelid = t.oid AND d.adnum = a.attnum
        ORDER BY a.attnum"
    ),
    keys: with_relations!(
        "SELECT asked AS owner, k.conname AS id, own.attname AS name, r.name AS referred_table, other.attname AS referred_column
        FROM (SELECT DISTINCT unnest(ARRAY[{names}]::text[]) AS asked) names
        JOIN relations t ON asked IN (t.name, t.full_name)
        JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'f'
        JOIN relations r ON r.oid = k.confrelid
        CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS pair (own_number, other_number, place)
        JOIN pg_attribute own ON own.attrelid = t.oid AND own.attnum = own_number
        JOIN pg_attribute other ON other.attrelid = r.oid AND other.attnum = other_number
        ORDER BY asked, k.conname, place"
    ),
};

const MYSQL: Queries = Queries {
    tables: "
        SELECT CAST(table_name AS CHAR) AS name FROM information_schema.tables
        WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')",
    // MariaDB gives the text NULL for a column without a default.
    columns: "
        SELECT CAST(table_name AS CHAR) AS owner, CAST(column_name AS CHAR) AS name, CAST(column_type AS CHAR) AS kind,
            column_key = 'PRI' AS is_key, is_nullable = 'YES' AS is_nullable,
            NULLIF(CAST(column_default AS CHAR), 'NULL') AS initial
        FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name IN ({names})
        ORDER BY ordinal_position",
    keys: "
        SELECT CAST(table_name AS CHAR) AS owner, CAST(constraint_name AS CHAR) AS id, CAST(column_name AS CHAR) AS name,
            CAST(CONCAT_WS('.', NULLIF(referenced_table_schema, table_schema), referenced_table_name) AS CHAR) AS referred_table,
            CAST(referenced_column_name AS CHAR) AS referred_column
        FROM information_schema.key_column_usage
        WHERE table_schema = DATABASE() AND table_name IN ({names}) AND referenced_table_name IS NOT NULL
        ORDER BY table_name, constraint_name, ordinal_position",
};
