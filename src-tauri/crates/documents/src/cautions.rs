//! Says what anydoc gets wrong in a doc, rtf or odt file, whose text cannot be put right beforehand.

use anydoc::Format;
use pegboard_api::Result;

use crate::package;

const DELETED: &str = "tracked deletions read as text";
const SHIFTED: &str = "superscripts and subscripts read as plain text (10² as 102)";
const HIDDEN: &str = "hidden text is not marked";
const SYMBOLS: &str = "symbols may be missing or wrong";

pub fn about(file: &[u8], format: Format) -> Result<Option<String>> {
    let (start, faults) = match format {
        // Only a second reader of this binary format could tell which of them apply.
        Format::Doc => ("In any doc file", vec![DELETED, SHIFTED, HIDDEN, SYMBOLS]),
        Format::Rtf => ("In this rtf file", of_rtf(file)),
        Format::Odt => ("In this odt file", of_odt(file)?),
        _ => return Ok(None),
    };
    Ok((!faults.is_empty())
        .then(|| format!("{start}, {}. Save it as docx to avoid that.", faults.join(", "))))
}

fn of_rtf(file: &[u8]) -> Vec<&'static str> {
    let text = String::from_utf8_lossy(file);
    let has_one_of =
        |words: &[&str]| text.split('\\').filter_map(word_turned_on).any(|word| words.contains(&word));
    those_found([
        (has_one_of(&["deleted"]), DELETED),
        (has_one_of(&["super", "sub", "up", "dn"]), SHIFTED),
        (has_one_of(&["v"]), HIDDEN),
        (text.contains("SYMBOL "), SYMBOLS),
    ])
}

/// The control word that `text` begins with, unless a 0 turns it off.
fn word_turned_on(text: &str) -> Option<&str> {
    let (word, rest) =
        text.split_at(text.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(text.len()));
    (!rest.starts_with('0')).then_some(word)
}

fn of_odt(file: &[u8]) -> Result<Vec<&'static str>> {
    let content = package::text_of(&mut package::open(file)?, "content.xml");
    let mut positions = content.split(":text-position=\"").skip(1);
    Ok(those_found([
        (positions.any(|position| !position.starts_with("0%")), SHIFTED),
        (content.contains("text:display=\"none\""), HIDDEN),
        (content.contains(":font-name=\"Symbol") || content.contains(":font-name=\"Wingdings"), SYMBOLS),
    ]))
}

fn those_found<const COUNT: usize>(faults: [(bool, &'static str); COUNT]) -> Vec<&'static str> {
    faults.into_iter().filter_map(|(is_found, fault)| is_found.then_some(fault)).collect()
}
