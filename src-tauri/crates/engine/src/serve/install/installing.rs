//! A first install: its form, and the steps from a package to an entry in the config.

use std::path::Path;
use std::time::Duration;

use pegboard_api::{
    Edit, Error, ErrorCode, Grants, InstallForm, InstallRequest, InstallSource, Result, ServerCheck,
    ServerEntry,
};
use pegboard_config::edit;
use pegboard_confine::Support;
use pegboard_install::{Definition, Given, Offer, Previous, Recipe, Record, Runner, Values, catalogue};
use pegboard_secrets::Vault;
use pegboard_tools::{is_reserved, python_name};
use serde_json::json;
use tokio::task::block_in_place;

use super::discover::registry_url;
use super::{Installer, Job, runtimes, trial};
use crate::run::Engine;
use crate::sources::{Servers, move_home};

const START_TIMEOUT: Duration = Duration::from_secs(10);

pub async fn form(engine: &Engine, installer: &Installer, source: &InstallSource) -> Result<InstallForm> {
    let runtimes = runtimes(engine).await;
    let offer =
        block_in_place(|| offer_of(engine, source))?.for_machine(&runtimes, &installer.downloads).await;
    let name = match source {
        InstallSource::Configured { .. } => offer.name.clone(),
        _ => free_name(engine, &offer.name),
    };
    let support = block_in_place(Support::detect).map_err(Error::unavailable)?;
    Ok(offer.to_form(name, support.problem()))
}

pub async fn install(job: &Job<'_>, request: InstallRequest) -> Result<ServerCheck> {
    let engine = job.engine;
    let runtimes = runtimes(engine).await;
    let downloads = &job.installer.downloads;
    let offer = block_in_place(|| offer_of(engine, &request.source))?.for_machine(&runtimes, downloads).await;
    let replaced = block_in_place(|| Replaced::of(engine, &request.source))?;
    let name = replaced.as_ref().map_or(request.name.trim(), |replaced| &replaced.entry.name).to_owned();
    if replaced.is_none() {
        check_name(engine, &name)?;
    }
    let newcomer = engine.oversight().expect(&name);
    let newcomer = newcomer
        .ok_or_else(|| Error::new(ErrorCode::Conflict, format!("{name} is being installed already")))?;
    let registry = registry_url(engine).filter(|_| !offer.is_bundled);
    let listed_version = offer.version.clone();
    let recipe = offer.take(request.way, &runtimes, downloads).await?;
    let typed = recipe.check(&request.values)?;
    for (_, secret) in secrets_in(&recipe, &typed) {
        engine.environment().keep_secret(secret);
    }
    let usual = recipe.grants.as_ref().map(|grants| recipe.fill_grants(grants, &typed)).transpose()?;
    let chosen = request.grants.as_ref().filter(|_| usual.is_some());
    let mut grants = chosen.map(|grants| recipe.fill_grants(grants, &typed)).transpose()?.or(usual.clone());
    block_in_place(|| require_support(grants.as_ref()))?;

    let fetched = job.build(&name, &recipe, grants.as_ref().is_some_and(|grants| grants.optional)).await?;
    let entry_with = |values: &Values, grants: Option<&Grants>| -> Result<Definition> {
        let made = fetched.definition(&recipe, values, grants)?;
        Ok(replaced.as_ref().map_or(made.clone(), |replaced| replaced.with(made)))
    };
    let vault = engine.environment().vault();
    let (stored, _) = block_in_place(|| name_secrets(vault, &name, &recipe, &typed));
    let to_server = |values| edit::to_server(&name, &entry_with(values, grants.as_ref())?);
    job.report("Starting it");
    let trial = trial::try_out(engine, &name, &to_server(&typed)?, &to_server(&stored)?).await?;
    if !trial.has_started() && !request.keep_failed {
        return Ok(ServerCheck { is_saved: false, ..trial.check });
    }

    if let Some(grants) = &mut grants {
        grants.hosts.extend(newcomer.allowed_hosts());
    }
    let definition = entry_with(&stored, grants.as_ref())?;
    let record = Record {
        definition: fetched.definition(&recipe, &stored, usual.as_ref())?,
        version: if fetched.built.version.is_empty() {
            listed_version
        } else {
            fetched.built.version.clone()
        },
        previous: replaced.as_ref().map(Replaced::as_previous),
        source: request.source,
        registry,
        values: stored,
        recipe,
    };
    let change = Edit {
        before: replaced.map(|replaced| replaced.entry),
        after: Some(ServerEntry { name: name.clone(), definition }),
    };
    block_in_place(|| fetched.staged.keep(&record, || save(engine, &name, change, &record, &typed)))?;
    drop(newcomer);
    if let Ok((_, server)) = engine.snapshot().registry.server(&name) {
        server.shared().settle(START_TIMEOUT).await;
    }
    Ok(trial.check)
}

/// Blocks, as does all that follows.
fn offer_of(engine: &Engine, source: &InstallSource) -> Result<Offer> {
    match source {
        InstallSource::File { path } => Offer::of_file(Path::new(path)),
        InstallSource::Listed { id } if let Some(bundled) = catalogue::named(id) => {
            Ok(Offer::of_bundled(bundled))
        }
        InstallSource::Listed { id } => {
            let listed = registry_url(engine).and_then(|url| engine.server_registry().entry(&url, id));
            let (entry, is_deprecated) = listed.ok_or_else(|| {
                Error::not_found(format!("No server is listed as {id}"))
                    .suggest(id, catalogue::all().iter().map(|bundled| bundled.notes.alias.as_str()))
                    .hint("`pegboard server search TEXT` finds one.")
            })?;
            Ok(Offer { is_deprecated, ..Offer::of_entry(&entry) })
        }
        InstallSource::Configured { name } => {
            let snapshot = engine.snapshot();
            let (pack, server) = snapshot.registry.server(name)?;
            Ok(runner_of(&pack.name, server.config())?.offer(&pack.name, server.config()))
        }
    }
}

fn runner_of(name: &str, server: &pegboard_config::Server) -> Result<Runner> {
    Runner::of(server).ok_or_else(|| {
        Error::invalid(format!("{name} does not run a package by its name through npx or uvx"))
            .hint("`pegboard server confine NAME --on` confines it as it is.")
    })
}

/// The `npx` or `uvx` entry that an install takes the place of.
struct Replaced {
    entry: ServerEntry,
    command: String,
    runners_args: Vec<String>,
    servers_args: Vec<String>,
}

impl Replaced {
    fn of(engine: &Engine, source: &InstallSource) -> Result<Option<Self>> {
        let InstallSource::Configured { name } = source else { return Ok(None) };
        let snapshot = engine.snapshot();
        let (pack, server) = snapshot.registry.server(name)?;
        let server = server.config();
        let (runners, servers) = server.args.split_at(runner_of(name, server)?.own_args);
        Ok(Some(Self {
            entry: edit::read_server(&snapshot.loaded, &pack.name)?,
            command: server.command.clone().unwrap_or_default(),
            runners_args: runners.into(),
            servers_args: servers.into(),
        }))
    }

    fn with(&self, made: Definition) -> Definition {
        let mut definition = self.entry.definition.clone();
        definition.extend(made);
        definition.insert("args".into(), json!(self.servers_args));
        // An installed server would start in its home, where a relative path means another file.
        definition.entry("cwd").or_insert(".".into());
        definition
    }

    fn as_previous(&self) -> Previous {
        Previous::Command { command: self.command.clone(), args: self.runners_args.clone() }
    }
}

fn check_name(engine: &Engine, name: &str) -> Result<()> {
    if name.is_empty() {
        return Err(Error::invalid("The server needs a name"));
    }
    if engine.snapshot().config().servers.contains_key(name) {
        return Err(Error::new(ErrorCode::Conflict, format!("The config already has a server named {name}"))
            .hint("Choose another name for a second account, or update that one."));
    }
    // Calls that are meant for the one would reach the other.
    let call_as = python_name(name);
    let snapshot = engine.snapshot();
    let is_taken = snapshot.registry.lasting_packs().any(|pack| pack.call_as == call_as || pack.name == name);
    if is_taken || is_reserved(&call_as) {
        return Err(Error::new(
            ErrorCode::Conflict,
            format!("In code, {call_as} means something else already"),
        )
        .hint(format!("Choose another name, such as {}.", free_name(engine, name))));
    }
    Ok(())
}

/// One that code can call as it is.
fn free_name(engine: &Engine, wanted: &str) -> String {
    let lower = wanted.to_lowercase();
    let words = lower.split(|letter: char| !letter.is_ascii_alphanumeric());
    let telling = Vec::from_iter(words.filter(|word| !["", "mcp", "server"].contains(word)).take(5));
    let base = if telling.is_empty() { "server".into() } else { python_name(&telling.join("_")) };
    let snapshot = engine.snapshot();
    let is_free = |name: &String| !is_reserved(name) && snapshot.registry.is_free(name);
    let numbered = (2..).map(|number| format!("{base}_{number}"));
    [base.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
}

fn require_support(grants: Option<&Grants>) -> Result<()> {
    match (grants, Support::detect().map_err(Error::unavailable)?.problem()) {
        (Some(Grants { optional: false, .. }), Some(problem)) => Err(Error::unavailable(format!(
            "It is to be confined, and {problem}"
        ))
        .hint(
            "To install and run it unconfined, make confinement optional: `--optional` on the command line.",
        )),
        _ => Ok(()),
    }
}

/// Each input's key, with each of its secret values.
fn secrets_in<'v>(recipe: &Recipe, typed: &'v Values) -> Vec<(&'v String, &'v String)> {
    let all = typed
        .iter()
        .filter(|(key, _)| recipe.is_secret(key))
        .flat_map(|(key, all)| all.iter().map(move |one| (key, one)));
    all.filter_map(|(key, given)| if let Given::Text(text) = given { Some((key, text)) } else { None })
        .collect()
}

/// The values with a name in the store for each secret, and those names in the order of `secrets_in`.
/// The store is shared by all configs, and outlasts a rename, so a name that is taken is never used.
fn name_secrets(vault: &Vault, server: &str, recipe: &Recipe, typed: &Values) -> (Values, Vec<String>) {
    let plain = |text: &str| {
        let words =
            text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        String::from_iter(Vec::from_iter(words).join("_").chars().take(80))
    };
    let mut stored = typed.clone();
    stored.retain(|key, _| !recipe.is_secret(key));
    let mut names = Vec::new();
    for (key, _) in secrets_in(recipe, typed) {
        let base = format!("{}.{}", plain(server), plain(key));
        let mut candidates = [base.clone()].into_iter().chain((2..).map(|number| format!("{base}.{number}")));
        let name = candidates.find(|name| !vault.holds(name) && !names.contains(name)).unwrap_or_default();
        stored.entry(key.clone()).or_default().push(Given::Secret(name.clone()));
        names.push(name);
    }
    (stored, names)
}

/// The secrets and the entry, or neither.
fn save(
    engine: &Engine,
    name: &str,
    change: Edit<ServerEntry>,
    record: &Record,
    typed: &Values,
) -> Result<()> {
    let vault = engine.environment().vault();
    engine.edit_config(|file| {
        let (stored, names) = name_secrets(vault, name, &record.recipe, typed);
        if stored != record.values {
            return Err(Error::new(ErrorCode::Conflict, "A secret of the same name was saved meanwhile")
                .hint("Try again."));
        }
        if change.before.is_none() {
            check_name(engine, name)?;
            // A namesake may have been removed in a text editor.
            move_home(engine.paths(), name, None)?;
            engine.pins().copy(None, name)?;
        }
        let mut secrets = names.iter().zip(secrets_in(&record.recipe, typed));
        let written = secrets.try_for_each(|(name, (_, secret))| vault.put(name, Some(secret)));
        written.and_then(|()| edit::edit_server(file, change, None)).inspect_err(|_| {
            for name in &names {
                // The first failure is the one to report.
                vault.put(name, None).ok();
            }
        })
    })
}
