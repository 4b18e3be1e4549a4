//! The zip archive that holds an Office document.

use std::io::{self, BufRead, BufReader, Cursor, Read, Write};

use pegboard_api::{Error, Result};
use quick_xml::Reader;
use quick_xml::events::Event;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::refusal::{damaged, encrypted, too_large};

const MAX_UNPACKED_BYTES: u64 = 512 << 20;
const MAX_PARTS: usize = 100_000;

pub type Package<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub fn is_zip(file: &[u8]) -> bool {
    file.starts_with(b"PK\x03\x04")
}

pub fn open(file: &[u8]) -> Result<Package<'_>> {
    ZipArchive::new(Cursor::new(file)).map_err(damaged)
}

/// Refuses a zip bomb, and damage: the readers would pass over a damaged part without a word.
pub fn check(file: &[u8]) -> Result<()> {
    let mut package = open(file)?;
    check_size(&mut package)?;
    if text_of(&mut package, "META-INF/manifest.xml").contains("encryption-data") {
        return Err(encrypted());
    }
    for index in 0..package.len() {
        let part = package.by_index(index).map_err(damaged)?;
        let name = part.name().map_err(damaged)?.into_owned();
        let stated_size = part.size();
        // Reading to the end verifies the checksum.
        let mut content = BufReader::new(part.take(stated_size + 1));
        if holds_text(&name) {
            check_xml(&mut content).map_err(|cause| damaged(format!("{name}: {cause}")))?;
        }
        io::copy(&mut content, &mut io::sink()).map_err(|cause| damaged(format!("{name}: {cause}")))?;
        if content.get_ref().limit() == 0 {
            return Err(damaged(format!("{name} is larger than it says")));
        }
    }
    Ok(())
}

fn check_size(package: &mut Package<'_>) -> Result<()> {
    if package.len() > MAX_PARTS {
        return Err(too_large("it has over 100,000 parts"));
    }
    let mut unpacked = 0_u64;
    for index in 0..package.len() {
        let part = package.by_index_raw(index).map_err(damaged)?;
        if part.encrypted() {
            return Err(encrypted());
        }
        unpacked = unpacked.saturating_add(part.size());
    }
    if unpacked > MAX_UNPACKED_BYTES {
        return Err(too_large(format!("it unpacks to {} MB, over the limit of 512", unpacked >> 20)));
    }
    Ok(())
}

/// Sheets are not among these, since their reader reports broken XML itself.
pub fn holds_text(name: &str) -> bool {
    let is_of_office = name.starts_with("word/") || name.starts_with("ppt/");
    name == "content.xml" || is_of_office && name.ends_with(".xml")
}

fn check_xml(content: impl BufRead) -> Result<(), String> {
    let mut reader = Reader::from_reader(content);
    let mut buffer = Vec::new();
    let mut depth = 0_i64;
    loop {
        match reader.read_event_into(&mut buffer).map_err(|error| error.to_string())? {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => return Err("it ends too early".into()),
            _ => {}
        }
        buffer.clear();
    }
}

/// A copy in which each XML part has been through `edit`, which is also given its name.
pub fn edited(file: &[u8], mut edit: impl FnMut(&str, Vec<u8>) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let mut package = open(file)?;
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let uncompressed = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for index in 0..package.len() {
        let mut part = package.by_index(index).map_err(damaged)?;
        let name = part.name().map_err(damaged)?.into_owned();
        if !name.ends_with(".xml") {
            copy.raw_copy_file(part).map_err(damaged)?;
            continue;
        }
        let mut xml = Vec::new();
        part.read_to_end(&mut xml).map_err(damaged)?;
        copy.start_file(name.as_str(), uncompressed).map_err(damaged)?;
        copy.write_all(&edit(&name, xml)?).map_err(Error::internal)?;
    }
    Ok(copy.finish().map_err(Error::internal)?.into_inner())
}

/// Empty if there is no such part.
pub fn text_of(package: &mut Package<'_>, name: &str) -> String {
    let mut text = String::new();
    if let Ok(part) = package.by_name(name) {
        let stated_size = part.size();
        part.take(stated_size).read_to_string(&mut text).ok();
    }
    text
}
