//! The `package` pack. It asks the user's own `npm` and `pip`, so their registries and logins apply.

mod manifests;
mod models;

use std::collections::BTreeMap;
use std::path::Path;

use futures::StreamExt;
use pegboard_api::text::{clip, clip_start};
use pegboard_api::{Error, ErrorCode, Result};
use serde::Serialize;
use serde_json::{Value, json};

use crate::tool::{Texts, here, tools};
use crate::{Context, Need, Pack, arguments};
use pegboard_system::program::{self, Finished};

const MAX_PACKAGES: usize = 1000;
const AT_ONCE: usize = 6;
const NPM: &[&str] = &["npm"];
const PIP: &[&str] = &["pip", "pip3"];

pub fn pack() -> Pack {
    let tools = tools!["npm" Reads Npm, "pypi" Reads Pypi, "version" Reads Version, "audit" Reads Audit, "models" Reads models::Models];
    let needs = &[
        Need::Program { names: NPM, link: "https://nodejs.org/en/download" },
        Need::Program { names: PIP, link: "https://pip.pypa.io/en/stable/installation/" },
    ];
    Pack {
        needs,
        ..Pack::new("package", "The latest versions of npm and Python packages", tools).short("pkg")
    }
}

arguments! {
    /// Look up the latest versions of npm packages.
    ///
    /// Returns: A list of {name, registry, latest}; where a look-up fails, latest is None and error says why
    ///
    /// Example: `package.npm(packages=['react', 'lodash'])`
    struct Npm {
        packages: Texts,
    }

    /// Look up the latest versions of Python packages.
    ///
    /// Returns: A list of {name, registry, latest}; where a look-up fails, latest is None and error says why
    ///
    /// Example: `package.pypi(packages=['requests', 'flask'])`
    struct Pypi {
        packages: Texts,
    }

    /// Look up the latest versions in a registry, and compare them with yours.
    ///
    /// Returns: A list of {name, registry, latest}, with current and behind where you gave a version. From openrouter, of {query, id, name, created, context_length, pricing}
    ///
    /// Example: `package.version(registry='npm', packages={'react': '^17.0.2'})`
    struct Version {
        registry: Catalogue,
        /// Names, or a dict from name to the version in use. For openrouter, parts of ids or patterns with *, and versions have no meaning
        packages: Packages,
    }

    #[serde(untagged)]
    enum Packages { Names(Texts), Versions(BTreeMap<String, String>) }

    #[derive(Clone, Copy, PartialEq, Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Registry { Npm, Pypi }

    #[serde(rename_all = "lowercase")]
    enum Catalogue { Npm, Pypi, Openrouter }

    /// Compare a project's dependencies with their latest versions. It reads package.json, pyproject.toml and requirements*.txt.
    ///
    /// Returns: A list of {name, registry, current, latest, behind, manifest}; behind is major, minor, patch or none
    ///
    /// Example: `package.audit(path='.')`
    struct Audit {
        /// A folder, or one manifest
        #[serde(default = "here")]
        path: String,
        /// Read only this registry's manifests
        registry: Option<Registry>,
    }
}

#[derive(Serialize)]
struct Row {
    name: String,
    registry: Registry,
    #[serde(skip_serializing_if = "Option::is_none")]
    current: Option<String>,
    latest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    behind: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    manifest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Row {
    fn new(registry: Registry, name: &str, current: Option<String>) -> Self {
        Self {
            name: name.trim().into(),
            registry,
            current,
            latest: None,
            behind: None,
            manifest: None,
            error: None,
        }
    }
}

/// Anything else could be read as a flag, a path or a URL, which npm would fetch and build.
fn is_a_name(name: &str, registry: Registry) -> bool {
    let is_plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let is_archive = [".tgz", ".tar", ".tar.gz"].iter().any(|ending| name.to_lowercase().ends_with(ending));
    let scoped =
        name.strip_prefix('@').and_then(|rest| rest.split_once('/')).filter(|_| registry == Registry::Npm);
    name.len() <= 214
        && !is_archive
        && scoped.map_or(is_plain(name), |(scope, name)| is_plain(scope) && is_plain(name))
}

/// Compares with the first version that `current` names.
fn behind(current: &str, latest: &str) -> Option<&'static str> {
    let numbers = |text: &str| {
        let digits =
            text.trim_start_matches(['^', '~', '>', '=', 'v', ' ']).split([',', ' ', '-', '+']).next()?;
        let parts = digits
            .split('.')
            .map_while(|part| part.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u64>().ok());
        Some(Vec::from_iter(parts)).filter(|parts| !parts.is_empty())
    };
    let difference = numbers(current)?
        .into_iter()
        .zip(numbers(latest)?)
        .enumerate()
        .find(|(_, (ours, newest))| ours != newest);
    Some(
        difference
            .filter(|(_, (ours, newest))| ours < newest)
            .map_or("none", |(at, _)| ["major", "minor", "patch"][at.min(2)]),
    )
}

async fn latest(context: &Context<'_>, folder: &Path, registry: Registry, name: &str) -> Result<String> {
    if !is_a_name(name, registry) {
        return Err(Error::invalid(format!("{} is not a package's name", clip(name, 100))));
    }
    let (names, arguments) = match registry {
        Registry::Npm => (NPM, ["view", "--json", "--no-update-notifier", name, "version"]),
        Registry::Pypi => (PIP, ["index", "versions", "--disable-pip-version-check", "--no-input", name]),
    };
    let (environment, limit) = (context.host.environment(), context.timeout(None, 60.0));
    let mut command = tokio::process::Command::new(program::find(names, &environment).ok_or_else(|| {
        Error::new(
            ErrorCode::NotConfigured,
            format!("The package pack needs {}, which is not on PATH", names[0]),
        )
        .hint("The user has to install it.")
    })?);
    command.args(arguments);
    let Finished { stdout, stderr, exit_code } =
        program::run(command, folder, &environment, b"", limit).await?;
    exit_code.ok_or_else(|| context.late(names[0], limit))?;
    let printed: Value = serde_json::from_str(&stdout).unwrap_or_default();
    let version = match registry {
        Registry::Npm => printed.as_str().or(printed[0].as_str()),
        // Its first line is `name (version)`.
        Registry::Pypi => stdout
            .lines()
            .find_map(|line| line.trim_end().strip_suffix(')')?.split_once(" ("))
            .map(|(_, version)| version),
    };
    version.map(String::from).ok_or_else(|| {
        let last_words =
            || Vec::from_iter(stderr.lines().filter(|line| !line.contains("experimental"))).join("\n");
        let cause = printed["error"]["summary"].as_str().map_or_else(last_words, String::from);
        Error::new(
            ErrorCode::ToolFailed,
            format!("{} found no version: {}", names[0], clip_start(cause.trim(), 500)),
        )
    })
}

fn check_count(count: usize) -> Result<()> {
    if count > MAX_PACKAGES {
        return Err(Error::limit("One call looks up 1,000 packages at most"));
    }
    Ok(())
}

async fn look_up(context: &Context<'_>, rows: Vec<Row>) -> Result<Vec<Row>> {
    check_count(rows.len())?;
    let folder = context.host.guard().await.map_or_else(
        |_| pegboard_config::variables::expand_home("~").into(),
        |guard| guard.project().to_owned(),
    );
    let fill = async |mut row: Row| {
        match latest(context, &folder, row.registry, &row.name).await {
            Err(error) if error.code == ErrorCode::NotConfigured && row.manifest.is_none() => {
                return Err(error);
            }
            Err(error) => row.error = Some(error.message),
            Ok(latest) => {
                (row.behind, row.latest) =
                    (row.current.as_ref().and_then(|current| behind(current, &latest)), Some(latest))
            }
        }
        Ok(row)
    };
    let lookups: Vec<_> = rows.into_iter().map(fill).collect();
    futures::stream::iter(lookups).buffered(AT_ONCE).collect::<Vec<_>>().await.into_iter().collect()
}

impl Packages {
    /// Each name, with the version in use if one was given.
    fn listed(self) -> Vec<(String, Option<String>)> {
        match self {
            Self::Names(names) => {
                let names = Vec::from(names).join(" ").replace(',', " ");
                names.split_whitespace().map(|name| (name.into(), None)).collect()
            }
            Self::Versions(versions) => {
                versions.into_iter().map(|(name, version)| (name, Some(version))).collect()
            }
        }
    }

    fn rows(self, registry: Registry) -> Vec<Row> {
        self.listed().into_iter().map(|(name, version)| Row::new(registry, &name, version)).collect()
    }
}

impl Npm {
    async fn call(self, context: &Context<'_>) -> Result<Vec<Row>> {
        look_up(context, Packages::Names(self.packages).rows(Registry::Npm)).await
    }
}

impl Pypi {
    async fn call(self, context: &Context<'_>) -> Result<Vec<Row>> {
        look_up(context, Packages::Names(self.packages).rows(Registry::Pypi)).await
    }
}

impl Version {
    async fn call(self, context: &Context<'_>) -> Result<Value> {
        let registry = match self.registry {
            Catalogue::Npm => Registry::Npm,
            Catalogue::Pypi => Registry::Pypi,
            Catalogue::Openrouter => {
                let names = Vec::from_iter(self.packages.listed().into_iter().map(|(name, _)| name));
                check_count(names.len())?;
                return Ok(models::versions(context, names).await?.into());
            }
        };
        let rows = look_up(context, self.packages.rows(registry)).await?;
        Ok(json!(rows))
    }
}

impl Audit {
    async fn call(self, context: &Context<'_>) -> Result<Vec<Row>> {
        let Self { path, registry } = self;
        let rows = context.read_files(move |files| manifests::dependencies(files, &path, registry)).await?;
        look_up(context, rows).await
    }
}

#[test]
fn names_stay_names_and_versions_compare() {
    assert!(["react", "@types/node", "lodash.get"].iter().all(|name| is_a_name(name, Registry::Npm)));
    assert!(
        !["--registry=x", "../a", "a/b", "git+ssh://x", "a@1", "a.tgz", "@a/../b", ""]
            .iter()
            .any(|name| is_a_name(name, Registry::Npm))
    );
    let verdicts = ["^17.0.2", ">=19.0,<20", "==19.1.0", "19.1.3", "~=19.1", "20", "*", "<3"]
        .map(|current| behind(current, "19.1.3"));
    assert_eq!(
        verdicts,
        [Some("major"), Some("minor"), Some("patch"), Some("none"), Some("none"), Some("none"), None, None]
    );
}
