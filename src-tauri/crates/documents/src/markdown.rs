//! Writes pieces of Markdown in which a document's text stays text.

/// Escapes only what would be read as markup, so that a search for `snake_case` or `a < b` still finds it.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut before = ' ';
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let after = characters.peek().copied();
        let is_markup = match character {
            '`' => true,
            '*' => before != ' ' || after != Some(' '),
            '_' => !before.is_alphanumeric() || !after.is_some_and(char::is_alphanumeric),
            '~' => before == '~' || after == Some('~'),
            '\\' => after.is_none_or(|after| after.is_ascii_punctuation()),
            '<' => after.is_some_and(|after| after.is_ascii_alphabetic() || "/!?".contains(after)),
            '(' => before == ']',
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(character);
        before = character;
    }
    escaped
}

/// Keeps each line of escaped text from beginning a heading, list, quote or table.
pub fn paragraph(text: &str) -> String {
    let mut lines = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let is_rule = line.chars().all(|character| "-= ".contains(character));
        let is_item = ["- ", "+ ", "* "].iter().any(|marker| line.starts_with(marker));
        let is_markup = is_rule || is_item || line.starts_with(['#', '>', '|']);
        lines.push(if is_markup { format!("\\{line}") } else { line.into() });
    }
    lines.join("  \n")
}

pub fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

pub fn link_text(text: &str) -> String {
    escape(&one_line(text)).replace('[', "\\[").replace(']', "\\]")
}

pub fn link_target(address: &str) -> String {
    let mut target = String::new();
    for character in address.chars() {
        if character.is_ascii_control() || " ()<>\\|".contains(character) {
            target.push_str(&format!("%{:02X}", character as u32));
        } else {
            target.push(character);
        }
    }
    target
}

/// More backticks than any run in `text`.
fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

pub fn code(text: &str) -> String {
    let marks = backticks(text, 1);
    let gap = if text.contains('`') { " " } else { "" };
    format!("{marks}{gap}{}{gap}{marks}", text.replace(['\r', '\n'], " "))
}

pub fn code_block(language: &str, text: &str) -> String {
    let fence = backticks(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

pub fn quote(text: &str) -> String {
    let lines = text.lines().map(|line| if line.is_empty() { ">".into() } else { format!("> {line}") });
    Vec::from_iter(lines).join("\n")
}

/// Says in the Markdown itself that something is missing or doubtful.
pub fn warning(text: &str) -> String {
    format!("> **Warning:** {text}")
}

/// Adds a line to a table. Each cell is Markdown already.
pub fn push_row(table: &mut String, cells: impl IntoIterator<Item = impl AsRef<str>>) {
    table.push('|');
    for cell in cells {
        table.push(' ');
        let lines = cell.as_ref().split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
        for (index, line) in lines.enumerate() {
            if index > 0 {
                table.push_str("<br>");
            }
            table.push_str(&line.replace('|', "\\|"));
        }
        table.push_str(" |");
    }
    table.push('\n');
}

pub fn push_header_rule(table: &mut String, columns: usize) {
    push_row(table, std::iter::repeat_n("---", columns));
}

/// A whole document, from blocks that have no line break at their ends.
pub fn document(blocks: &[String]) -> String {
    let filled = Vec::from_iter(blocks.iter().map(String::as_str).filter(|block| !block.is_empty()));
    filled.join("\n\n") + "\n"
}

#[test]
fn fuzz_no_text_leaves_its_cell_or_begins_a_heading() {
    for mut random in pegboard_fuzz::generators(1) {
        let pieces = ["a", " ", "|", "\\", "\n", "\r", "# ", "`", "é", "*", "<b"];
        for _ in 0..2000 {
            let text = String::from_iter((0..8).map(|_| pieces[random.usize(..pieces.len())]));
            let mut row = String::new();
            push_row(&mut row, [escape(&text)]);
            assert_eq!(row.lines().count(), 1, "{text:?}");
            assert_eq!(row.replace("\\|", "").matches('|').count(), 2, "{text:?}");
            assert!(!paragraph(&escape(&text)).lines().any(|line| line.starts_with('#')), "{text:?}");
        }
    }
}
