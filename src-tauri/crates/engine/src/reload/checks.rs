//! What is wrong with a config that only the engine can know: snippets' templates, and names that clash.

use std::path::Path;

use pegboard_api::{Diagnostic, Severity};
use pegboard_config::{Config, Loaded, SecretsFile, load, load_secrets};
use pegboard_ipc::Paths;
use pegboard_tools::{is_reserved, python_name};

use crate::run::snippets;
use crate::sources::python;

/// What an engine would find wrong with these files.
pub fn check_files(paths: &Paths) -> Vec<Diagnostic> {
    let mut diagnostics = checked(load(&paths.config)).diagnostics;
    match read_secrets(&paths.secrets_file(), paths.secrets.is_some()) {
        Ok(secrets) => diagnostics.extend(secrets.encrypted.into_values()),
        Err(problem) => diagnostics.push(problem),
    }
    diagnostics
}

/// The config with the engine's diagnostics added, and without its broken snippets.
pub fn checked(mut loaded: Loaded) -> Loaded {
    set_aside_broken_snippets(&mut loaded);
    let clashes = name_clashes(&loaded);
    loaded.diagnostics.extend(clashes);
    if let Some(name) = &loaded.config.policy.default_profile
        && !loaded.config.profiles.contains_key(name)
    {
        let message = format!(
            "`policy.default_profile` is {name}, and no usable profile has that name, so clients can call nothing"
        );
        loaded.diagnostics.push(in_file(&loaded.files[0], Severity::Error, message));
    }
    loaded
}

fn set_aside_broken_snippets(loaded: &mut Loaded) {
    let mut broken = Vec::new();
    for (name, snippet) in &loaded.config.snippets {
        if let Err(cause) = snippets::check(snippet)
            && let Some(problem) = loaded.warning_at("snippets", name, format!("`snippets.{name}`: {cause}"))
        {
            broken.push((name.clone(), Diagnostic { severity: Severity::Error, ..problem }));
        }
    }
    for (name, problem) in broken {
        loaded.config.snippets.shift_remove(&name);
        loaded.diagnostics.push(problem.clone());
        loaded.bad_snippets.insert(name, problem);
    }
}

fn name_clashes(loaded: &Loaded) -> Vec<Diagnostic> {
    let config = &loaded.config;
    let mut warnings = Vec::new();
    for name in config.servers.keys().filter(|name| is_built_in(name)) {
        let message =
            format!("The server {name} has the name of a built-in pack, so code calls it as {name}_");
        warnings.extend(loaded.warning_at("servers", name, message));
    }
    for (id, service) in &config.services {
        let name = service.alias.as_ref().unwrap_or(id);
        if is_built_in(name) || config.servers.contains_key(name) {
            let message = format!(
                "Another pack is named {name}, so code calls this service {name}_; give it another `alias`"
            );
            warnings.extend(loaded.warning_at("services", id, message));
        }
    }
    for name in config.alias.keys().filter(|name| python_name(name) != **name || is_reserved(name)) {
        let message =
            format!("The alias {name} is not a free Python name, so only ot.call reaches it; rename it");
        warnings.extend(loaded.warning_at("alias", name, message));
    }
    warnings
}

fn is_built_in(name: &str) -> bool {
    name == "ot" || name == "node" || pegboard_config::packs::keeps_name(name)
}

pub fn pack_file_problems(found: &python::Found, config: &Config, main_file: &Path) -> Vec<Diagnostic> {
    let mut problems = Vec::from_iter(
        found.problems.iter().map(|problem| in_file(main_file, Severity::Error, problem.clone())),
    );
    for file in &found.files {
        if is_built_in(&file.pack) || config.servers.contains_key(&file.pack) {
            let message =
                format!("Another pack is named {}, and its tools come first; rename this one", file.pack);
            problems.push(in_file(&file.path, Severity::Warning, message));
        }
    }
    for pack in pegboard_packs::PACKS.iter() {
        // OneTool has the settings of `ot_context` under its short name.
        let Some(short) = pack.short_name.filter(|short| *short != "ctx") else { continue };
        if config.tools.packs.contains_key(short) && found.files.iter().all(|file| file.pack != short) {
            let message =
                format!("`tools.{short}` has no effect on the built-in pack; write `tools.{}`", pack.name);
            problems.push(in_file(main_file, Severity::Warning, message));
        }
    }
    problems
}

/// A secrets file may be absent only when nobody named it.
pub fn read_secrets(file: &Path, is_named: bool) -> Result<SecretsFile, Diagnostic> {
    if is_named || file.exists() { load_secrets(file) } else { Ok(SecretsFile::default()) }
}

pub fn in_file(file: &Path, severity: Severity, message: String) -> Diagnostic {
    Diagnostic { severity, file: file.display().to_string(), line: None, column: None, message }
}
