//! Moves what applies one formula to many cells: conditional formats, validations and their like.
//!
//! Such a formula is written for the top left cell, and holds for each other cell as if it were copied there.

use pegboard_api::Result;

use super::{Mover, rewrite_formulas};
use crate::address::{Area, Axis};
use crate::edit::refusal;
use crate::formula::{BROKEN, copied, stored_area};
use crate::xml::Element;

/// A rule over a whole column is checked this far past the shift. At the sheet's edge its references would fall off.
const CHECKED_LINES: u32 = 1000;

/// Gives false if none of its cells is left.
pub fn move_rule(mover: &Mover, rule: &mut Element) -> Result<bool> {
    let listed = rule.child("sqref").map_or_else(|| rule.string("sqref"), Element::text);
    let areas = listed.split_whitespace().map(stored_area).collect::<Result<Vec<_>>>()?;
    if mover.is_on_target {
        let moved = Vec::from_iter(areas.iter().filter_map(|area| mover.shift.area(*area)));
        if moved.is_empty() {
            return Ok(false);
        }
        let listed = Vec::from_iter(moved.iter().map(Area::to_string)).join(" ");
        match rule.child_mut("sqref") {
            Some(child) => child.set_text(&listed),
            None => rule.set("sqref", listed),
        }
    }
    let what = if rule.name() == "dataValidation" { "validation" } else { "conditional format" };
    rewrite_all(rule, &|text| move_formula(mover, &areas, text, what))?;
    Ok(true)
}

fn rewrite_all(element: &mut Element, rewrite: &impl Fn(&str) -> Result<String>) -> Result<()> {
    rewrite_formulas(element, rewrite)?;
    element.elements_mut().try_for_each(|child| rewrite_all(child, rewrite))
}

/// `areas` are the formula's cells before the shift.
pub fn move_formula(mover: &Mover, areas: &[Area], text: &str, what: &str) -> Result<String> {
    let shift = mover.shift;
    let surviving = |area: &Area| match mover.is_on_target {
        true => Some(area.with_span(shift.axis, shift.survivors(area.span(shift.axis))?)),
        false => Some(*area),
    };
    let all = areas.iter().copied().reduce(Area::joined);
    let Some((all, kept)) = all.zip(areas.iter().filter_map(surviving).reduce(Area::joined)) else {
        return mover.formula(text);
    };
    let for_first = copied(text, all.first.distance_to(kept.first))?;
    let moved = mover.formula(&for_first)?;

    // One formula must still fit all of the cells, so it is worked out for the last of them too.
    let (first, last) = kept.span(shift.axis);
    let last = last.min(first.max(shift.end()) + CHECKED_LINES);
    let new_line = |line: u32| if mover.is_on_target { shift.line(line) } else { Some(line) };
    let along =
        |lines: u32| if shift.axis == Axis::Rows { (i64::from(lines), 0) } else { (0, i64::from(lines)) };
    let mut fits = !shift.inserts || text.contains(BROKEN) || !moved.contains(BROKEN);
    if let Some((new_first, new_last)) = new_line(first).zip(new_line(last)) {
        let for_last = mover.formula(&copied(&for_first, along(last - first))?)?;
        fits &= for_last == copied(&moved, along(new_last - new_first))?;
    }
    match fits {
        true => Ok(moved),
        false => Err(refusal(format!("The {what} ={text} in {all} would no longer fit all of its cells"))),
    }
}
