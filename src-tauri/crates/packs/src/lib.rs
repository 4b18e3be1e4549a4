//! The built-in packs. They reach the rest of Pegboard only through [`Host`].

mod batch;
mod brave;
mod context7;
mod convert;
mod ctx;
mod db;
mod decimals;
mod excel;
mod file;
mod file_work;
mod forge;
mod ground;
mod host;
mod image;
mod llm;
mod mem;
mod new_pack;
mod package;
mod report;
mod ripgrep;
pub mod roots;
mod service;
mod shell;
pub mod skills;
pub mod stored_texts;
mod tavily;
mod timer;
pub mod timer_state;
mod tool;
mod util;
mod web;
mod webfetch;

use std::sync::LazyLock;

pub use host::{Context, FileUse, Host, ModelRequest};
pub use new_pack::NewPack;
use pegboard_tools::built_in::BuiltInTool;
use pegboard_tools::{ToolList, arguments};

pub type Tool = BuiltInTool<tool::Function>;

pub struct Pack {
    pub name: &'static str,
    pub short_name: Option<&'static str>,
    pub description: &'static str,
    /// Its results hold text that Pegboard did not write.
    pub is_external: bool,
    /// Its tools act in the client's project, or in the folder that their `cwd` names.
    is_in_project: bool,
    pub needs: &'static [Need],
    service: Option<&'static service::Service>,
    pub tool_names: &'static [&'static str],
    /// Made when they are first needed, so that a pack that is not used costs nothing.
    pub tools: LazyLock<Vec<Tool>>,
}

pub enum Need {
    Key { name: &'static str, link: &'static str },
    Program { names: &'static [&'static str], link: &'static str },
}

impl Pack {
    fn new(name: &'static str, description: &'static str, tools: tool::Listed) -> Self {
        Self {
            name,
            short_name: None,
            description,
            is_external: true,
            is_in_project: false,
            needs: &[],
            service: None,
            tool_names: tools.names,
            tools: LazyLock::new(tools.make),
        }
    }

    fn short(self, name: &'static str) -> Self {
        Self { short_name: Some(name), ..self }
    }

    fn in_project(self) -> Self {
        Self { is_in_project: true, ..self }
    }

    /// The folder that a call acts in, for a pack that has one.
    pub async fn folder(&self, host: &dyn Host, cwd: Option<&str>) -> Option<std::path::PathBuf> {
        if self.is_in_project { shell::folder(host, cwd).await.ok() } else { None }
    }

    /// Whether the pack's web service answers. It sends no key, so it uses up no quota.
    pub async fn probe(&self, context: &Context<'_>) -> Option<pegboard_api::Result<u16>> {
        let is_configured = context.settings.base_url().is_some() || !self.needs.is_empty();
        Some(self.service.filter(|_| is_configured)?.probe(context).await)
    }

    pub fn definitions(&self) -> ToolList {
        self.tools.iter().map(|tool| tool.definition.clone()).collect()
    }
}

pub static PACKS: LazyLock<Vec<Pack>> = LazyLock::new(|| {
    vec![
        brave::pack(),
        context7::pack(),
        convert::pack(),
        db::pack(),
        excel::pack(),
        file::pack(),
        ground::pack(),
        image::pack(),
        mem::pack(),
        ctx::pack(),
        forge::pack(),
        llm::pack(),
        timer::pack(),
        package::pack(),
        ripgrep::pack(),
        shell::pack(),
        tavily::pack(),
        util::pack(),
        web::pack(),
        webfetch::pack(),
    ]
});

/// Each built-in pack that needs a key, with the key's name.
pub fn keys() -> Vec<(&'static str, &'static str)> {
    let mut keys = Vec::new();
    for pack in PACKS.iter() {
        for need in pack.needs {
            if let Need::Key { name, .. } = need {
                keys.push((pack.name, *name));
            }
        }
    }
    keys
}

#[test]
fn every_tool_is_documented_and_the_config_knows_every_pack() {
    assert!(PACKS.iter().map(|pack| pack.name).eq(pegboard_config::packs::names()));
    for (pack, tool) in PACKS.iter().flat_map(|pack| pack.tools.iter().map(move |tool| (pack, tool))) {
        let pegboard_tools::ToolDefinition { name, input_schema, output_schema, .. } = &tool.definition;
        let example = input_schema["x-example"].as_str().unwrap_or_default();
        assert!(example.starts_with(&format!("{}.{name}(", pack.name)), "{}.{name}", pack.name);
        assert!(output_schema.is_some(), "{}.{name} does not say what it returns", pack.name);
    }
}
