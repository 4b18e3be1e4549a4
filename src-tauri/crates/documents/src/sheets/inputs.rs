//! Which cells a formula reads.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

use ironcalc_base::expressions::lexer::util::get_tokens;
use ironcalc_base::expressions::token::TokenType;
use ironcalc_base::language::get_language;

/// IronCalc rounds these unlike a spreadsheet program: `INT(4.35*100)` is 434, and `TEXT(0.125,"0.00")` is 0.12.
const ROUNDED_DIFFERENTLY: [&str; 6] = ["DOLLAR", "FIXED", "INT", "MOD", "QUOTIENT", "TEXT"];

/// Sheet, column and row, as IronCalc counts them.
pub type Address = (u32, i32, i32);

pub struct Area {
    sheet: u32,
    columns: RangeInclusive<i32>,
    rows: RangeInclusive<i32>,
}

pub enum Inputs {
    Areas(Vec<Area>),
    /// The formula finds its cells while it runs, or through a name.
    Anything,
    /// The formula uses a function, name, table or other file that IronCalc does not have, or gets wrong.
    Unsupported,
}

/// What a formula may refer to, in lower case.
pub struct Scope {
    pub sheets: HashMap<String, u32>,
    pub names: HashSet<String>,
}

impl Scope {
    pub fn inputs(&self, formula: &str, own_sheet: u32) -> Inputs {
        let tokens = get_tokens(formula);
        let mut areas = Vec::new();
        let mut reads_anything = false;
        for (index, marked) in tokens.iter().enumerate() {
            let is_call = tokens.get(index + 1).is_some_and(|next| next.token == TokenType::LeftParenthesis);
            let (sheet, columns, rows) = match &marked.token {
                TokenType::Reference { sheet, row, column, .. } => (sheet, *column..=*column, *row..=*row),
                TokenType::Range { sheet, left, right } => {
                    (sheet, between(left.column, right.column), between(left.row, right.row))
                }
                TokenType::Ident(name) if is_call && is_trusted_function(name) => {
                    reads_anything |= ["INDIRECT", "OFFSET"].contains(&name.to_uppercase().as_str());
                    continue;
                }
                TokenType::Ident(name) if !is_call && self.names.contains(&name.to_lowercase()) => {
                    reads_anything = true;
                    continue;
                }
                TokenType::Colon | TokenType::Spill => {
                    reads_anything = true;
                    continue;
                }
                TokenType::Ident(_)
                | TokenType::Illegal(_)
                | TokenType::LeftBracket
                | TokenType::StructuredReference { .. } => return Inputs::Unsupported,
                _ => continue,
            };
            let sheet =
                sheet.as_ref().map_or(Some(own_sheet), |name| self.sheets.get(&name.to_lowercase()).copied());
            let Some(sheet) = sheet else { return Inputs::Unsupported };
            areas.push(Area { sheet, columns, rows });
        }
        if reads_anything { Inputs::Anything } else { Inputs::Areas(areas) }
    }
}

impl Inputs {
    /// Whether the result cannot be trusted when `cells` cannot.
    pub fn rest_on(&self, cells: &BTreeSet<Address>) -> bool {
        match self {
            Self::Unsupported => true,
            Self::Anything => !cells.is_empty(),
            Self::Areas(areas) => !cells.is_empty() && areas.iter().any(|area| area.holds_one_of(cells)),
        }
    }
}

impl Area {
    fn holds_one_of(&self, cells: &BTreeSet<Address>) -> bool {
        let (top, bottom) = (*self.rows.start(), *self.rows.end());
        let is_in =
            |column| cells.range((self.sheet, column, top)..=(self.sheet, column, bottom)).next().is_some();
        self.columns.clone().any(is_in)
    }
}

fn between(one: i32, other: i32) -> RangeInclusive<i32> {
    one.min(other)..=one.max(other)
}

fn is_trusted_function(name: &str) -> bool {
    let name = name.trim_start_matches("_xlfn.").trim_start_matches("_xlws.");
    !ROUNDED_DIFFERENTLY.contains(&name.to_uppercase().as_str())
        && get_language("en").is_ok_and(|language| language.functions.lookup(name).is_some())
}
