//! Lists a database's tables, and describes them.

mod queries;

use std::time::Duration;

use pegboard_api::{Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::Database;
use crate::job::{Access, Job, Outcome};
use crate::lexer::Dialect;
use crate::statement::Statement;

/// The databases' own names for types, and SQLAlchemy's.
const TYPE_NAMES: [(&str, &str); 5] = [
    ("CHARACTER VARYING", "VARCHAR"),
    ("CHARACTER(", "CHAR("),
    (" WITHOUT TIME ZONE", ""),
    (", ", ","),
    (",", ", "),
];

#[derive(Deserialize)]
struct Found<T> {
    rows: Vec<T>,
    truncated: bool,
}

#[derive(Deserialize)]
struct Table {
    name: String,
}

#[derive(Deserialize)]
struct Column {
    owner: String,
    name: String,
    kind: String,
    is_key: u8,
    is_nullable: u8,
    initial: Option<String>,
}

#[derive(Deserialize)]
struct KeyColumn {
    owner: String,
    id: String,
    name: String,
    referred_table: String,
    referred_column: Option<String>,
}

/// In order of name, without views.
pub async fn tables(database: &Database, time_limit: Duration) -> Result<Vec<String>> {
    let tables: Vec<Table> = ask(database, queries::of(database.dialect()).tables, &[], time_limit).await?;
    let mut names = Vec::from_iter(tables.into_iter().map(|table| table.name));
    names.sort();
    Ok(names)
}

/// An entry for each name. That of a missing table says so.
pub async fn describe(database: &Database, names: &[String], time_limit: Duration) -> Result<Vec<Value>> {
    let dialect = database.dialect();
    let columns: Vec<Column> = ask(database, queries::of(dialect).columns, names, time_limit).await?;
    let keys: Vec<KeyColumn> = ask(database, queries::of(dialect).keys, names, time_limit).await?;
    let entry = |name: &String| {
        let is_its =
            |owner: &String| owner == name || dialect == Dialect::Sqlite && owner.eq_ignore_ascii_case(name);
        let columns = columns.iter().filter(|column| is_its(&column.owner));
        let columns = Vec::from_iter(columns.map(|column| column.described(dialect)));
        if columns.is_empty() {
            return json!({"table_name": name, "error": "table not found"});
        }
        let keys = Vec::from_iter(keys.iter().filter(|key| is_its(&key.owner)));
        let relationships = Vec::from_iter(keys.chunk_by(|one, next| one.id == next.id).map(relationship));
        json!({"table_name": name, "columns": columns, "relationships": relationships})
    };
    Ok(names.iter().map(entry).collect())
}

async fn ask<T: DeserializeOwned>(
    database: &Database,
    sql: &str,
    names: &[String],
    time_limit: Duration,
) -> Result<Vec<T>> {
    if let Database::Server { server, .. } = database
        && server.dialect == Dialect::Mysql
        && server.database.is_none()
    {
        return Err(Error::invalid("The address names no database")
            .hint("End it with /name. SHOW DATABASES lists them."));
    }
    let values =
        Map::from_iter(names.iter().enumerate().map(|(index, name)| (format!("name{index}"), json!(name))));
    let list = Vec::from_iter(values.keys().map(|key| format!(":{key}"))).join(", ");
    let statement =
        Statement::new(&sql.replace("{names}", &list), &values, &Default::default(), database.dialect())?;
    let job = Job { statement: statement.into(), access: Access::Read, time_limit, max_chars: None };
    let Outcome::Done(text) = database.run(job).await? else {
        return Err(Error::internal("The database took a look at its catalogue for a change"));
    };
    let found: Found<T> = serde_json::from_str(&text).map_err(Error::internal)?;
    if found.truncated {
        return Err(
            Error::limit("The database's catalogue is too large").hint("Ask for a part of it with db.query.")
        );
    }
    Ok(found.rows)
}

impl Column {
    fn described(&self, dialect: Dialect) -> Value {
        let mut entry = json!({
            "name": self.name,
            "type": type_name(&self.kind, dialect),
            "primary_key": self.is_key == 1,
            "nullable": self.is_nullable == 1,
        });
        if let Some(initial) = &self.initial {
            entry["default"] = json!(initial);
        }
        entry
    }
}

fn type_name(declared: &str, dialect: Dialect) -> String {
    // What is quoted, such as the values of an ENUM, keeps its spelling.
    let (plain, quoted) = declared.split_at(declared.find(['\'', '"']).unwrap_or(declared.len()));
    let mut name = plain.to_uppercase();
    for (own, usual) in TYPE_NAMES {
        name = name.replace(own, usual);
    }
    match name.as_str() {
        "" if quoted.is_empty() => "NULL".into(),
        "INT" | "INT(11)" if dialect != Dialect::Postgres => "INTEGER".into(),
        _ => name + quoted,
    }
}

fn relationship(columns: &[&KeyColumn]) -> Value {
    json!({
        "constrained_columns": Vec::from_iter(columns.iter().map(|column| &column.name)),
        "referred_table": columns[0].referred_table,
        "referred_columns": Vec::from_iter(columns.iter().filter_map(|column| column.referred_column.as_ref())),
    })
}
