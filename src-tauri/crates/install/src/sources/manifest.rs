//! The recipe of a `.mcpb` or `.dxt` bundle, from its `manifest.json`.

use std::path::{MAIN_SEPARATOR_STR, Path};

use indexmap::IndexMap;
use pegboard_api::{InputKind, InstallInput, Os};
use pegboard_config::variables::expand_home;
use serde::Deserialize;
use serde_json::Value;

use super::{Offer, Way};
use crate::archive::Archive;
use crate::entry::one_line;
use crate::recipe::{Argument, Input, Package, Piece, Recipe, Template, key_of};
use crate::runtimes::VENV_PYTHON;

const VERSIONS: [&str; 4] = ["0.1", "0.2", "0.3", "0.4"];

#[derive(Deserialize)]
struct Manifest {
    manifest_version: Option<String>,
    dxt_version: Option<String>,
    name: String,
    display_name: Option<String>,
    version: String,
    #[serde(default)]
    description: String,
    server: Server,
    #[serde(default)]
    compatibility: Compatibility,
    #[serde(default)]
    user_config: IndexMap<String, Setting>,
}

#[derive(Default, Deserialize)]
struct Compatibility {
    platforms: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Server {
    #[serde(rename = "type")]
    kind: String,
    entry_point: String,
    #[serde(default)]
    mcp_config: Launch,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Launch {
    command: Option<String>,
    args: Option<Vec<String>>,
    env: Option<IndexMap<String, String>>,
    platform_overrides: IndexMap<String, Launch>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Setting {
    #[serde(rename = "type")]
    kind: String,
    title: String,
    description: String,
    required: bool,
    default: Value,
    multiple: bool,
    sensitive: bool,
    min: Option<f64>,
    max: Option<f64>,
}

#[derive(Deserialize)]
struct PyProject {
    project: Project,
}

#[derive(Deserialize)]
struct Project {
    #[serde(default)]
    dependencies: Vec<String>,
}

/// Blocks.
pub fn offer(file: &Path) -> Result<Offer, String> {
    let mut archive = Archive::open(file)?;
    let manifest: Manifest = serde_json::from_str(&archive.text("manifest.json")?)
        .map_err(|error| format!("its manifest.json is not valid: {}", one_line(&error.to_string(), 200)))?;
    let version = manifest.manifest_version.as_ref().or(manifest.dxt_version.as_ref());
    let version = version.ok_or("its manifest.json has no manifest_version")?;
    if !VERSIONS.contains(&version.as_str()) {
        return Err(format!(
            "its manifest has the version {}, and Pegboard reads 0.1 to 0.4",
            one_line(version, 20)
        ));
    }
    let platform = Os::CURRENT.node_platform();
    if manifest.compatibility.platforms.as_ref().is_some_and(|all| !all.iter().any(|each| each == platform)) {
        return Err(format!("it is not made for {platform}"));
    }
    let requirements = match manifest.server.kind.as_str() {
        "uv" => Some(requirements(&mut archive)?),
        _ => None,
    };
    let package = Package::Bundle { name: one_line(&manifest.name, 100), file: file.into(), requirements };
    Ok(Offer {
        name: manifest.name.clone(),
        title: one_line(manifest.display_name.as_ref().unwrap_or(&manifest.name), 100),
        description: one_line(&manifest.description, 1000),
        version: one_line(&manifest.version, 255),
        ways: vec![Way::of(manifest.recipe(package)?)],
        ..Offer::default()
    })
}

fn requirements(archive: &mut Archive) -> Result<Vec<String>, String> {
    let stated: PyProject = toml_edit::de::from_str(&archive.text("pyproject.toml")?)
        .map_err(|error| format!("its pyproject.toml is not valid: {}", one_line(error.message(), 200)))?;
    Ok(stated.project.dependencies)
}

/// What a manifest's own variables stand for, other than its folder and its settings.
fn constant(name: &str) -> Option<Template> {
    let text = match name {
        "/" | "pathSeparator" => MAIN_SEPARATOR_STR.into(),
        "HOME" => expand_home("~"),
        "DESKTOP" => expand_home("~/Desktop"),
        "DOCUMENTS" => expand_home("~/Documents"),
        "DOWNLOADS" => expand_home("~/Downloads"),
        _ => return None,
    };
    Some(Template::text(&text))
}

fn in_bundle(path: &str) -> Template {
    Template(vec![Piece::Folder, Piece::Text(format!("{MAIN_SEPARATOR_STR}{path}"))])
}

impl Manifest {
    fn recipe(&self, package: Package) -> Result<Recipe, String> {
        let mut recipe = Recipe::new(package, &one_line(&self.version, 255));
        for (key, setting) in &self.user_config {
            recipe.ask_for(setting.to_input(key), setting.kind == "directory");
        }
        let common = self.server.mcp_config.clone();
        let own = common.platform_overrides.get(Os::CURRENT.node_platform()).cloned().unwrap_or_default();
        let mut args = own.args.or(common.args).unwrap_or_default();
        let entry_point = self.server.entry_point.trim_start_matches("./");
        if self.server.kind == "uv" {
            // What comes before the entry point is for uv, whose work is done once the bundle is installed.
            let own_from =
                args.iter().position(|arg| arg.ends_with(entry_point)).map_or(args.len(), |at| at + 1);
            args.splice(..own_from, [entry_point.to_owned()]);
            recipe.command = Some(in_bundle(VENV_PYTHON));
        } else {
            recipe.command =
                Some(self.command(&own.command.or(common.command).ok_or("its manifest names no command")?)?);
        }
        for arg in &args {
            // The server does not run in the bundle's folder.
            let is_entry_point = arg.trim_start_matches("./") == entry_point;
            recipe.args.push(Argument::Words(vec![if is_entry_point {
                in_bundle(entry_point)
            } else {
                self.template(arg)
            }]));
        }
        let env = own.env.or(common.env).unwrap_or_default();
        recipe.named = env.iter().map(|(name, text)| (name.clone(), self.template(text))).collect();
        Ok(recipe)
    }

    /// A program of the user's by its bare name, such as `node`, or else one in the bundle.
    fn command(&self, stated: &str) -> Result<Template, String> {
        let whole = Template::parse(stated, "${", constant).shown();
        if !whole.contains(['/', '\\', '$']) && self.server.kind != "binary" {
            let [python, _] = Os::CURRENT.python_names();
            return Ok(Template::text(if whole == "python" { python } else { &whole }));
        }
        let within = whole
            .strip_prefix("${__dirname}")
            .map_or(&whole[..], |rest| rest.trim_start_matches(['/', '\\']));
        if within.split(['/', '\\']).any(|part| ["", ".."].contains(&part) || part.contains([':', '$'])) {
            return Err(format!("its command `{}` lies outside the bundle", one_line(stated, 100)));
        }
        Ok(in_bundle(within))
    }

    fn template(&self, text: &str) -> Template {
        Template::parse(text, "${", |name| match name.strip_prefix("user_config.") {
            Some(key) => self.user_config.contains_key(key).then(|| Template::input(&key_of(key))),
            None if name == "__dirname" => Some(Template(vec![Piece::Folder])),
            None => constant(name),
        })
    }
}

impl Setting {
    fn to_input(&self, key: &str) -> Input {
        let kind = match self.kind.as_str() {
            "number" => InputKind::Number,
            "boolean" => InputKind::Boolean,
            "directory" => InputKind::Folder,
            "file" => InputKind::File,
            _ => InputKind::Text,
        };
        let default = match &self.default {
            Value::String(text) => Some(Template::parse(text, "${", constant).shown()),
            Value::Number(_) | Value::Bool(_) => Some(self.default.to_string()),
            // A list of folders would not be granted.
            _ => None,
        };
        // A path that is needed must be one that the user gives, since a default is not granted.
        let needs_own_path = self.required && matches!(kind, InputKind::File | InputKind::Folder);
        let description = if self.description.is_empty() { &self.title } else { &self.description };
        let shown = InstallInput {
            key: key_of(key),
            description: one_line(description, 1000),
            kind,
            is_required: self.required,
            is_secret: self.sensitive,
            is_repeated: self.multiple,
            choices: Vec::new(),
            placeholder: default.clone().filter(|_| needs_own_path),
            default: default.filter(|default| !default.is_empty() && !needs_own_path),
        };
        Input { shown, min: self.min, max: self.max }
    }
}
