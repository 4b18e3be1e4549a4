//! The secrets file: a flat map of names to text.

use std::collections::BTreeMap;
use std::path::Path;

use pegboard_api::Diagnostic;

use crate::node::{Kind, Node};

/// How a value starts that OneTool has encrypted. The key is in OneTool's part of the keychain.
const ENCRYPTED: &str = "age1enc:";

pub type Secrets = BTreeMap<String, String>;

#[derive(Debug, Default)]
pub struct SecretsFile {
    pub plain: Secrets,
    /// A warning for each name whose value is encrypted. The ciphertext is not kept, so nothing can send it.
    pub encrypted: BTreeMap<String, Diagnostic>,
}

pub fn load_secrets(file: &Path) -> Result<SecretsFile, Diagnostic> {
    let tree = Node::read(file)?;
    if !matches!(tree.kind, Kind::Map(_) | Kind::Null) {
        return Err(tree.place.error(
            "Write each secret as `NAME: value`, with a colon and a space; `NAME=value` is not YAML",
        ));
    }
    let mut secrets = SecretsFile::default();
    for (name, entry) in tree.entries() {
        match &entry.kind {
            Kind::Null => {}
            Kind::Scalar { text, .. } if text.trim_start().starts_with(ENCRYPTED) => {
                let warning = entry.place.warning(format!(
                    "{name} is encrypted by OneTool, and Pegboard cannot decrypt it; \
                     write its plain value there, or remove the line and run `pegboard secret set {name}`"
                ));
                secrets.encrypted.insert(name.clone(), warning);
            }
            Kind::Scalar { text, .. } => drop(secrets.plain.insert(name.clone(), text.clone())),
            _ => {
                return Err(entry
                    .place
                    .error(format!("{name} must be one line of text; put its value in quotes")));
            }
        }
    }
    Ok(secrets)
}
