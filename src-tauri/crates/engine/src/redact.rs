//! Keeps secret values out of everything that leaves the engine.

use std::borrow::Cow;
use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, MatchKind};
use parking_lot::RwLock;
pub use pegboard_config::clients::is_sensitive;
use serde_json::Value;

const MASK: &str = "[REDACTED:secret]";
/// Masking shorter values would spoil ordinary text.
const MIN_SECRET_BYTES: usize = 6;
/// What local model servers tell people to give as a key. They also occur in models' names.
const PLACEHOLDER_KEYS: [&str; 3] = ["ollama", "lmstudio", "lm-studio"];

/// Only ever learns, since a server started earlier may still repeat an old secret.
#[derive(Default)]
pub struct Redactor(RwLock<(BTreeSet<String>, Option<AhoCorasick>)>);

impl Redactor {
    /// Also learns how each looks inside JSON, JSON inside JSON, and a URL.
    pub fn learn<'a>(&self, secrets: impl IntoIterator<Item = &'a str>) {
        let escaped = |text: &str| {
            Some(Value::from(text).to_string())
                .map(|json| json[1..json.len() - 1].to_owned())
                .unwrap_or_default()
        };
        let (known, matcher) = &mut *self.0.write();
        let before = known.len();
        let is_secret = |text: &&str| text.len() >= MIN_SECRET_BYTES && !PLACEHOLDER_KEYS.contains(text);
        for secret in secrets.into_iter().map(str::trim).filter(is_secret) {
            let in_url = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            known.extend([secret.to_owned(), escaped(secret), escaped(&escaped(secret)), in_url]);
        }
        if known.len() > before {
            // A DFA, the default, takes quadratic time to build for a long text that repeats itself.
            let kind = known
                .iter()
                .any(|secret| secret.len() > 500)
                .then_some(aho_corasick::AhoCorasickKind::ContiguousNFA);
            *matcher =
                AhoCorasick::builder().kind(kind).match_kind(MatchKind::LeftmostLongest).build(&*known).ok();
        }
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match &self.0.read().1 {
            Some(matcher) if matcher.is_match(text) => masked(matcher, text, text.len()).into(),
            _ => text.into(),
        }
    }

    pub fn in_place(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.text(text) {
            *text = masked;
        }
    }

    pub fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.in_place(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item)),
            Value::Object(entries) => {
                entries.values_mut().for_each(|entry| self.value(entry));
                if entries.keys().any(|key| matches!(self.text(key), Cow::Owned(_))) {
                    let mask = |(key, entry): (String, Value)| (self.text(&key).into_owned(), entry);
                    *entries = std::mem::take(entries).into_iter().map(mask).collect();
                }
            }
            _ => {}
        }
    }

    /// The start of `text`. A secret that the cut would split is masked whole.
    pub fn preview(&self, text: &str, max_bytes: usize) -> String {
        let end = text.floor_char_boundary(max_bytes);
        let start = self
            .0
            .read()
            .1
            .as_ref()
            .map_or_else(|| text[..end].to_owned(), |matcher| masked(matcher, text, end));
        if end < text.len() { start + "…" } else { start }
    }
}

fn masked(matcher: &AhoCorasick, text: &str, end: usize) -> String {
    let searched = &text.as_bytes()[..text.len().min(end + matcher.max_pattern_len())];
    let (mut output, mut copied) = (String::with_capacity(end), 0);
    for found in matcher.find_iter(searched).take_while(|found| found.start() < end) {
        output.extend([&text[copied..found.start()], MASK]);
        copied = found.end();
    }
    output + &text[copied.min(end)..end]
}

#[test]
fn masks_every_spelling_and_never_half_of_one() {
    let redactor = Redactor::default();
    redactor.learn(["pa\"ss word", "short"]);
    assert_eq!(
        redactor.text(r#"pa"ss word pa\"ss word pa%22ss+word short"#),
        format!("{MASK} {MASK} {MASK} short")
    );
    assert_eq!(redactor.preview("is pa\"ss word it", 8), format!("is {MASK}…"));
    let mut keyed = serde_json::json!([{"pa\"ss word": 1, "b": 2}]);
    redactor.value(&mut keyed);
    assert_eq!(keyed.to_string(), format!(r#"[{{"{MASK}":1,"b":2}}]"#));
    assert!(["GITHUB_TOKEN", "X-Api-Key", "apiKey", "Authorization", "GH_PAT"].into_iter().all(is_sensitive));
    assert!(!["PATH", "PWD", "TOKEN_FILE", "GIT_AUTHOR_NAME", "SSH_AUTH_SOCK"].into_iter().any(is_sensitive));
}
