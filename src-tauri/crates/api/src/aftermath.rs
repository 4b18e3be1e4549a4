use crate::text::clip;
use crate::{CallSummary, ErrorCode};

const MAX_CALLS_LISTED: usize = 20;

/// What a caller must know after a failure, so that it does not repeat a write.
pub fn aftermath(calls: &[CallSummary]) -> String {
    let section = |title: &str, error| {
        let calls: Vec<_> = calls.iter().filter(|call| call.error == error).collect();
        let earlier = calls.len().saturating_sub(MAX_CALLS_LISTED);
        let lines =
            calls[earlier..].iter().map(|call| format!("\n  {} {}", call.tool, clip(&call.arguments, 100)));
        match (calls.len(), earlier) {
            (0, _) => String::new(),
            (_, 0) => format!("\n{title}:{}", String::from_iter(lines)),
            _ => format!("\n{title}:\n  ({earlier} earlier ones){}", String::from_iter(lines)),
        }
    };
    section("Completed calls", None)
        + &section("Calls cut off, with unknown outcome", Some(ErrorCode::Cancelled))
}
