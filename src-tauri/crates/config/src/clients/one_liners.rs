//! The one-line forms in which a README offers a server: `claude mcp add`, and Cursor's and VS Code's install links.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use pegboard_api::{Error, Result};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

/// A file's worth of servers, or `None` if the text has no such line.
pub fn read(text: &str) -> Result<Option<Value>> {
    let joined = text.replace("\r\n", "\n").replace("\\\n", " ");
    let mut servers = Map::new();
    let mut inputs = Vec::new();
    for line in joined.lines().map(|line| line.trim().trim_start_matches("$ ").trim_matches('`')) {
        let (name, mut entry) = if let Some(words) = after_words(line, &["claude", "mcp", "add"]) {
            read_command(words)?
        } else if is_install_link(line) {
            read_link(line)
                .ok_or_else(|| Error::invalid("The install link is damaged").hint("Copy all of it again."))?
        } else {
            continue;
        };
        if let Some(Value::Array(own)) = entry.as_object_mut().and_then(|keys| keys.shift_remove("inputs")) {
            inputs.extend(own);
        }
        servers.insert(name, entry);
    }
    Ok((!servers.is_empty()).then(|| json!({"mcpServers": servers, "inputs": inputs})))
}

fn after_words<'a>(line: &'a str, words: &[&str]) -> Option<&'a str> {
    words.iter().try_fold(line, |rest, word| rest.trim_start().strip_prefix(word))
}

fn is_install_link(line: &str) -> bool {
    let (address, _) = line.split_once('?').unwrap_or_default();
    let has_scheme = ["https://", "cursor://", "vscode:", "vscode-insiders:"]
        .iter()
        .any(|start| address.starts_with(start));
    has_scheme
        && ["mcp/install", "/install-mcp", "vscode.dev/redirect"].iter().any(|end| address.ends_with(end))
}

fn read_link(link: &str) -> Option<(String, Value)> {
    let decode = |text: &str| percent_decode_str(text).decode_utf8().ok().map(String::from);
    let (_, query) = link.split_once('?')?;
    let parameter =
        |name: &str| decode(query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?);
    // GitHub shows no `vscode:` link, so READMEs wrap it in a web address.
    if let Some(inner) = parameter("url").filter(|inner| inner.starts_with("vscode")) {
        return read_link(&inner);
    }
    let Some(config) = parameter("config") else {
        let entry: Value = serde_json::from_str(&decode(query)?).ok()?;
        return Some((entry["name"].as_str()?.into(), entry));
    };
    let from_base64 =
        || serde_json::from_slice(&STANDARD_NO_PAD.decode(config.trim_end_matches('=')).ok()?).ok();
    let mut entry: Map<String, Value> = serde_json::from_str(&config).ok().or_else(from_base64)?;
    // Cursor's links may hold the whole command line in `command`.
    if let Some(line) = entry.get("command").and_then(Value::as_str).filter(|_| !entry.contains_key("args")) {
        entry.insert("command".into(), shlex::split(line)?.into());
    }
    entry.extend(
        parameter("inputs").and_then(|inputs| Some(("inputs".into(), serde_json::from_str(&inputs).ok()?))),
    );
    Some((parameter("name")?, entry.into()))
}

/// `text` is what follows `claude mcp add`.
fn read_command(text: &str) -> Result<(String, Value)> {
    let unusable = |why: &str| {
        Error::invalid(format!("The `claude mcp add` line {why}"))
            .hint("Its form is: claude mcp add [OPTIONS] NAME -- COMMAND [ARGS]")
    };
    let (is_json, text) = text.strip_prefix("-json").map_or((false, text), |rest| (true, rest));
    let words =
        shlex::split(&shell_variables_in_braces(text)).ok_or_else(|| unusable("has an unclosed quote"))?;
    if words.iter().any(|word| ["&&", "||", ";", "|", "&", ">"].contains(&word.as_str())) {
        return Err(
            Error::invalid("The `claude mcp add` line goes on with another command").hint("Paste it alone.")
        );
    }
    let (mut entry, operands) = read_options(&words).map_err(|why| unusable(&why))?;
    let [name, target, args @ ..] = &operands[..] else {
        return Err(unusable("needs a name, then a command or an address"));
    };
    if is_json {
        let entry = serde_json::from_str(target)
            .map_err(|error| unusable(&format!("holds no valid JSON: {error}")))?;
        return Ok(((*name).into(), entry));
    }
    if target.starts_with("http://") || target.starts_with("https://") {
        entry["url"] = json!(target);
    } else {
        entry["command"] = json!(target);
        entry["args"] = json!(args);
    }
    Ok(((*name).into(), entry))
}

/// The entry's keys that the options set, and the other words. The error quotes no value, which may be a token.
fn read_options(words: &[String]) -> Result<(Value, Vec<&str>), String> {
    let mut entry = json!({});
    let mut operands = Vec::new();
    let mut words = words.iter().map(String::as_str).peekable();
    while let Some(word) = words.next() {
        let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        let mut value =
            || attached.or_else(|| words.next()).ok_or_else(|| format!("has no value for {flag}"));
        match flag {
            "--" => operands.extend(words.by_ref()),
            "-t" | "--transport" => entry["type"] = value()?.into(),
            "-s" | "--scope" => drop(value()?),
            "--client-id" => entry["oauth"]["clientId"] = value()?.into(),
            "--client-secret" => entry["oauth"]["clientSecret"] = "${input:client-secret}".into(),
            "--callback-port" => {
                entry["oauth"]["callbackPort"] =
                    json!(value()?.parse::<u16>().map_err(|_| "has no port in --callback-port")?)
            }
            "-H" | "--header" => {
                let (name, text) = value()?.split_once(':').ok_or("has a header that is not NAME: value")?;
                entry["headers"][name.trim()] = text.trim().into();
            }
            "-e" | "--env" => {
                let first = value()?;
                let further = std::iter::from_fn(|| {
                    words
                        .next_if(|word| word.contains('=') && !word.starts_with('-') && !word.contains("://"))
                });
                for pair in [first].into_iter().chain(further) {
                    let (name, text) = pair.split_once('=').ok_or("has a variable that is not NAME=value")?;
                    entry["env"][name] = text.into();
                }
            }
            _ if !word.starts_with('-') || operands.len() >= 2 => operands.push(word),
            _ => return Err(format!("has the unknown option {flag}")),
        }
    }
    Ok((entry, operands))
}

/// The shell would have filled in `$NAME` and `$(pwd)`, except between single quotes.
fn shell_variables_in_braces(line: &str) -> String {
    let mut output = String::new();
    let mut open_quote = None;
    let mut rest = line;
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        let name_length =
            rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(rest.len());
        let is_expanded = letter == '$' && open_quote != Some('\'') && !output.ends_with('\\');
        if is_expanded && let Some(after) = rest.strip_prefix("(pwd)") {
            output += "${PWD}";
            rest = after;
        } else if is_expanded && name_length > 0 {
            output += &format!("${{{}}}", &rest[..name_length]);
            rest = &rest[name_length..];
        } else {
            if ['"', '\''].contains(&letter) && open_quote.is_none_or(|open| open == letter) {
                open_quote = open_quote.xor(Some(letter));
            }
            output.push(letter);
        }
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only_server(text: &str) -> Value {
        json!(
            crate::parse_servers(text)
                .unwrap()
                .iter()
                .map(|server| (&server.name, &server.definition))
                .collect::<Vec<_>>()
        )[0]
        .clone()
    }

    #[test]
    fn every_form_gives_the_same_server() {
        let config = r#"{"command":"npx","args":["-y","db"],"env":{"A":"1 2"}}"#;
        let escape = |text: &str| {
            percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
        };
        let of_vscode =
            format!("vscode:mcp/install?{}", escape(&config.replacen('{', r#"{"name":"db","#, 1)));
        for text in [
            "$ claude mcp add --scope user db -e A='1 2' \\\n  -- npx -y db".into(),
            "```sh\r\nclaude mcp add --transport=stdio --env 'A=1 2' db npx -y db\r\n```".into(),
            format!("claude mcp add-json db '{config}'"),
            format!(
                "cursor://anysphere.cursor-deeplink/mcp/install?name=db&config={}%3D",
                STANDARD_NO_PAD.encode(config)
            ),
            format!("https://insiders.vscode.dev/redirect/mcp/install?name=db&config={}", escape(config)),
            format!("https://vscode.dev/redirect?url={}", escape(&of_vscode)),
            of_vscode,
        ] {
            assert_eq!(
                only_server(&text),
                json!(["db", serde_json::from_str::<Value>(config).unwrap()]),
                "{text}"
            );
        }
    }

    #[test]
    fn the_shells_variables_stay_variables() {
        let server = only_server(
            r#"claude mcp add -t http api https://api.example/mcp -H "X-Key: $KEY" -H 'X-Price: $5'"#,
        );
        assert_eq!(server[1]["headers"], json!({"X-Key": "${KEY}", "X-Price": "$5"}));
        assert_eq!(only_server("claude mcp add s -- serve $(pwd)")[1]["args"], json!(["${workspaceFolder}"]));
    }

    #[test]
    fn fuzz_any_line_is_read_or_refused() {
        for mut random in pegboard_fuzz::generators(9) {
            let pieces =
                ["-e", "-H", "--", "=", ":", " ", "'", "\"", "$", "é", "a", "\\", "%7B", "&config=", "-json"];
            for _ in 0..3000 {
                let rest =
                    String::from_iter((0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]));
                for start in ["claude mcp add", "vscode:mcp/install?"] {
                    assert_ne!(read(&format!("{start}{rest}")), Ok(None), "{rest}");
                }
            }
        }
    }
}
