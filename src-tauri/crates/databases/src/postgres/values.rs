//! Turns values in PostgreSQL's binary format into JSON.

use std::error::Error;
use std::net::IpAddr;

use serde_json::value::RawValue;
use tokio_postgres::types::{FromSql, Kind, Type};

use super::numbers::{MALFORMED, numeric, take};
use super::times;
use crate::rows::{Json, Written};

const MAX_DIMENSIONS: u32 = 6;
/// The types that `write_simple` reads.
const SIMPLE: &str = "bit bool bpchar bytea char cidr citext date float4 float8 inet int2 int4 int8 interval json \
    jsonb macaddr macaddr8 name numeric oid text time timestamp timestamptz timetz unknown uuid varbit varchar void xid xml";

/// A value as the server sent it.
pub struct Raw<'a>(pub &'a [u8]);

impl<'a> FromSql<'a> for Raw<'a> {
    fn from_sql(_: &Type, raw: &'a [u8]) -> Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(Self(raw))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

pub fn is_known(kind: &Type) -> bool {
    match kind.kind() {
        Kind::Enum(_) => true,
        Kind::Array(inner) | Kind::Domain(inner) | Kind::Range(inner) => is_known(inner),
        Kind::Simple | Kind::Pseudo => SIMPLE.split_whitespace().any(|name| name == kind.name()),
        _ => false,
    }
}

pub fn write(kind: &Type, value: Option<&[u8]>, json: &mut Json) -> Written {
    let Some(bytes) = value else {
        json.raw("null");
        return Ok(());
    };
    match kind.kind() {
        Kind::Enum(_) => json.text(bytes),
        Kind::Domain(inner) => write(inner, value, json),
        Kind::Array(inner) => write_array(inner, bytes, json),
        Kind::Range(inner) => write_range(inner, bytes, json),
        _ => write_simple(kind.name(), bytes, json),
    }
}

fn write_simple(name: &str, mut bytes: &[u8], json: &mut Json) -> Written {
    let bytes = &mut bytes;
    match name {
        "bool" => json.value(take(bytes)? != [0]),
        "int2" => json.value(i16::from_be_bytes(take(bytes)?)),
        "int4" => json.value(i32::from_be_bytes(take(bytes)?)),
        "int8" => json.value(i64::from_be_bytes(take(bytes)?)),
        "oid" | "xid" => json.value(u32::from_be_bytes(take(bytes)?)),
        "float4" => json.float(f32::from_be_bytes(take(bytes)?)),
        "float8" => json.float(f64::from_be_bytes(take(bytes)?)),
        "numeric" => json.decimal(&numeric(bytes)?),
        "bytea" => json.bytes(bytes),
        "void" => json.raw("null"),
        "json" => json.raw(checked_json(bytes)?),
        "jsonb" => json.raw(checked_json(bytes.strip_prefix(&[1]).ok_or(MALFORMED)?)?),
        "date" => json.plain_text(times::date(i32::from_be_bytes(take(bytes)?))?),
        "timestamp" => json.plain_text(times::timestamp(i64::from_be_bytes(take(bytes)?), "")?),
        "timestamptz" => json.plain_text(times::timestamp(i64::from_be_bytes(take(bytes)?), "+00:00")?),
        "time" => json.plain_text(times::time(u64::from_be_bytes(take(bytes)?))),
        "timetz" => {
            let time = times::time(u64::from_be_bytes(take(bytes)?));
            json.plain_text(time + &times::zone(i32::from_be_bytes(take(bytes)?)));
        }
        "interval" => {
            let microseconds = i64::from_be_bytes(take(bytes)?);
            let days = i32::from_be_bytes(take(bytes)?);
            let months = i32::from_be_bytes(take(bytes)?);
            json.plain_text(times::interval(microseconds, days, months));
        }
        "uuid" => {
            let hex = format!("{:032x}", u128::from_be_bytes(take(bytes)?));
            json.plain_text([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"));
        }
        "inet" | "cidr" => json.plain_text(network(bytes)?),
        "macaddr" | "macaddr8" => {
            json.plain_text(Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).join(":"))
        }
        "bit" | "varbit" => {
            let length = u32::from_be_bytes(take(bytes)?);
            let mut bits = String::from_iter(bytes.iter().map(|byte| format!("{byte:08b}")));
            bits.truncate(length as usize);
            json.plain_text(bits);
        }
        // The catalogues use a zero for "none".
        "char" if **bytes == [0] => json.plain_text(""),
        _ => json.text(bytes)?,
    }
    Ok(())
}

fn checked_json(bytes: &[u8]) -> Result<&str, &'static str> {
    serde_json::from_slice::<&RawValue>(bytes).map(RawValue::get).map_err(|_| MALFORMED)
}

fn network(mut bytes: &[u8]) -> Result<String, &'static str> {
    let [_family, prefix, is_cidr, length] = take(&mut bytes)?;
    let ip = if length == 4 {
        IpAddr::from(take::<4>(&mut bytes)?)
    } else {
        IpAddr::from(take::<16>(&mut bytes)?)
    };
    let is_one_host = is_cidr == 0 && prefix / 8 == length;
    Ok(if is_one_host { ip.to_string() } else { format!("{ip}/{prefix}") })
}

/// Takes a value that follows its length. A negative length stands for NULL.
fn take_value<'a>(bytes: &mut &'a [u8]) -> Result<Option<&'a [u8]>, &'static str> {
    let Ok(length) = usize::try_from(i32::from_be_bytes(take(bytes)?)) else { return Ok(None) };
    bytes.split_off(..length).map(Some).ok_or(MALFORMED)
}

fn write_array(element: &Type, mut bytes: &[u8], json: &mut Json) -> Written {
    let dimensions = u32::from_be_bytes(take(&mut bytes)?);
    let _flags_and_type = take::<8>(&mut bytes)?;
    let mut lengths = Vec::new();
    for _ in 0..dimensions.min(MAX_DIMENSIONS) {
        lengths.push(u32::from_be_bytes(take(&mut bytes)?));
        let _lower_bound = take::<4>(&mut bytes)?;
    }
    if lengths.is_empty() || lengths.contains(&0) {
        json.raw("[]");
        return Ok(());
    }
    write_dimension(element, &lengths, &mut bytes, json)
}

fn write_dimension(element: &Type, lengths: &[u32], bytes: &mut &[u8], json: &mut Json) -> Written {
    let Some((length, inner)) = lengths.split_first() else {
        return write(element, take_value(bytes)?, json);
    };
    json.raw("[");
    for index in 0..*length {
        if index > 0 {
            json.raw(",");
        }
        write_dimension(element, inner, bytes, json)?;
    }
    json.raw("]");
    Ok(())
}

/// As `{lower, upper, bounds}`, where `bounds` is such as `[)`, or `empty`.
fn write_range(element: &Type, mut bytes: &[u8], json: &mut Json) -> Written {
    const EMPTY: u8 = 1;
    const INCLUDES_LOWER: u8 = 2;
    const INCLUDES_UPPER: u8 = 4;
    const NO_LOWER: u8 = 8;
    const NO_UPPER: u8 = 16;
    let [flags] = take(&mut bytes)?;
    let has = |flag: u8| flags & flag != 0;
    for (key, missing) in [(r#"{"lower":"#, NO_LOWER), (r#","upper":"#, NO_UPPER)] {
        let bound = if has(EMPTY | missing) { None } else { take_value(&mut bytes)? };
        json.raw(key);
        write(element, bound, json)?;
    }
    let opening = if has(INCLUDES_LOWER) { '[' } else { '(' };
    let closing = if has(INCLUDES_UPPER) { ']' } else { ')' };
    json.raw(r#","bounds":"#);
    json.plain_text(if has(EMPTY) { "empty".into() } else { format!("{opening}{closing}") });
    json.raw("}");
    Ok(())
}
