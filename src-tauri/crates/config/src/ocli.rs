//! Importing an ocli `.cli.json`.

use std::path::Path;

use pegboard_api::json::{entries, strings};
use pegboard_api::{CatalogImported, Error, Result};
use serde_json::{Map, Value, json};

use crate::edit;
use crate::node::{MAX_FILE_BYTES, decode, read_bytes};

fn globs(list: &Value) -> Vec<String> {
    strings(list).map(|pattern| pattern.replace("**", "*")).collect()
}

fn stated<const N: usize>(keys: [(&str, Value); N]) -> Value {
    keys.into_iter().filter(|(_, value)| ![Value::Null, json!([]), json!({})].contains(value)).collect()
}

fn read(file: &Path) -> Result<Value> {
    let text = read_bytes(file, MAX_FILE_BYTES)
        .and_then(|bytes| decode(&bytes, file))
        .map_err(|problem| Error::invalid(problem.to_string()))?;
    jsonc_parser::parse_to_serde_value(&text, &Default::default())
        .map_err(|error| Error::invalid(format!("{} is not valid JSON: {error}", file.display())))
}

pub fn is_ocli(file: &Path) -> bool {
    file.to_string_lossy().ends_with(".cli.json") || read(file).is_ok_and(|root| root["sources"].is_object())
}

struct Converter<'a> {
    root: &'a Value,
    folder: &'a Path,
    notes: Vec<String>,
}

impl Converter<'_> {
    fn place(&self, reference: &str) -> String {
        if reference.contains("://") {
            reference.into()
        } else {
            crate::variables::resolve_path(reference, self.folder).display().to_string()
        }
    }

    /// What cannot be referred to becomes an entry of the secret store, for the user to fill.
    fn secret(&mut self, name: &str, secret: &Value) -> Value {
        match (secret["type"].as_str(), secret["value"].as_str()) {
            (Some("env"), Some(variable)) => format!("${{{variable}}}").into(),
            (Some("oauth2"), _) if secret["mode"] != "authorizationCode" => stated([
                ("client_id", self.secret(&format!("{name}_client_id"), &secret["clientId"])),
                ("client_secret", self.secret(&format!("{name}_client_secret"), &secret["clientSecret"])),
                ("token_url", secret["tokenURL"].clone()),
                ("scopes", secret["scopes"].clone()),
                ("audience", secret["audience"].clone()),
            ]),
            (kind, _) => {
                let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c), "_");
                let note = format!(
                    "A secret of the type {} is not read; set it with `pegboard secret set {name}`",
                    kind.unwrap_or("unknown")
                );
                self.notes.extend((!self.notes.contains(&note)).then_some(note));
                format!("${{keyring:{name}}}").into()
            }
        }
    }

    fn service(&mut self, id: &str, service: &Value, source: &Value) -> Value {
        let (root, mut auth) = (self.root, Map::new());
        for (key, secret) in entries(&root["secrets"]) {
            match key.split_once('.').filter(|(owner, _)| root["services"].get(owner).is_some()) {
                Some((owner, scheme)) if owner == id => {
                    drop(auth.insert(scheme.into(), self.secret(key, secret)))
                }
                None if !auth.contains_key(key) => drop(auth.insert(key.clone(), self.secret(key, secret))),
                _ => {}
            }
        }
        let places =
            |key: &str| Value::from_iter(strings(&service[key]).map(|reference| self.place(reference)));
        stated([
            ("openapi", self.place(source["uri"].as_str().unwrap_or_default()).into()),
            ("alias", json!(service["alias"].as_str().filter(|alias| *alias != id))),
            ("enabled", json!(source["enabled"].as_bool().filter(|enabled| !enabled))),
            ("auth", auth.into()),
            ("overlays", places("overlays")),
            ("skills", places("skills")),
            ("workflows", places("workflows")),
        ])
    }

    fn server(&mut self, source: &Value) -> Value {
        let (root, transport) = (self.root, source.get("transport").unwrap_or(source));
        let mut headers = transport["headers"].as_object().cloned().unwrap_or_default();
        for (header, name) in entries(&transport["headerSecrets"]) {
            let name = name.as_str().unwrap_or_default();
            headers.insert(header.clone(), self.secret(name, &root["secrets"][name]));
        }
        if source["oauth"].is_object() {
            self.notes
                .push("A server's `oauth` is not imported; log in to it with `pegboard server login`".into());
        }
        let own = |key: &'static str| (key, transport[key].clone());
        stated([
            ("type", json!(transport["type"].as_str().filter(|kind| *kind == "sse"))),
            own("command"),
            own("args"),
            own("env"),
            own("url"),
            ("cwd", json!(transport.get("command").map(|_| self.place(".")))),
            ("headers", headers.into()),
            ("disabled_tools", source["disabledTools"].clone()),
            ("enabled", json!(source["enabled"].as_bool().filter(|enabled| !enabled))),
        ])
    }

    fn profile(&self, profile: &Value) -> Value {
        let set = &self.root["curation"]["toolSets"][profile["toolSet"].as_str().unwrap_or_default()];
        let (allow, mut deny) = (globs(&set["allow"]), globs(&set["deny"]));
        // There, denying everything beside an allow list means everything else.
        deny.retain(|pattern| pattern != "*" || allow.is_empty());
        match set {
            _ if profile["mode"] == "discover" => json!({"allow": ["*"]}),
            Value::Null => json!({"allow": []}),
            _ => stated([
                ("allow", if allow.is_empty() { json!(["*"]) } else { json!(allow) }),
                ("deny", json!(deny)),
            ]),
        }
    }

    /// Each entry, under its section and name.
    fn entries(&mut self) -> Vec<(&'static str, String, Value)> {
        let (root, mut found) = (self.root, Vec::new());
        let sources = || entries(&root["sources"]).chain(entries(&root["mcpServers"]));
        let bound = entries(&root["services"])
            .map(|(id, service)| (id, service, service["source"].as_str().unwrap_or(id)));
        let is_bound = |name: &String| bound_source(root, name);
        for (id, service, name) in bound.chain(
            sources()
                .filter(|(name, _)| !is_bound(name))
                .map(|(name, _)| (name, &Value::Null, name.as_str())),
        ) {
            match sources().find(|(known, _)| *known == name).map(|(_, source)| source) {
                Some(source) if source["type"] == "mcp" || root["mcpServers"].get(name).is_some() => found.push(("servers", id.clone(), self.server(source))),
                Some(source) if source["uri"].is_string() && source.get("type").is_none_or(|kind| kind == "openapi") => {
                    found.push(("services", id.clone(), self.service(id, service, source)))
                }
                Some(source) => self.notes.push(format!("{id} is left out: a source of the type {} is not supported; name its OpenAPI description", source["type"])),
                None => self.notes.push(format!("{id} is left out: no source is named {name}")),
            }
        }
        found.extend(
            entries(&root["agents"]["profiles"])
                .map(|(name, profile)| ("profiles", name.clone(), self.profile(profile))),
        );
        found
    }
}

fn bound_source(root: &Value, name: &str) -> bool {
    entries(&root["services"]).any(|(id, service)| service["source"].as_str().unwrap_or(id) == name)
}

/// Adds to the config, all or nothing, and replaces nothing in it.
pub fn import(main_file: &Path, file: &Path, dry_run: bool) -> Result<CatalogImported> {
    let (root, file) = (read(file)?, std::path::absolute(file).map_err(Error::internal)?);
    let config = if main_file.exists() {
        json!(edit::current(main_file)?.config)
    } else {
        json!(crate::Config::default())
    };
    let mut converter = Converter { root: &root, folder: file.parent().unwrap_or(&file), notes: Vec::new() };
    let (found, mut values) = (converter.entries(), Vec::new());
    for (section, name, definition) in &found {
        match config[section].get(name) {
            Some(_) => {
                converter.notes.push(format!("{section}.{name} is already in the config, and stays as it is"))
            }
            None => values.push(([*section, name.as_str()], definition.clone())),
        }
    }
    for (theirs, ours) in [("deny", "deny"), ("approvalRequired", "approval_required")] {
        let own = || strings(&config["policy"][ours]).map(String::from);
        let new = Vec::from_iter(
            globs(&root["policy"][theirs]).into_iter().filter(|rule| own().all(|known| known != *rule)),
        );
        values.extend((!new.is_empty()).then(|| (["policy", ours], own().chain(new).collect())));
    }
    let default = &root["agents"]["defaultProfile"];
    if root["mode"]["default"] == "curated"
        && default.is_string()
        && config["policy"]["default_profile"].is_null()
    {
        values.push((["policy", "default_profile"], default.clone()));
        converter.notes.push(format!("Every client without a profile of its own gets {default}"));
    }
    if !dry_run && !values.is_empty() {
        edit::set_values(main_file, &values)?;
    }
    Ok(CatalogImported {
        added: values.iter().map(|(path, _)| path.join(".")).collect(),
        notes: converter.notes,
    })
}
