//! The dependencies that a project's manifests name.

use pegboard_api::json::{entries, items};
use pegboard_api::{Error, Result};
use serde_json::Value;

use super::{Registry, Row};
use crate::roots::Files;

pub(super) fn dependencies(files: &Files, path: &str, only: Option<Registry>) -> Result<Vec<Row>> {
    let (start, mut rows, mut has_manifest) = (files.guard.find(path)?, Vec::new(), false);
    start.metadata()?;
    for found in files.walk(files.walker(&start).max_depth(Some(1))) {
        let (place, entry) = found?;
        let name = entry.file_name().to_string_lossy();
        let read = match &*name {
            "package.json" => of_package_json,
            "pyproject.toml" => of_pyproject,
            _ if (entry.depth() == 0 || place.shown.contains("requirements")) && name.ends_with(".txt") => {
                of_requirements
            }
            _ if entry.depth() == 0 && name.ends_with(".in") => of_requirements,
            _ => continue,
        };
        let registry = if name == "package.json" { Registry::Npm } else { Registry::Pypi };
        if only.is_some_and(|only| only != registry) {
            continue;
        }
        let listed = read(&files.text(&files.guard.find(&place.shown)?, "utf-8")?)
            .map_err(|cause| Error::invalid(format!("{} cannot be read: {cause}", place.shown)))?;
        rows.extend(listed.into_iter().map(|row| Row { manifest: Some(place.shown.clone()), ..row }));
        has_manifest = true;
    }
    has_manifest.then_some(rows).ok_or_else(|| {
        let wanted = match only {
            None => "package.json, pyproject.toml or requirements.txt",
            Some(Registry::Npm) => "package.json",
            Some(Registry::Pypi) => "pyproject.toml or requirements.txt",
        };
        Error::not_found(format!("{} has no {wanted}", start.shown)).hint("Name the folder that holds one.")
    })
}

fn of_package_json(text: &str) -> Result<Vec<Row>, String> {
    let manifest: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let all = ["dependencies", "devDependencies", "optionalDependencies"]
        .into_iter()
        .flat_map(|key| entries(&manifest[key]));
    let row = |(name, version): (&String, &Value)| {
        let version = version.as_str()?;
        let (name, version) =
            version.strip_prefix("npm:").and_then(|alias| alias.rsplit_once('@')).unwrap_or((name, version));
        // A path, a repository or a workspace is in no registry.
        (!version.contains([':', '/'])).then(|| Row::new(Registry::Npm, name, Some(version.into())))
    };
    Ok(all.filter_map(row).collect())
}

fn of_pyproject(text: &str) -> Result<Vec<Row>, String> {
    let manifest: Value = toml_edit::de::from_str(text).map_err(|error| error.to_string())?;
    let groups =
        entries(&manifest["project"]["optional-dependencies"]).chain(entries(&manifest["dependency-groups"]));
    let lists = std::iter::once(&manifest["project"]["dependencies"]).chain(groups.map(|(_, list)| list));
    let standard = lists.flat_map(items).filter_map(|line| requirement(line.as_str()?));
    let poetry = &manifest["tool"]["poetry"];
    let tables = std::iter::once(poetry).chain(entries(&poetry["group"]).map(|(_, group)| group));
    let of_poetry =
        tables.flat_map(|table| entries(&table["dependencies"])).filter(|(name, _)| *name != "python");
    let of_poetry = of_poetry.filter_map(|(name, version)| {
        Some(Row::new(Registry::Pypi, name, Some(version.as_str().or(version["version"].as_str())?.into())))
    });
    Ok(standard.chain(of_poetry).collect())
}

fn of_requirements(text: &str) -> Result<Vec<Row>, String> {
    Ok(text.split(['\r', '\n']).filter_map(requirement).collect())
}

/// `name[extras] >= 1 ; marker`. None for an option, a path or a URL.
fn requirement(line: &str) -> Option<Row> {
    let line = line.split([';', '#', '\\']).next()?.split(" --").next()?.trim();
    let (name, rest) = line.split_at(
        line.find(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c)).unwrap_or(line.len()),
    );
    let version =
        rest.split_once(']').map_or(rest, |(_, version)| version).trim_matches([' ', '\t', '(', ')']);
    let is_in_registry = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && (version.is_empty() || version.starts_with(['<', '>', '=', '!', '~']));
    is_in_registry
        .then(|| Row::new(Registry::Pypi, name, Some(if version.is_empty() { "*" } else { version }.into())))
}

#[test]
fn fuzz_a_requirement_is_read_however_it_is_dressed() {
    for mut random in pegboard_fuzz::generators(9) {
        for _ in 0..500 {
            let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
            let (name, version) =
                (pick(&["a", "zope.event", "My_Pkg-2"]), pick(&["==1.0", ">= 2, <3", "~=4.1"]));
            let line =
                [pick(&["", "  "]), name, pick(&["", "[x,y]", " [x]"]), pick(&["", " ", "\t"]), version];
            let line =
                line.concat() + pick(&["", " # why", "; python_version < '3.9'", " \\", " --hash=sha256:00"]);
            let row = requirement(&line).unwrap();
            assert_eq!((row.name.as_str(), row.current.as_deref()), (name, Some(version)), "{line}");
        }
        for line in [
            "",
            "# note",
            "-r base.txt",
            "-e .",
            "./local",
            "git+https://host/x",
            "a @ https://host/a.zip",
            "  --hash=x",
        ] {
            assert!(requirement(line).is_none(), "{line}");
        }
    }
}
