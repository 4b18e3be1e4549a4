//! Moves what is placed by the number of a row or column: widths, breaks, frozen panes, pictures and notes.

use pegboard_api::Result;

use crate::address::{Area, Axis, Cell};
use crate::edit::refusal;
use crate::edit::shift::Shift;
use crate::xml::Element;

/// For an element on the shifted sheet. Gives false if it has to go.
pub fn move_element(shift: Shift, element: &mut Element) -> Result<bool> {
    match (element.name(), shift.axis) {
        ("scenarios", _) => return Err(refusal("The sheet's scenarios cannot be moved")),
        ("customSheetViews", _) => return Err(refusal("The sheet's custom views cannot be moved")),
        ("cellWatches" | "smartTags" | "webPublishItems", _) => {
            return Err(refusal(format!("The sheet's {} cannot be moved", element.name())));
        }
        ("col", Axis::Columns) => return Ok(move_widths(shift, element)),
        ("rowBreaks", Axis::Rows) | ("colBreaks", Axis::Columns) => return Ok(move_breaks(shift, element)),
        ("shape", _) => return Ok(element.child_mut("ClientData").is_none_or(|data| move_note(shift, data))),
        ("pane", _) => move_frozen_edge(shift, element),
        ("twoCellAnchor" | "oneCellAnchor" | "anchor", _) => move_anchor(shift, element),
        _ => {}
    }
    Ok(true)
}

/// A filter counts its columns from its own first one.
pub fn move_filter_columns(shift: Shift, filter: &mut Element, old: Area, new: Area) {
    let moved = |column: &Element| shift.line(old.first.column.saturating_add(column.number("colId")?));
    filter.remove(|column| column.name() == "filterColumn" && moved(column).is_none());
    for column in filter.elements_mut() {
        if let Some(number) = moved(column) {
            column.set("colId", number - new.first.column);
        }
    }
}

fn move_widths(shift: Shift, run: &mut Element) -> bool {
    let Some(span) = run.number("min").zip(run.number("max")) else { return true };
    let Some((first, last)) = shift.span(span) else { return false };
    run.set("min", first);
    run.set("max", last);
    true
}

fn move_breaks(shift: Shift, list: &mut Element) -> bool {
    // A break has the number of the line before it, and belongs to the line after it.
    let moved = |page_break: &Element| Some(shift.line(page_break.number("id")?.saturating_add(1))? - 1);
    list.remove(|page_break| moved(page_break).is_none());
    for page_break in list.elements_mut() {
        page_break.set("id", moved(page_break).unwrap_or(0));
    }
    let manual = list.elements().filter(|page_break| page_break.is_on("man")).count();
    list.set("manualBreakCount", manual);
    list.set("count", list.elements().count());
    list.elements().next().is_some()
}

fn move_frozen_edge(shift: Shift, pane: &mut Element) {
    let attribute = if shift.axis == Axis::Rows { "ySplit" } else { "xSplit" };
    let frozen = pane.number(attribute).filter(|_| pane.string("state").starts_with("frozen"));
    let Some((_, edge)) = frozen.and_then(|lines| shift.span((1, lines))) else { return };
    if Some(edge) == frozen {
        return;
    }
    pane.set(attribute, edge);
    let after = |name: &str| pane.number(name).unwrap_or(0).saturating_add(1);
    pane.set("topLeftCell", Cell { row: after("ySplit"), column: after("xSplit") });
}

fn move_anchor(shift: Shift, anchor: &mut Element) {
    let name = if shift.axis == Axis::Rows { "row" } else { "col" };
    let line_of = |corner: &str| anchor.child(corner)?.child(name)?.text().trim().parse::<u32>().ok();
    let (Some(from), to) = (line_of("from"), line_of("to")) else { return };
    let new_from = moved_edge(shift, from);
    let new_to = match anchor.string("editAs").as_str() {
        "absolute" => return,
        "oneCell" => to.map(|to| new_from.saturating_add(to.saturating_sub(from))),
        _ => to.map(|to| moved_edge(shift, to)),
    };
    for (corner, line) in [("from", Some(new_from)), ("to", new_to)] {
        if let Some((element, line)) = anchor.child_mut(corner).and_then(|it| it.child_mut(name)).zip(line) {
            element.set_text(&line.to_string());
        }
    }
}

/// Drawings count from 0. An edge in a deleted line goes to where the deletion starts.
fn moved_edge(shift: Shift, edge: u32) -> u32 {
    let fallback = if shift.inserts { shift.axis.last() } else { shift.at };
    shift.line(edge.saturating_add(1)).unwrap_or(fallback) - 1
}

/// The box of a note or a control, in the older drawing format. Gives false if a note's cell is gone.
fn move_note(shift: Shift, data: &mut Element) -> bool {
    let (name, offset) = if shift.axis == Axis::Rows { ("Row", 2) } else { ("Column", 0) };
    if let Some(element) = data.child_mut(name)
        && let Ok(line) = element.text().trim().parse::<u32>()
    {
        let Some(moved) = shift.line(line.saturating_add(1)) else { return false };
        element.set_text(&(moved - 1).to_string());
    }
    // The anchor lists a column, an offset, a row and an offset, for each of two corners.
    if let Some(anchor) = data.child_mut("Anchor") {
        let mut numbers = Vec::from_iter(anchor.text().split(',').map(|number| number.trim().to_owned()));
        for number in numbers.iter_mut().skip(offset).step_by(4) {
            if let Ok(edge) = number.parse() {
                *number = moved_edge(shift, edge).to_string();
            }
        }
        anchor.set_text(&numbers.join(", "));
    }
    true
}
