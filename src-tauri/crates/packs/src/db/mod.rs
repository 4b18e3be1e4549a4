//! The `db` pack.

mod connections;
mod target;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use pegboard_api::{Error, Result};
use pegboard_config::packs::db::Db;
use pegboard_databases::{Access, Database, Job, Outcome, ScriptTypes, Statement, catalog};
use pegboard_tools::Output;
use serde_json::{Map, Value};
use target::Target;

use crate::tool::tools;
use crate::{Context, Pack, arguments};

const DEFAULT_TIMEOUT: f64 = 60.0;

pub fn pack() -> Pack {
    let tools = tools!["query" Reads Query, "schema" Reads Schema, "tables" Reads Tables];
    Pack::new("db", "Query SQLite, PostgreSQL and MySQL", tools)
}

arguments! {
    /// Run one SQL statement on SQLite, PostgreSQL or MySQL, and commit it.
    ///
    /// Decimals with a fraction come as exact text, dates as ISO text, and binary values as base64.
    ///
    /// Returns: {rows: [{column: value}], row_count, truncated}, or without rows {success, rows_affected, message}
    ///
    /// Example: `db.query(sql='SELECT * FROM users WHERE id = :id', db_url='sqlite:///app.db', params={'id': 1})`
    struct Query {
        sql: String,
        /// A name from tools.db.connections, or a SQLAlchemy URL
        db_url: String,
        /// A value for each :name in sql
        params: Option<Map<String, Value>>,
        /// Seconds; by default 60
        #[schemars(range(min = 0.001))]
        timeout: Option<f64>,
    }

    /// Describe SQL tables or views: their columns and foreign keys.
    ///
    /// Returns: [{table_name, columns: [{name, type, primary_key, nullable, default}], relationships}], with {table_name, error} for a missing one
    ///
    /// Example: `db.schema(table_names=['users'], db_url='sqlite:///app.db')`
    struct Schema {
        #[schemars(length(min = 1, max = 1000))]
        table_names: Vec<String>,
        /// A name from tools.db.connections, or a SQLAlchemy URL
        db_url: String,
    }

    /// List the tables of a SQLite, PostgreSQL or MySQL database.
    ///
    /// Returns: [name]
    ///
    /// Example: `db.tables(db_url='sqlite:///app.db')`
    struct Tables {
        /// A name from tools.db.connections, or a SQLAlchemy URL
        db_url: String,
        /// A part of the name
        filter: Option<String>,
        /// For filter
        #[serde(default)]
        ignore_case: bool,
    }
}

fn time_limit(context: &Context<'_>) -> Duration {
    context.timeout(None, DEFAULT_TIMEOUT)
}

/// SQLite compares dates as text, and its own have a space where ISO has a `T`.
fn write_dates_as_sqlite_does(params: &mut Map<String, Value>, dates: &HashSet<String>) {
    for value in params.values_mut() {
        if let Some(date) = value.as_str().filter(|text| dates.contains(*text)) {
            *value = date.replace('T', " ").into();
        }
    }
}

impl Query {
    async fn call(self, context: &Context<'_>) -> Result<Output> {
        let target = Target::find(context, &self.db_url).await?;
        let mut params = self.params.unwrap_or_default();
        let decimals = context.decimals_among(params.values())?;
        let types = ScriptTypes { decimals, dates: context.host.dates_in_arguments() };
        if matches!(target.database, Database::Sqlite { .. }) {
            write_dates_as_sqlite_does(&mut params, &types.dates);
        }
        let statement = Statement::new(&self.sql, &params, &types, target.database.dialect())?;
        let job = Job {
            statement: Arc::new(statement),
            access: Access::Read,
            time_limit: context.timeout(self.timeout, DEFAULT_TIMEOUT),
            max_chars: context.settings.own::<Db>()?.max_chars,
        };
        let mut outcome = target.read(job.clone()).await?;
        if matches!(outcome, Outcome::Writes) {
            outcome = target.write(context, Job { access: Access::Write, ..job }).await?;
        }
        match outcome {
            Outcome::Done(json) => Ok(Output::from_json(json)),
            Outcome::Writes => Err(Error::internal("A permitted statement was not run")),
        }
    }
}

impl Schema {
    async fn call(self, context: &Context<'_>) -> Result<Vec<Value>> {
        if self.table_names.is_empty() {
            return Err(Error::invalid("table_names is empty").hint("db.tables lists them."));
        }
        let target = Target::find(context, &self.db_url).await?;
        target.check_exists()?;
        catalog::describe(&target.database, &self.table_names, time_limit(context)).await
    }
}

impl Tables {
    async fn call(self, context: &Context<'_>) -> Result<Vec<String>> {
        let target = Target::find(context, &self.db_url).await?;
        target.check_exists()?;
        let mut names = catalog::tables(&target.database, time_limit(context)).await?;
        let folded = |text: &str| if self.ignore_case { text.to_lowercase() } else { text.to_owned() };
        let part = folded(self.filter.as_deref().unwrap_or_default());
        names.retain(|name| folded(name).contains(&part));
        Ok(names)
    }
}
