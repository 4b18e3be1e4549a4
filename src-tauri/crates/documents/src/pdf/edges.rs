//! Brings back the numbers that the reader drops.
//!
//! Whatever its options say, it takes a short number near the top or bottom of a page for the page's number.
//! That may be an invoice's number, or its total.

use std::collections::HashMap;
use std::ops::Range;

use pdf_inspector::TextItem;

/// The heights at which the reader drops nothing, in points, with a margin.
const MIDDLE: Range<f32> = 120.0..700.0;
const MAX_DIGITS: usize = 4;

/// Most pages have no such item, and need no search.
pub fn may_be_dropped(item: &TextItem) -> bool {
    let text = item.text.trim();
    !MIDDLE.contains(&item.y) && text.len() <= MAX_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The lines that hold a number which is more often in `items` than in the Markdown that was made of them.
pub fn lines_with_lost_numbers(items: &[&TextItem], markdown: &str) -> Vec<String> {
    let mut surplus = HashMap::<&str, isize>::new();
    for number in items.iter().flat_map(|item| numbers(&item.text)) {
        *surplus.entry(number).or_default() += 1;
    }
    for number in numbers(markdown) {
        *surplus.entry(number).or_default() -= 1;
    }
    let is_lost = |item: &TextItem| {
        let text = item.text.trim();
        text.len() <= MAX_DIGITS && surplus.get(text).is_some_and(|count| *count > 0)
    };

    let mut at_edges = Vec::from_iter(items.iter().copied().filter(|item| !MIDDLE.contains(&item.y)));
    at_edges.sort_by(|left, right| left.page.cmp(&right.page).then(right.y.total_cmp(&left.y)));
    let mut lines = Vec::new();
    for line in at_edges.chunk_by_mut(|left, right| left.page == right.page && left.y - right.y < 2.0) {
        line.sort_by(|left, right| left.x.total_cmp(&right.x));
        let text = Vec::from_iter(line.iter().map(|item| item.text.trim())).join(" ");
        let is_page_number = text == line[0].page.to_string();
        if !is_page_number && line.iter().any(|item| is_lost(item)) {
            lines.push(text);
        }
    }
    lines
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_digit()).filter(|digits| !digits.is_empty())
}
