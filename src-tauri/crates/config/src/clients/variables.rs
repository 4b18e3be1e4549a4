//! A client's variables, rewritten as ours. What the client takes literally stays literal.

use pegboard_api::Os;
use serde_json::Value;

use super::client::Variables;

pub const PROJECT_VARIABLE: &str = "${workspaceFolder}";
/// These hold the folder in which the client was started.
pub const PROJECT_NAMES: [&str; 2] = ["PWD", "CLAUDE_PROJECT_DIR"];

pub fn with_variables(value: &Value, style: Variables) -> Value {
    match value {
        Value::String(text) => variables(text, style).into(),
        Value::Array(items) => items.iter().map(|item| with_variables(item, style)).collect(),
        Value::Object(entries) => {
            let set = entries.iter().filter(|(_, value)| !value.is_null());
            set.map(|(key, value)| (key.clone(), with_variables(value, style))).collect()
        }
        other => other.clone(),
    }
}

/// The name in our secret store for something that the client asks the user for.
pub fn secret_name(id: &str) -> String {
    id.replace(|letter| !is_in_name(letter) && letter != '-', "_")
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn variables(text: &str, style: Variables) -> String {
    let mut output = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let literal = || match rest.strip_prefix("${") {
            Some(after) => ("$${".into(), after),
            None => (first.into(), &rest[first.len_utf8()..]),
        };
        let (piece, after) = reference(rest, style).unwrap_or_else(literal);
        output += &piece;
        rest = after;
    }
    output
}

/// The reference that starts the text, in our spelling, and what follows it.
fn reference(text: &str, style: Variables) -> Option<(String, &str)> {
    if let Some(rest) = text.strip_prefix("${{") {
        let (inside, after) =
            rest.split_once("}}").filter(|_| matches!(style, Variables::Secrets | Variables::Any))?;
        let name = inside.trim().strip_prefix("secrets.")?;
        return Some((format!("${{keyring:{}}}", secret_name(name)), after));
    }
    if let Some(rest) = text.strip_prefix("${") {
        let (inside, after) = rest.split_once('}')?;
        return Some((in_braces(inside, style)?, after));
    }
    if let Some(rest) = text.strip_prefix("{env:") {
        let (name, after) =
            rest.split_once('}').filter(|_| matches!(style, Variables::Bare | Variables::Any))?;
        return Some((of_environment(name), after));
    }
    let rest = text.strip_prefix('$').filter(|_| style == Variables::Shell)?;
    let (name, after) = rest.split_at(rest.find(|letter| !is_in_name(letter)).unwrap_or(rest.len()));
    name.starts_with(|first: char| !first.is_ascii_digit()).then(|| (of_environment(name), after))
}

fn in_braces(inside: &str, style: Variables) -> Option<String> {
    let of_editor = match inside.split_once(':') {
        _ if !matches!(style, Variables::Editor | Variables::Any) => None,
        Some(("env", name)) => Some(of_environment(name)),
        Some(("input", id)) => Some(format!("${{keyring:{}}}", secret_name(id))),
        None if inside == "userHome" => Some(format!("${{{}}}", Os::CURRENT.home_variable())),
        None if ["workspaceFolder", "workspaceRoot"].contains(&inside) => Some(PROJECT_VARIABLE.into()),
        None if ["pathSeparator", "/"].contains(&inside) => Some(std::path::MAIN_SEPARATOR.into()),
        _ => None,
    };
    let takes_plain_names = matches!(style, Variables::Shell | Variables::Braces | Variables::Any);
    of_editor.or_else(|| takes_plain_names.then(|| of_environment(inside)))
}

/// `inside` may end in `:-default`.
fn of_environment(inside: &str) -> String {
    let name = inside.split(":-").next().unwrap_or_default();
    if PROJECT_NAMES.contains(&name) { PROJECT_VARIABLE.into() } else { format!("${{{inside}}}") }
}

#[test]
fn the_clients_own_folder_is_the_project() {
    let text = "$PWD/a ${CLAUDE_PROJECT_DIR:-.} ${PWD_2}";
    assert_eq!(variables(text, Variables::Shell), "${workspaceFolder}/a ${workspaceFolder} ${PWD_2}");
    assert_eq!(variables("${{ secrets.KEY }}", Variables::Secrets), "${keyring:KEY}");
}

#[test]
fn fuzz_variables_mean_to_us_what_they_meant_to_the_client() {
    let text = "${env:A} ${B:-c} $D_1/x {env:E} ${input:api key} ${workspaceFolder} é$";
    for (style, expected) in [
        (Variables::Editor, "${A} $${B:-c} $D_1/x {env:E} ${keyring:api_key} ${workspaceFolder} é$"),
        (Variables::Shell, "${env:A} ${B:-c} ${D_1}/x {env:E} ${input:api key} ${workspaceFolder} é$"),
        (Variables::Bare, "$${env:A} $${B:-c} $D_1/x ${E} $${input:api key} $${workspaceFolder} é$"),
    ] {
        assert_eq!(variables(text, style), expected);
    }
    for mut random in pegboard_fuzz::generators(7) {
        for _ in 0..2000 {
            let pieces = ["${", "}", "A", "env:", "é", "{", "$ "];
            let text =
                String::from_iter((0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]));
            variables(&text, Variables::Shell);
            assert_eq!(crate::variables::expand(&variables(&text, Variables::None), &mut |_| None), Ok(text));
        }
    }
}
