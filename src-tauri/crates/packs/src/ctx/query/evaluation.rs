//! Walks an expression's tree, within a budget of work.

use std::cmp::Ordering;
use std::collections::HashMap;

use jmespath::ast::{Ast, Comparator};
use pegboard_api::{Error, Result};

use super::data::{Data, Members};
use super::functions;
use crate::stored_texts::is_json;

/// A step visits or makes one value, or `BYTES_PER_STEP` of text. So this bounds both time and memory.
const MAX_STEPS: usize = 10_000_000;
const BYTES_PER_STEP: usize = 16;
/// An object takes about this many times the memory of a plain value.
const STEPS_PER_OBJECT: usize = 4;

pub struct Evaluation<'a> {
    expression: &'a str,
    steps_left: usize,
    /// By their place in the expression.
    literals: HashMap<usize, Data>,
}

impl<'a> Evaluation<'a> {
    pub fn new(expression: &'a str) -> Self {
        Self { expression, steps_left: MAX_STEPS, literals: HashMap::new() }
    }

    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or_else(|| {
            Error::limit(format!("The query takes more than {MAX_STEPS} steps"))
                .hint("Simplify it, or bring the value into Python with ot.load(handle).")
        })?;
        Ok(())
    }

    pub fn spend_on_text(&mut self, bytes: usize) -> Result<()> {
        self.spend(1 + bytes / BYTES_PER_STEP)
    }

    pub fn evaluate(&mut self, tree: &Ast, data: &Data) -> Result<Data> {
        self.spend(1)?;
        match tree {
            Ast::Identity { .. } => Ok(data.clone()),
            Ast::Field { name, .. } => Ok(field(data, name)),
            Ast::Index { idx, .. } => Ok(item(data, *idx)),
            Ast::Slice { start, stop, step, .. } => self.slice(data, *start, *stop, *step),
            Ast::Literal { offset, value } => self.literal(*offset, value),
            Ast::Subexpr { lhs, rhs, .. } => {
                let left = self.evaluate(lhs, data)?;
                self.evaluate(rhs, &left)
            }
            Ast::Or { lhs, rhs, .. } => {
                let left = self.evaluate(lhs, data)?;
                if left.is_true() { Ok(left) } else { self.evaluate(rhs, data) }
            }
            Ast::And { lhs, rhs, .. } => {
                let left = self.evaluate(lhs, data)?;
                if left.is_true() { self.evaluate(rhs, data) } else { Ok(left) }
            }
            Ast::Not { node, .. } => Ok(Data::Bool(!self.evaluate(node, data)?.is_true())),
            Ast::Condition { predicate, then, .. } => {
                if self.evaluate(predicate, data)?.is_true() {
                    self.evaluate(then, data)
                } else {
                    Ok(Data::Null)
                }
            }
            Ast::Comparison { comparator, lhs, rhs, .. } => {
                let left = self.evaluate(lhs, data)?;
                let right = self.evaluate(rhs, data)?;
                self.compare(comparator, &left, &right)
            }
            Ast::Projection { lhs, rhs, .. } => {
                let Data::Array(items) = self.evaluate(lhs, data)? else { return Ok(Data::Null) };
                let mut results = self.map(rhs, &items)?;
                results.retain(|result| !matches!(result, Data::Null));
                Ok(Data::Array(results.into()))
            }
            Ast::ObjectValues { node, .. } => {
                let Data::Object(members) = self.evaluate(node, data)? else { return Ok(Data::Null) };
                self.spend(members.len())?;
                Ok(Data::Array(members.values().cloned().collect()))
            }
            Ast::Flatten { node, .. } => {
                let Data::Array(items) = self.evaluate(node, data)? else { return Ok(Data::Null) };
                self.flatten(&items)
            }
            Ast::MultiList { .. } | Ast::MultiHash { .. } if matches!(data, Data::Null) => Ok(Data::Null),
            Ast::MultiList { elements, .. } => {
                let mut items = Vec::new();
                for element in elements {
                    items.push(self.evaluate(element, data)?);
                }
                Ok(Data::Array(items.into()))
            }
            Ast::MultiHash { elements, .. } => {
                self.spend(STEPS_PER_OBJECT)?;
                let mut members = Members::with_capacity(elements.len());
                for pair in elements {
                    self.spend_on_text(pair.key.len())?;
                    members.insert(pair.key.as_str().into(), self.evaluate(&pair.value, data)?);
                }
                Ok(Data::Object(members.into()))
            }
            Ast::Function { name, args, .. } => functions::call(self, name, args, data),
            Ast::Expref { .. } => Err(Error::invalid("`&` is in the wrong place")
                .hint("Only map, sort_by, min_by and max_by take it.")),
        }
    }

    pub fn map(&mut self, tree: &Ast, items: &[Data]) -> Result<Vec<Data>> {
        let mut results = Vec::new();
        for item in items {
            results.push(self.evaluate(tree, item)?);
        }
        Ok(results)
    }

    /// The parser has rounded a literal's numbers, so one in backticks is read again.
    fn literal(&mut self, offset: usize, parsed: &jmespath::Variable) -> Result<Data> {
        if let Some(known) = self.literals.get(&offset) {
            return Ok(known.clone());
        }
        let written = self.expression.get(offset..).and_then(in_backticks).filter(|json| is_json(json));
        let literal = Data::from_json(&written.unwrap_or_else(|| parsed.to_string()))?;
        self.literals.insert(offset, literal.clone());
        Ok(literal)
    }

    fn flatten(&mut self, items: &[Data]) -> Result<Data> {
        let mut flat = Vec::new();
        for item in items {
            let parts = if let Data::Array(inner) = item { &inner[..] } else { std::slice::from_ref(item) };
            self.spend(parts.len().max(1))?;
            flat.extend_from_slice(parts);
        }
        Ok(Data::Array(flat.into()))
    }

    /// As Python slices a list.
    fn slice(&mut self, data: &Data, start: Option<i32>, stop: Option<i32>, step: i32) -> Result<Data> {
        if step == 0 {
            return Err(Error::invalid("A slice's step is 0").hint("Leave it out."));
        }
        let Data::Array(items) = data else { return Ok(Data::Null) };
        let length = items.len() as i64;
        let (lowest, highest) = if step > 0 { (0, length) } else { (-1, length - 1) };
        let place = |end: i32| (i64::from(end) + if end < 0 { length } else { 0 }).clamp(lowest, highest);
        let mut at = start.map_or(if step > 0 { lowest } else { highest }, place);
        let stop = stop.map_or(if step > 0 { highest } else { lowest }, place);
        let mut taken = Vec::new();
        while (step > 0 && at < stop) || (step < 0 && at > stop) {
            self.spend(1)?;
            taken.push(items[at as usize].clone());
            at += i64::from(step);
        }
        Ok(Data::Array(taken.into()))
    }

    fn compare(&mut self, comparator: &Comparator, left: &Data, right: &Data) -> Result<Data> {
        let holds: fn(Ordering) -> bool = match comparator {
            Comparator::Equal => return Ok(Data::Bool(self.are_equal(left, right)?)),
            Comparator::NotEqual => return Ok(Data::Bool(!self.are_equal(left, right)?)),
            Comparator::LessThan => Ordering::is_lt,
            Comparator::LessThanEqual => Ordering::is_le,
            Comparator::GreaterThan => Ordering::is_gt,
            Comparator::GreaterThanEqual => Ordering::is_ge,
        };
        self.spend_on_text(text_bytes(left) + text_bytes(right))?;
        Ok(order(left, right).map_or(Data::Null, |order| Data::Bool(holds(order))))
    }

    pub fn are_equal(&mut self, left: &Data, right: &Data) -> Result<bool> {
        self.spend_on_text(text_bytes(left) + text_bytes(right))?;
        match (left, right) {
            (Data::Null, Data::Null) => Ok(true),
            (Data::Bool(left), Data::Bool(right)) => Ok(left == right),
            (Data::Array(left), Data::Array(right)) if left.len() == right.len() => {
                for (item, other) in left.iter().zip(right.iter()) {
                    if !self.are_equal(item, other)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            (Data::Object(left), Data::Object(right)) if left.len() == right.len() => {
                for (key, member) in left.iter() {
                    self.spend_on_text(key.len())?;
                    let Some(other) = right.get(key) else { return Ok(false) };
                    if !self.are_equal(member, other)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ => Ok(order(left, right) == Some(Ordering::Equal)),
        }
    }
}

/// Numbers have an order, and so have texts, as in Python's JMESPath.
pub fn order(left: &Data, right: &Data) -> Option<Ordering> {
    match (left, right) {
        (Data::Number(left), Data::Number(right)) => Some(left.compare(right)),
        (Data::Text(left), Data::Text(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

pub fn text_bytes(data: &Data) -> usize {
    match data {
        Data::Number(number) => number.text().len(),
        Data::Text(text) => text.len(),
        _ => 0,
    }
}

fn field(data: &Data, name: &str) -> Data {
    let Data::Object(members) = data else { return Data::Null };
    members.get(name).cloned().unwrap_or(Data::Null)
}

fn item(data: &Data, index: i32) -> Data {
    let Data::Array(items) = data else { return Data::Null };
    let at = if index < 0 { items.len().checked_add_signed(index as isize) } else { Some(index as usize) };
    at.and_then(|at| items.get(at)).cloned().unwrap_or(Data::Null)
}

/// What stands between the backtick that `text` starts with and the one that closes it.
fn in_backticks(text: &str) -> Option<String> {
    let inner = text.strip_prefix('`')?;
    let (end, _) = inner.match_indices('`').find(|(at, _)| !inner[..*at].ends_with('\\'))?;
    Some(inner[..end].replace("\\`", "`"))
}
