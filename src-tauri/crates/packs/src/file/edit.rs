//! Replacing text in a file, and changing no other byte of it.

use std::ops::Range;

use encoding_rs::UTF_8;
use pegboard_api::{Error, Result};

use super::change::{outcome, permit};
use super::encoding::Codec;
use super::utf8;
use crate::roots::Place;
use crate::tool::number;
use crate::{Context, arguments};

arguments! {
    /// Replace exact text in a file, keeping its line endings and mode.
    ///
    /// Returns: A sentence that says how many occurrences were replaced
    ///
    /// Example: `file.edit(path='app.py', old_text='DEBUG = True', new_text='DEBUG = False')`
    pub struct Edit {
        path: String,
        /// Without line numbers. A newline matches any line ending
        #[schemars(length(min = 1))]
        old_text: String,
        new_text: String,
        /// Which one, counted from 1; 0 for all
        #[serde(default = "number::<1>")]
        occurrence: u64,
        /// Only say what would be done
        #[serde(default)]
        dry_run: bool,
        /// The file's own, which it keeps
        #[serde(default = "utf8")]
        encoding: String,
    }
}

/// Where `wanted` is in `content`, whichever line endings either has.
fn occurrences(content: &[u8], wanted: &str) -> Vec<Range<usize>> {
    // Where each dropped CR would be in the text without them.
    let (mut plain, mut dropped) = (Vec::with_capacity(content.len()), Vec::new());
    for (at, byte) in content.iter().enumerate() {
        if content[at..].starts_with(b"\r\n") { dropped.push(plain.len()) } else { plain.push(*byte) }
    }
    let original = |at: usize| at + dropped.partition_point(|place| *place < at);
    let wanted = wanted.replace("\r\n", "\n");
    memchr::memmem::find_iter(&plain, &wanted).map(|at| original(at)..original(at + wanted.len())).collect()
}

/// New lines end as the line that they go into does, or else as the one before it.
fn replaced(content: &[u8], places: &[Range<usize>], new_text: &str) -> Vec<u8> {
    let with_lf = new_text.replace("\r\n", "\n");
    let (with_crlf, line_ends) =
        (with_lf.replace('\n', "\r\n"), Vec::from_iter(memchr::memchr_iter(b'\n', content)));
    let (mut edited, mut copied) = (Vec::new(), 0);
    for place in places {
        let end = line_ends.get(line_ends.partition_point(|end| *end < place.start)).or(line_ends.last());
        let is_crlf = end.is_some_and(|end| content[..*end].ends_with(b"\r"));
        edited.extend(&content[copied..place.start]);
        edited.extend(if is_crlf { &with_crlf } else { &with_lf }.as_bytes());
        copied = place.end;
    }
    edited.extend(&content[copied..]);
    edited
}

impl Edit {
    /// The file as bytes in which UTF-8 can be looked for, and the codec to write it back with if it was converted.
    fn decoded(&self, place: &Place, bytes: Vec<u8>) -> Result<(Vec<u8>, Option<Codec>)> {
        let damaged = |encoding: &str| {
            Error::invalid(format!("{} is not {encoding} text, and this edit would damage it", place.shown))
                .hint("Unless it is a binary file, pass its encoding, such as encoding='latin1'.")
        };
        let named = Codec::named(&self.encoding)?;
        if named.encoding == UTF_8 {
            // ASCII means the same in the legacy encodings, so that much can be edited in them.
            let is_ascii_edit = self.old_text.is_ascii() && self.new_text.is_ascii();
            if bytes.contains(&0) || !is_ascii_edit && str::from_utf8(&bytes).is_err() {
                return Err(damaged("UTF-8"));
            }
            return Ok((bytes, None));
        }
        let codec = named.for_file(&bytes);
        codec.encode(&self.new_text)?;
        let text = codec.exact_text(&bytes).ok_or_else(|| damaged(codec.encoding.name()))?;
        Ok((text.into_bytes(), Some(codec)))
    }

    pub async fn call(self, context: &Context<'_>) -> Result<String> {
        context
            .change_files(move |files| {
                let place = files.guard.find(&self.path)?;
                let (content, codec) = self.decoded(&place, files.bytes(&place)?)?;
                let found =
                    if self.old_text.is_empty() { Vec::new() } else { occurrences(&content, &self.old_text) };
                let chosen = match self.occurrence as usize {
                    _ if found.is_empty() => {
                        return Err(Error::not_found(format!("old_text is not in {}", place.shown)).hint(
                            "Copy it from file.read, with its indentation and without the line numbers.",
                        ));
                    }
                    0 => &found[..],
                    nth => found.get(nth - 1..nth).ok_or_else(|| {
                        Error::invalid(format!("old_text is in {} only {} times", place.shown, found.len()))
                    })?,
                };
                files.check_size(
                    chosen.len().saturating_mul(self.new_text.len().saturating_sub(self.old_text.len()))
                        + content.len(),
                )?;
                let mut edited = replaced(&content, chosen, &self.new_text);
                if let Some(codec) = codec {
                    let text = String::from_utf8(edited).map_err(Error::internal)?;
                    edited = codec.exact_bytes(&text).ok_or_else(|| {
                        Error::invalid(format!("The edited text cannot be written as {}", self.encoding))
                    })?;
                    files.check_size(edited.len())?;
                }
                permit(files, &place, self.dry_run)?;
                if !self.dry_run {
                    place.replace(&edited[..])?;
                }
                let what = format!("{} of {} occurrences in {}", chosen.len(), found.len(), place.shown);
                Ok(outcome(self.dry_run, "replace", "replaced", what))
            })
            .await
    }
}

#[test]
fn an_edit_is_the_same_under_either_line_ending() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let mut text = |least, most| {
            (0..random.usize(least..most))
                .map(|_| ["a", "é", "\n", " "][random.usize(..4)])
                .collect::<String>()
        };
        let (content, old, new) = (text(0, 20) + "\n" + &text(0, 3), text(1, 4), text(0, 4));
        for (ending, typed) in [("\n", "\n"), ("\r\n", "\n"), ("\r\n", "\r\n"), ("\n", "\r\n")] {
            let saved = content.replace('\n', ending);
            let places = occurrences(saved.as_bytes(), &old.replace('\n', typed));
            let edited = replaced(saved.as_bytes(), &places, &new.replace('\n', typed));
            assert_eq!(String::from_utf8(edited).unwrap(), content.replace(&old, &new).replace('\n', ending));
        }
    }
    let mixed = b"a\r\nb\nc";
    assert_eq!(replaced(mixed, &occurrences(mixed, "b"), "1\n2"), b"a\r\n1\n2\nc");
}
