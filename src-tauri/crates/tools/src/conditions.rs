//! Rules of approval that name arguments and clients, such as `shell:run(command="npm test", @client="codex")`.
//!
//! Doubt goes one way. A rule that allows must clearly cover a call, and a rule that asks covers any call that it may mean.

use glob::{MatchOptions, Pattern};
use pegboard_api::Os;
use serde_json::{Map, Value};

use crate::Tool;

const CLIENT: &str = "@client";
/// Arguments that a shell may read.
const COMMAND_ARGUMENTS: [&str; 2] = ["command", "cmd"];
const PROGRAM_ENDINGS: [&str; 4] = [".bat", ".cmd", ".com", ".exe"];
const MAX_OFFERED_RULE_BYTES: usize = 300;

/// What conditions are tested against.
#[derive(Clone, Copy)]
pub struct CallFacts<'a> {
    pub arguments: &'a Map<String, Value>,
    /// What the client calls itself.
    pub client: &'a str,
    /// The name of its token, which it cannot choose.
    pub token: Option<&'a str>,
}

pub struct Rule<'a> {
    /// The glob of tools.
    pub tools: &'a str,
    /// The text after the opening bracket.
    conditions: Option<&'a str>,
}

#[derive(Debug, PartialEq)]
struct Condition<'a> {
    name: &'a str,
    glob: String,
}

impl<'a> Rule<'a> {
    /// A server's name may hold brackets, so they start conditions only before a `=`, or after the tool.
    pub fn read(rule: &'a str) -> Self {
        let starts_conditions = |at: &usize| {
            let inside = rule[at + 1..].split(')').next().unwrap_or_default();
            inside.contains('=') || rule[..*at].contains(':')
        };
        match rule.match_indices('(').map(|(at, _)| at).find(starts_conditions) {
            Some(at) => Self { tools: rule[..at].trim_end(), conditions: Some(&rule[at + 1..]) },
            None => Self { tools: rule, conditions: None },
        }
    }

    pub fn has_conditions(&self) -> bool {
        self.conditions.is_some()
    }

    pub fn is_malformed(&self) -> bool {
        self.parse().is_none()
    }

    /// The arguments that it names.
    pub fn arguments(&self) -> Vec<&'a str> {
        let names = self.parse().into_iter().flatten().map(|condition| condition.name);
        names.filter(|name| *name != CLIENT).collect()
    }

    /// Whether its conditions surely hold, as a rule that allows needs.
    pub fn covers(&self, tool: &Tool, call: CallFacts) -> bool {
        let holds = |Condition { name, glob }: &Condition| {
            if *name == CLIENT {
                return matches(glob, call.token.unwrap_or(call.client));
            }
            let Some(name) = declared_name(tool, name) else { return false };
            let texts = call.arguments.get(name).map(texts_of).unwrap_or_default();
            !texts.is_empty() && texts.iter().all(|text| surely_matches(name, glob, text))
        };
        self.parse().is_some_and(|conditions| conditions.iter().all(holds))
    }

    /// Whether its conditions may hold, as a rule that asks needs.
    pub fn may_cover(&self, tool: &Tool, call: CallFacts) -> bool {
        let may_hold = |Condition { name, glob }: &Condition| {
            if *name == CLIENT {
                return call.token.into_iter().chain([call.client]).any(|name| loosely_matches(glob, name));
            }
            let Some(name) = declared_name(tool, name) else { return true };
            let default = || tool.definition.input_schema["properties"][name].get("default");
            match call.arguments.get(name).or_else(default) {
                Some(value) => nested_texts_of(value).iter().any(|text| may_match(name, glob, text)),
                // An operation's `body` may carry the same field.
                None => call.arguments.values().any(Value::is_object),
            }
        };
        self.parse().is_none_or(|conditions| conditions.iter().all(may_hold))
    }

    fn parse(&self) -> Option<Vec<Condition<'a>>> {
        let Some(text) = self.conditions else { return Some(Vec::new()) };
        let mut rest = text.trim_end().strip_suffix(')')?;
        let mut conditions = Vec::new();
        loop {
            let (name, after_name) = rest.split_once('=')?;
            let (glob, after_glob) = read_glob(after_name.trim_start())?;
            let name = name.trim();
            if name.is_empty() || (name.starts_with('@') && name != CLIENT) {
                return None;
            }
            conditions.push(Condition { name, glob });
            if after_glob.trim().is_empty() {
                return Some(conditions);
            }
            rest = after_glob.trim_start().strip_prefix(',')?;
        }
    }
}

/// A glob as a JSON string, in single quotes, or bare up to the next comma. Also gives the text after it.
fn read_glob(text: &str) -> Option<(String, &str)> {
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        let glob = strings.next()?.ok()?;
        return Some((glob, &text[strings.byte_offset()..]));
    }
    if let Some(quoted) = text.strip_prefix('\'') {
        return quoted.split_once('\'').map(|(glob, rest)| (glob.into(), rest));
    }
    let (bare, rest) = text.split_at(text.find(',').unwrap_or(text.len()));
    (!bare.trim().is_empty()).then(|| (bare.trim().into(), rest))
}

/// The rule that would allow just this call. There is none for a call that is too long or too involved to judge by one.
pub fn rule_for_call(tool: &Tool, arguments: &Map<String, Value>) -> Option<String> {
    let mut named = Vec::from_iter(arguments.iter().filter(|(name, _)| is_command(name)));
    // What a rule does not name stays free, so it must name every parameter unless it is about a command.
    if named.is_empty() && tool.parameters().all.iter().all(|each| arguments.contains_key(&each.name)) {
        named.extend(arguments);
    }
    let mut conditions = Vec::new();
    for (name, value) in named {
        let text = text_of(value);
        if value.is_array() || value.is_object() || (is_command(name) && is_compound(Os::CURRENT, &text)) {
            return None;
        }
        conditions.push(format!("{name}={}", Value::from(Pattern::escape(&text))));
    }
    let rule = format!("{}({})", Pattern::escape(tool.id()), conditions.join(", "));
    let is_right = Rule::read(&rule).covers(tool, CallFacts { arguments, client: "", token: None });
    (is_right && rule.len() <= MAX_OFFERED_RULE_BYTES).then_some(rule)
}

pub fn declared_name<'t>(tool: &'t Tool, name: &str) -> Option<&'t str> {
    let mut parameters = tool.parameters().all.iter();
    parameters.find(|each| each.name == name || each.call_as == name).map(|each| each.name.as_str())
}

fn texts_of(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().map(text_of).collect(),
        one => vec![text_of(one)],
    }
}

/// Also the items of lists within a list, such as the URL in a pair of a URL and a label.
fn nested_texts_of(value: &Value) -> Vec<String> {
    let mut texts = texts_of(value);
    for list in pegboard_api::json::items(value).iter().filter(|item| item.is_array()) {
        texts.extend(nested_texts_of(list));
    }
    texts
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn is_command(argument: &str) -> bool {
    COMMAND_ARGUMENTS.contains(&argument)
}

/// Whether it chains, substitutes, expands or redirects in `sh` or `cmd`, also between quotes.
fn is_compound(os: Os, command: &str) -> bool {
    let operators = if os == Os::Windows { ";&|<>`$()%^!" } else { ";&|<>`$()" };
    command.contains(|letter: char| operators.contains(letter) || (letter.is_control() && letter != '\t'))
}

/// Whether a wildcard could hide a second command, or a way out of a folder.
fn can_stretch(argument: &str, text: &str) -> bool {
    let climbs = text.split(['/', '\\', ' ', '"', '\'', '=']).any(|step| step == "..");
    climbs || (is_command(argument) && is_compound(Os::CURRENT, text))
}

fn surely_matches(argument: &str, glob: &str, text: &str) -> bool {
    let is_spelt_out = glob == text || glob == Pattern::escape(text);
    is_spelt_out || (!can_stretch(argument, text) && matches(glob, text))
}

fn may_match(argument: &str, glob: &str, text: &str) -> bool {
    if can_stretch(argument, text) || loosely_matches(glob, text) {
        return true;
    }
    (is_command(argument) && may_run(glob, text)) || may_match_as_spelt_on(Os::CURRENT, argument, glob, text)
}

/// Windows takes either slash, and runs `git.exe` for `git`.
fn may_match_as_spelt_on(os: Os, argument: &str, glob: &str, text: &str) -> bool {
    if os != Os::Windows {
        return false;
    }
    let [glob, text] = [glob, text].map(|text| text.to_lowercase().replace('\\', "/"));
    if !is_command(argument) {
        return loosely_matches(&glob, &text);
    }
    let without_endings =
        |text| PROGRAM_ENDINGS.iter().fold(text, |text: String, ending| text.replace(ending, ""));
    may_run(&without_endings(glob), &without_endings(text))
}

fn may_run(glob: &str, text: &str) -> bool {
    // `sudo "rm"  x` and `/bin/rm x` both run `rm x`.
    let plain = |text: &str| Vec::from_iter(text.replace(['"', '\'', '\\'], "").split_whitespace()).join(" ");
    let program = |word: &str| word.rsplit('/').next().unwrap_or_default().to_owned();
    let wanted = program(plain(glob).split(' ').next().unwrap_or_default());
    // The shell turns `/bin/r?` into `/bin/rm`.
    let expands_to_it =
        |word: &str| word.contains(['*', '?', '[']) && loosely_matches(&program(word), &wanted);
    if plain(text).split(' ').any(expands_to_it) {
        return true;
    }
    let after_any_word = format!("*[ /]{}", plain(glob));
    loosely_matches(&after_any_word, &format!(" {}", plain(text)))
}

fn matches(glob: &str, text: &str) -> bool {
    Pattern::new(glob).is_ok_and(|glob| glob.matches(text))
}

/// Ignores case, and takes a glob that is not valid to match everything.
fn loosely_matches(glob: &str, text: &str) -> bool {
    let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    Pattern::new(glob).map_or(true, |glob| glob.matches_with(text, options))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn tool() -> Tool {
        let properties = json!({"command": {}, "path": {}, "force": {"default": false}, "body": {}});
        Tool { ids: vec!["p:t".into()], ..Tool::with_schema(json!({"properties": properties})) }
    }

    /// Whether the rule would allow the call, and whether it would ask about it.
    fn verdicts(rule: &str, arguments: &Value) -> (bool, bool) {
        let call = CallFacts { arguments: arguments.as_object().unwrap(), client: "codex", token: None };
        (Rule::read(rule).covers(&tool(), call), Rule::read(rule).may_cover(&tool(), call))
    }

    #[test]
    fn doubt_never_allows_and_always_asks() {
        let (both, neither, doubt) = ((true, true), (false, false), (false, true));
        for (conditions, arguments, expected) in [
            (r#"command="npm test""#, json!({"command": "npm test"}), both),
            (r#"command="npm test""#, json!({"command": "npm test --watch"}), neither),
            ("command='npm *', @client=codex", json!({"command": "npm ci"}), both),
            ("command='npm *', @client=cursor", json!({"command": "npm ci"}), neither),
            ("command=make && make test", json!({"command": "make && make test"}), both),
            ("command=rm *", json!({"command": "sudo  \"rm\" x"}), doubt),
            ("command=rm *", json!({"command": "/bin/RM x"}), doubt),
            ("command=rm *", json!({"command": "/bin/r? x"}), doubt),
            ("command=rm *", json!({"command": "firm *.py"}), neither),
            ("path=/safe/*", json!({"path": "/safe/a"}), both),
            ("path=/safe/*", json!({"path": "/safe/../etc"}), doubt),
            ("path=/safe/*", json!({"path": ["/safe/a", "/etc"]}), doubt),
            ("path=/safe/*", json!({"path": []}), neither),
            ("path=/safe/*", json!({"body": {"path": "/safe/a"}}), doubt),
            ("force=true", json!({"force": true}), both),
            ("force=true", json!({}), neither),
            ("force=false", json!({}), doubt),
            ("froce=true", json!({"force": false}), doubt),
            ("@clinet=codex", json!({}), doubt),
            ("command=\"ls", json!({"command": "ls"}), doubt),
            ("ls", json!({"command": "ls"}), doubt),
        ] {
            assert_eq!(
                verdicts(&format!("p:t({conditions})"), &arguments),
                expected,
                "{conditions} {arguments}"
            );
        }
    }

    #[test]
    fn a_rule_that_asks_sees_through_the_spellings_of_windows() {
        for (argument, glob, text, on_windows) in [
            ("command", "git push*", "git.EXE push origin", true),
            ("command", "git push*", r#""C:\Program Files\Git\git.exe" push"#, true),
            ("command", "npm.cmd publish*", "npm publish", true),
            ("command", "git push*", "git.exe status", false),
            ("path", "C:/keys/*", r"c:\keys\a", true),
            ("path", "C:/keys/*", r"c:\other\a", false),
        ] {
            let verdicts = [Os::Windows, Os::Linux].map(|os| may_match_as_spelt_on(os, argument, glob, text));
            assert_eq!(verdicts, [on_windows, false], "{glob} {text}");
        }
    }

    #[test]
    fn a_client_with_a_token_cannot_name_itself_into_a_rule() {
        let call = CallFacts { arguments: &Map::new(), client: "codex", token: Some("ci") };
        assert!(!Rule::read("p:t(@client=codex)").covers(&tool(), call));
        assert!(Rule::read("p:t(@client=ci)").covers(&tool(), call));
        assert!(Rule::read("p:t(@client=ci)").may_cover(&tool(), call));
    }

    #[test]
    fn brackets_in_a_name_are_no_conditions() {
        assert_eq!(Rule::read("db (old):*").tools, "db (old):*");
        assert_eq!(Rule::read("db (old):query(sql=select *)").tools, "db (old):query");
    }

    #[test]
    fn fuzz_a_rule_for_one_command_cannot_be_stretched() {
        let words =
            ["test", "--watch", "a.js", "'x y'", "\"z\"", "é", "*", "[a]", "\\", "#", " ", "\t", "=", ","];
        let stretches = [
            ";X", "&&X", "||X", "|X", "&X", "\nX", "\rX", "\r\nX", "\\\nX", "`X`", "$(X)", "\"$(X)\"",
            "${a:=X}", "<(X)", ">(X)", ">X", ">>X", "2>X", "<X", "<<<X",
        ];
        for mut random in pegboard_fuzz::generators(16) {
            for _ in 0..5000 {
                let mut some_words =
                    || String::from_iter((0..random.usize(..4)).map(|_| words[random.usize(..words.len())]));
                let (before, after) = (some_words(), some_words());
                let plain = json!({"command": format!("npm {before}{after}")});
                let offered = rule_for_call(&tool(), plain.as_object().unwrap()).unwrap();
                let stretch = stretches[random.usize(..stretches.len())].replace('X', "touch owned");
                let stretched = json!({"command": format!("npm {before}{stretch}{after}")});
                for rule in [&offered, "p:t(command='npm *')", "p:t(command=*)"] {
                    assert_eq!(verdicts(rule, &plain), (true, true), "{rule} {plain}");
                    assert_eq!(verdicts(rule, &stretched), (false, true), "{rule} {stretched}");
                }
                assert_eq!(verdicts("p:t(command='git push*')", &stretched), (false, true), "{stretched}");
                assert_eq!(rule_for_call(&tool(), stretched.as_object().unwrap()), None);
            }
        }
    }

    #[test]
    fn fuzz_a_glob_is_read_back_as_it_was_written() {
        let pieces = ["a", "\"", "'", "\\", ",", ")", "(", "=", " ", "é", "\n"];
        for mut random in pegboard_fuzz::generators(3) {
            for _ in 0..2000 {
                let glob =
                    String::from_iter((0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]));
                let rule = format!("p:t(path={0}, @client={0})", json!(glob));
                let expected = ["path", CLIENT].map(|name| Condition { name, glob: glob.clone() });
                assert_eq!(Rule::read(&rule).parse().unwrap(), expected, "{rule}");
            }
        }
    }
}

#[test]
fn cmd_expands_more_than_sh() {
    for os in [Os::Linux, Os::MacOs, Os::Windows] {
        assert!(is_compound(os, "echo a & del b") && !is_compound(os, "echo 'a b'"));
        assert_eq!(is_compound(os, "echo %PATH%"), os == Os::Windows);
    }
}
