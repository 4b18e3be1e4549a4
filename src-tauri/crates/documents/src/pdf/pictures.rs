//! Takes the pictures out of a PDF. The reader of its text only names them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use lopdf::{Dictionary, Document, LoadOptions, Object, ObjectId, Stream};

use super::png::{self, Colours, Layout};
use crate::converted::{Pictures, unsaved_picture};

const MAX_STREAM_BYTES: usize = 128 << 20;

pub fn load(file: &[u8]) -> Option<Document> {
    let options = LoadOptions { max_decompressed_size: Some(MAX_STREAM_BYTES), ..LoadOptions::default() };
    Document::load_mem_with_options(file, options).ok()
}

pub struct Album<'a, 'b> {
    /// None unless pictures are to be saved.
    document: Option<Document>,
    page_ids: BTreeMap<u32, ObjectId>,
    pictures: &'a mut Pictures<'b>,
    /// A logo on every page is encoded once.
    links: HashMap<ObjectId, Option<String>>,
    pub unsaved_count: usize,
}

impl<'a, 'b> Album<'a, 'b> {
    pub fn new(document: Option<Document>, pictures: &'a mut Pictures<'b>) -> Self {
        let document = document.filter(|_| pictures.are_saved());
        let page_ids = document.as_ref().map(Document::get_pages).unwrap_or_default();
        Self { document, page_ids, pictures, links: HashMap::new(), unsaved_count: 0 }
    }

    /// The Markdown for the picture that a page draws under this name.
    pub fn link(&mut self, page: u32, name: &str) -> String {
        let link = self.save(page, name);
        self.unsaved_count += usize::from(link.is_none());
        link.unwrap_or_else(|| unsaved_picture(""))
    }

    fn save(&mut self, page: u32, name: &str) -> Option<String> {
        let document = self.document.as_ref()?;
        let id = find(document, *self.page_ids.get(&page)?, name)?;
        if let Some(link) = self.links.get(&id) {
            return link.clone();
        }
        let file = encode(document, document.get_object(id).ok()?.as_stream().ok()?);
        let link = file.map(|(extension, bytes)| self.pictures.add("", extension, &bytes));
        self.links.insert(id, link.clone());
        link
    }
}

/// Looks in the page and in the forms inside it. None if two of them use the name for different pictures.
fn find(document: &Document, page: ObjectId, name: &str) -> Option<ObjectId> {
    let (own, inherited) = document.get_page_resources(page).ok()?;
    let mut resources: Vec<&Dictionary> = own.into_iter().collect();
    resources.extend(inherited.into_iter().filter_map(|id| document.get_dictionary(id).ok()));
    let mut forms_seen = BTreeSet::new();
    let mut found = BTreeSet::new();
    while let Some(next) = resources.pop() {
        let Ok(objects) = next.get_deref(b"XObject", document).and_then(Object::as_dict) else { continue };
        for (key, object) in objects.iter() {
            let Ok((Some(id), Object::Stream(stream))) = document.dereference(object) else { continue };
            let is_form =
                stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Form");
            if is_form && forms_seen.insert(id) {
                resources
                    .extend(stream.dict.get_deref(b"Resources", document).and_then(Object::as_dict).ok());
            } else if !is_form && key.as_slice() == name.as_bytes() {
                found.insert(id);
            }
        }
    }
    found.pop_first().filter(|_| found.is_empty())
}

/// The extension and content of a file. None for an encoding that would need a decoder, such as a fax's.
fn encode(document: &Document, stream: &Stream) -> Option<(&'static str, Vec<u8>)> {
    match stream.filters().unwrap_or_default().as_slice() {
        [only] if *only == b"DCTDecode" => return Some(("jpg", stream.content.clone())),
        [only] if *only == b"JPXDecode" => return Some(("jp2", stream.content.clone())),
        _ => {}
    }
    let value = |key: &[u8]| stream.dict.get_deref(key, document).ok();
    let number = |key: &[u8]| value(key)?.as_i64().ok();
    let layout = Layout {
        width: number(b"Width")?.try_into().ok()?,
        height: number(b"Height")?.try_into().ok()?,
        bits: number(b"BitsPerComponent")?.try_into().ok()?,
        colours: colours(document, value(b"ColorSpace")?)?,
    };
    // lopdf undoes a predictor only where its parameters are given in place.
    if stream.dict.get(b"DecodeParms").is_ok_and(|parameters| parameters.as_dict().is_err()) {
        return None;
    }
    let mut pixels = stream.get_plain_content_with_limit(MAX_STREAM_BYTES).ok()?;
    let darkest = value(b"Decode").and_then(|ranges| ranges.as_array().ok()?.first()?.as_float().ok());
    if darkest.is_some_and(|darkest| darkest > 0.5) {
        for byte in &mut pixels {
            *byte = !*byte;
        }
    }
    Some(("png", png::encode(&layout, &pixels)?))
}

fn colours(document: &Document, space: &Object) -> Option<Colours> {
    let Ok([kind, base, _, table]) = space.as_array().map(Vec::as_slice) else {
        return plain_colours(document, space);
    };
    let base = plain_colours(document, document.dereference(base).ok()?.1)?;
    if kind.as_name().ok()? != b"Indexed" || !matches!(base, Colours::Rgb) {
        return None;
    }
    let mut palette = match document.dereference(table).ok()?.1 {
        Object::Stream(stream) => stream.get_plain_content_with_limit(MAX_STREAM_BYTES).ok()?,
        other => other.as_str().ok()?.to_vec(),
    };
    palette.truncate((palette.len() / 3).min(256) * 3);
    Some(Colours::Palette(palette))
}

fn plain_colours(document: &Document, space: &Object) -> Option<Colours> {
    let parts = space.as_array().map_or(std::slice::from_ref(space), Vec::as_slice);
    let channels = match parts.first()?.as_name().ok()? {
        b"DeviceGray" | b"CalGray" => 1,
        b"DeviceRGB" | b"CalRGB" => 3,
        b"ICCBased" => {
            let profile = document.dereference(parts.get(1)?).ok()?.1.as_stream().ok()?;
            profile.dict.get(b"N").ok()?.as_i64().ok()?
        }
        _ => return None,
    };
    match channels {
        1 => Some(Colours::Grey),
        3 => Some(Colours::Rgb),
        _ => None,
    }
}
