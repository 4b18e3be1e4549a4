//! Writes a cell as Markdown.

use calamine::{Data, ExcelDateTime};
use jiff::SignedDuration;

use super::book::{Cell, Position};
use crate::markdown::{code, escape};

const SECONDS_IN_A_DAY: f64 = 86_400.0;
/// The serial number of 1 January 10000.
const END_OF_DATES: f64 = 2_958_466.0;

/// Such as B2.
pub fn address((row, column): Position) -> String {
    let mut letters = Vec::new();
    let mut rest = u64::from(column) + 1;
    while rest > 0 {
        letters.push(char::from(b'A' + ((rest - 1) % 26) as u8));
        rest = (rest - 1) / 26;
    }
    format!("{}{}", String::from_iter(letters.iter().rev()), u64::from(row) + 1)
}

pub fn text(cell: &Cell) -> String {
    match &cell.value {
        Data::Empty => match &cell.formula {
            Some(formula) => format!("{} (not calculated)", code(&format!("={formula}"))),
            None => String::new(),
        },
        Data::String(text) => escape(text),
        Data::Int(number) => number.to_string(),
        Data::Float(value) => number(*value),
        Data::Bool(true) => "True".into(),
        Data::Bool(false) => "False".into(),
        Data::DateTime(moment) => date(moment),
        Data::DateTimeIso(text) => escape(&text.trim_end_matches("T00:00:00").replace('T', " ")),
        Data::DurationIso(text) => match text.parse::<SignedDuration>() {
            Ok(duration) => clock(duration.as_secs_f64()),
            Err(_) => escape(text),
        },
        Data::Error(error) => error.to_string(),
    }
}

/// To Excel's 15 digits, so that 0.1 + 0.2 is 0.3. A whole number keeps all of its digits.
fn number(value: f64) -> String {
    let rounded = if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) };
    let is_plain = rounded == 0.0 || (1e-7..1e21).contains(&rounded.abs());
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }
}

fn date(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || (0.0..1.0).contains(&days) {
        return clock(days * SECONDS_IN_A_DAY);
    }
    if !(0.0..END_OF_DATES).contains(&days) {
        return number(days);
    }
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let minutes = f64::from(hour) * 60.0 + f64::from(minute);
    let seconds = minutes * 60.0 + f64::from(second) + f64::from(millisecond) / 1000.0;
    if seconds == 0.0 { date } else { format!("{date} {}", clock(seconds)) }
}

/// The hours go past 24.
fn clock(seconds: f64) -> String {
    let sign = if seconds < 0.0 { "-" } else { "" };
    let milliseconds = (seconds.abs() * 1000.0).round() as u64;
    let seconds = milliseconds / 1000;
    let time = format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match milliseconds % 1000 {
        0 => time,
        fraction => format!("{time}.{fraction:03}"),
    }
}
