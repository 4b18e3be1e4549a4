//! Where a model provider's address and key come from.

use pegboard_chat::VariableSource;
use pegboard_secrets::Filled;

use super::Engine;
use crate::state::Client;

/// The variables of the client that asks for a reply.
pub struct VariablesOf<'a>(pub &'a Engine, pub &'a Client);

impl VariableSource for VariablesOf<'_> {
    fn get(&self, name: &str) -> Option<Filled> {
        self.0.variable(self.1, name)
    }

    fn why_encrypted(&self, name: &str) -> Option<String> {
        self.0.why_encrypted(name)
    }

    fn expand(&self, text: &str) -> Result<Filled, String> {
        self.0.expand(text)
    }

    fn keep_secret(&self, secret: &str) {
        self.0.environment().keep_secret(secret);
    }
}
