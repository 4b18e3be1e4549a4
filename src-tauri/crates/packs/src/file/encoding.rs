//! Text to bytes and back, without losing a character in silence.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_874, WINDOWS_1252, WINDOWS_1254};
use pegboard_api::text::clip;
use pegboard_api::{Error, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// An encoding as a caller named it.
pub struct Codec {
    pub encoding: &'static Encoding,
    name: String,
}

impl Codec {
    /// Takes Python's spellings too, such as `latin-1` and `utf_8`.
    pub fn named(name: &str) -> Result<Self> {
        let name = name.trim().to_lowercase().replace('_', "-");
        let labels =
            [name.trim_end_matches("-sig").to_owned(), name.replace('-', ""), name.replace("-16-", "-16")];
        match labels.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes())) {
            Some(encoding) => Ok(Self { encoding, name }),
            None => Err(Error::invalid(format!("No encoding is named {}", clip(&name, 80)))
                .hint("Try utf-8, utf-16, latin1, shift_jis or gbk.")),
        }
    }

    /// The codec for a file that begins with these bytes: its byte order mark overrules the caller.
    pub fn for_file(self, start: &[u8]) -> Self {
        match Encoding::for_bom(start) {
            Some((encoding, _)) => Self { encoding, name: encoding.name().into() },
            None => self,
        }
    }

    /// The bytes of a new file. As in Python, `utf-16` and `utf-8-sig` begin with a byte order mark.
    pub fn encode_file(&self, text: &str) -> Result<Vec<u8>> {
        let has_mark = self.name == "utf-16" || self.encoding == UTF_8 && self.name.ends_with("-sig");
        if has_mark { self.encode(&format!("{BYTE_ORDER_MARK}{text}")) } else { self.encode(text) }
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u8>> {
        self.strict_bytes(text).ok_or_else(|| {
            let lacking = text.chars().find(|letter| self.strict_bytes(&letter.to_string()).is_none());
            let lacking = lacking.unwrap_or(char::REPLACEMENT_CHARACTER);
            Error::invalid(format!("{} has no character {lacking:?} (U+{:04X})", self.name, lacking as u32))
                .hint("Nothing was written. Leave it out, or use utf-8.")
        })
    }

    /// The web's encodings take `ascii` and some ISO names for a Windows code page, which has more characters.
    fn strict_bytes(&self, text: &str) -> Option<Vec<u8>> {
        if self.name.contains("ascii") && !text.is_ascii() {
            return None;
        }
        let bytes = self.exact_bytes(text)?;
        let is_code_page = [WINDOWS_1252, WINDOWS_1254, WINDOWS_874].contains(&self.encoding);
        let is_named_so = self.name.contains("125") || self.name.contains("874");
        let is_windows_only = |byte: &u8| (0x80..0xa0).contains(byte);
        if is_code_page && !is_named_so && bytes.iter().any(is_windows_only) { None } else { Some(bytes) }
    }

    /// None unless the bytes read back as the same text.
    pub fn exact_bytes(&self, text: &str) -> Option<Vec<u8>> {
        // `encoding_rs` reads UTF-16, but does not write it.
        if self.encoding == UTF_16LE {
            return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, _) = self.encoding.encode(text);
        let read_back = self.encoding.decode_without_bom_handling_and_without_replacement(&bytes)?;
        (read_back == text).then(|| bytes.to_vec())
    }

    /// The text of these bytes, with any byte order mark. None unless it is written back as the same bytes.
    pub fn exact_text(&self, bytes: &[u8]) -> Option<String> {
        let text = self.encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
        let is_exact = !text.contains('\0') && self.exact_bytes(&text)? == bytes;
        is_exact.then(|| text.into_owned())
    }
}
