//! Writes a result's rows straight into JSON text.

use std::collections::{HashMap, HashSet};
use std::io::Write as _;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use pegboard_api::{Error, Result};
use serde::Serialize;

use crate::job::{Outcome, failed};

pub const MAX_RESULT_BYTES: usize = 60 << 20;

/// JSON text, to which values are appended.
#[derive(Default)]
pub struct Json(Vec<u8>);

/// Why a value cannot be given, as the end of a sentence about its column.
pub type Written = Result<(), &'static str>;

impl Json {
    pub fn raw(&mut self, json: &str) {
        self.0.extend_from_slice(json.as_bytes());
    }

    pub fn value(&mut self, value: impl Serialize) {
        // Numbers and strings always serialize, and a Vec takes every byte.
        serde_json::to_writer(&mut self.0, &value).ok();
    }

    /// For text that needs no escapes, such as a date.
    pub fn plain_text(&mut self, text: impl std::fmt::Display) {
        write!(self.0, "\"{text}\"").ok();
    }

    pub fn text(&mut self, bytes: &[u8]) -> Written {
        self.value(str::from_utf8(bytes).map_err(|_| "holds text that is not UTF-8")?);
        Ok(())
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.plain_text(BASE64_STANDARD.encode(bytes));
    }

    /// JSON has no number for what is not finite. An `f32` is written with its own, shorter digits.
    pub fn float(&mut self, float: impl Into<f64> + Serialize + Copy) {
        match float.into() {
            f64::INFINITY => self.plain_text("Infinity"),
            f64::NEG_INFINITY => self.plain_text("-Infinity"),
            other if other.is_nan() => self.plain_text("NaN"),
            _ => self.value(float),
        }
    }

    /// A reader would round a fraction, or more than 64 bits, to a float. So those are text.
    pub fn decimal(&mut self, digits: &str) {
        match (digits.parse::<i64>(), digits.parse::<u64>()) {
            (Ok(whole), _) => self.value(whole),
            (_, Ok(whole)) => self.value(whole),
            _ => self.value(digits),
        }
    }
}

/// Nothing for a whole second, as in Python's `isoformat`.
pub fn fraction(microseconds: u64) -> String {
    if microseconds == 0 { String::new() } else { format!(".{microseconds:06}") }
}

pub struct Rows {
    json: Json,
    /// Each column's name, quoted and with its colon.
    keys: Vec<String>,
    count: u64,
    is_truncated: bool,
    /// What is left of `max_chars`.
    chars_left: Option<usize>,
}

impl Rows {
    pub fn new(max_chars: Option<usize>) -> Self {
        let mut json = Json::default();
        json.raw(r#"{"rows":["#);
        Self { json, keys: Vec::new(), count: 0, is_truncated: false, chars_left: max_chars }
    }

    /// A second `id` becomes `id_2`, since a dict would keep only one of them.
    pub fn set_columns(&mut self, names: &[String]) {
        let mut taken: HashSet<String> = names.iter().cloned().collect();
        let mut uses = HashMap::new();
        self.keys.clear();
        for name in names {
            let number = uses.entry(name).or_insert(0);
            *number += 1;
            let mut key = name.clone();
            if *number > 1 {
                while taken.contains(&format!("{name}_{number}")) {
                    *number += 1;
                }
                key = format!("{name}_{number}");
                taken.insert(key.clone());
            }
            self.keys.push(format!("{}:", serde_json::Value::from(key)));
        }
    }

    /// `write_cell` appends the value of the column with that index.
    pub fn add(&mut self, mut write_cell: impl FnMut(usize, &mut Json) -> Written) -> Result<()> {
        self.count += 1;
        if self.is_truncated {
            return Ok(());
        }
        let start = self.json.0.len();
        self.json.raw(if self.count == 1 { "{" } else { ",{" });
        for (index, key) in self.keys.iter().enumerate() {
            if self.json.0.len() > MAX_RESULT_BYTES {
                break;
            }
            if index > 0 {
                self.json.raw(",");
            }
            self.json.raw(key);
            write_cell(index, &mut self.json).map_err(|why| unreadable(key.trim_end_matches(':'), why))?;
        }
        self.json.raw("}");
        self.keep_if_it_fits(start);
        Ok(())
    }

    fn keep_if_it_fits(&mut self, start: usize) {
        self.is_truncated = self.json.0.len() > MAX_RESULT_BYTES;
        if let Some(left) = &mut self.chars_left {
            let chars = String::from_utf8_lossy(&self.json.0[start..]).chars().count();
            self.is_truncated |= chars > *left;
            *left = left.saturating_sub(chars);
        }
        if self.is_truncated {
            self.json.0.truncate(start);
        }
    }

    pub fn finish(mut self) -> Result<Outcome> {
        self.json.raw(&format!(r#"],"row_count":{},"truncated":{}}}"#, self.count, self.is_truncated));
        String::from_utf8(self.json.0).map(Outcome::Done).map_err(Error::internal)
    }
}

pub fn unreadable(column: &str, why: &str) -> Error {
    failed(format!("The column {column} {why}"))
        .hint("Leave it out, or convert it in the statement with CAST.")
}
