//! The rules for what a call turns out to do, where its tool's name does not tell.

use std::sync::atomic::Ordering::Relaxed;

use pegboard_api::{Error, Result};
use pegboard_tools::built_in::Effect;
use pegboard_tools::{CallFacts, Consent, Tool, forbidden};
use serde_json::{Map, Value, json};

use super::Attempt;

/// A user who restricted `file:write` meant the project's files, whichever pack writes them. So too for `file:read`.
/// `spellings` are those of one path, with the caller's own first.
pub async fn judge_as_file_tool(
    attempt: &Attempt<'_>,
    tool: &Tool,
    arguments: &Map<String, Value>,
    name: &str,
    spellings: &[String],
) -> Result<()> {
    let current = attempt.run.engine().snapshot();
    let file_pack = current.registry.pack_called("file");
    let file_tool = file_pack.and_then(|pack| pack.tools().find(name).ok().flatten());
    let file_tool = file_tool.ok_or_else(|| Error::internal(format!("There is no file.{name}")))?;
    if name == "write" {
        refuse_if_read_only(attempt, tool)?;
    }
    let as_given = Map::from_iter([("path".into(), json!(spellings.first()))]);
    let in_any_spelling = Map::from_iter([("path".into(), json!(spellings))]);
    judge_as_any(attempt, tool, arguments, &file_tool, &as_given, &in_any_spelling).await
}

/// Applies the rules that deny or ask about `other` to a call of `tool`, which does the same work.
pub async fn judge_as_tool(
    attempt: &Attempt<'_>,
    tool: &Tool,
    arguments: &Map<String, Value>,
    other: &Tool,
    other_arguments: &Map<String, Value>,
) -> Result<()> {
    judge_as_any(attempt, tool, arguments, other, other_arguments, other_arguments).await
}

/// A rule that allows must fit `other_arguments`. For one that asks, any of the lists in `other_spellings` is enough.
async fn judge_as_any(
    attempt: &Attempt<'_>,
    tool: &Tool,
    arguments: &Map<String, Value>,
    other: &Tool,
    other_arguments: &Map<String, Value>,
    other_spellings: &Map<String, Value>,
) -> Result<()> {
    let current = attempt.run.engine().snapshot();
    let in_words = |reason: &str| format!("it does what {} does, and for that tool {reason}", other.name);
    let check_denials = || {
        for snapshot in [attempt.snapshot, &attempt.run.engine().snapshot()] {
            if let Some(reason) = attempt.run.gate(snapshot).denial(other) {
                return Err(attempt.verdict.deny(forbidden(&tool.name, &in_words(&reason))));
            }
        }
        Ok(())
    };
    check_denials()?;
    let client = attempt.run.client();
    let facts = CallFacts { arguments: other_arguments, client: &client.name(), token: client.token_name() };
    let widely = CallFacts { arguments: other_spellings, ..facts };
    if let Consent::ToAsk { reason } = current.policy().consent_for_any(other, widely, facts) {
        ask_once(attempt, tool, arguments, in_words(&reason)).await?;
        check_denials()?;
    }
    Ok(())
}

pub async fn judge_spellings(
    attempt: &Attempt<'_>,
    tool: &Tool,
    arguments: &Map<String, Value>,
    spelt: &Map<String, Value>,
) -> Result<()> {
    let client = attempt.run.client();
    let exactly = CallFacts { arguments, client: &client.name(), token: client.token_name() };
    let widely = CallFacts { arguments: spelt, ..exactly };
    let consent = attempt.run.engine().snapshot().policy().consent_for_any(tool, widely, exactly);
    match consent {
        Consent::ToAsk { reason } => ask_once(attempt, tool, arguments, reason).await,
        Consent::NotNeeded | Consent::Given { .. } => Ok(()),
    }
}

pub async fn judge_as_change(
    attempt: &Attempt<'_>,
    tool: &Tool,
    arguments: &Map<String, Value>,
    effect: Effect,
) -> Result<()> {
    refuse_if_read_only(attempt, tool)?;
    if effect == Effect::Destroys && attempt.run.engine().snapshot().config().policy.approve_destructive {
        ask_once(attempt, tool, arguments, "it is destructive".into()).await?;
        refuse_if_read_only(attempt, tool)?;
    }
    Ok(())
}

fn refuse_if_read_only(attempt: &Attempt<'_>, tool: &Tool) -> Result<()> {
    for snapshot in [attempt.snapshot, &attempt.run.engine().snapshot()] {
        if let Some(name) = attempt.run.gate(snapshot).read_only_profile() {
            let reason = format!("the profile {name} is read-only, and this call makes a change");
            return Err(attempt.verdict.deny(forbidden(&tool.name, &reason)));
        }
    }
    Ok(())
}

/// The user is shown the call itself, so a call that was approved already is not shown again.
async fn ask_once(
    attempt: &Attempt<'_>,
    tool: &Tool,
    arguments: &Map<String, Value>,
    reason: String,
) -> Result<()> {
    if attempt.is_call_approved.load(Relaxed) {
        return Ok(());
    }
    let client = attempt.run.client();
    let facts = CallFacts { arguments, client: &client.name(), token: client.token_name() };
    if let Some(rule) = attempt.run.engine().snapshot().policy().approving_rule(tool, facts) {
        attempt.verdict.allow_by(&rule);
        return Ok(());
    }
    attempt.ask_about_call(tool, arguments, arguments.clone(), reason).await
}
