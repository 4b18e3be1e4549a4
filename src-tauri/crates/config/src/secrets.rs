//! The secrets file: a flat map of names to text.

use std::collections::BTreeMap;
use std::path::Path;

use pegboard_api::Diagnostic;

use crate::node::{Kind, Node};

pub type Secrets = BTreeMap<String, String>;

pub fn load_secrets(file: &Path) -> Result<Secrets, Diagnostic> {
    let tree = Node::read(file)?;
    if !matches!(tree.kind, Kind::Map(_) | Kind::Null) {
        return Err(tree.place.error(
            "Write each secret as `NAME: value`, with a colon and a space; `NAME=value` is not YAML",
        ));
    }
    let mut secrets = Secrets::new();
    for (name, entry) in tree.entries() {
        match &entry.kind {
            Kind::Null => {}
            Kind::Scalar { text, .. } if text.starts_with("age1enc:") => {
                return Err(entry.place.error(format!("{name} is encrypted, which Pegboard cannot read; write its plain value, or use ${{keyring:{name}}}")));
            }
            Kind::Scalar { text, .. } => drop(secrets.insert(name.clone(), text.clone())),
            _ => {
                return Err(entry
                    .place
                    .error(format!("{name} must be one line of text; put its value in quotes")));
            }
        }
    }
    Ok(secrets)
}
