//! The bundled guides for agents.

use crate::run::Run;
use pegboard_api::Result;
use pegboard_packs::skills::{self, SKILLS, Skill};
use pegboard_tools::Output;
use serde_json::{Value, json};

use super::matches;
use pegboard_tools::{Info, InfoOrList, arguments};

arguments! {
    /// List the bundled guides, or read one.
    ///
    /// Returns: With name, Markdown; else a list of names (min) or of {name, description}; full adds tags and source
    ///
    /// Example: `ot.skills(name='ot-ref')`
    pub struct Skills {
        /// The guide to read
        #[serde(default)]
        name: String,
        /// A part of the name or the description
        #[serde(default)]
        pattern: String,
        #[serde(default)]
        info: InfoOrList,
    }
}

impl Skills {
    pub async fn call(self, _: &Run) -> Result<Output> {
        if !self.name.is_empty() {
            return Ok(json!(skills::named(&self.name)?.body).into());
        }
        let describe = |Skill { name, description, tags, .. }: &Skill| {
            Info::from(self.info).select(
                json!(name),
                || json!({"name": name, "description": description}),
                || json!({"tags": tags, "source": "bundled"}),
            )
        };
        Ok(Value::from_iter(
            SKILLS
                .iter()
                .filter(|skill| matches(&self.pattern, &[skill.name, skill.description]))
                .map(describe),
        )
        .into())
    }
}
