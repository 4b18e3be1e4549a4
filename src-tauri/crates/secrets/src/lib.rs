//! Where secrets are kept, how `${NAME}` is filled in, and how secrets are kept out of what Pegboard sends and stores.

mod addresses;
mod discovery;
mod keychain;
mod long_entries;
mod redactor;
mod spellings;
#[cfg(test)]
mod tests;
mod tokens;
mod variables;
mod vault;

pub use discovery::{learn_config_secrets, learn_database_address, learn_secrets};
pub use keychain::{Keychain, Lookup};
use pegboard_api::{Error, Result};
pub use pegboard_config::clients::is_sensitive;
pub use redactor::{MASK, Redactor, SecretScope, masked_address};
pub use tokens::{Token, Tokens};
pub use variables::{Filled, Variables};
pub use vault::Vault;

/// 256 bits that nobody can guess, in hex.
pub fn random_id() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(hex::encode(bytes))
}
