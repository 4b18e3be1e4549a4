//! Reading a stored text by its lines.

use std::borrow::Cow;
use std::time::Instant;

use pegboard_api::text::clip;
use pegboard_api::{Error, Result};
use pegboard_config::packs::models::Ctx;
use regex::{Regex, RegexBuilder};
use serde_json::{Value, json};

use super::{Handle, listing, outline, read_counted, with_texts};
use crate::file::sections::Section;
use crate::tool::number;
use crate::{Context, arguments};

const DEFAULT_LINE_CHARS: usize = 500;
const MAX_PATTERN_BYTES: usize = 2000;
const GREP_TIMEOUT: f64 = 60.0;

arguments! {
    /// Read a page of a handle's lines. A long line is cut, and says by how much; ctx.slice gives it whole.
    ///
    /// Returns: {handle, content, total_lines, returned, offset, has_more, progress, total_size_bytes}, and
    /// next_query while there is more
    ///
    /// Example: `ot_context.read(handle='...', offset=101)`
    pub struct Read {
        handle: Handle,
        /// The first line, counted from 1
        #[serde(default = "number::<1>")]
        #[schemars(range(min = 1))]
        offset: u64,
        #[serde(default = "number::<100>")]
        #[schemars(range(min = 1))]
        limit: u64,
        /// The last lines, in place of `offset` and `limit`
        #[serde(default)]
        tail: u64,
        /// 'toc' or 'meta', in place of lines
        #[serde(default)]
        mode: String,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
        /// Has no meaning here
        #[serde(rename = "config")]
        _config: Option<Value>,
    }

    /// Give a handle's lines that match a regex, in any case.
    ///
    /// Returns: {handle, content, returned}
    ///
    /// Example: `ot_context.grep(handle='...', pattern='error|warn', context=2)`
    pub struct Grep {
        handle: Handle,
        pattern: String,
        /// Lines around each match; `---` parts the groups
        #[serde(default)]
        context: usize,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
        /// Has no meaning here
        #[serde(rename = "config")]
        _config: Option<Value>,
    }

    /// Give a handle's section, with its subsections, or a range of its lines.
    ///
    /// Returns: {handle, content, start_line, end_line}, with section and title, or with select
    ///
    /// Example: `ot_context.slice(handle='...', select='#2')`
    pub struct Slice {
        handle: Handle,
        /// Lines as '10:20', a number from ctx.toc as '#2', or a part of a heading
        select: String,
        /// Has no meaning here
        #[serde(rename = "store")]
        _store: Option<Value>,
    }
}

fn line_limit(context: &Context<'_>) -> Result<usize> {
    Ok(match context.settings.own::<Ctx>()?.max_line_chars {
        Some(0) => usize::MAX,
        stated => stated.unwrap_or(DEFAULT_LINE_CHARS),
    })
}

fn shortened(line: &str, max_chars: usize) -> Cow<'_, str> {
    match line.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}  [+{} chars]", &line[..end], line[end..].chars().count()).into(),
        None => line.into(),
    }
}

impl Read {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let handle = self.handle.text();
        let max_chars = line_limit(context)?;
        with_texts(context, |texts| match self.mode.as_str() {
            "" => Ok(self.page(&read_counted(texts, handle)?, max_chars)),
            "toc" => outline::toc(handle, &read_counted(texts, handle)?),
            "meta" => listing::meta(texts, &texts.row(handle)?),
            other => Err(Error::invalid(format!("There is no mode {}", clip(other, 40)))
                .hint("Use 'toc' or 'meta', or leave it out.")),
        })
        .await
    }

    fn page(&self, text: &str, max_chars: usize) -> Value {
        let handle = self.handle.text();
        let total = text.lines().count() as u64;
        let (offset, limit) = match self.tail {
            0 => (self.offset.max(1), self.limit.max(1)),
            tail => (total.saturating_sub(tail) + 1, tail),
        };
        let before = (offset - 1).min(total);
        let returned = limit.min(total - before);
        let last = before + returned;
        let lines = text.lines().skip(before as usize).take(returned as usize);
        let content = Vec::from_iter(lines.map(|line| shortened(line, max_chars))).join("\n");
        let progress = match (total, returned) {
            (0, _) => "empty (0 lines)".into(),
            (_, 0) => format!("past the end of {total} lines"),
            _ => format!("lines {offset}-{last} of {total} ({}%)", last * 100 / total),
        };
        let mut page = json!({
            "handle": handle,
            "content": content,
            "total_lines": total,
            "returned": returned,
            "offset": offset,
            "has_more": last < total,
            "progress": progress,
            "total_size_bytes": text.len(),
        });
        if last < total {
            page["next_query"] = json!(format!("ctx.read('{handle}', offset={}, limit={limit})", last + 1));
        }
        page
    }
}

impl Grep {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let handle = self.handle.text();
        let max_chars = line_limit(context)?;
        let time = context.timeout(None, GREP_TIMEOUT);
        let deadline = Instant::now() + time;
        with_texts(context, |texts| {
            let regex = self.regex()?;
            let text = read_counted(texts, handle)?;
            let lines = Vec::from_iter(text.lines());
            let mut shown = Vec::new();
            // The index of the first line that has not been shown or passed.
            let mut next = 0;
            for (at, line) in lines.iter().enumerate() {
                if Instant::now() > deadline {
                    return Err(context.late("The search", time));
                }
                if !regex.is_match(line) {
                    continue;
                }
                let start = at.saturating_sub(self.context).max(next);
                if self.context > 0 && start > next && !shown.is_empty() {
                    shown.push(Cow::from("---"));
                }
                next = (at + 1).saturating_add(self.context).min(lines.len());
                shown.extend(lines[start..next].iter().map(|line| shortened(line, max_chars)));
            }
            Ok(json!({"handle": handle, "content": shown.join("\n"), "returned": shown.len()}))
        })
        .await
    }

    fn regex(&self) -> Result<Regex> {
        if self.pattern.len() > MAX_PATTERN_BYTES {
            return Err(Error::limit(format!("The pattern is over the limit of {MAX_PATTERN_BYTES} bytes"))
                .hint("Search in several calls."));
        }
        RegexBuilder::new(&self.pattern).case_insensitive(true).build().map_err(|error| {
            Error::invalid(format!("The pattern is not a valid regex: {error}"))
                .hint("re.escape(text) finds plain text. There is no look-around and no backreference.")
        })
    }
}

fn lines_between(text: &str, first: usize, last: usize) -> String {
    Vec::from_iter(text.lines().take(last).skip(first - 1)).join("\n")
}

fn line_range(select: &str) -> Option<(usize, usize)> {
    let (first, last) = select.split_once(':')?;
    Some((first.trim().parse().ok()?, last.trim().parse().ok()?))
}

/// The index of the section with that number, else with that very title, else with a title that holds it.
fn find_section(sections: &[Section], select: &str) -> Option<usize> {
    if let Some(number) = select.strip_prefix('#').and_then(|digits| digits.parse::<usize>().ok()) {
        return number.checked_sub(1).filter(|at| *at < sections.len());
    }
    let wanted = select.to_lowercase();
    let titles = || sections.iter().map(|section| section.title.to_lowercase());
    titles().position(|title| title == wanted).or_else(|| titles().position(|title| title.contains(&wanted)))
}

impl Slice {
    pub async fn call(self, context: &Context<'_>) -> Result<Value> {
        let select = self.select.trim();
        if select.is_empty() {
            return Err(
                Error::invalid("`select` is empty").hint("Pass '10:20', '#2' or a part of a heading.")
            );
        }
        with_texts(context, |texts| {
            let text = read_counted(texts, self.handle.text())?;
            match line_range(select) {
                Some((first, last)) => self.lines(&text, first, last),
                None => self.section(&text, select),
            }
        })
        .await
    }

    fn lines(&self, text: &str, first: usize, last: usize) -> Result<Value> {
        let total = text.lines().count();
        let end = last.min(total);
        if first == 0 || first > end {
            return Err(Error::invalid(format!("There are no lines {first}:{last}"))
                .hint(format!("The text has {total} lines, counted from 1.")));
        }
        Ok(json!({
            "handle": self.handle.text(),
            "select": self.select,
            "content": lines_between(text, first, end),
            "start_line": first,
            "end_line": end,
        }))
    }

    fn section(&self, text: &str, select: &str) -> Result<Value> {
        let sections = outline::headings(text);
        let at = find_section(&sections, select).ok_or_else(|| {
            Error::not_found(format!("The text has no section {}", clip(select, 100))).hint(format!(
                "ctx.toc lists its {} Markdown headings. Lines are selected as '10:20'.",
                sections.len()
            ))
        })?;
        let Section { title, start, end, .. } = &sections[at];
        Ok(json!({
            "handle": self.handle.text(),
            "section": at + 1,
            "title": title,
            "content": lines_between(text, *start, *end),
            "start_line": start,
            "end_line": end,
        }))
    }
}
