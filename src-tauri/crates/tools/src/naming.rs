//! Python spellings of any name, and loose matching of what callers type.

use std::collections::{HashMap, HashSet};

use pegboard_api::Error;
use pegboard_api::text::fold;
use pegboard_config::rules::{HARMLESS_BUILTINS, REFUSED_BUILTINS};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// A name that scripts already know as something else.
pub fn is_reserved(name: &str) -> bool {
    HARMLESS_BUILTINS.split_whitespace().chain(REFUSED_BUILTINS).any(|builtin| builtin == name)
}

/// An identifier that is no keyword and no dunder. Python compares identifiers in NFKC.
pub fn python_name(name: &str) -> String {
    let mut spelling: String =
        name.nfkc().map(|c| if unicode_ident::is_xid_continue(c) { c } else { '_' }).collect();
    if !spelling.starts_with(unicode_ident::is_xid_start) {
        spelling = format!("_{}", spelling.trim_start_matches('_'));
    }
    if KEYWORDS.split_whitespace().any(|keyword| keyword == spelling) {
        spelling.push('_');
    }
    spelling
}

/// A distinct spelling for each name. Where two collide, each that needed respelling gets a suffix made from
/// its own name, so that it does not depend on the order of the list.
pub fn spellings<'a>(names: impl Iterator<Item = &'a str>, is_taken: impl Fn(&str) -> bool) -> Vec<String> {
    let spell = |name| {
        std::iter::successors(Some(python_name(name)), |taken| Some(format!("{taken}_")))
            .find(|each| !is_taken(each))
    };
    let plain: Vec<_> = names.filter_map(|name| Some((name, spell(name)?))).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    plain.iter().for_each(|(_, spelling)| *uses.entry(spelling).or_default() += 1);
    let mut used: HashSet<String> = uses.keys().map(ToString::to_string).collect();
    let mut kept = HashSet::new();
    let distinct = |(name, spelling): &(&'a str, String)| {
        if uses[spelling.as_str()] == 1 || name == spelling && kept.insert(*name) {
            return spelling.clone();
        }
        let mut suffixed =
            format!("{}_{}", spelling.trim_end_matches('_'), hex::encode(&Sha256::digest(name)[..2]));
        while !used.insert(suffixed.clone()) {
            suffixed.push('_');
        }
        suffixed
    };
    plain.iter().map(distinct).collect()
}

/// The positions of the entries under each folded form of their names.
pub fn fold_index<'a, N: IntoIterator<Item = &'a str>>(
    entries: impl Iterator<Item = N>,
) -> HashMap<String, Vec<usize>> {
    let mut index: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, names) in entries.enumerate() {
        for name in names {
            let positions = index.entry(fold(name)).or_default();
            if positions.last() != Some(&at) {
                positions.push(at);
            }
        }
    }
    index
}

/// The parameters that `key` may mean: the exact one, else those that match loosely, else the first that it
/// begins. Each parameter is its original name and its Python spelling.
///
/// So a tool's new parameters go last, where they take no prefix and no position from an older one.
pub fn pick_key<'a>(
    key: &str,
    parameters: impl Iterator<Item = [&'a str; 2]> + Clone,
    allow_prefix: bool,
) -> Vec<usize> {
    if let Some(exact) = parameters.clone().position(|names| names.contains(&key)) {
        return vec![exact];
    }
    let (key, folded) = (fold(key), parameters.map(|names| names.map(fold)).collect::<Vec<_>>());
    let loose: Vec<_> = (0..folded.len()).filter(|at| folded[*at].contains(&key)).collect();
    if !loose.is_empty() || !allow_prefix || key.is_empty() {
        return loose;
    }
    Vec::from_iter(folded.iter().position(|names| names.iter().any(|name| name.starts_with(&key))))
}

pub fn ambiguous<'a>(name: &str, meanings: impl IntoIterator<Item = &'a str>) -> Error {
    Error::invalid(format!("{name} is ambiguous: it matches {}", Vec::from_iter(meanings).join(" and ")))
        .hint("Use one of those names.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn respells_what_python_cannot_name() {
        let names = ["get-sum", "a.b", "2fa", "import", "查 天气", "__init__", "ﬁle", ""];
        assert_eq!(
            names.map(python_name),
            ["get_sum", "a_b", "_2fa", "import_", "查_天气", "_init__", "file", "_"]
        );
    }

    #[test]
    fn spellings_are_distinct_and_ignore_order() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let mut name = || {
                (0..random.usize(1..4))
                    .map(|_| ["a", "_", "-", ".", "2", "if", "é"][random.usize(..7)])
                    .collect::<String>()
            };
            let names: HashSet<_> = (0..12).map(|_| name()).collect();
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            let forward = spellings(names.iter().copied(), |name| name == "a");
            assert_eq!(HashSet::<_>::from_iter(&forward).len(), names.len(), "{names:?}");
            assert!(forward.iter().all(|spelling| python_name(spelling) == *spelling && spelling != "a"));
            assert!(
                forward.iter().eq(spellings(names.iter().rev().copied(), |name| name == "a").iter().rev())
            );
        }
    }
}
