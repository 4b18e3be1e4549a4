//! Writes values and formulas.

use pegboard_api::{Error, Result};
use serde_json::{Number, Value};

use super::book::Book;
use super::cells::{self, clear, push_text};
use super::styles::Styles;
use crate::address::{Area, Cell};
use crate::dates::{self, Epoch};
use crate::formula::entry;
use crate::read::MAX_EXACT_INTEGER;
use crate::request::Meanings;
use crate::xml::{Element, encode_text};

const MAX_TEXT_LETTERS: usize = 32_767;

struct Writer {
    meanings: Meanings,
    /// Only if texts may be dates.
    styles: Option<Styles>,
    epoch: Epoch,
    /// How many texts were kept as text, though they look like these.
    like_formulas: usize,
    like_dates: usize,
    like_fractions: usize,
}

pub fn values(
    book: &mut Book,
    sheet: usize,
    start: Cell,
    rows: &[Vec<Value>],
    meanings: Meanings,
) -> Result<String> {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    if width == 0 {
        return Err(Error::invalid("No data provided").hint("Pass a list of rows, such as [['a', 1]]."));
    }
    let area = Area::between(start, start.moved(rows.len() as i64 - 1, width as i64 - 1)?);
    // `None` leaves a cell as it is, as a short row does.
    let value_at = |cell: Cell| {
        let row = &rows[(cell.row - start.row) as usize];
        row.get((cell.column - start.column) as usize).filter(|value| !value.is_null())
    };
    let mut headers = Vec::new();
    for (cell, table, header) in cells::headers_in(book, sheet, area) {
        if value_at(cell).is_some_and(|value| value != header) {
            return Err(cells::renames_column(cell, table));
        }
        headers.push(cell);
    }
    let has_dates = meanings.dates || !meanings.known_dates.is_empty();
    let styles = if has_dates { Some(Styles::read(book)?) } else { None };
    let epoch = book.outline.epoch();
    let mut writer = Writer { meanings, styles, epoch, like_formulas: 0, like_dates: 0, like_fractions: 0 };
    cells::fill(book, sheet, area, |cell, element| {
        let Some(value) = value_at(cell).filter(|_| !headers.contains(&cell)) else { return Ok(()) };
        writer
            .write(element, value)
            .map_err(|error| Error { message: format!("{cell}: {}", error.message), ..error })
    })?;
    if let Some(styles) = writer.styles {
        styles.keep(book);
    }
    let mut sentence = format!("Wrote {} to {}", counted(rows.len(), "row"), book.sheets[sheet].name);
    if writer.like_formulas > 0 {
        let amount = counted(writer.like_formulas, "value");
        sentence += &format!(". Stored {amount} starting with = as text: pass formulas=True for formulas");
    }
    if writer.like_dates > 0 {
        let amount = counted(writer.like_dates, "ISO date");
        sentence += &format!(". Stored {amount} as text: pass dates=True for real dates");
    }
    if writer.like_fractions > 0 {
        let amount = counted(writer.like_fractions, "decimal number");
        sentence += &format!(". Stored {amount} as text, which sums pass over: pass floats for numbers");
    }
    Ok(sentence)
}

pub fn formula(book: &mut Book, sheet: usize, cell: Cell, typed: &str) -> Result<String> {
    let typed = typed.trim();
    let stored = entry::stored(typed)?;
    if let Some((_, table, _)) = cells::headers_in(book, sheet, Area::of(cell)).first() {
        return Err(cells::renames_column(cell, table));
    }
    cells::fill(book, sheet, Area::of(cell), |_, element| {
        clear(element);
        push_text(element, "f", &stored);
        Ok(())
    })?;
    Ok(format!("Applied formula to {cell}: ={}", typed.strip_prefix('=').unwrap_or(typed)))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Writer {
    fn write(&mut self, cell: &mut Element, value: &Value) -> Result<()> {
        clear(cell);
        match value {
            Value::Null => {}
            Value::String(text) if text.is_empty() => {}
            Value::String(text) => self.write_text(cell, text)?,
            Value::Number(number) => push_text(cell, "v", &exact(number)?),
            Value::Bool(truth) => {
                cell.set("t", "b");
                push_text(cell, "v", if *truth { "1" } else { "0" });
            }
            Value::Array(_) | Value::Object(_) => {
                return Err(Error::invalid("a cell cannot hold a list or a dict").hint("Turn it into text."));
            }
        }
        Ok(())
    }

    fn write_text(&mut self, cell: &mut Element, text: &str) -> Result<()> {
        if text.len() > 1 && text.starts_with('=') {
            if self.meanings.formulas {
                push_text(cell, "f", &entry::stored(text)?);
                return Ok(());
            }
            self.like_formulas += 1;
        }
        let is_known_date = self.meanings.known_dates.contains(text);
        let parsed = dates::parse(text);
        if is_known_date && parsed.is_none() {
            return Err(
                Error::invalid("a cell holds no time zone").hint("Use .replace(tzinfo=None), or pass text.")
            );
        }
        if let Some((moment, kind)) = parsed {
            if let Some(styles) = self.styles.as_mut().filter(|_| is_known_date || self.meanings.dates) {
                let too_early = || Error::invalid(format!("{text} is before the workbook's first date"));
                let days = self.epoch.days(moment, kind).ok_or_else(too_early)?;
                cell.set("s", styles.for_date(cell.number("s").unwrap_or(0), kind)?);
                push_text(cell, "v", &days.to_string());
                return Ok(());
            }
            self.like_dates += 1;
        }
        if is_like_fraction(text) {
            self.like_fractions += 1;
        }
        if text.encode_utf16().count() > MAX_TEXT_LETTERS {
            return Err(Error::limit(format!("a cell holds {MAX_TEXT_LETTERS} characters at most")));
        }
        let mut run = cell.make("t").with("xml:space", "preserve");
        run.set_text(&encode_text(text));
        let mut inline = cell.make("is");
        inline.push(run);
        cell.set("t", "inlineStr");
        cell.push(inline);
        Ok(())
    }
}

/// Such as "12.50", which is how `db.query` gives a `NUMERIC`. Digits alone are more often a code.
fn is_like_fraction(text: &str) -> bool {
    text.contains('.') && text.parse::<f64>().is_ok()
}

fn exact(number: &Number) -> Result<String> {
    if number.as_i128().is_some_and(|whole| whole.unsigned_abs() > MAX_EXACT_INTEGER.into()) {
        let message = format!("a cell would round {number}");
        return Err(Error::invalid(message).hint("Pass it as text to keep every digit, or as a float."));
    }
    Ok(number.to_string())
}
