//! Keeps secret values out of everything that leaves the engine, and leaves all other text as it is.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use parking_lot::{Mutex, RwLock};
use pegboard_api::Error;
use pegboard_config::clients::{is_password_name, is_setting};
use pegboard_config::packs::db::password_ranges;
use pegboard_config::words::is_ordinary_word;
use serde_json::Value;

use crate::{addresses, spellings};

pub const MASK: &str = "[REDACTED:secret]";
/// Masking shorter values would spoil ordinary text.
const MIN_SECRET_BYTES: usize = 6;
/// What local model servers tell people to give as a key. They also occur in models' names.
const PLACEHOLDER_KEYS: [&str; 3] = ["ollama", "lmstudio", "lm-studio"];
/// A longer secret makes the matcher use an NFA, since a DFA takes quadratic time to build for repetitive text.
const MAX_DFA_SECRET_BYTES: usize = 500;

#[derive(Default)]
pub struct Redactor(RwLock<Known>);

#[derive(Default)]
struct Known {
    /// Each secret, and the number of scopes that hold it.
    secrets: BTreeMap<String, usize>,
    own_names: BTreeSet<String>,
    /// Finds any spelling of any secret. `None` while there are none.
    matcher: Option<AhoCorasick>,
    /// The matcher is built when it is next needed, since secrets come many at a time.
    is_outdated: bool,
}

/// Secrets that are masked for as long as this lives: those of one config, or of one client.
/// So a secret that was replaced stops being masked once nothing can use it any more.
pub struct SecretScope {
    redactor: &'static Redactor,
    secrets: Mutex<BTreeSet<String>>,
    /// The names of the passwords that are not masked in free text.
    unmaskable: Mutex<BTreeSet<String>>,
}

impl SecretScope {
    /// `name` is the variable, header or flag that holds it.
    pub fn learn(&self, name: &str, secret: &str) {
        let secret = secret.trim();
        if secret.len() < MIN_SECRET_BYTES || PLACEHOLDER_KEYS.contains(&secret) || is_setting(name, secret) {
            return;
        }
        if is_ordinary_word(secret) {
            if is_password_name(name) || crate::is_sensitive(name) && !name.starts_with('-') {
                self.unmaskable.lock().insert(name.into());
            }
            return;
        }
        if self.secrets.lock().insert(secret.into()) {
            let known = &mut *self.redactor.0.write();
            let holders = known.secrets.entry(secret.into()).or_default();
            *holders += 1;
            known.is_outdated |= *holders == 1;
        }
    }

    /// The names whose value reads as an ordinary word.
    pub fn unmaskable(&self) -> BTreeSet<String> {
        self.unmaskable.lock().clone()
    }
}

impl Drop for SecretScope {
    fn drop(&mut self) {
        let known = &mut *self.redactor.0.write();
        for secret in self.secrets.get_mut().iter() {
            match known.secrets.get_mut(secret) {
                Some(holders) if *holders > 1 => *holders -= 1,
                _ => {
                    known.secrets.remove(secret);
                    known.is_outdated = true;
                }
            }
        }
    }
}

impl Known {
    fn build_matcher(&mut self) {
        // Masking a part of a name would make that server or tool impossible to call or manage.
        let is_in_own_name = |secret: &&String| self.own_names.iter().any(|name| name.contains(*secret));
        let secrets = self.secrets.keys().filter(|secret| !is_in_own_name(secret));
        let spellings = BTreeSet::from_iter(secrets.flat_map(|secret| spellings::of(secret)));
        let has_long_secret = spellings.iter().any(|spelling| spelling.len() > MAX_DFA_SECRET_BYTES);
        let kind = has_long_secret.then_some(AhoCorasickKind::ContiguousNFA);
        // Building fails only for gigabytes of patterns, far beyond the limits on configs and secrets.
        let matcher =
            AhoCorasick::builder().kind(kind).match_kind(MatchKind::LeftmostLongest).build(&spellings);
        self.matcher = matcher.ok().filter(|_| !spellings.is_empty());
        self.is_outdated = false;
    }
}

impl Redactor {
    pub fn scope(&'static self) -> SecretScope {
        SecretScope { redactor: self, secrets: Mutex::default(), unmaskable: Mutex::default() }
    }

    pub fn knows(&self, secret: &str) -> bool {
        self.0.read().secrets.contains_key(secret.trim())
    }

    /// The names of packs, tools, profiles and the like, which are never masked.
    pub fn set_own_names(&self, names: BTreeSet<String>) {
        let mut known = self.0.write();
        if known.own_names != names {
            known.own_names = names;
            known.is_outdated = true;
        }
    }

    /// The own names that hold a secret, which is therefore not masked.
    pub fn names_that_hold_secrets(&self) -> Vec<String> {
        let known = self.0.read();
        known
            .own_names
            .iter()
            .filter(|name| known.secrets.keys().any(|secret| name.contains(secret)))
            .cloned()
            .collect()
    }

    /// A clone shares the automaton, so no lock is held while a large text is searched.
    fn matcher(&self) -> Option<AhoCorasick> {
        {
            let known = self.0.read();
            if !known.is_outdated {
                return known.matcher.clone();
            }
        }
        let mut known = self.0.write();
        if known.is_outdated {
            known.build_matcher();
        }
        known.matcher.clone()
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.matcher() {
            Some(matcher) if matcher.is_match(text) => masked(&matcher, text, text.len()).into(),
            _ => text.into(),
        }
    }

    pub fn in_place(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.text(text) {
            *text = masked;
        }
    }

    /// For the text of a JSON value. It stays JSON, and what holds no secret stays as it is written.
    pub fn json(&self, json: &mut String) {
        let Some(matcher) = self.matcher() else { return };
        // An encoder may escape any character, so such text is decoded to be sure.
        if !matcher.is_match(&*json) && !json.contains("\\u") && !json.contains("\\/") {
            return;
        }
        let mut output = String::with_capacity(json.len());
        let mut rest = json.as_str();
        while !rest.is_empty() {
            let (token, after) = rest.split_at(token_length(rest));
            let is_key = after.trim_start().starts_with(':');
            let text =
                if token.contains('\\') { serde_json::from_str(token).map(Cow::Owned).ok() } else { None };
            let text: Cow<str> = text.unwrap_or(token.trim_matches('"').into());
            if matcher.is_match(&*text) && !(is_key && is_field_name(&text)) {
                output += &Value::from(masked(&matcher, &text, text.len())).to_string();
            } else {
                output += token;
            }
            rest = after;
        }
        *json = output;
    }

    pub fn value(&self, value: &mut Value) {
        if let Some(matcher) = self.matcher() {
            mask_value(&matcher, value);
        }
    }

    pub fn error(&self, error: &mut Error) {
        self.in_place(&mut error.message);
        if let Some(hint) = &mut error.hint {
            self.in_place(hint);
        }
        if let Some(details) = &mut error.details {
            self.value(details);
        }
    }

    /// The start of `text`. A secret that the cut would split is masked whole, and so are addresses' passwords.
    pub fn preview(&self, text: &str, max_bytes: usize) -> String {
        let cut = text.floor_char_boundary(max_bytes);
        let around_cut = &text[..text.floor_char_boundary(cut + addresses::MAX_ADDRESS_BYTES)];
        // A password is known by the `@` after it, so the cut must not come between them.
        let is_split = |range: &Range<usize>| cut < text.len() && range.start <= cut && cut <= range.end;
        let end =
            addresses::passwords(around_cut).into_iter().find(is_split).map_or(cut, |range| range.start);
        let start = match &self.matcher() {
            Some(matcher) => masked(matcher, text, end),
            None => text[..end].to_owned(),
        };
        let start = masked_ranges(&start, addresses::passwords(&start));
        if end < text.len() { start + "…" } else { start }
    }
}

/// Masks the passwords of a database's address, known or not.
pub fn masked_address(url: &str) -> String {
    masked_ranges(url, password_ranges(url))
}

fn masked_ranges(text: &str, ranges: Vec<Range<usize>>) -> String {
    let mut output = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        output.extend([&text[copied..range.start], MASK]);
        copied = range.end;
    }
    output + &text[copied..]
}

/// A string with its quotes, a number or a word, or one other character.
fn token_length(json: &str) -> usize {
    let bytes = json.as_bytes();
    if bytes[0] != b'"' {
        let length = json.find(|c: char| c.is_whitespace() || "\"{}[],:".contains(c)).unwrap_or(json.len());
        return json.ceil_char_boundary(length.max(1));
    }
    let mut at = 1;
    while at < bytes.len() && bytes[at] != b'"' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    (at + 1).min(bytes.len())
}

/// Such as `tool_count` or `toolId`. Masking one would break whoever reads the reply.
fn is_field_name(key: &str) -> bool {
    let is_word =
        |word: &str| word.bytes().all(|letter| letter.is_ascii_lowercase()) && is_ordinary_word(word);
    key.starts_with(|letter: char| letter.is_ascii_lowercase())
        && key
            .split(|letter: char| letter == '_' || letter.is_ascii_uppercase())
            .all(|word| !word.is_empty() && is_word(word))
}

fn mask_value(matcher: &AhoCorasick, value: &mut Value) {
    match value {
        Value::String(text) if matcher.is_match(&*text) => *text = masked(matcher, text, text.len()),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_value(matcher, item)),
        Value::Object(entries) => {
            entries.values_mut().for_each(|entry| mask_value(matcher, entry));
            let holds_secret = |key: &String| matcher.is_match(key) && !is_field_name(key);
            if entries.keys().any(holds_secret) {
                let mask =
                    |key: String| if holds_secret(&key) { masked(matcher, &key, key.len()) } else { key };
                *entries =
                    std::mem::take(entries).into_iter().map(|(key, entry)| (mask(key), entry)).collect();
            }
        }
        _ => {}
    }
}

/// The text up to `end`, with each secret that begins there replaced.
fn masked(matcher: &AhoCorasick, text: &str, end: usize) -> String {
    let searched = &text.as_bytes()[..text.len().min(end + matcher.max_pattern_len())];
    let mut output = String::with_capacity(end);
    let mut copied = 0;
    for found in matcher.find_iter(searched).take_while(|found| found.start() < end) {
        output.extend([&text[copied..found.start()], MASK]);
        copied = found.end();
    }
    output + &text[copied.min(end)..end]
}
