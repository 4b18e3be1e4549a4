//! The bundled guides for agents.

use pegboard_api::text::fold;
use pegboard_api::{Error, Result};

pub struct Skill {
    pub name: &'static str,
    pub description: &'static str,
    pub tags: &'static [&'static str],
    pub body: &'static str,
}

macro_rules! skill {
    ($name:literal, $description:literal, $tags:expr) => {
        Skill {
            name: $name,
            description: $description,
            tags: &$tags,
            body: include_str!(concat!("../skills/", $name, ".md")),
        }
    };
}

pub static SKILLS: [Skill; 4] = [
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

pub fn named(name: &str) -> Result<&'static Skill> {
    SKILLS.iter().find(|skill| fold(skill.name) == fold(name)).ok_or_else(|| {
        Error::not_found(format!("No skill is named {name}"))
            .suggest(name, SKILLS.iter().map(|skill| skill.name))
            .hint("ot.skills() lists them.")
    })
}
