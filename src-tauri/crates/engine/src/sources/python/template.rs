//! The source of a new Python pack.
//!
//! An agent gives the words, and the file runs outside the sandbox. So no word may become code.

use pegboard_api::{Error, Result};
use pegboard_packs::NewPack;
use pegboard_tools::python_name;

const MAX_NAME_BYTES: usize = 64;
const MAX_DESCRIPTION_BYTES: usize = 500;
/// The source needs these names for itself.
const USED_NAMES: [&str; 5] = ["pack", "get_secret", "RuntimeError", "str", "bool"];

pub fn is_plain_name(name: &str) -> bool {
    let starts_with_letter = name.starts_with(|letter: char| letter.is_ascii_alphabetic());
    name.len() <= MAX_NAME_BYTES && starts_with_letter && name.is_ascii() && python_name(name) == name
}

/// One line only, because uv finds a `# /// script` header inside a docstring too.
fn docstring(parameter: &str, text: &str) -> Result<String> {
    let breaks_line = |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}');
    if text.len() > MAX_DESCRIPTION_BYTES || text.contains(breaks_line) {
        return Err(Error::invalid(format!(
            "{parameter} is one line of up to {MAX_DESCRIPTION_BYTES} bytes"
        )));
    }
    Ok(text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The import, and the lines with which the function reads its key.
fn key_lines(secret: Option<&str>) -> Result<(&'static str, String)> {
    let Some(secret) = secret else { return Ok(("", String::new())) };
    if !is_plain_name(secret) {
        return Err(Error::invalid("api_key is the name of a secret, not its value").hint(
            "Start with a letter, and use up to 64 letters, digits and underscores, as in WEATHER_KEY.",
        ));
    }
    let lines = format!(
        r#"    api_key = get_secret("{secret}")
    if not api_key:
        raise RuntimeError("The key is missing. Set it with `pegboard secret set {secret}`.")
"#
    );
    Ok(("from ot.config import get_secret\n\n", lines))
}

/// The caller has checked the pack's name.
pub fn source(new: &NewPack) -> Result<String> {
    let NewPack { name, function, .. } = new;
    if !is_plain_name(function) || USED_NAMES.contains(&function.as_str()) {
        return Err(Error::invalid("That cannot name the function").hint(format!(
            "Start with a letter, use up to 64 letters, digits and underscores, and avoid Python's keywords and {}.",
            USED_NAMES.join(", ")
        )));
    }
    let description = docstring("description", &new.description)?;
    let function_description = docstring("function_description", &new.function_description)?;
    let (import, read_key) = key_lines(new.secret.as_deref())?;
    Ok(format!(
        r#""""{description}"""

{import}pack = "{name}"


def {function}(name: str, excited: bool = False) -> str:
    """{function_description}

    Args:
        name: Whom to greet
        excited: End with an exclamation mark

    Returns:
        The greeting

    Example:
        {name}.{function}(name="Ada")
    """
{read_key}    return f"Hello, {{name}}{{'!' if excited else '.'}}"
"#
    ))
}
