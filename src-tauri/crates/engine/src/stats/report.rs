//! The self-contained HTML report.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};
use pegboard_api::{Error, Result, VERSION};
use pegboard_store::{CallTotals, HOUR_MS};
use serde_json::json;

use super::charts::{Bars, Ink};
use super::summary::{Period, Summary, Traffic, success_rate};

const CHART_ROWS: usize = 8;

/// A stretch of time, by its label.
type Bucket = (String, Traffic);
type Series<Row, Number> = (Ink, fn(&Row) -> Number);

pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn grouped(number: i64) -> String {
    let digits = number.unsigned_abs().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if number < 0 { "−" } else { "" }, groups.join(","))
}

/// Three significant digits at most, without trailing zeros.
fn short(number: f64) -> String {
    let decimals = usize::from(number.abs() < 100.0) + usize::from(number.abs() < 1.0);
    format!("{number:.decimals$}").parse::<f64>().unwrap_or(number).to_string().replace('-', "−")
}

fn compact(number: f64) -> String {
    let unit =
        [(1e9, "B"), (1e6, "M"), (1e3, "k")].into_iter().find(|(size, _)| number.abs() >= size * 0.9995);
    unit.map_or_else(|| short(number), |(size, suffix)| short(number / size) + suffix)
}

fn duration(milliseconds: f64) -> String {
    let unit = [(3_600_000.0, "h"), (60_000.0, "min"), (1000.0, "s")]
        .into_iter()
        .find(|(size, _)| milliseconds >= *size);
    let (size, name) = unit.unwrap_or((1.0, if milliseconds == 0.0 { "s" } else { "ms" }));
    format!("{} {name}", short(milliseconds / size))
}

/// Traffic by hour, day, week or month in the local time zone, whichever gives a readable number of bars.
fn timeline(
    summary: &Summary,
    first: &ZonedDateTime,
    now: &ZonedDateTime,
) -> Result<(&'static str, Vec<Bucket>), jiff::Error> {
    let (unit, step, format, mut start): (_, Span, _, _) = match now.duration_since(first).as_hours() / 24 {
        ..2 => {
            let start =
                first.timestamp().min(now.timestamp() - 23.hours()).as_millisecond() / HOUR_MS * HOUR_MS;
            (
                "hour",
                1.hour(),
                "%H:%M",
                Timestamp::from_millisecond(start)?.to_zoned_datetime(now.time_zone().clone()),
            )
        }
        2..63 => ("day", 1.day(), "%-d %b", first.start_of_day()?),
        63..400 => ("week", 1.week(), "%-d %b", first.start_of_day()?),
        _ => ("month", 1.month(), "%b %Y", first.first_of_month()?.start_of_day()?),
    };
    let (mut buckets, mut hours) = (Vec::new(), summary.hours.iter().peekable());
    while start <= *now {
        let (end, mut total) = (start.checked_add(step)?, Traffic::default());
        while let Some((_, traffic)) =
            hours.next_if(|(hour, _)| **hour * HOUR_MS < end.timestamp().as_millisecond())
        {
            total += *traffic;
        }
        buckets.push((start.strftime(format).to_string(), total));
        start = end;
    }
    Ok((unit, buckets))
}

pub fn report(summary: &Summary) -> Result<String> {
    let local = |time| {
        Timestamp::from_millisecond(time)
            .map(|time| time.to_zoned_datetime(TimeZone::system()))
            .map_err(Error::internal)
    };
    let first =
        summary.since.or(summary.hours.keys().next().map(|hour| hour * HOUR_MS)).unwrap_or(summary.now);
    let (first, now) = (local(first.min(summary.now))?, local(summary.now)?);
    let (unit, buckets) = timeline(summary, &first, &now).map_err(Error::internal)?;

    let over_time = |series: &[Series<Traffic, i64>]| {
        let series = series
            .iter()
            .map(|(ink, value)| (*ink, buckets.iter().map(|(_, traffic)| value(traffic) as f64).collect()));
        Bars {
            labels: buckets.iter().map(|(label, _)| label.clone()).collect(),
            series: series.collect(),
            format: &compact,
        }
        .columns()
    };
    let top = &summary.tools[..summary.tools.len().min(CHART_ROWS)];
    let by_tool = |series: &[Series<CallTotals, f64>], format| {
        let series =
            series.iter().map(|(ink, value)| (*ink, top.iter().map(|(_, total)| value(total)).collect()));
        Bars { labels: top.iter().map(|(name, _)| name.clone()).collect(), series: series.collect(), format }
            .rows()
    };
    let charts = if top.is_empty() {
        json!(null)
    } else {
        json!({
            "calls": over_time(&[(Ink::Accent, |traffic| traffic.calls), (Ink::Bad, |traffic| traffic.errors)])?,
            "saved": over_time(&[(Ink::Good, |traffic| traffic.tokens_saved.max(0)), (Ink::Bad, |traffic| traffic.tokens_saved.min(0))])?,
            "tools": by_tool(&[(Ink::Accent, |total| total.calls as f64), (Ink::Bad, |total| total.errors as f64)], &compact as &dyn Fn(f64) -> String)?,
            "latency": by_tool(&[(Ink::Pale, |total| total.latencies.percentile_ms(95)), (Ink::Accent, |total| total.latencies.percentile_ms(50))], &duration)?,
        })
    };
    let tools = summary.tools.iter().map(|(name, total)| {
        let percentile = |percent| duration(total.latencies.percentile_ms(percent));
        json!([
            name,
            grouped(total.calls),
            grouped(total.errors),
            percentile(50),
            percentile(95),
            grouped(total.tokens_saved)
        ])
    });
    let clients = summary.clients.iter().map(|(name, traffic)| {
        json!([
            name,
            grouped(traffic.runs),
            grouped(traffic.calls),
            grouped(traffic.errors),
            grouped(traffic.tokens_saved)
        ])
    });
    let Traffic { runs, calls, errors, tokens_saved } = summary.total;
    let counted =
        |count: i64, noun: &str| format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" });
    let day = |time: &ZonedDateTime| time.strftime("%-d %b %Y").to_string();
    let values = json!({
        "period": match summary.period {
            Period::All => "All time",
            Period::Day => "The last 24 hours",
            Period::Week => "The last 7 days",
            Period::Month => "The last 30 days",
        },
        "dates": if day(&first) == day(&now) { day(&now) } else { format!("{} to {}", day(&first), day(&now)) },
        "filter": summary.filter,
        "figures": [
            ["Tool calls", grouped(calls), format!("in {}", counted(runs, "run"))],
            ["Succeeded", if calls == 0 { "–".into() } else { format!("{}%", success_rate(calls, errors)) }, counted(errors, "error")],
            ["Tokens saved", compact(tokens_saved as f64), "estimate"],
            ["Time saved", duration(summary.time_saved_ms as f64), "estimate"],
        ],
        "unit": unit,
        "charts": charts,
        "tools": Vec::from_iter(tools),
        "clients": Vec::from_iter(clients),
        "trip": duration(summary.ms_per_trip as f64),
        "written": now.strftime("%-d %b %Y, %H:%M %Z").to_string(),
        "version": VERSION,
    });
    // The name's ending turns escaping on.
    minijinja::Environment::new()
        .render_named_str("report.html", include_str!("report.html.jinja"), minijinja::value::Serde(values))
        .map_err(Error::internal)
}

#[test]
fn numbers_read_as_people_write_them() {
    assert_eq!([grouped(-1_234_567), grouped(999)], ["−1,234,567", "999"]);
    assert_eq!([0.0, 999.0, 1250.0, 999_900.0, -45_600.0].map(compact), ["0", "999", "1.2k", "1M", "−45.6k"]);
    assert_eq!(
        [0.0, 0.256, 12.0, 4000.0, 5_400_000.0].map(duration),
        ["0 s", "0.26 ms", "12 ms", "4 s", "1.5 h"]
    );
}
