//! Success criteria: simple conditions, regular expressions and JSONPath.

use std::cmp::Ordering;

use regex::Regex;
use serde_json::{Value, json};
use serde_json_path::JsonPath;

use super::expression::{evaluate, is_expression};
use crate::text;

const MAX_CONDITION_BYTES: usize = 2000;
const MAX_NESTING: usize = 32;
const COMPARISONS: [&str; 6] = ["==", "!=", "<=", ">=", "<", ">"];

enum Term {
    Literal(Value),
    Expression(String),
    Not(Box<Term>),
    Compare(Box<Term>, &'static str, Box<Term>),
    All(Vec<Term>),
    Any(Vec<Term>),
}

enum Test {
    Simple(Term),
    Regex(Regex),
    Path(JsonPath),
}

pub struct Criterion {
    pub condition: String,
    context: String,
    test: Test,
}

struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn takes(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn either(&mut self, depth: usize) -> Option<Term> {
        let mut any = Vec::new();
        while any.is_empty() || self.takes("||") {
            let mut all = Vec::new();
            while all.is_empty() || self.takes("&&") {
                let left = self.operand(depth)?;
                all.push(match COMPARISONS.into_iter().find(|operator| self.takes(operator)) {
                    Some(operator) => Term::Compare(left.into(), operator, self.operand(depth)?.into()),
                    None => left,
                });
            }
            any.push(Term::All(all));
        }
        Some(Term::Any(any))
    }

    fn operand(&mut self, depth: usize) -> Option<Term> {
        let below = depth.checked_sub(1)?;
        if self.takes("!") {
            return Some(Term::Not(self.operand(below)?.into()));
        }
        if self.takes("(") {
            return self.either(below).filter(|_| self.takes(")"));
        }
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.takes(quote)) {
            let mut literal = String::new();
            loop {
                let (part, rest) = self.0.split_once(quote)?;
                (literal, self.0) = (literal + part, rest);
                let Some(rest) = rest.strip_prefix(quote) else { return Some(Term::Literal(literal.into())) };
                (literal, self.0) = (literal + quote, rest);
            }
        }
        let (word, rest) = self.0.split_at(
            self.0.find(|c: char| c.is_whitespace() || "=!<>&|()".contains(c)).unwrap_or(self.0.len()),
        );
        self.0 = rest;
        let word = word.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(word);
        if is_expression(word) {
            Some(Term::Expression(word.into()))
        } else {
            serde_json::from_str(word).ok().map(Term::Literal)
        }
    }
}

/// A header is text, and is compared with a number as one. Arazzo has texts compared in any letter case.
fn order(left: &Value, right: &Value) -> Option<Ordering> {
    let number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    match (left, right) {
        (Value::String(left), Value::String(right)) => Some(left.to_lowercase().cmp(&right.to_lowercase())),
        _ if let Some((left, right)) = left.as_i64().zip(right.as_i64()) => Some(left.cmp(&right)),
        _ if left.is_number() || right.is_number() => number(left)?.partial_cmp(&number(right)?),
        _ => (left == right).then_some(Ordering::Equal),
    }
}

impl Term {
    fn value(&self, scope: &Value) -> Value {
        match self {
            Self::Literal(value) => value.clone(),
            Self::Expression(expression) => evaluate(expression, scope).clone(),
            Self::All(terms) | Self::Any(terms) if terms.len() == 1 => terms[0].value(scope),
            Self::Not(term) => (!term.holds(scope)).into(),
            Self::All(terms) => terms.iter().all(|term| term.holds(scope)).into(),
            Self::Any(terms) => terms.iter().any(|term| term.holds(scope)).into(),
            Self::Compare(left, operator, right) => {
                Value::Bool(match (order(&left.value(scope), &right.value(scope)), *operator) {
                    (order, "!=") => order != Some(Ordering::Equal),
                    (Some(Ordering::Equal), _) => operator.ends_with('='),
                    (Some(Ordering::Less), _) => operator.starts_with('<'),
                    (Some(Ordering::Greater), _) => operator.starts_with('>'),
                    (None, _) => false,
                })
            }
        }
    }

    fn holds(&self, scope: &Value) -> bool {
        ![Value::Null, json!(false), json!(0), json!("")].contains(&self.value(scope))
    }
}

impl Criterion {
    pub fn read(stated: &Value) -> Result<Self, String> {
        let (condition, context) = (text(&stated["condition"]).trim().to_owned(), text(&stated["context"]));
        let kind = stated["type"].as_str().or(stated["type"]["type"].as_str()).unwrap_or("simple");
        let test = match kind {
            _ if condition.len() > MAX_CONDITION_BYTES => {
                return Err(format!("a condition is over {MAX_CONDITION_BYTES} bytes"));
            }
            "simple" => {
                let mut parser = Parser(&condition);
                let term = parser.either(MAX_NESTING).filter(|_| parser.0.trim().is_empty());
                Test::Simple(term.ok_or_else(|| format!("the condition `{condition}` cannot be read"))?)
            }
            "regex" | "jsonpath" if !is_expression(&context) => {
                return Err(format!("a {kind} criterion needs a `context`, such as $response.body"));
            }
            "regex" => Test::Regex(Regex::new(&condition).map_err(|error| error.to_string())?),
            "jsonpath" => Test::Path(crate::overlay::json_path(&condition)?),
            other => return Err(format!("{other} criteria are not supported")),
        };
        Ok(Self { condition, context, test })
    }

    pub fn expressions(&self) -> Vec<&str> {
        fn of(term: &Term) -> Vec<&str> {
            match term {
                Term::Literal(_) => Vec::new(),
                Term::Expression(expression) => vec![expression],
                Term::Not(term) => of(term),
                Term::Compare(left, _, right) => [of(left), of(right)].concat(),
                Term::All(terms) | Term::Any(terms) => terms.iter().flat_map(of).collect(),
            }
        }
        if let Test::Simple(term) = &self.test { of(term) } else { vec![&self.context] }
    }

    pub fn holds(&self, scope: &Value) -> bool {
        let context = || evaluate(&self.context, scope);
        match &self.test {
            Test::Simple(term) => term.holds(scope),
            Test::Regex(regex) => !context().is_null() && regex.is_match(&text(context())),
            // Arazzo's own examples mean a filter at the root to test the object itself, not its members.
            Test::Path(path) if context().is_object() && self.condition.starts_with("$[?") => {
                !path.query(&json!([context()])).is_empty() || !path.query(context()).is_empty()
            }
            Test::Path(path) => !path.query(context()).is_empty(),
        }
    }
}

#[test]
fn conditions_mean_what_they_say() {
    fn generate(random: &mut fastrand::Rng, depth: u8) -> (String, bool) {
        let facts = [
            ("$statusCode==200", true),
            ("$statusCode < 200", false),
            ("$response.header.X-N >= 5", true),
            ("$response.body#/s == 'IT''S'", true),
            ("$response.body.no != null", false),
            ("$response.body.list[1] > 1.5", true),
        ];
        let (text, truth) = facts[random.usize(..facts.len())];
        let Some(below) = depth.checked_sub(1) else { return (text.into(), truth) };
        let ((left, a), (right, b)) = (generate(random, below), generate(random, below));
        match random.u8(..3) {
            0 => (format!("!({left})"), !a),
            1 => (format!("({left} && {right})"), a && b),
            _ => (format!("({text} && {left} || {right})"), truth && a || b),
        }
    }
    let scope = json!({"statusCode": 200, "response": {"header": {"x-n": "10"}, "body": {"s": "it's", "list": [1, 2]}}});
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..1000 {
        let (condition, truth) = generate(&mut random, 3);
        assert_eq!(
            Criterion::read(&json!({"condition": condition})).map(|read| read.holds(&scope)),
            Ok(truth),
            "{condition}"
        );
        assert!(
            Criterion::read(&json!({"condition": condition[..random.usize(..condition.len())]})).is_err()
        );
    }
}

#[test]
fn fuzz_workflow_expressions() {
    use super::expression::{fill, fill_payload, mentioned};
    let samples = [
        "$statusCode == 200 && !($response.body#/s != 'IT''S' || $response.body.list[1] >= -1.5e3)",
        r#"{"a": "x {$inputs.a} y", "b": {$response.body#/list/0}, "c": "{$response.header.X-N}"}"#,
        "$[?(@.list[0] > 0)]",
        "^2\\d{2}$",
    ];
    let words = ["(", ")", "!", "&&", "||", "<=", "{$", "}", "$inputs.a", "#/", "[", "]", ".", "null"];
    let scope = json!({"statusCode": 200, "inputs": {"a": "\"é"}, "response": {"body": {"s": "it's", "list": [1, 2]}}});
    pegboard_fuzz::run(
        2000,
        |random| pegboard_fuzz::text(random, &samples, &words),
        |text| {
            let holds = |condition: &str, kind: &str| {
                let stated = json!({"condition": condition, "context": "$response.body", "type": kind});
                Criterion::read(&stated).ok().map(|read| (read.expressions().len(), read.holds(&scope)))
            };
            if let Some((expressions, truth)) = holds(text, "simple")
                && let Some(negated) = holds(&format!("!({})", text.trim()), "simple")
            {
                assert_eq!(negated, (expressions, !truth));
            }
            _ = (holds(text, "regex"), holds(text, "jsonpath"));
            let template = json!(text);
            if mentioned(&template).is_empty() {
                assert_eq!(fill(&template, &scope), template);
            }
            for content_type in ["application/json", "text/xml", "application/x-www-form-urlencoded"] {
                fill_payload(&template, content_type, &scope).ok();
            }
        },
    );
}
