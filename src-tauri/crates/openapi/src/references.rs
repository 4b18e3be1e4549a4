//! `$ref`: bringing other files into the document, and following references inside it.

use pegboard_api::text::clip;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use crate::document::{self, Reader};

const MAX_FILES: usize = 2000;
const MAX_HOPS: usize = 32;
/// The key under which the other files stand.
const BUNDLE: &str = "x-pegboard-files";

fn each_reference(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::Array(values) => values.iter_mut().for_each(|value| each_reference(value, visit)),
        Value::Object(entries) => {
            for (key, entry) in entries {
                match entry {
                    Value::String(reference) if key == "$ref" => visit(reference),
                    _ => each_reference(entry, visit),
                }
            }
        }
        _ => {}
    }
}

/// Afterwards every reference that can be followed is a local one. Returns the warnings.
pub fn bundle(root: &mut Value, address: &Url, may_fetch: bool, reader: Reader) -> Vec<String> {
    let (mut addresses, mut files, mut warnings) = (vec![address.clone()], Vec::new(), Vec::new());
    let mut next = 0;
    while let Some(base) = addresses.get(next).cloned() {
        if next > 0 {
            files.push(
                document::read(&base, reader)
                    .map_err(|error| warnings.push(error.message))
                    .unwrap_or_default(),
            );
        }
        each_reference(files.last_mut().unwrap_or(root), &mut |reference| {
            let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
            let Some(target) = (next > 0 || !file.is_empty()).then(|| base.join(file).ok()).flatten() else {
                return;
            };
            let known = addresses.iter().position(|known| *known == target);
            let refusal = match target.scheme() {
                _ if known.is_some() => None,
                _ if addresses.len() > MAX_FILES => Some("there are more than 2,000 files"),
                "file" if base.scheme() == "file" && target.host() == base.host() => None,
                "http" | "https" if may_fetch => None,
                "http" | "https" => Some("it is remote; set `remote_refs: true` to fetch it"),
                _ => Some("it is neither a file beside a local description nor a web address"),
            };
            if let Some(why) = refusal {
                let warning = format!("The $ref to {} is not followed: {why}", clip(file, 200));
                return warnings
                    .extend((warnings.len() < 20 && !warnings.contains(&warning)).then_some(warning));
            }
            *reference = match known.unwrap_or(addresses.len()) {
                0 => format!("#{pointer}"),
                at => format!("#/{BUNDLE}/{}{pointer}", at - 1),
            };
            addresses.extend(known.is_none().then_some(target));
        });
        next += 1;
    }
    if !files.is_empty() {
        root[BUNDLE] = files.into();
    }
    warnings
}

pub fn target<'a>(reference: &str, root: &'a Value) -> Option<&'a Value> {
    root.pointer(&percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy())
}

/// The value itself, or the end of its chain of references.
pub fn followed<'a>(mut value: &'a Value, root: &'a Value) -> Result<&'a Value, String> {
    for _ in 0..MAX_HOPS {
        let Some(reference) = value["$ref"].as_str() else { return Ok(value) };
        value = target(reference, root)
            .ok_or_else(|| format!("its $ref {} leads nowhere", clip(reference, 200)))?;
    }
    Err("its $ref leads in a circle".into())
}
