//! The bundled guides for agents.

use pegboard_api::Result;
use pegboard_packs::skills::{self, SKILLS, Skill};
use serde_json::{Value, json};

use super::{Builtin, Info, arguments, matches};
use crate::registry::Output;
use crate::run::Run;

arguments! {
    /// List the bundled guides, or read one.
    pub struct Skills {
        /// The guide to read
        #[serde(default)]
        name: String,
        /// A part of the name or the description
        #[serde(default)]
        pattern: String,
        #[serde(default)]
        info: Info,
    }
}

impl Builtin for Skills {
    const NAME: &str = "skills";
    const RETURNS: &str = "With name, Markdown; else a list of names (min) or of {name, description}; full adds tags and source";
    const EXAMPLE: &str = "ot.skills(name='ot-ref')";

    async fn call(self, _: &Run) -> Result<Output> {
        if !self.name.is_empty() {
            return Ok(json!(skills::named(&self.name)?.body).into());
        }
        let describe = |Skill { name, description, tags, .. }: &Skill| {
            self.info.select(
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
