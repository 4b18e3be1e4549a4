//! The `util` pack.

use pegboard_api::{Error, Result};

use crate::tool::tools;
use crate::{Context, Pack, arguments};

pub fn pack() -> Pack {
    let tools = tools!["think" Reads Think, "date_time" Reads DateTime];
    Pack { is_external: false, ..Pack::new("util", "A place to think, and the date and time", tools) }
}

arguments! {
    /// Think a step through. It changes nothing.
    ///
    /// Returns: The thought
    ///
    /// Example: `util.think(thought='Check the tests first')`
    struct Think {
        thought: String,
    }

    /// Give the date and time now.
    ///
    /// Returns: ISO 8601 text with its offset
    ///
    /// Example: `util.date_time(timezone='Asia/Tokyo')`
    struct DateTime {
        /// An IANA name; by default this machine's
        #[serde(default)]
        timezone: String,
    }
}

impl Think {
    async fn call(self, _: &Context<'_>) -> Result<String> {
        Ok(self.thought)
    }
}

impl DateTime {
    async fn call(self, _: &Context<'_>) -> Result<String> {
        let zone = match self.timezone.trim() {
            "" => jiff::tz::TimeZone::system(),
            name => jiff::tz::TimeZone::get(name).map_err(|_| {
                let names: Vec<_> = jiff::tz::db().available().map(|name| name.to_string()).collect();
                Error::invalid(format!("No time zone is named {}", pegboard_api::text::clip(name, 100)))
                    .suggest(name, names.iter().map(String::as_str))
                    .hint("Use an IANA name, such as Europe/Paris or UTC.")
            })?,
        };
        Ok(jiff::Timestamp::now().to_zoned_datetime(zone).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string())
    }
}
