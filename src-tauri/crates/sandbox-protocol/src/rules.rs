//! The allowlists under `security`. They catch mistakes early; the worker's containment is what holds.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The modules that scripts may import by default.
pub const MODULES: &str = "__future__ abc array base64 bisect calendar collections copy csv dataclasses datetime \
    decimal difflib enum fnmatch fractions functools hashlib heapq html io itertools json math operator pprint \
    random re statistics string textwrap time tomllib types typing urllib.parse uuid yaml zoneinfo";

pub const HARMLESS_BUILTINS: &str = "abs aiter all anext any ascii bin bool bytearray bytes callable chr \
    classmethod complex delattr dict dir divmod enumerate filter float format frozenset getattr globals hasattr \
    hash hex id int isinstance issubclass iter len list locals map max memoryview min next object oct ord pow \
    print property range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars \
    zip Ellipsis NotImplemented KeyboardInterrupt *Error *Exception *ExceptionGroup *Exit *Iteration *Warning";

pub const REFUSED_BUILTINS: [&str; 7] =
    ["exec", "eval", "compile", "open", "__import__", "input", "breakpoint"];

pub const ALWAYS_ALLOWED_DUNDERS: [&str; 5] =
    ["__format__", "__sanitize__", "__name__", "__doc__", "__init__"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Rules {
    pub builtins: BuiltinRules,
    pub imports: ImportRules,
    pub calls: CallRules,
    pub dunders: DunderRules,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BuiltinRules {
    /// Globs of the builtins that scripts may use.
    pub allow: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ImportRules {
    /// Globs of the modules that scripts may import, with their submodules.
    pub allow: Vec<String>,
    /// Modules that are allowed, and logged.
    pub warn: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CallRules {
    /// Exceptions to `block` and `warn`.
    pub allow: Vec<String>,
    /// Globs of dotted names that scripts may not call.
    pub block: Vec<String>,
    /// Calls that are allowed, and logged.
    pub warn: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DunderRules {
    /// Globs of further `__names__` that scripts may read or assign.
    pub allow: Vec<String>,
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

impl Default for BuiltinRules {
    fn default() -> Self {
        Self { allow: words(HARMLESS_BUILTINS) }
    }
}

impl Default for ImportRules {
    fn default() -> Self {
        Self { allow: words(MODULES), warn: Vec::new() }
    }
}

impl Default for CallRules {
    fn default() -> Self {
        Self { allow: Vec::new(), block: words("pickle.*"), warn: Vec::new() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Allowed,
    Blocked,
    Warned,
}

/// A decision, and the config key that made it.
#[derive(Debug, PartialEq)]
pub struct Verdict<'a> {
    pub status: Status,
    /// `builtins`, `imports`, `calls` or `dunders`.
    pub category: &'static str,
    /// The list and the entry that matched, if one did.
    rule: Option<(&'static str, &'a str)>,
}

impl Verdict<'_> {
    pub fn reason(&self) -> String {
        let category = self.category;
        match (self.rule, self.status) {
            (Some((list, pattern)), _) => format!("it matches `{pattern}` in security.{category}.{list}"),
            (None, Status::Blocked) => format!("it is not in security.{category}.allow"),
            (None, _) => format!("no rule in security.{category} refuses it"),
        }
    }
}

/// The first of `patterns` that matches. One that is not a valid glob matches only itself.
pub fn first_match<'a>(patterns: &'a [String], name: &str) -> Option<&'a str> {
    let matches = |pattern: &&String| {
        // Most names differ before the first wildcard, which spares compiling the glob.
        *pattern == name
            || pattern.find(['*', '?', '[']).is_some_and(|wildcard| name.starts_with(&pattern[..wildcard]))
                && glob::Pattern::new(pattern).is_ok_and(|glob| glob.matches(name))
    };
    patterns.iter().find(matches).map(String::as_str)
}

pub fn is_dunder(name: &str) -> bool {
    name.len() > 4 && name.starts_with("__") && name.ends_with("__")
}

fn decide<'a>(
    category: &'static str,
    name: &str,
    lists: &[(&'static str, &'a [String], Status)],
    otherwise: Status,
) -> Verdict<'a> {
    lists
        .iter()
        .find_map(|&(list, patterns, status)| {
            Some(Verdict { status, category, rule: Some((list, first_match(patterns, name)?)) })
        })
        .unwrap_or(Verdict { status: otherwise, category, rule: None })
}

impl Rules {
    pub fn builtin(&self, name: &str) -> Verdict<'_> {
        decide("builtins", name, &[("allow", &self.builtins.allow, Status::Allowed)], Status::Blocked)
    }

    /// A rule for a package covers its submodules.
    pub fn import(&self, module: &str) -> Verdict<'_> {
        let lists =
            [("warn", &*self.imports.warn, Status::Warned), ("allow", &*self.imports.allow, Status::Allowed)];
        let verdict = decide("imports", module, &lists, Status::Blocked);
        match module.rsplit_once('.') {
            Some((package, _)) if verdict.status == Status::Blocked => self.import(package),
            _ => verdict,
        }
    }

    pub fn call(&self, dotted_name: &str) -> Verdict<'_> {
        let CallRules { allow, block, warn } = &self.calls;
        let lists = [
            ("allow", &**allow, Status::Allowed),
            ("block", block, Status::Blocked),
            ("warn", warn, Status::Warned),
        ];
        decide("calls", dotted_name, &lists, Status::Allowed)
    }

    pub fn dunder(&self, name: &str) -> Verdict<'_> {
        let otherwise =
            if ALWAYS_ALLOWED_DUNDERS.contains(&name) { Status::Allowed } else { Status::Blocked };
        decide("dunders", name, &[("allow", &self.dunders.allow, Status::Allowed)], otherwise)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults_refuse_what_reaches_outside() {
        let rules = Rules::default();
        for name in REFUSED_BUILTINS {
            assert_eq!(rules.builtin(name).status, Status::Blocked, "{name}");
        }
        assert_eq!(rules.import("collections.abc").status, Status::Allowed);
        assert_eq!(rules.import("urllib.request").status, Status::Blocked);
        assert_eq!(rules.call("pickle.loads").reason(), "it matches `pickle.*` in security.calls.block");
    }

    #[test]
    fn allow_beats_block() {
        let calls = CallRules { allow: words("git.git_log"), block: words("git.*"), warn: Vec::new() };
        let rules = Rules { calls, ..Rules::default() };
        assert_eq!(rules.call("git.git_log").status, Status::Allowed);
        assert_eq!(rules.call("git.git_reset").status, Status::Blocked);
    }
}
