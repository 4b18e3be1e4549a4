//! Installing from npm.

use std::collections::BTreeMap;
use std::path::Path;

use pegboard_api::Os;
use pegboard_confine::HostRule;
use pegboard_system::environment::{EnvVars, essentials};
use serde::Deserialize;
use tokio::task::block_in_place;

use super::Built;
use super::bench::{Allowance, Workshop, check_registry, choose_program, run, without_login};
use crate::download::check_hash;
use crate::installs::Staged;
use crate::recipe::Listed;
use crate::runtimes::Runtimes;

/// As variables, these also reach the npm that npm starts, and one that an older npm lacks is no error.
const QUIET: [(&str, &str); 6] = [
    ("npm_config_package_lock", "true"),
    ("npm_config_audit", "false"),
    ("npm_config_fund", "false"),
    ("npm_config_update_notifier", "false"),
    ("npm_config_global", "false"),
    ("npm_config_bin_links", "true"),
];
/// A dependency from git is built, by its own code, even with `ignore-scripts`.
const NO_CODE: [(&str, &str); 3] = [
    ("npm_config_ignore_scripts", "true"),
    ("npm_config_allow_git", "none"),
    ("npm_config_git", "git-is-not-allowed"),
];

#[derive(Deserialize)]
struct PackageJson {
    version: String,
    bin: Option<Programs>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Programs {
    /// It is named after the package.
    One(String),
    Named(BTreeMap<String, String>),
}

fn variables<const N: usize>(pairs: [(&str, &str); N]) -> EnvVars {
    pairs.map(|(name, value)| (name.into(), value.into())).into()
}

/// With the user's settings. `--prefix` keeps it from looking for a project in the folders above.
async fn npm(args: &[&str], folder: &Path, runtimes: &Runtimes) -> Result<String, String> {
    let mut own = variables(QUIET);
    own.extend(variables(NO_CODE));
    let mut environment = runtimes.environment.clone();
    environment.retain(|name, _| !own.contains_key(&name.to_lowercase()));
    environment.extend(own);
    let args = [&["--prefix=.", "--prefer-online", "--loglevel=error"], args].concat();
    run(&runtimes.npm()?, &args, folder, &environment).await
}

pub async fn newest(name: &str, folder: &Path, runtimes: &Runtimes) -> Result<String, String> {
    Ok(npm(&["view", name, "dist-tags.latest"], folder, runtimes).await?.trim().into())
}

pub async fn install(
    listed: &Listed,
    version: &str,
    staged: &Staged,
    workshop: &Workshop<'_>,
) -> Result<Built, String> {
    let runtimes = workshop.runtimes;
    let folder = staged.package();
    (workshop.report)("Downloading it with npm");
    let registry = without_login(npm(&["config", "get", "registry"], &folder, runtimes).await?.trim());
    if listed.registry.is_some() {
        let known =
            Vec::from_iter(registry.clone().into_iter().chain([default_registry(staged, runtimes).await?]));
        check_registry(listed.registry.as_deref(), &known)?;
    }
    let mut spec = format!("{}@{}", listed.name, if version.is_empty() { "latest" } else { version });
    if let Some(sha256) = &listed.sha256 {
        let packed = npm(&["pack", &spec], &staged.scratch(), runtimes).await?;
        let archive = staged.scratch().join(packed.trim().lines().last().unwrap_or_default());
        block_in_place(|| check_hash(&archive, sha256))?;
        spec = archive.display().to_string();
    }
    npm(&["install", "--save-exact", "--omit=dev", &spec], &folder, runtimes).await?;
    let (version, program) = block_in_place(|| read_package(listed, &folder))?;

    (workshop.report)("Running its install scripts, confined");
    run_scripts(listed, registry, staged, workshop).await?;
    let file = Os::CURRENT.npm_program(&program);
    Ok(Built { version, program: Some(folder.join("node_modules").join(".bin").join(file)) })
}

/// `npm install` drops an optional package whose build fails, but `npm rebuild` fails with it.
async fn run_scripts(
    listed: &Listed,
    registry: Option<String>,
    staged: &Staged,
    workshop: &Workshop<'_>,
) -> Result<(), String> {
    let npm = workshop.runtimes.npm()?;
    let node = workshop.runtimes.program("node")?;
    let mut allowance =
        Allowance { variables: variables(QUIET), hosts: &listed.install_hosts, ..Allowance::default() };
    // npm's own list of trusted scripts guards against what confinement stops here.
    allowance.variables.insert("npm_config_dangerously_allow_all_scripts".into(), "true".into());
    if let Some(registry) = registry {
        allowance.registries.extend(HostRule::of_url(&registry));
        allowance.variables.insert("npm_config_registry".into(), registry);
    }
    // Without this, node-gyp downloads the headers that Node came with.
    if let Some(prefix) = block_in_place(|| prefix_with_headers(&node)) {
        allowance.variables.insert("npm_config_nodedir".into(), prefix);
    }
    let optional = block_in_place(|| optional_with_scripts(&staged.package()));
    let rebuild = ["rebuild", "--prefix=.", "--loglevel=error"];
    let outcome = workshop.run_confined(&npm, &rebuild, staged, allowance.clone()).await;
    if outcome.is_ok() || optional.is_empty() {
        return outcome.map(drop);
    }
    for folder in &optional {
        let alone = [&rebuild[..], &[folder.as_str()]].concat();
        if workshop.run_confined(&npm, &alone, staged, allowance.clone()).await.is_err() {
            // Confined, since a script may have put a link in that path.
            let remove =
                ["-e", "fs.rmSync(process.argv[1], {recursive: true, force: true})", folder.as_str()];
            workshop.run_confined(&node, &remove, staged, Allowance::default()).await?;
        }
    }
    workshop.run_confined(&npm, &rebuild, staged, allowance).await.map(drop)
}

fn prefix_with_headers(node: &Path) -> Option<String> {
    let program = std::fs::canonicalize(node).ok()?;
    let prefix = program.parent()?.parent()?;
    prefix.join("include/node/node.h").is_file().then(|| prefix.display().to_string())
}

/// The folders of the optional packages that have an install script.
fn optional_with_scripts(folder: &Path) -> Vec<String> {
    let text = std::fs::read(folder.join("package-lock.json")).unwrap_or_default();
    let lock: serde_json::Value = serde_json::from_slice(&text).unwrap_or_default();
    let mut folders = Vec::new();
    for (path, package) in pegboard_api::json::entries(&lock["packages"]) {
        // The lock also lists those for other systems.
        if package["optional"] == true && package["hasInstallScript"] == true && folder.join(path).is_dir() {
            folders.push(format!("./{path}"));
        }
    }
    folders
}

/// The one that npm uses unless it is told otherwise. The user's own is usually a mirror of it.
async fn default_registry(staged: &Staged, runtimes: &Runtimes) -> Result<String, String> {
    let args =
        ["config", "get", "registry", "--prefix=.", "--userconfig=no-user", "--globalconfig=no-global"];
    let environment = essentials(runtimes.environment.clone());
    Ok(run(&runtimes.npm()?, &args, &staged.scratch(), &environment).await?.trim().into())
}

/// Its exact version, and the name of its program.
fn read_package(listed: &Listed, folder: &Path) -> Result<(String, String), String> {
    let file = folder.join("node_modules").join(&listed.name).join("package.json");
    let unreadable = |cause: String| format!("its package.json cannot be read: {cause}");
    let text = std::fs::read_to_string(file).map_err(|error| unreadable(error.to_string()))?;
    let stated: PackageJson = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| unreadable(error.to_string()))?;
    let without_scope = |name: &str| name.rsplit('/').next().unwrap_or_default().to_owned();
    let mut programs = match stated.bin {
        Some(Programs::One(file)) => vec![(listed.name.clone(), file)],
        Some(Programs::Named(named)) => named.into_iter().collect(),
        None => Vec::new(),
    };
    // Several names for one file are one program, as they are to npx.
    if listed.program.is_none() && programs.iter().all(|(_, file)| *file == programs[0].1) {
        programs.truncate(1);
    }
    let names = Vec::from_iter(programs.iter().map(|(name, _)| without_scope(name)));
    let program = choose_program(listed.program.as_deref(), &without_scope(&listed.name), &names)?;
    Ok((crate::entry::one_line(&stated.version, 255), program))
}
