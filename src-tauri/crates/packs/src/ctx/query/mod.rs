//! JMESPath. The `jmespath` crate parses an expression, and this module evaluates it.
//!
//! The crate's own evaluator has no bound on its work, sorts every object's keys, and compares numbers as floats, so that
//! two long ids can be equal.

mod data;
mod evaluation;
mod functions;
mod number;

pub use data::{Data, compact};
use pegboard_api::{Error, Result};

/// This also bounds how deep parsing and evaluating recurse.
const MAX_EXPRESSION_BYTES: usize = 2000;

pub fn search(expression: &str, data: &Data) -> Result<Data> {
    if expression.len() > MAX_EXPRESSION_BYTES {
        return Err(Error::limit(format!(
            "The expression is over the limit of {MAX_EXPRESSION_BYTES} bytes"
        ))
        .hint("ot.load(handle) brings the value into Python."));
    }
    let tree = jmespath::parse(expression).map_err(|error| {
        Error::invalid(format!("The expression is not valid JMESPath: {error}"))
            .hint("Text is written as 'open', a number as `5`, and an unusual key as \"a-b\".")
    })?;
    evaluation::Evaluation::new(expression).evaluate(&tree, data)
}
