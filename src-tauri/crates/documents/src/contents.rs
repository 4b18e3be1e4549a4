//! Finds the headings of the Markdown, for its table of contents.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Heading {
    pub level: usize,
    pub title: String,
    /// As GitHub makes it.
    pub anchor: String,
    pub first_line: usize,
    /// The line before the next heading of any level.
    pub last_line: usize,
}

pub fn headings(markdown: &str) -> Vec<Heading> {
    let mut headings: Vec<Heading> = Vec::new();
    let mut times_seen = HashMap::new();
    let mut open_fence = None;
    for (index, line) in markdown.lines().enumerate() {
        let backticks = line.len() - line.trim_start_matches('`').len();
        let is_fence = backticks >= 3 && !line[backticks..].contains('`');
        match open_fence {
            Some(length) if is_fence && backticks >= length => open_fence = None,
            Some(_) => {}
            None if is_fence => open_fence = Some(backticks),
            None => {
                if let Some((level, title)) = heading(line) {
                    let anchor = anchor(title, &mut times_seen);
                    let title = title.replace('[', "\\[").replace(']', "\\]");
                    headings.push(Heading { level, title, anchor, first_line: index + 1, last_line: 0 });
                }
            }
        }
        if let Some(current) = headings.last_mut() {
            current.last_line = index + 1;
        }
    }
    headings
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let rest = line.trim_start_matches('#');
    let level = line.len() - rest.len();
    let title = rest.strip_prefix(' ')?.trim();
    (1..=6).contains(&level).then_some((level, title))
}

fn anchor(title: &str, times_seen: &mut HashMap<String, usize>) -> String {
    let mut anchor = title.to_lowercase().replace(' ', "-");
    anchor.retain(|character| character.is_alphanumeric() || "-_".contains(character));
    let times = times_seen.entry(anchor.clone()).or_default();
    *times += 1;
    if *times == 1 { anchor } else { format!("{anchor}-{}", *times - 1) }
}
