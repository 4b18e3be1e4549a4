//! A script's `Decimal` arrives as text. The packs that store or calculate with it have to know it from other text.

use std::collections::{HashMap, HashSet};

use pegboard_api::{Error, Result};
use serde_json::Value;

use crate::Context;

impl Context<'_> {
    /// The texts within `values` that were a `Decimal`. Fails if one of them is there as plain text too.
    pub(crate) fn decimals_among<'a>(
        &self,
        values: impl Iterator<Item = &'a Value>,
    ) -> Result<HashSet<String>> {
        let mut unclaimed = HashMap::<String, usize>::new();
        for text in self.host.decimals_in_arguments() {
            *unclaimed.entry(text).or_default() += 1;
        }
        for value in values {
            claim(value, &mut unclaimed)?;
        }
        Ok(unclaimed.into_keys().collect())
    }
}

fn claim(value: &Value, unclaimed: &mut HashMap<String, usize>) -> Result<()> {
    match value {
        Value::Array(items) => items.iter().try_for_each(|item| claim(item, unclaimed)),
        Value::Object(entries) => entries.values().try_for_each(|entry| claim(entry, unclaimed)),
        Value::String(text) => {
            let Some(count) = unclaimed.get_mut(text) else { return Ok(()) };
            *count = count.checked_sub(1).ok_or_else(|| {
                Error::invalid(format!(
                    "The call has {text} as a Decimal and as text, which cannot be told apart"
                ))
                .hint("Nothing was done. Pass that Decimal as an int or a float.")
            })?;
            Ok(())
        }
        _ => Ok(()),
    }
}
