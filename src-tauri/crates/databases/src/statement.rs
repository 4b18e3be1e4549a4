//! A statement with its `:name` parameters turned into the database's own, and their values beside it.

use std::collections::HashMap;

use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use serde_json::{Map, Value};

use crate::lexer::{Dialect, Kind, Token, tokens};
use crate::script_types::{ScriptType, ScriptTypes, placeholder};

const MAX_SQL_BYTES: usize = 1 << 20;
const MAX_PARAMETERS: usize = 30_000;
/// A value counts each time that it is sent.
const MAX_PARAMETER_BYTES: usize = 64 << 20;
/// rusqlite looks at each further statement one level deeper in the stack.
const MAX_SEMICOLONS: usize = 500;

const QUERY_VERBS: [&str; 8] = ["select", "with", "values", "table", "show", "explain", "describe", "desc"];
const ROW_VERBS: [&str; 6] = ["insert", "update", "delete", "replace", "merge", "with"];
/// What these do ends with the connection. To report success would mislead: no ROLLBACK could follow a BEGIN.
const SESSION_VERBS: &str = "abort attach begin commit declare detach end listen lock prepare release rollback \
    savepoint set start unlock use xa";
/// The forms of those that do last.
const LASTING_IN_MYSQL: [(&str, &str); 3] = [
    ("set", "global persist persist_only password default statement"),
    ("start", "replica slave group_replication all"),
    ("begin", "not"),
];
/// How the functions begin that act in spite of PostgreSQL's read-only transaction, or run SQL from a string.
const ACTING_FUNCTIONS: &str = "dblink lo_export pg_backup_ pg_cancel_backend pg_copy_ pg_create_ pg_drop_ pg_file_ \
    pg_log_ pg_logical_emit pg_logical_slot_get pg_notify pg_promote pg_reload_conf pg_replication_ pg_rotate_ \
    pg_start_backup pg_stat_reset pg_stat_statements_reset pg_stop_backup pg_switch_wal pg_terminate_backend \
    pg_wal_replay_ query_to_xml ts_rewrite ts_stat";

pub struct Statement {
    pub(crate) sql: String,
    pub(crate) parameters: Vec<Parameter>,
    /// The first word, in lower case.
    pub(crate) verb: String,
    calls_acting_function: bool,
    /// The file that SQLite's `VACUUM INTO` names.
    pub copy_target: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub value: Value,
    pub script_type: Option<ScriptType>,
    /// It stands before `IS`, where PostgreSQL cannot infer a type.
    pub is_tested: bool,
}

impl Statement {
    /// Values that the SQL does not name are passed over, so that one dict can serve several statements.
    pub fn new(
        sql: &str,
        values: &Map<String, Value>,
        types: &ScriptTypes,
        dialect: Dialect,
    ) -> Result<Self> {
        if sql.len() > MAX_SQL_BYTES || sql.contains('\0') {
            return Err(Error::limit("sql has 1 MB at most, and no NUL").hint("Pass long values in params."));
        }
        let all = tokens(sql, dialect);
        let code = Vec::from_iter(all.iter().copied().filter(|token| token.kind != Kind::Blank));
        let mut words = code.iter().map(|token| token.text).filter(|text| !["(", ";"].contains(text));
        let verb = words.next().ok_or_else(|| Error::invalid("sql holds no statement"))?.to_ascii_lowercase();
        let second = words.next().unwrap_or_default().to_ascii_lowercase();
        check_lasts(&verb, &second, dialect)?;
        check_code(&verb, &code, dialect)?;
        let (sql, parameters) = bind(&all, values, types, dialect)?;
        let is_copy = dialect == Dialect::Sqlite && verb == "vacuum";
        Ok(Self {
            sql,
            calls_acting_function: dialect == Dialect::Postgres && calls_acting_function(&code),
            copy_target: if is_copy { copy_target(&code, &parameters) } else { None },
            parameters,
            verb,
        })
    }

    /// Whether a server's read-only transaction can be trusted to judge it. Such a transaction still permits
    /// `SET`, `COPY TO PROGRAM`, `CALL` and more, so all that is not a query counts as a write.
    pub(crate) fn may_be_query(&self) -> bool {
        QUERY_VERBS.contains(&self.verb.as_str()) && !self.calls_acting_function
    }

    pub(crate) fn changes_rows(&self) -> bool {
        ROW_VERBS.contains(&self.verb.as_str())
    }

    /// `expected` is how many the database found.
    pub(crate) fn check_parameter_count(&self, expected: usize) -> Result<()> {
        if expected == self.parameters.len() { Ok(()) } else { Err(foreign_parameter()) }
    }
}

impl Parameter {
    pub fn not_single(&self) -> Error {
        Error::invalid(format!("The parameter :{} is a list or a dict, where one value is needed", self.name))
            .hint("Give each item a name, as in IN (:a, :b), or pass json.dumps(value).")
    }
}

fn foreign_parameter() -> Error {
    Error::invalid("The statement has a parameter that is not written as :name")
        .hint("Write WHERE id = :id, and pass params={'id': 1}.")
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

fn check_lasts(verb: &str, second: &str, dialect: Dialect) -> Result<()> {
    let lasts = dialect == Dialect::Mysql
        && LASTING_IN_MYSQL.iter().any(|(first, seconds)| *first == verb && is_among(second, seconds));
    if lasts || !is_among(verb, SESSION_VERBS) {
        return Ok(());
    }
    let verb = verb.to_uppercase();
    Err(Error::invalid(format!(
        "{verb} would have no effect: each call has its own connection, and commits at once"
    ))
    .hint("Do the work in one statement, on one database."))
}

fn check_code(verb: &str, code: &[Token], dialect: Dialect) -> Result<()> {
    let has = |list| code.iter().any(|token| is_among(token.text, list));
    if verb == "copy" && has("stdin stdout") || verb == "load" && has("local") {
        return Err(Error::invalid("A statement cannot exchange files or streams with this machine")
            .hint("Use SELECT, or INSERT with params."));
    }
    if code.iter().filter(|token| token.text == ";").count() > MAX_SEMICOLONS {
        return Err(Error::limit(format!("sql is one statement, with {MAX_SEMICOLONS} semicolons at most")));
    }
    // A `$1` would be given the value of the first `:name`.
    let has_numbered = code.iter().any(|token| token.kind == Kind::Word && token.text.starts_with('$'));
    let has_named = code.iter().any(|token| token.kind == Kind::Parameter);
    if dialect == Dialect::Postgres && has_numbered && has_named {
        return Err(foreign_parameter());
    }
    Ok(())
}

fn bind(
    all: &[Token],
    values: &Map<String, Value>,
    types: &ScriptTypes,
    dialect: Dialect,
) -> Result<(String, Vec<Parameter>)> {
    let mut sql = String::new();
    let mut parameters = Vec::new();
    // PostgreSQL takes two expressions for the same, as GROUP BY needs, only if their parameters have one number.
    let mut numbers = HashMap::new();
    let mut bytes = 0;
    for (at, token) in all.iter().enumerate() {
        if token.kind != Kind::Parameter {
            sql += if token.text == "\\:" { ":" } else { token.text };
            continue;
        }
        let name = &token.text[1..];
        let next = all[at + 1..].iter().find(|next| next.kind != Kind::Blank);
        let is_tested = next.is_some_and(|next| next.text.eq_ignore_ascii_case("is"));
        if dialect != Dialect::Postgres || !numbers.contains_key(&(name, is_tested)) {
            let value = value_of(name, values)?;
            bytes += value.to_string().len();
            if parameters.len() == MAX_PARAMETERS || bytes > MAX_PARAMETER_BYTES {
                return Err(Error::limit(format!(
                    "A statement has {MAX_PARAMETERS} parameters at most, of 64 MB together"
                )));
            }
            parameters.push(Parameter {
                name: name.into(),
                value: value.clone(),
                script_type: types.of(value),
                is_tested,
            });
            numbers.insert((name, is_tested), parameters.len());
        }
        let number = numbers[&(name, is_tested)];
        sql += &match dialect {
            Dialect::Postgres => format!("${number}"),
            _ => {
                let Parameter { value, script_type, .. } = &parameters[number - 1];
                placeholder(name, value, *script_type, dialect)?
            }
        };
    }
    Ok((sql, parameters))
}

fn value_of<'a>(name: &str, values: &'a Map<String, Value>) -> Result<&'a Value> {
    let shown = clip(name, 100);
    let value = values.get(name).ok_or_else(|| {
        Error::new(ErrorCode::MissingParameters, format!("params has no value for :{shown}"))
            .hint("Add it, or write \\: for a colon that begins no parameter.")
    })?;
    if may_be_rounded(value) {
        return Err(Error::invalid(format!("The parameter :{shown} has a number beyond 64 bits"))
            .hint("Pass it as text, so that it stays exact."));
    }
    Ok(value)
}

/// An integer beyond 64 bits arrives as a float.
fn may_be_rounded(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.is_f64() && number.as_f64().is_some_and(|float| float.abs() >= i64::MAX as f64)
        }
        Value::Array(items) => items.iter().any(may_be_rounded),
        Value::Object(entries) => entries.values().any(may_be_rounded),
        _ => false,
    }
}

fn calls_acting_function(code: &[Token]) -> bool {
    let is_acting = |name: &Token| {
        let name = name.text.trim_matches('"').to_ascii_lowercase();
        ACTING_FUNCTIONS.split_whitespace().any(|start| name.starts_with(start))
    };
    let is_called = code.array_windows().any(|[name, next]| next.text == "(" && is_acting(name));
    // `U&"..."` can spell any name with escapes.
    let has_escaped_name = code.array_windows().any(|[letter, sign, name]| {
        letter.text.eq_ignore_ascii_case("u") && sign.text == "&" && name.text.starts_with('"')
    });
    is_called || has_escaped_name
}

/// For `VACUUM [main] INTO` a string or a parameter. SQLite's authorizer refuses every other form.
fn copy_target(code: &[Token], parameters: &[Parameter]) -> Option<String> {
    let texts = Vec::from_iter(code.iter().map(|token| token.text));
    let (target, words) = texts.strip_suffix(&[";"]).unwrap_or(&texts).split_last()?;
    if !["vacuum into", "vacuum main into"].contains(&words.join(" ").to_ascii_lowercase().as_str()) {
        return None;
    }
    match parameters {
        [only] => only.value.as_str().map(String::from),
        _ => Some(target.strip_prefix('\'')?.strip_suffix('\'')?.replace("''", "'")),
    }
}
