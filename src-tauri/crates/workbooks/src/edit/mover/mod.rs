//! Goes through the XML of a part, and moves every reference and position in it by a shift.

mod layout;
mod rules;

use pegboard_api::Result;

use super::refusal;
use super::shift::Shift;
use crate::address::Axis;
use crate::formula::{self, Reference, Scope};
use crate::outline::{Table, same_name};
use crate::xml::{Element, Node};

const FORMULA_ELEMENTS: &[&str] = &[
    "f",
    "formula",
    "formula1",
    "formula2",
    "totalsRowFormula",
    "FmlaLink",
    "FmlaRange",
    "FmlaTxbx",
    "FmlaPict",
];
const FORMULA_ATTRIBUTES: &[&str] = &[
    "location",
    "textlink",
    "fmlaLink",
    "fmlaRange",
    "fmlaGroup",
    "fmlaTxbx",
    "linkedCell",
    "listFillRange",
];
/// Their `ref` is an area of their own sheet.
const PLACED_ELEMENTS: &[&str] = &[
    "autoFilter",
    "comment",
    "dimension",
    "f",
    "hyperlink",
    "location",
    "mergeCell",
    "sortCondition",
    "sortState",
    "table",
    "threadedComment",
];
/// Excel calls a file damaged if one of these is empty.
const LISTS: &[&str] = &[
    "colBreaks",
    "cols",
    "conditionalFormattings",
    "dataValidations",
    "ext",
    "extLst",
    "hyperlinks",
    "ignoredErrors",
    "mergeCells",
    "protectedRanges",
    "rowBreaks",
    "sparklineGroups",
    "sparklines",
];

pub struct Mover<'a> {
    pub shift: Shift,
    /// The sheet whose rows or columns change.
    pub target: &'a str,
    /// The names of all sheets.
    pub order: &'a [String],
    /// Whether the part belongs to that sheet.
    pub is_on_target: bool,
}

impl Mover<'_> {
    /// Gives false if the element has to go, since its cells did.
    pub fn visit(&self, element: &mut Element) -> Result<bool> {
        match element.name() {
            "conditionalFormatting" | "dataValidation" | "sparkline" | "ignoredError" | "protectedRange" => {
                return rules::move_rule(self, element);
            }
            "table" => self.move_column_formulas(element)?,
            "dataRef" if same_name(&element.string("sheet"), self.target) => {
                return Err(refusal("The ranges that a sheet consolidates cannot be moved"));
            }
            _ => {}
        }
        if self.is_on_target && !(self.move_area(element)? && layout::move_element(self.shift, element)?) {
            return Ok(false);
        }
        rewrite_formulas(element, &|text| self.formula(text))?;
        self.visit_children(element)
    }

    fn visit_children(&self, element: &mut Element) -> Result<bool> {
        let mut has_lost_child = false;
        for mut node in std::mem::take(&mut element.children) {
            if let Node::Element(child) = &mut node
                && !self.visit(child)?
            {
                has_lost_child = true;
                continue;
            }
            element.children.push(node);
        }
        if !has_lost_child {
            return Ok(true);
        }
        let left = element.elements().count();
        if element.get("count").is_some() {
            element.set("count", left);
        }
        Ok(match element.name() {
            "sparklineGroup" => element.child("sparklines").is_some(),
            name => left > 0 || !LISTS.contains(&name),
        })
    }

    fn move_area(&self, element: &mut Element) -> Result<bool> {
        if !PLACED_ELEMENTS.contains(&element.name()) || element.get("ref").is_none() {
            return Ok(true);
        }
        let old = formula::stored_area(&element.string("ref"))?;
        if element.name() == "location" && self.shift.cuts(old) {
            return Err(refusal(format!("That would cut the pivot table in {old}")));
        }
        let Some(new) = self.shift.area(old) else { return Ok(false) };
        if element.name() == "autoFilter" && self.shift.axis == Axis::Columns {
            layout::move_filter_columns(self.shift, element, old, new);
        }
        if new != old {
            element.set("ref", new);
        }
        Ok(element.name() != "mergeCell" || new.first != new.last)
    }

    /// A table gives these to its new rows. They are written as for its first row.
    fn move_column_formulas(&self, table: &mut Element) -> Result<()> {
        let Some(columns) = table.child("tableColumns") else { return Ok(()) };
        if !columns.elements().any(|column| column.child("calculatedColumnFormula").is_some()) {
            return Ok(());
        }
        let stated = Table::read(table, "")?;
        let Some(body) = stated.body() else { return Ok(()) };
        // Rows inserted right below the header become the table's first.
        let Shift { axis, at, count, inserts } = self.shift;
        let starts_anew =
            self.is_on_target && inserts && axis == Axis::Rows && stated.has_header && at == body.first.row;
        let rows_up = if starts_anew { i64::from(count) } else { 0 };
        let columns = table.child_mut("tableColumns").into_iter().flat_map(Element::elements_mut);
        for element in columns.filter_map(|column| column.child_mut("calculatedColumnFormula")) {
            let moved = rules::move_formula(self, &[body], &element.text(), "table formula")?;
            element.set_text(&formula::copied(&moved, (-rows_up, 0))?);
        }
        Ok(())
    }

    pub fn formula(&self, text: &str) -> Result<String> {
        formula::rewrite(text, |scope, reference| self.reference(scope, reference))
    }

    /// A name's reference without `$` is counted from whichever cell uses the name, so no one change is right for it.
    pub fn name(&self, name: &str, text: &str) -> Result<String> {
        formula::rewrite(text, |scope, reference| {
            let moved = self.reference(scope, reference)?;
            if moved != Some(reference) && reference.is_relative(self.shift.axis) {
                return Err(refusal(format!(
                    "The name {name} has a reference without $, which cannot be moved"
                )));
            }
            Ok(moved)
        })
    }

    pub fn pivot_source(&self, source: &mut Element) -> Result<()> {
        let Some(old) = source.get("ref").map(|area| formula::stored_area(&area)).transpose()? else {
            return Ok(());
        };
        let loses_fields = match self.shift.axis {
            Axis::Rows => self.shift.line(old.first.row).is_none(),
            Axis::Columns => self.shift.cuts(old),
        };
        let new = self.shift.area(old).filter(|_| !loses_fields);
        let refused = || refusal(format!("That would change the fields of the pivot table that reads {old}"));
        source.set("ref", new.ok_or_else(refused)?);
        Ok(())
    }

    fn reference(&self, scope: &Scope, reference: Reference) -> Result<Option<Reference>> {
        let moved = reference.respanned(self.shift.axis, |span| self.shift.span(span));
        match scope {
            Scope::Own if self.is_on_target => Ok(moved),
            Scope::Sheet(name) if same_name(name, self.target) => Ok(moved),
            Scope::Sheets(first, last) if moved != Some(reference) && self.is_between(first, last) => Err(
                refusal(format!("{first}:{last}!{reference} covers several sheets, and cannot follow one")),
            ),
            _ => Ok(Some(reference)),
        }
    }

    fn is_between(&self, first: &str, last: &str) -> bool {
        let place = |name: &str| self.order.iter().position(|other| same_name(other, name));
        (place(first).min(place(last))..=place(first).max(place(last))).contains(&place(self.target))
    }
}

/// Those of the element itself, not of its children.
fn rewrite_formulas(element: &mut Element, rewrite: &impl Fn(&str) -> Result<String>) -> Result<()> {
    if FORMULA_ELEMENTS.contains(&element.name()) && element.elements().next().is_none() {
        let old = element.text();
        let new = rewrite(&old)?;
        if new != old {
            element.set_text(&new);
        }
    }
    // A link with an id leads out of the workbook.
    if element.name() == "hyperlink" && element.get("id").is_some() {
        return Ok(());
    }
    let threshold = (element.name() == "cfvo").then_some(&"val");
    for attribute in FORMULA_ATTRIBUTES.iter().chain(threshold) {
        let old = element.string(attribute);
        let new = rewrite(&old)?;
        if new != old {
            element.set(attribute, new);
        }
    }
    Ok(())
}
