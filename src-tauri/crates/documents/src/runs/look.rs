//! The formatting that changes what a run of text means.

use quick_xml::events::BytesStart;

use super::symbols::{self, Font};

/// What is None is inherited.
#[derive(Clone, Copy, Default)]
pub struct Look {
    /// Over 0 for a superscript, and under 0 for a subscript.
    pub shift: Option<i8>,
    pub is_hidden: Option<bool>,
    font: Option<Font>,
    /// PowerPoint has a second font, for the private characters alone.
    private_font: Option<Font>,
}

impl Look {
    /// What one element of a run's properties sets, in Word or in PowerPoint.
    pub fn set_by(name: &str, tag: &BytesStart<'_>) -> Self {
        let font = |key| attribute(tag, key).map(|name| Font::named(&name));
        let mut look = Self::default();
        match name {
            "vertAlign" => {
                look.shift = Some(match attribute(tag, "val").as_deref() {
                    Some("superscript") => 1,
                    Some("subscript") => -1,
                    _ => 0,
                });
            }
            "vanish" => {
                look.is_hidden =
                    Some(!matches!(attribute(tag, "val").as_deref(), Some("0" | "false" | "off")));
            }
            "rFonts" => look.font = font("asciiTheme").or_else(|| font("ascii")),
            "rPr" => look.shift = baseline(tag),
            "latin" => look.font = font("typeface"),
            "sym" => look.private_font = font("typeface"),
            _ => {}
        }
        look
    }

    pub fn over(self, base: Self) -> Self {
        Self {
            shift: self.shift.or(base.shift),
            is_hidden: self.is_hidden.or(base.is_hidden),
            font: self.font.or(base.font),
            private_font: self.private_font.or(base.private_font),
        }
    }

    pub fn has_symbols(&self) -> bool {
        [self.font, self.private_font].iter().flatten().any(|font| *font != Font::Ordinary)
    }

    pub fn is_plain(&self) -> bool {
        self.shift.unwrap_or(0) == 0 && self.is_hidden != Some(true) && !self.has_symbols()
    }

    /// The characters that a reader sees.
    pub fn spell(&self, text: &str) -> String {
        let meaning = |character| {
            let private_font = self.private_font.filter(|_| symbols::PRIVATE.contains(&character));
            private_font.or(self.font).unwrap_or(Font::Ordinary).meaning(character)
        };
        text.chars().map(meaning).collect()
    }
}

fn baseline(tag: &BytesStart<'_>) -> Option<i8> {
    let height: f32 = attribute(tag, "baseline")?.trim_end_matches('%').parse().ok()?;
    Some(i8::from(height > 0.0) - i8::from(height < 0.0))
}

/// The value of an attribute, whatever its prefix.
pub fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|each| each.key.local_name().as_ref() == name.as_bytes())?;
    Some(String::from_utf8_lossy(&found.value).into_owned())
}
