//! Finding a command's faults without running it, for the editors.

use std::time::Duration;

use pegboard_api::{CodeProblem, Error, Result};
use pegboard_sandbox_protocol::{FromWorker, ToWorker};

use super::Run;

const PATIENCE: Duration = Duration::from_secs(10);

impl Run {
    pub async fn check(&self, command: &str) -> Result<Option<CodeProblem>> {
        let code = match self.python(command) {
            Ok(code) => code,
            Err(_) if command.trim().is_empty() => return Ok(None),
            Err(error) => return Ok(Some(CodeProblem { line: None, message: error.to_string() })),
        };
        let (mut worker, _turn) = self.client.workers.take().await?;
        let ask = async {
            worker.prepare(&self.snapshot().worker_setup).await?;
            worker.send(&ToWorker::Check, &code).await?;
            worker.receive().await
        };
        let Ok(Ok((FromWorker::Done(outcome), _))) = tokio::time::timeout(PATIENCE, ask).await else {
            return Err(Error::unavailable("The code could not be checked").hint("Run it to see why."));
        };
        self.client.workers.put_back(worker);
        // A snippet's lines are not the command's, and cleaning may have dropped some from the top.
        let first_line = code.lines().next().unwrap_or_default();
        let dropped = command.lines().position(|line| line.contains(first_line));
        Ok(outcome.error.map(|error| CodeProblem {
            line: error.line.zip(dropped).map(|(line, dropped)| line + dropped as u32),
            message: [Some(error.message), error.hint].into_iter().flatten().collect::<Vec<_>>().join(". "),
        }))
    }
}
