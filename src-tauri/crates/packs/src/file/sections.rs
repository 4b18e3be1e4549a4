//! A Markdown file by its headings.

use pegboard_api::Result;
use serde::Serialize;

use super::utf8;
use crate::{Context, arguments};

arguments! {
    /// List the headings of a Markdown file.
    ///
    /// Returns: A list of {number, level, title, start, end}, with line numbers
    ///
    /// Example: `file.toc(path='README.md')`
    pub struct Toc {
        path: String,
        #[serde(default = "utf8")]
        encoding: String,
    }
}

#[derive(Serialize)]
pub struct Section {
    number: usize,
    pub level: usize,
    pub title: String,
    pub start: usize,
    /// Subsections included.
    pub end: usize,
}

/// `#` headings outside code fences.
pub fn sections(lines: &[&str]) -> Vec<Section> {
    let (mut all, mut open, mut fence) = (Vec::<Section>::new(), Vec::<usize>::new(), None);
    let front_matter = lines
        .iter()
        .skip(1)
        .position(|line| line.trim_end() == "---")
        .filter(|_| lines[0].trim_end() == "---");
    for (number, line) in (1..).zip(lines).skip(front_matter.map_or(0, |length| length + 2)) {
        let text = line.trim_start_matches(' ');
        let Some(mark) = text.chars().next() else { continue };
        let rest = text.trim_start_matches(mark);
        let count = text.len() - rest.len();
        match (mark, fence) {
            ('`' | '~', None) if count >= 3 && !rest.contains('`') => fence = Some((mark, count)),
            (_, Some((opener, length))) if mark == opener && count >= length && rest.trim().is_empty() => {
                fence = None
            }
            ('#', None) if count <= 6 && line.len() - text.len() < 4 && rest.starts_with([' ', '\t']) => {
                while let Some(ended) = open.pop_if(|at| all[*at].level >= count) {
                    all[ended].end = number - 1;
                }
                open.push(all.len());
                let title = rest.trim();
                let title = title.trim_end_matches('#').strip_suffix(' ').unwrap_or(title).trim().into();
                all.push(Section {
                    number: all.len() + 1,
                    level: count,
                    title,
                    start: number,
                    end: lines.len(),
                });
            }
            _ => {}
        }
    }
    all
}

/// Both ends count from 1 and are included; a negative one counts from the end.
pub fn line_range(text: &str, total: usize) -> Option<(usize, usize)> {
    let end = |text: &str, default: usize| match text.trim() {
        "" => Some(default),
        text => text
            .parse::<isize>()
            .ok()
            .map(|n| if n < 0 { (total + 1).saturating_add_signed(n) } else { n as usize }),
    };
    let (first, last) = text.split_once(':')?;
    Some((end(first, 1)?.max(1), end(last, total)?.min(total)))
}

impl Toc {
    pub async fn call(self, context: &Context<'_>) -> Result<Vec<Section>> {
        context
            .read_files(move |files| {
                let text = files.text(&files.guard.find(&self.path)?, &self.encoding)?;
                Ok(sections(&Vec::from_iter(text.lines())))
            })
            .await
    }
}

#[test]
fn fuzz_sections_nest_and_skip_code() {
    for mut random in pegboard_fuzz::generators(8) {
        for _ in 0..500 {
            const BLOCKS: [&str; 7] =
                ["# C#", "## b ##", "### c", "text", "#tag", "```sh\n# comment\n```", "~~~~\n~~~\n# x\n~~~~"];
            let blocks: Vec<_> = (0..random.usize(..12)).map(|_| random.usize(..BLOCKS.len())).collect();
            let text = Vec::from_iter(blocks.iter().map(|at| BLOCKS[*at])).join("\n");
            let found = sections(&Vec::from_iter(text.lines()));
            let expected = blocks.iter().filter(|at| **at < 3).map(|at| (at + 1, ["C#", "b", "c"][*at]));
            assert!(
                found.iter().map(|section| (section.level, section.title.as_str())).eq(expected),
                "{text}"
            );
            for (at, section) in found.iter().enumerate() {
                let next = found[at + 1..].iter().find(|other| other.level <= section.level);
                assert_eq!(section.end, next.map_or(text.lines().count(), |next| next.start - 1));
            }
        }
        assert_eq!(
            ["2:3", ":2", "-2:", "0:99", "a:b"].map(|text| line_range(text, 9)),
            [Some((2, 3)), Some((1, 2)), Some((8, 9)), Some((1, 9)), None]
        );
    }
}
