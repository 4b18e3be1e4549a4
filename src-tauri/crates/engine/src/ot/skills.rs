//! The bundled guides for agents.

use pegboard_api::text::fold;
use pegboard_api::{Error, Result};
use serde_json::{Value, json};

use super::{Builtin, Info, arguments, matches};
use crate::registry::Output;
use crate::run::Run;

struct Skill {
    name: &'static str,
    description: &'static str,
    tags: &'static [&'static str],
    body: &'static str,
}

macro_rules! skill {
    ($name:literal, $description:literal, $tags:expr) => {
        Skill {
            name: $name,
            description: $description,
            tags: &$tags,
            body: include_str!(concat!("../../skills/", $name, ".md")),
        }
    };
}

const SKILLS: [Skill; 4] = [
    skill!(
        "ot-chrome-devtools-mcp",
        "Debug a page with the Chrome DevTools server: console, network and performance",
        ["browser", "debugging"]
    ),
    skill!(
        "ot-github-mcp",
        "Work with issues, pull requests and code through the GitHub server",
        ["github", "git"]
    ),
    skill!("ot-playwright-mcp", "Drive a browser with the Playwright server", ["browser", "testing"]),
    skill!(
        "ot-ref",
        "How to use `run` well: finding tools, chaining calls, large results and errors",
        ["reference"]
    ),
];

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
            let unknown = || {
                Error::not_found(format!("No skill is named {}", self.name))
                    .suggest(&self.name, SKILLS.map(|skill| skill.name))
                    .hint("ot.skills() lists them.")
            };
            return Ok(json!(
                SKILLS.iter().find(|skill| fold(skill.name) == fold(&self.name)).ok_or_else(unknown)?.body
            )
            .into());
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
