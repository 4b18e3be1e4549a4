//! What a cell holds, as a script gets it.

use std::borrow::Cow;

use calamine::DataRef;
use serde::{Serialize, Serializer};

use crate::dates::{self, Epoch};

/// A cell's number is a float, which holds every whole number up to this.
pub const MAX_EXACT_INTEGER: u64 = 1 << 53;

pub enum Content<'a> {
    Text(Cow<'a, str>),
    Integer(i64),
    Float(f64),
    Truth(bool),
    /// ISO text.
    Moment(String),
    /// A formula that has no stored result. It is given as the formula, so that it cannot pass for an empty cell.
    Uncalculated(&'a str),
}

impl<'a> Content<'a> {
    /// None for an empty cell.
    pub fn of(data: &'a DataRef, epoch: Epoch) -> Option<Self> {
        Some(match data {
            DataRef::Empty => return None,
            DataRef::Int(number) => Self::Integer(*number),
            DataRef::Float(number) => Self::number(*number),
            DataRef::String(text) => Self::Text(text.into()),
            DataRef::SharedString(text) => Self::Text((*text).into()),
            DataRef::Bool(truth) => Self::Truth(*truth),
            DataRef::Error(error) => Self::Text(error.to_string().into()),
            DataRef::DateTime(length) if length.is_duration() => Self::Moment(dates::clock(length.as_f64())),
            DataRef::DateTime(moment) => {
                epoch.text(moment.as_f64()).map_or(Self::number(moment.as_f64()), Self::Moment)
            }
            DataRef::DateTimeIso(text) if text.contains(':') => Self::Moment(text.clone()),
            DataRef::DateTimeIso(day) => Self::Moment(format!("{day}T00:00:00")),
            DataRef::DurationIso(text) => Self::Moment(dates::clock_from_iso(text).unwrap_or(text.clone())),
        })
    }

    fn number(number: f64) -> Self {
        if !number.is_finite() {
            return Self::Text("#NUM!".into());
        }
        let is_whole = number.fract() == 0.0 && number.abs() <= MAX_EXACT_INTEGER as f64;
        if is_whole { Self::Integer(number as i64) } else { Self::Float(number) }
    }

    /// As Python's `str` gives the value.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.as_ref().into(),
            Self::Integer(number) => number.to_string().into(),
            Self::Float(number) => format!("{number:?}").into(),
            Self::Truth(true) => "True".into(),
            Self::Truth(false) => "False".into(),
            Self::Moment(text) => text.replace('T', " ").into(),
            Self::Uncalculated(formula) => format!("={formula}").into(),
        }
    }
}

impl Serialize for Content<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Integer(number) => out.serialize_i64(*number),
            Self::Float(number) => out.serialize_f64(*number),
            Self::Truth(truth) => out.serialize_bool(*truth),
            Self::Moment(text) => out.serialize_str(text),
            Self::Text(_) | Self::Uncalculated(_) => out.serialize_str(&self.text()),
        }
    }
}
