//! Takes the trigger, the fence and the indentation off a command.

use pegboard_api::{Error, Result};

pub const WORD_TRIGGERS: [&str; 7] =
    ["__run", "mcp__onetool__run", "mcp__pegboard__run", "__ot", "__onetool", "__ot__run", "__onetool__run"];

pub fn clean(command: &str) -> Result<String> {
    let command = dedent(&command.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    let code = match after_trigger(&command)? {
        Some(rest) => unfence(&dedent(rest)),
        None => {
            let inside = unfence(&command);
            after_trigger(&inside)?.map(dedent).unwrap_or(inside)
        }
    };
    if code.is_empty() {
        return Err(
            Error::invalid("The command is empty").hint("Send Python, such as ot.help(), or a $snippet.")
        );
    }
    Ok(code)
}

fn after_trigger(text: &str) -> Result<Option<&str>> {
    let (word, after_word) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    if word == "mcp__ot__run" {
        return Err(
            Error::invalid("mcp__ot__run is not a trigger").hint("Start the command with >>> instead.")
        );
    }
    let rest = text.strip_prefix(">>>").or(WORD_TRIGGERS.contains(&word).then_some(after_word));
    Ok(rest.map(|rest| rest.trim_start_matches([' ', '\t'])))
}

fn unfence(text: &str) -> String {
    let fence = &text[..text.len() - text.trim_start_matches('`').len()];
    let inside = &text[fence.len()..];
    let inside = match inside.split_once('\n') {
        _ if fence.is_empty() => return text.into(),
        Some((tag, body))
            if fence.len() >= 3 && tag.trim().chars().all(|c| c.is_alphanumeric() || "+#-_".contains(c)) =>
        {
            body
        }
        _ if fence.len() >= 3 => inside.strip_prefix("python ").unwrap_or(inside),
        _ => inside,
    };
    dedent(inside.strip_suffix(fence).unwrap_or(inside))
}

/// Removes the indentation that all lines share, then trims.
fn dedent(text: &str) -> String {
    let indents = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
    let shared = indents
        .reduce(|a, b| &a[..a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()])
        .unwrap_or_default();
    text.split_inclusive('\n')
        .map(|line| line.strip_prefix(shared).unwrap_or(line))
        .collect::<String>()
        .trim()
        .into()
}

#[test]
fn every_wrapping_gives_the_same_code() {
    let mut random = fastrand::Rng::with_seed(2);
    for code in ["1 + 1", "if x:\n    '`a`'\n\ny = '>>>'", "__running = 1", "$g q=a"] {
        for _ in 0..200 {
            let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
            let (trigger, indent, newline) = (
                pick(&["", ">>> ", ">>>\n", "__run ", "__ot__run\n"]),
                pick(&["", "  ", "\t"]),
                pick(&["\n", "\r\n"]),
            );
            let fenced =
                pick(&["CODE", "`CODE`", "```\nCODE\n```", "```py\nCODE\n```", "````python3\nCODE````"])
                    .replace("CODE", code);
            let command: String = format!("\n{trigger}{fenced}")
                .lines()
                .map(|line| format!("{indent}{line}{newline}"))
                .collect();
            assert_eq!(clean(&command).as_deref(), Ok(code), "{command:?}");
        }
    }
    assert!(clean("mcp__ot__run 1").unwrap_err().to_string().contains(">>>"));
}

#[test]
fn fuzz_commands() {
    let samples =
        [">>> ```python\n  if x:\n    y\n```", "  __run `a.b(c='`')`", "````\n>>> $g q=a\n````", "\tx\n\t y"];
    let words = ["`", "```", ">>>", "__ot", "python ", "mcp__ot__run", "\n  "];
    pegboard_fuzz::run(
        3000,
        |random| pegboard_fuzz::text(random, &samples, &words),
        |command| {
            let cleaned = clean(command);
            if let Ok(code) = &cleaned {
                let mut typed = command.chars();
                assert!(
                    !code.is_empty() && code.chars().all(|kept| typed.any(|each| each == kept)),
                    "{code:?}"
                );
            }
            if !command.contains('\r') {
                assert_eq!(clean(&command.replace('\n', "\r\n")), cleaned);
            }
        },
    );
}
