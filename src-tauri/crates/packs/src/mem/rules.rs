//! The user's settings about what a note may hold.

use pegboard_api::text::clip;
use pegboard_api::{Error, ErrorCode, Result};
use pegboard_config::packs::mem::Mem;
use regex::Regex;

use crate::Context;

pub struct Rules {
    allowed_tags: Vec<String>,
    redactions: Vec<Regex>,
}

impl Rules {
    pub fn of(context: &Context) -> Result<Self> {
        let settings: Mem = context.settings.own()?;
        let mut redactions = Vec::new();
        for (number, pattern) in (1..).zip(&settings.redaction_patterns) {
            // The library's error quotes the pattern, which may spell out what it hides.
            let unusable = |_| {
                let message = format!("Pattern {number} of tools.mem.redaction_patterns is not usable");
                Error::new(ErrorCode::NotConfigured, message)
                    .hint("The user has to mend it. Look-around and backreferences are not supported.")
            };
            redactions.push(Regex::new(pattern).map_err(unusable)?);
        }
        Ok(Self { allowed_tags: settings.tags_whitelist, redactions })
    }

    pub fn redacted(&self, mut text: String) -> String {
        for pattern in &self.redactions {
            text = pattern.replace_all(&text, "[REDACTED]").into_owned();
        }
        text
    }

    pub fn check_tags(&self, tags: &[String]) -> Result<()> {
        let is_allowed = |tag| self.allowed_tags.is_empty() || self.allowed_tags.contains(tag);
        match tags.iter().find(|tag| !is_allowed(tag)) {
            None => Ok(()),
            Some(tag) => {
                Err(Error::invalid(format!("The tag {} is not in tools.mem.tags_whitelist", clip(tag, 200)))
                    .hint(format!("It allows {}.", self.allowed_tags.join(", "))))
            }
        }
    }
}
