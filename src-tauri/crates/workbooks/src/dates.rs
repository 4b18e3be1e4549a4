//! Converts between ISO text and the count of days that a workbook stores for a date.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime, Time};

const DAY_MILLISECONDS: i64 = 86_400_000;
/// Excel counts a 29 February 1900, which never was, as this day.
const FALSE_LEAP_DAY: f64 = 60.0;

/// A workbook's day 0.
#[derive(Clone, Copy)]
pub struct Epoch {
    pub is_1904: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Date,
    DateTime,
    Time,
}

impl Epoch {
    fn start(self) -> DateTime {
        let day = if self.is_1904 { civil::date(1904, 1, 1) } else { civil::date(1899, 12, 30) };
        day.at(0, 0, 0, 0)
    }

    /// Less than a day is a time. None for a number that is no date.
    pub fn text(self, days: f64) -> Option<String> {
        if days < 0.0 {
            return None;
        }
        if milliseconds(days) < DAY_MILLISECONDS {
            return Some(clock(days));
        }
        let true_days = if !self.is_1904 && days < FALSE_LEAP_DAY { days + 1.0 } else { days };
        let total = milliseconds(true_days);
        let day = self.start().checked_add(SignedDuration::from_millis(total)).ok()?.date();
        Some(format!("{day}T{}", clock_of(total % DAY_MILLISECONDS)))
    }

    /// None for a date before the first that the workbook can hold.
    pub fn days(self, moment: DateTime, kind: Kind) -> Option<f64> {
        let start = if kind == Kind::Time { moment.date().at(0, 0, 0, 0) } else { self.start() };
        let days = in_days(moment.duration_since(start));
        if kind == Kind::Time {
            return Some(days);
        }
        let stored = if !self.is_1904 && days < FALSE_LEAP_DAY + 1.0 { days - 1.0 } else { days };
        (stored >= 1.0).then_some(stored)
    }
}

/// Takes what Python's `isoformat` gives for a date, a datetime or a time, without a time zone.
pub fn parse(text: &str) -> Option<(DateTime, Kind)> {
    if !(8..=26).contains(&text.len()) {
        return None;
    }
    let shape = text.replace(|letter: char| letter.is_ascii_digit(), "0");
    let whole_seconds = match shape.split_once('.') {
        Some((start, fraction)) if fraction.bytes().all(|digit| digit == b'0') => start,
        _ => &shape,
    };
    match whole_seconds {
        "0000-00-00" => Some((text.parse().ok()?, Kind::Date)),
        "0000-00-00T00:00:00" | "0000-00-00 00:00:00" => Some((text.parse().ok()?, Kind::DateTime)),
        "00:00:00" => Some((civil::date(2000, 1, 1).to_datetime(text.parse::<Time>().ok()?), Kind::Time)),
        _ => None,
    }
}

/// For a duration as OpenDocument writes it, such as `PT01H02M00S`.
pub fn clock_from_iso(duration: &str) -> Option<String> {
    Some(clock(in_days(duration.parse().ok()?)))
}

/// The hours of a duration go past 24.
pub fn clock(days: f64) -> String {
    let sign = if days < 0.0 { "-" } else { "" };
    format!("{sign}{}", clock_of(milliseconds(days.abs())))
}

fn clock_of(milliseconds: i64) -> String {
    let seconds = milliseconds / 1000;
    let whole = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match milliseconds % 1000 {
        0 => whole,
        fraction => format!("{whole}.{fraction:03}000"),
    }
}

fn milliseconds(days: f64) -> i64 {
    (days * DAY_MILLISECONDS as f64).round() as i64
}

fn in_days(duration: SignedDuration) -> f64 {
    duration.as_millis_f64() / DAY_MILLISECONDS as f64
}
