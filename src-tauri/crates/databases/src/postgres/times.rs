//! Writes PostgreSQL's dates and times in ISO 8601. They count days or microseconds from the year 2000.

use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};

use crate::rows::fraction;

const EPOCH: DateTime = datetime(2000, 1, 1, 0, 0, 0, 0);
const SECOND: u64 = 1_000_000;

type Text = Result<String, &'static str>;

fn after_epoch(duration: SignedDuration) -> Result<DateTime, &'static str> {
    let moment = EPOCH.checked_add(duration).ok().filter(|moment| moment.year() > 0);
    moment.ok_or("holds a date outside the years 1 to 9999")
}

pub fn date(days: i32) -> Text {
    Ok(match days {
        i32::MAX => "infinity".into(),
        i32::MIN => "-infinity".into(),
        _ => after_epoch(SignedDuration::from_hours(i64::from(days) * 24))?.date().to_string(),
    })
}

pub fn timestamp(microseconds: i64, zone: &str) -> Text {
    Ok(match microseconds {
        i64::MAX => "infinity".into(),
        i64::MIN => "-infinity".into(),
        _ => {
            let moment = after_epoch(SignedDuration::from_micros(microseconds))?;
            let digits = if moment.subsec_nanosecond() == 0 { 0 } else { 6 };
            format!("{moment:.digits$}{zone}")
        }
    })
}

pub fn time(microseconds: u64) -> String {
    let seconds = microseconds / SECOND;
    format!(
        "{:02}:{:02}:{:02}{}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60,
        fraction(microseconds % SECOND)
    )
}

pub fn zone(seconds_west: i32) -> String {
    let sign = if seconds_west > 0 { '-' } else { '+' };
    let offset = time(u64::from(seconds_west.unsigned_abs()) * SECOND);
    format!("{sign}{}", offset.strip_suffix(":00").unwrap_or(&offset))
}

/// As PostgreSQL's `iso_8601` style prints it: `P1Y2M3DT4H5M6.5S`, where each part has its own sign.
pub fn interval(microseconds: i64, days: i32, months: i32) -> String {
    match (microseconds, days, months) {
        (0, 0, 0) => return "PT0S".into(),
        (i64::MAX, i32::MAX, i32::MAX) => return "infinity".into(),
        (i64::MIN, i32::MIN, i32::MIN) => return "-infinity".into(),
        _ => {}
    }
    let part = |amount: i64, unit: char| if amount == 0 { String::new() } else { format!("{amount}{unit}") };
    let months = i64::from(months);
    let mut text = format!("P{}{}{}", part(months / 12, 'Y'), part(months % 12, 'M'), part(days.into(), 'D'));
    if microseconds != 0 {
        let minutes = microseconds / 60_000_000;
        text += &format!("T{}{}", part(minutes / 60, 'H'), part(minutes % 60, 'M'));
    }
    let rest = microseconds.unsigned_abs() % (60 * SECOND);
    if rest != 0 {
        let sign = if microseconds < 0 { "-" } else { "" };
        text += &format!("{sign}{}{}S", rest / SECOND, fraction(rest % SECOND).trim_end_matches('0'));
    }
    text
}
