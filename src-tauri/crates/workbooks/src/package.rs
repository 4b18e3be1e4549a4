//! The zip file that a workbook is: its parts, and the links between them.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use pegboard_api::{Error, Result};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::xml::{Element, damaged};

const MAX_UNPACKED_BYTES: u128 = 1 << 30;
/// Real sheets shrink to a tenth or so. Small files are harmless at any ratio.
const MAX_RATIO: u128 = 200;
const HARMLESS_BYTES: u128 = 32 << 20;
const MAX_PARTS: usize = 20_000;
const CONTENT_TYPES: &str = "[Content_Types].xml";
const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const NO_LINKS: &str =
    r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>"#;
pub const MAIN_NAMESPACE: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
pub const LINK_NAMESPACE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// None stands for a part that was removed.
    changed: BTreeMap<String, Option<String>>,
}

pub struct Link {
    pub id: String,
    /// The last word of its type, such as `worksheet`.
    pub kind: String,
    pub part: String,
}

impl<'a> Package<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self> {
        let mut archive = ZipArchive::new(Cursor::new(file)).map_err(damaged)?;
        if archive.len() > MAX_PARTS {
            return Err(Error::limit(format!("It has over {MAX_PARTS} parts")));
        }
        // The zip library refuses to unpack a part beyond its stated size.
        let mut unpacked = 0;
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(damaged)?;
            if part.encrypted() {
                return Err(encrypted());
            }
            unpacked += u128::from(part.size());
        }
        let limit = (file.len() as u128 * MAX_RATIO).clamp(HARMLESS_BYTES, MAX_UNPACKED_BYTES);
        if unpacked > limit {
            let message = format!("It unpacks to {unpacked} bytes, over the limit of {limit} for its size");
            return Err(
                Error::limit(message).hint("It may be a zip bomb. If it is a real workbook, split it.")
            );
        }
        Ok(Self { archive, changed: BTreeMap::new() })
    }

    pub fn has(&self, part: &str) -> bool {
        self.changed.get(part).map_or_else(|| self.stored_name(part).is_some(), Option::is_some)
    }

    /// The names of parts ignore case, and some programs write them with backslashes.
    fn stored_name(&self, part: &str) -> Option<String> {
        if self.archive.index_for_name(part).is_some() {
            return Some(part.into());
        }
        self.archive
            .file_names()
            .flatten()
            .find(|name| name.replace('\\', "/").eq_ignore_ascii_case(part))
            .map(String::from)
    }

    pub fn xml(&mut self, part: &str) -> Result<Element> {
        let name = self.stored_name(part).unwrap_or_else(|| part.into());
        if let Some(Some(text)) = self.changed.get(&name) {
            return Element::parse(text);
        }
        let mut entry = self.archive.by_name(&name).map_err(|error| damaged(format!("{part}: {error}")))?;
        let mut text = String::new();
        entry.read_to_string(&mut text).map_err(|error| damaged(format!("{part}: {error}")))?;
        // Excel leaves this tag unclosed in the text of a button.
        if part.ends_with(".vml") {
            text = text.replace("<br>", "<br/>");
        }
        Element::parse(&text)
    }

    pub fn put(&mut self, part: &str, root: &Element) {
        let declaration = if part.ends_with(".vml") { "" } else { DECLARATION };
        let name = self.stored_name(part).unwrap_or_else(|| part.into());
        self.changed.insert(name, Some(format!("{declaration}{root}")));
    }

    /// The parts that `owner` links to. The package itself is the owner "".
    pub fn links(&mut self, owner: &str) -> Result<Vec<Link>> {
        let list = self.link_list(owner)?;
        let inner = list.elements().filter(|link| link.string("TargetMode") != "External");
        let links = inner.map(|link| Link {
            id: link.string("Id"),
            kind: link.string("Type").rsplit('/').next().unwrap_or_default().into(),
            part: resolve(owner, &link.string("Target")),
        });
        Ok(links.collect())
    }

    pub fn linked(&mut self, owner: &str, kind: &str) -> Result<Option<Link>> {
        Ok(self.links(owner)?.into_iter().find(|link| link.kind == kind))
    }

    fn link_list(&mut self, owner: &str) -> Result<Element> {
        let part = links_part(owner);
        if self.has(&part) { self.xml(&part) } else { Element::parse(NO_LINKS) }
    }

    /// Stores `root` as `<stem><number>.xml`, and gives the id of the link from `owner` to it.
    pub fn add(&mut self, owner: &str, kind: &str, stem: &str, root: &Element) -> Result<String> {
        let part = first_free(|number| format!("{stem}{number}.xml"), |part| self.has(part));
        self.put(&part, root);

        let mut types = self.xml(CONTENT_TYPES)?;
        let content_type = format!("application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml");
        types.push(
            types.make("Override").with("PartName", format!("/{part}")).with("ContentType", content_type),
        );
        self.put(CONTENT_TYPES, &types);

        let mut list = self.link_list(owner)?;
        let is_taken = |id: &str| list.elements().any(|link| link.string("Id") == id);
        let id = first_free(|number| format!("rId{number}"), is_taken);
        let link = list.make("Relationship").with("Id", &id).with("Type", format!("{LINK_NAMESPACE}/{kind}"));
        list.push(link.with("Target", format!("/{part}")));
        self.put(&links_part(owner), &list);
        Ok(id)
    }

    pub fn remove(&mut self, owner: &str, link: &Link) -> Result<()> {
        let mut types = self.xml(CONTENT_TYPES)?;
        types.remove(|entry| entry.string("PartName").eq_ignore_ascii_case(&format!("/{}", link.part)));
        self.put(CONTENT_TYPES, &types);

        let mut list = self.link_list(owner)?;
        list.remove(|entry| entry.string("Id") == link.id);
        self.put(&links_part(owner), &list);

        if let Some(name) = self.stored_name(&link.part) {
            self.changed.insert(name, None);
        }
        Ok(())
    }

    /// A part that did not change is copied without being unpacked.
    pub fn save(mut self) -> Result<Vec<u8>> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        let mut unwritten = std::mem::take(&mut self.changed);
        let mut untouched = Vec::new();
        for index in 0..self.archive.len() {
            let entry = self.archive.by_index_raw(index).map_err(damaged)?;
            let name = entry.name().map_err(damaged)?.into_owned();
            match unwritten.remove(&name) {
                Some(text) => write_part(&mut writer, &name, text)?,
                None => {
                    untouched.push((name, entry.crc32()));
                    writer.raw_copy_file(entry).map_err(damaged)?;
                }
            }
        }
        for (name, text) in unwritten {
            write_part(&mut writer, &name, text)?;
        }
        let saved = writer.finish().map_err(Error::internal)?.into_inner();
        check_kept(&saved, &untouched)?;
        Ok(saved)
    }
}

/// A workbook that has yet to get its first sheet.
pub fn bare_workbook() -> Result<Vec<u8>> {
    let parts = [
        (CONTENT_TYPES, include_str!("bare/content_types.xml")),
        ("_rels/.rels", include_str!("bare/package_links.xml")),
        ("xl/_rels/workbook.xml.rels", include_str!("bare/workbook_links.xml")),
        ("xl/workbook.xml", include_str!("bare/workbook.xml")),
        ("xl/styles.xml", include_str!("bare/styles.xml")),
    ];
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        write_part(&mut writer, name, Some(format!("{DECLARATION}{xml}")))?;
    }
    Ok(writer.finish().map_err(Error::internal)?.into_inner())
}

pub fn encrypted() -> Error {
    Error::invalid("It is encrypted").hint("Open it with its password, and save a copy without one.")
}

/// The first of `name(1)`, `name(2)` and so on that is not taken.
pub fn first_free(name: impl Fn(u32) -> String, is_taken: impl Fn(&str) -> bool) -> String {
    (1..u32::MAX).map(name).find(|name| !is_taken(name)).unwrap_or_default()
}

fn write_part(writer: &mut ZipWriter<Cursor<Vec<u8>>>, name: &str, text: Option<String>) -> Result<()> {
    let Some(text) = text else { return Ok(()) };
    writer.start_file(name, SimpleFileOptions::default()).map_err(Error::internal)?;
    writer.write_all(text.as_bytes()).map_err(Error::internal)
}

/// Compares the saved file with the checksums of the original's parts.
fn check_kept(saved: &[u8], untouched: &[(String, u32)]) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(saved)).map_err(Error::internal)?;
    for (name, checksum) in untouched {
        if !archive.by_name(name).is_ok_and(|part| part.crc32() == *checksum) {
            return Err(Error::invalid(format!("Saving it would lose its part {name}")));
        }
    }
    Ok(())
}

fn links_part(owner: &str) -> String {
    match owner.rsplit_once('/') {
        Some((folder, name)) => format!("{folder}/_rels/{name}.rels"),
        None => format!("_rels/{owner}.rels"),
    }
}

fn resolve(owner: &str, target: &str) -> String {
    let mut steps = if target.starts_with('/') { Vec::new() } else { Vec::from_iter(owner.split('/')) };
    steps.pop();
    for step in target.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}
