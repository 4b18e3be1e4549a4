//! `pegboard approve`, and the same question during `pegboard run`.

use std::io::IsTerminal;

use pegboard_api::{Approval, ApprovalAnswer, Decision, Error, ErrorCode, NoParams, Result};
use pegboard_ipc::{ApiClient, Paths};

use crate::engine::api;
use crate::output::{complain, say};

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Whatever is not a choice denies.
pub async fn ask(client: &ApiClient, approval: &Approval) -> Result<()> {
    complain(approval.to_string());
    eprint!("Allow [o]nce, for this [r]un, [a]lways, or [D]eny? ");
    let line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()?.ok()).await.ok().flatten();
    let decision = match line.unwrap_or_default().trim().to_lowercase().as_str() {
        "o" | "once" | "y" | "yes" => Decision::Once,
        "r" | "run" => Decision::Run,
        "a" | "always" => Decision::Always,
        _ => Decision::Deny,
    };
    client.answer_approval(ApprovalAnswer { id: approval.id, decision }).await
}

pub async fn approve(paths: &Paths) -> Result<()> {
    if !has_terminal() {
        return Err(Error::new(ErrorCode::NotAuthorized, "Approving a call needs a terminal")
            .hint("Run `pegboard approve` yourself, or answer in Pegboard's window."));
    }
    let (client, _) = api(paths).await?;
    while let Some(approval) = client.list_approvals(NoParams {}).await?.first() {
        if !approval.command.is_empty() {
            complain(format!("The code:\n{}\n", approval.command.trim_end().replace('\r', "")));
        }
        ask(&client, approval).await?;
    }
    say("No call waits for approval")
}
