//! A sheet's rows and cells, opened one row at a time.

use std::collections::{BTreeMap, HashMap};

use pegboard_api::Result;

use crate::address::{Area, Axis, Cell};
use crate::formula;
use crate::outline::Tab;
use crate::xml::{Element, Node, damaged, into_elements, parse_elements};

/// A row's `c` elements, by their column.
pub type Cells = BTreeMap<u32, Element>;

pub struct Sheet {
    pub name: String,
    pub part: String,
    /// All but the rows.
    pub root: Element,
    pub rows: BTreeMap<u32, Element>,
    /// As they were before the edit, in order.
    pub formulas: Vec<Formula>,
    pub is_changed: bool,
}

pub struct Formula {
    /// The cells that it fills. The first of them holds it.
    pub area: Area,
    pub text: String,
    pub is_array: bool,
    /// A what-if table, whose inputs are not in `text`.
    pub is_data_table: bool,
}

/// For each group of cells that share one formula: the cell that holds it, and its text.
type SharedFormulas = HashMap<String, (Cell, String)>;

impl Sheet {
    pub fn read(tab: &Tab, mut root: Element) -> Result<Self> {
        let data =
            root.child_mut("sheetData").ok_or_else(|| damaged(format!("'{}' has no cells", tab.name)))?;
        let mut rows = BTreeMap::new();
        let mut number = 0;
        for row in into_elements(std::mem::take(&mut data.children)) {
            number = row.number("r").unwrap_or(number + 1);
            let is_valid = row.name() == "row" && Axis::Rows.line(number.into()).is_some();
            if !is_valid || rows.insert(number, row).is_some() {
                return Err(damaged(format!("row {number} of '{}' is repeated or misplaced", tab.name)));
            }
        }
        let (name, part) = (tab.name.clone(), tab.part.clone());
        let mut sheet = Self { name, part, root, rows, formulas: Vec::new(), is_changed: false };
        sheet.find_formulas()?;
        Ok(sheet)
    }

    /// Gives each cell a formula of its own, so that changing one cannot break those that shared it.
    fn find_formulas(&mut self) -> Result<()> {
        let opening = self.root.prefix().map_or("<f".into(), |prefix| format!("<{prefix}:f"));
        let with_formulas = self.rows.iter().filter(|(_, row)| markup(row).contains(&opening));
        let mut shared = SharedFormulas::new();
        for row in Vec::from_iter(with_formulas.map(|(number, _)| *number)) {
            let mut cells = self.cells(row)?;
            for (column, element) in &mut cells {
                let Some(formula) = element.child_mut("f") else { continue };
                let cell = Cell { row, column: *column };
                unshare(formula, cell, &mut shared)?;
                self.formulas.push(Formula {
                    area: formula.get("ref").map_or(Ok(Area::of(cell)), |area| Area::parse(&area))?,
                    text: formula.text(),
                    is_array: formula.string("t") == "array",
                    is_data_table: formula.string("t") == "dataTable",
                });
            }
            self.set_cells(row, cells);
        }
        // Only an edit is a reason to save the sheet.
        self.is_changed = false;
        Ok(())
    }

    pub fn cells(&self, row: u32) -> Result<Cells> {
        let mut cells = Cells::new();
        let mut column = 0;
        for cell in parse_elements(self.rows.get(&row).map_or("", markup))? {
            column = match cell.get("r") {
                Some(address) => Cell::parse(&address)?.column,
                None => column + 1,
            };
            if cell.name() != "c" || cells.insert(column, cell).is_some() {
                return Err(damaged(format!("row {row} of '{}' has a repeated or unknown cell", self.name)));
            }
        }
        Ok(cells)
    }

    pub fn set_cells(&mut self, row: u32, cells: Cells) {
        let cells = cells.into_iter().map(|(column, cell)| cell.with("r", Cell { row, column }).to_string());
        let element = self.rows.entry(row).or_insert_with(|| self.root.make("row"));
        element.children = vec![Node::Markup(cells.collect())];
        // This optional hint names the row's columns, which may be others now.
        element.unset("spans");
        self.is_changed = true;
    }

    /// An empty cell, formatted as its row or column is.
    pub fn new_cell(&self, cell: Cell) -> Element {
        let of_row =
            self.rows.get(&cell.row).filter(|row| row.is_on("customFormat")).and_then(|row| row.get("s"));
        let covers =
            |run: &&Element| run.number("min") <= Some(cell.column) && Some(cell.column) <= run.number("max");
        let of_column = self.root.items("cols").find(covers).and_then(|run| run.get("style"));
        let element = self.root.make("c").with("r", cell);
        match of_row.or(of_column) {
            Some(style) => element.with("s", style),
            None => element,
        }
    }

    pub fn merges(&self) -> Result<Vec<Area>> {
        self.root.items("mergeCells").map(|merge| Area::parse(&merge.string("ref"))).collect()
    }

    /// Some readers stop at the size that a sheet states.
    pub fn grow_to(&mut self, area: Area) {
        if let Some(dimension) = self.root.child_mut("dimension") {
            let stated = Area::parse(&dimension.string("ref")).unwrap_or(area);
            dimension.set("ref", stated.joined(area));
        }
    }

    pub fn into_xml(mut self) -> Element {
        if let Some(data) = self.root.child_mut("sheetData") {
            for (number, row) in self.rows {
                data.push(row.with("r", number));
            }
        }
        self.root
    }
}

/// Keeps the cell's format, and its formula if it has one.
pub fn clear_value(cell: &mut Element) {
    cell.remove(|child| matches!(child.name(), "v" | "is"));
    cell.unset("t");
    cell.unset("vm");
}

fn markup(row: &Element) -> &str {
    match row.children.first() {
        Some(Node::Markup(cells)) => cells,
        _ => "",
    }
}

fn unshare(element: &mut Element, cell: Cell, shared: &mut SharedFormulas) -> Result<()> {
    if element.string("t") != "shared" {
        return Ok(());
    }
    let group = element.string("si");
    if element.text().is_empty() {
        let (holder, text) =
            shared.get(&group).ok_or_else(|| damaged(format!("{cell} has lost its formula")))?;
        element.set_text(&formula::copied(text, holder.distance_to(cell))?);
    } else if element.get("ref").is_some() {
        shared.insert(group, (cell, element.text()));
    }
    for attribute in ["t", "si", "ref"] {
        element.unset(attribute);
    }
    Ok(())
}
