//! A script's `Decimal` arrives as text. In a cell it has to be a number, or a sum would pass it over.

use std::collections::HashMap;

use pegboard_api::{Error, Result};
use serde_json::{Number, Value};

/// `decimals` has the text of each `Decimal` of the call, as often as it occurred.
pub fn turn_into_numbers(rows: &mut [Vec<Value>], decimals: &[String]) -> Result<()> {
    let mut unclaimed = HashMap::<&str, usize>::new();
    for text in decimals {
        *unclaimed.entry(text).or_default() += 1;
    }
    for value in rows.iter_mut().flatten() {
        let Some(text) = value.as_str() else { continue };
        let Some(count) = unclaimed.get_mut(text) else { continue };
        *count = count.checked_sub(1).ok_or_else(|| {
            Error::invalid(format!(
                "data holds {text} both as a Decimal and as text, which cannot be told apart"
            ))
            .hint("Nothing was written. Pass float(value) in place of each Decimal.")
        })?;
        let number = text.parse::<Number>().map_err(|_| {
            Error::invalid(format!("A cell cannot hold the number {text}"))
                .hint("Pass str(value) to store text.")
        })?;
        *value = number.into();
    }
    Ok(())
}
