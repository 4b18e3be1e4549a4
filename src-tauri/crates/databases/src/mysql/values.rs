//! MySQL's values, to and from JSON.

use mysql_async::consts::ColumnType;
use mysql_async::{Column, Value as SqlValue};
use pegboard_api::Result;
use serde_json::Value;

use crate::rows::{Json, Written, fraction};
use crate::statement::Parameter;

const BINARY_CHARACTER_SET: u16 = 63;

pub fn bound(parameter: &Parameter) -> Result<SqlValue> {
    Ok(match &parameter.value {
        Value::Null => SqlValue::NULL,
        Value::Bool(flag) => SqlValue::Int((*flag).into()),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(integer), _) => SqlValue::Int(integer),
            (_, Some(integer)) => SqlValue::UInt(integer),
            _ => number.as_f64().into(),
        },
        Value::String(text) => text.into(),
        Value::Array(_) | Value::Object(_) => return Err(parameter.not_single()),
    })
}

pub fn write(column: &Column, value: &SqlValue, json: &mut Json) -> Written {
    match *value {
        SqlValue::NULL => json.raw("null"),
        SqlValue::Int(integer) => json.value(integer),
        SqlValue::UInt(integer) => json.value(integer),
        SqlValue::Float(float) => json.float(float),
        SqlValue::Double(float) => json.float(float),
        SqlValue::Bytes(ref bytes) => write_bytes(column, bytes, json)?,
        SqlValue::Date(year, month, day, ..) if column.column_type() == ColumnType::MYSQL_TYPE_DATE => {
            json.plain_text(format_args!("{year:04}-{month:02}-{day:02}"));
        }
        SqlValue::Date(year, month, day, hour, minute, second, microseconds) => {
            let fraction = fraction(microseconds.into());
            json.plain_text(format_args!(
                "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction}"
            ));
        }
        SqlValue::Time(is_negative, days, hours, minutes, seconds, microseconds) => {
            let sign = if is_negative { "-" } else { "" };
            let hours = u64::from(days) * 24 + u64::from(hours);
            let fraction = fraction(microseconds.into());
            json.plain_text(format_args!("{sign}{hours:02}:{minutes:02}:{seconds:02}{fraction}"));
        }
    }
    Ok(())
}

fn write_bytes(column: &Column, bytes: &[u8], json: &mut Json) -> Written {
    match column.column_type() {
        ColumnType::MYSQL_TYPE_NEWDECIMAL | ColumnType::MYSQL_TYPE_DECIMAL => {
            json.decimal(&String::from_utf8_lossy(bytes))
        }
        ColumnType::MYSQL_TYPE_BIT => {
            json.value(bytes.iter().fold(0, |bits: u64, byte| bits << 8 | u64::from(*byte)))
        }
        ColumnType::MYSQL_TYPE_JSON => json.text(bytes)?,
        _ if column.character_set() == BINARY_CHARACTER_SET => json.bytes(bytes),
        _ => json.text(bytes)?,
    }
    Ok(())
}
