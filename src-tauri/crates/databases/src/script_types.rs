//! The parameters that arrive as text but were a `Decimal` or a `datetime`. Bound as text, they would give wrong answers.

use std::collections::HashSet;

use pegboard_api::{Error, Result};
use serde_json::Value;

use crate::lexer::Dialect;

const MYSQL_MAX_DIGITS: i64 = 65;
const MYSQL_MAX_PLACES: i64 = 30;

/// The texts of a call's values of these types.
#[derive(Default)]
pub struct ScriptTypes {
    pub decimals: HashSet<String>,
    /// Dates and times, in ISO form.
    pub dates: HashSet<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ScriptType {
    Decimal,
    DateTime,
    DateTimeWithZone,
}

impl ScriptTypes {
    pub(crate) fn of(&self, value: &Value) -> Option<ScriptType> {
        let text = value.as_str()?;
        if self.decimals.contains(text) {
            return Some(ScriptType::Decimal);
        }
        let (_, time) = self.dates.get(text)?.split_once('T')?;
        Some(if time.contains(['+', '-']) { ScriptType::DateTimeWithZone } else { ScriptType::DateTime })
    }
}

/// What stands for a parameter in SQLite's or MySQL's SQL. Fails if that database would misread the value.
pub(crate) fn placeholder(
    name: &str,
    value: &Value,
    script_type: Option<ScriptType>,
    dialect: Dialect,
) -> Result<String> {
    let refused = |why: &str| Error::invalid(format!("The parameter :{name} {why}"));
    match (dialect, script_type) {
        // As text it would be greater than every number. As a float it would not equal its own stored text.
        (Dialect::Sqlite, Some(ScriptType::Decimal)) => {
            Err(refused("is a Decimal, and SQLite has no such type")
                .hint("Pass float(value) to compare or calculate, or str(value) to store the exact text."))
        }
        // MySQL calculates with text as with a float.
        (Dialect::Mysql, Some(ScriptType::Decimal)) => {
            let places = value.as_str().and_then(places_in_mysql).ok_or_else(|| {
                refused("does not fit MySQL's DECIMAL")
                    .hint(format!("Round it to {MYSQL_MAX_DIGITS} digits and {MYSQL_MAX_PLACES} places."))
            })?;
            Ok(format!("CAST(? AS DECIMAL({MYSQL_MAX_DIGITS}, {places}))"))
        }
        // MariaDB drops the offset in a comparison, with no more than a warning.
        (Dialect::Mysql, Some(ScriptType::DateTimeWithZone)) => {
            Err(refused("has a time zone, which MySQL may drop")
                .hint("Convert it to the server's zone, then use .replace(tzinfo=None)."))
        }
        _ => Ok("?".into()),
    }
}

/// The places after the point of a text such as `-1.5E-7`. None if MySQL cannot hold the number.
fn places_in_mysql(decimal: &str) -> Option<i64> {
    let (number, exponent) = decimal.split_once(['E', 'e']).unwrap_or((decimal, "0"));
    let exponent = i64::from(exponent.parse::<i32>().ok()?);
    let number = number.trim_start_matches('-');
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let is_finite = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    let places = (fraction.len() as i64 - exponent).max(0);
    let whole_digits = (whole.len() as i64 + exponent).max(0);
    (is_finite && places <= MYSQL_MAX_PLACES && whole_digits + places <= MYSQL_MAX_DIGITS).then_some(places)
}

#[test]
fn a_decimal_keeps_its_places_or_does_not_fit() {
    for (text, places) in
        [("100", 0), ("-12.50", 2), ("1.5E-7", 8), ("1.25E+3", 0), ("1E-30", 30), ("1E+64", 0)]
    {
        assert_eq!(places_in_mysql(text), Some(places), "{text}");
    }
    for text in ["NaN", "-Infinity", "1E-31", "1E+65", "1E+99999999999"] {
        assert_eq!(places_in_mysql(text), None, "{text}");
    }
}

#[test]
fn fuzz_the_places_do_not_depend_on_where_the_point_is_written() {
    pegboard_fuzz::run(
        2000,
        |random| (random.u64(1..).to_string(), random.usize(..20), random.i64(-40..20)),
        |(digits, point, exponent): &(String, usize, i64)| {
            let (whole, fraction) = digits.split_at(1 + point % digits.len());
            let moved = format!("{whole}.{fraction}E{:+}", exponent + fraction.len() as i64);
            let expected = Some((-exponent).max(0)).filter(|places| *places <= MYSQL_MAX_PLACES);
            assert_eq!(places_in_mysql(&moved), expected);
        },
    );
}
