//! The `ot_forge` pack.

use pegboard_api::{Error, ErrorCode, Result};
use serde::Serialize;
use serde_json::{Value, json};

use crate::skills::{self, SKILLS, Skill};
use crate::tool::{Texts, listed, tools};
use crate::{Context, NewPack, Pack, arguments};

pub fn pack() -> Pack {
    let tools = tools![
        "install_skills" Changes InstallSkills,
        "create_ext" Changes CreateExt,
        "validate_ext" Reads ValidateExt,
    ];
    let pack =
        Pack::new("ot_forge", "Install Pegboard's skills in a project, and start a Python pack", tools);
    Pack { is_external: false, ..pack.short("forge") }
}

arguments! {
    /// Write Pegboard's guides into the project, as skills of an AI client.
    ///
    /// Returns: The paths that were written
    ///
    /// Example: `ot_forge.install_skills(install='ot-ref', tool='claude')`
    struct InstallSkills {
        /// A name from ot.skills(), or `all`
        #[serde(default = "all")]
        install: String,
        /// Names to leave out
        exclude: Option<Texts>,
        #[serde(default)]
        tool: Client,
    }

    #[derive(Default, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Client { #[default] Claude, Codex, Opencode }

    /// Create a Python pack with one working tool in `tools_dir`, once the user has approved it.
    ///
    /// Returns: {pack, path, example}
    ///
    /// Example: `ot_forge.create_ext(name='weather')`
    struct CreateExt {
        /// Of the file: letters, digits and underscores
        name: String,
        /// What code calls the pack; by default `name`
        pack_name: Option<String>,
        /// The tool's name; by default `greet`
        function: Option<String>,
        /// One line about the pack
        description: Option<String>,
        /// One line about the tool
        function_description: Option<String>,
        /// The name of a secret that the tool needs, never its value
        api_key: Option<String>,
    }

    /// Check the file of a Python pack without running it.
    ///
    /// Returns: {valid, pack, tools, errors, warnings}
    ///
    /// Example: `ot_forge.validate_ext(path='tools/weather.py')`
    struct ValidateExt {
        path: String,
    }
}

fn all() -> String {
    "all".into()
}

impl InstallSkills {
    async fn call(self, context: &Context<'_>) -> Result<Vec<String>> {
        let mut chosen = match self.install.as_str() {
            "all" => SKILLS.iter().collect(),
            name => vec![skills::named(name)?],
        };
        for name in listed(self.exclude) {
            let excluded = skills::named(&name)?;
            chosen.retain(|skill| skill.name != excluded.name);
        }
        let client = json!(self.tool).as_str().unwrap_or_default().to_owned();
        context
            .change_files(move |files| {
                let install = |Skill { name, description, body, .. }: &Skill| {
                    let place = files.guard.find(&format!(".{client}/skills/{name}/SKILL.md"))?;
                    if !place.real.ends_with(format!("{name}/SKILL.md")) {
                        let message = format!("The skill {name} is a link to {}", place.shown);
                        return Err(Error::new(ErrorCode::NotAuthorized, message).hint("Remove the link."));
                    }
                    files.permit_unasked(&place).and_then(|()| place.create_folder())?;
                    place.replace(
                        format!("---\nname: {name}\ndescription: {}\n---\n\n{body}", json!(description))
                            .as_bytes(),
                    )?;
                    Ok(place.shown)
                };
                chosen.iter().copied().map(install).collect()
            })
            .await
    }
}

impl CreateExt {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let usual = NewPack::named(&self.name);
        let new = NewPack {
            file: usual.file,
            name: self.pack_name.unwrap_or(usual.name),
            description: self.description.unwrap_or(usual.description),
            function: self.function.unwrap_or(usual.function),
            function_description: self.function_description.unwrap_or(usual.function_description),
            secret: self.api_key.filter(|name| !name.is_empty()),
        };
        let path = context.host.create_python_pack(&new).await?;
        let example = format!("{}.{}(name='Ada')", new.name, new.function);
        Ok(json!({"pack": new.name, "path": path.display().to_string(), "example": example}))
    }
}

impl ValidateExt {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let stem = std::path::Path::new(&self.path).file_stem().unwrap_or_default().display().to_string();
        let source = match context.host.python_pack_source(&self.path) {
            Some(source) => source,
            None => context.read_files(move |files| files.bytes(&files.guard.find(&self.path)?)).await?,
        };
        let mut report = context.host.check_python_pack(source).await?;
        if report["pack"].is_null() {
            report["pack"] = stem.into();
        }
        Ok(report)
    }
}
