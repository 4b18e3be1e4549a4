//! What one client is denied by its own entry, where `connect` has put the client's rules about its own tools.

use pegboard_api::{Error, Result};
use pegboard_config::clients::{DENIED_PATHS_VARIABLE, DENIED_TOOLS_VARIABLE};
use pegboard_config::edit::Rename;
use pegboard_store::PastRename;
use pegboard_system::environment::EnvVars;

#[derive(Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct OwnDenials {
    pub tools: Vec<String>,
    pub paths: Vec<String>,
}

impl OwnDenials {
    /// The rules about tools, and their twins for each pack that has been renamed. No rename reaches a client's entry.
    pub fn tools_after(&self, renames: Vec<PastRename>) -> Vec<String> {
        let mut rules = indexmap::IndexSet::<String>::from_iter(self.tools.clone());
        for PastRename { old_name, old_call_as, new_name, new_call_as, .. } in renames {
            let rename = Rename { old_name, old_call_as, new_name, new_call_as, is_old_name_shared: true };
            let twins = Vec::from_iter(rules.iter().flat_map(|rule| rename.rules_for(rule)));
            rules.extend(twins);
        }
        rules.into_iter().collect()
    }

    /// A list that cannot be read refuses the client, which would otherwise have more than the user meant.
    pub fn of(environment: &EnvVars) -> Result<Self> {
        let list = |name: &str| {
            let Some(text) = environment.get(name).filter(|text| !text.trim().is_empty()) else {
                return Ok(Vec::new());
            };
            let unreadable = |cause: String| {
                Error::invalid(format!("{name} is not a JSON list of globs{cause}"))
                    .hint("Mend it in the client's pegboard entry, or run `pegboard connect` again.")
            };
            let globs = serde_json::from_str::<Vec<String>>(text).map_err(|_| unreadable(String::new()))?;
            match globs.iter().find(|glob| glob::Pattern::new(glob).is_err()) {
                Some(broken) => Err(unreadable(format!(": `{broken}` is no glob"))),
                None => Ok(globs),
            }
        };
        Ok(Self { tools: list(DENIED_TOOLS_VARIABLE)?, paths: list(DENIED_PATHS_VARIABLE)? })
    }
}
