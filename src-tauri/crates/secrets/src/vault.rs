//! The secret store: the OS keychain, else a file that only the user can read. Every method blocks.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use pegboard_api::{Error, ErrorCode, Result, SecretPlace, SecretView};
use pegboard_config::Config;
use pegboard_config::clients::secret_references;
use pegboard_config::edit::write_private;
use pegboard_ipc::{Paths, WriteLock};

use crate::long_entries::{self, Entries};

const SERVICE: &str = "pegboard";
const MAX_SECRET_BYTES: usize = 64 << 10;

/// Every name, since a keychain cannot list them. A value is here only when the keychain would not take it.
type Index = BTreeMap<String, Option<String>>;

#[derive(Clone, Default)]
pub struct Vault(PathBuf);

struct SystemKeychain;

impl Entries for SystemKeychain {
    fn has_length_limit(&self) -> bool {
        cfg!(windows)
    }

    fn get(&self, name: &str) -> keyring::Result<String> {
        keychain(name)?.get_password()
    }

    fn set(&self, name: &str, value: &str) -> keyring::Result<()> {
        keychain(name)?.set_password(value)
    }

    fn delete(&self, name: &str) -> keyring::Result<()> {
        keychain(name)?.delete_credential()
    }
}

fn keychain(name: &str) -> keyring::Result<keyring::Entry> {
    if std::env::var("PEGBOARD_KEYCHAIN").is_ok_and(|switch| switch.eq_ignore_ascii_case("off")) {
        return Err(keyring::Error::NoEntry);
    }
    open_entry(name)
}

/// With a session of its own. The one that `keyring` keeps is dead for good once the keychain's daemon restarts.
#[cfg(target_os = "linux")]
fn open_entry(name: &str) -> keyring::Result<keyring::Entry> {
    use keyring_core::api::CredentialStoreApi;
    let store = zbus_secret_service_keyring_store::Store::new()?;
    Ok(keyring::Entry { inner: store.build(SERVICE, name, None)? })
}

#[cfg(not(target_os = "linux"))]
fn open_entry(name: &str) -> keyring::Result<keyring::Entry> {
    keyring::Entry::new(SERVICE, name)
}

/// Others, such as a login's, are Pegboard's own.
fn is_users(name: &str) -> bool {
    (1..=200).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

impl Vault {
    pub fn new(paths: &Paths) -> Self {
        Self(paths.private().join("secrets.json"))
    }

    fn failed(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(
            ErrorCode::Storage,
            format!("The secret store {} cannot be used: {cause}", self.0.display()),
        )
        .hint("Check its permissions, or move it away to start an empty one.")
    }

    fn index(&self) -> Result<Index> {
        match std::fs::read(&self.0) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| self.failed("it is damaged")),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Index::new()),
            Err(error) => Err(self.failed(error)),
        }
    }

    /// Without asking the keychain, which may ask the user.
    pub fn holds(&self, name: &str) -> bool {
        is_users(name) && self.index().is_ok_and(|index| index.contains_key(name))
    }

    /// Those that the user stored, and not the logins.
    pub fn names(&self) -> Vec<String> {
        self.index().unwrap_or_default().into_keys().filter(|name| is_users(name)).collect()
    }

    /// Why no secret can be read, if that is so.
    pub fn problem(&self) -> Option<Error> {
        self.index().err()
    }

    pub fn names_starting_with(&self, prefix: &str) -> Result<Vec<String>> {
        Ok(self.index()?.into_keys().filter(|name| name.starts_with(prefix)).collect())
    }

    /// Also finds what the user put into the keychain by other means.
    pub fn get(&self, name: &str) -> Option<String> {
        match self.index().ok().and_then(|mut index| index.remove(name)) {
            Some(Some(value)) => Some(value),
            None if !is_users(name) => None,
            _ => long_entries::get(&SystemKeychain, name).ok(),
        }
    }

    /// No value deletes it.
    pub fn put(&self, name: &str, value: Option<&str>) -> Result<()> {
        let folder = self.0.parent().unwrap_or(&self.0);
        // Every engine and command shares the file.
        let lock = pegboard_ipc::platform::create_private_folder(folder)
            .and_then(|()| File::create(self.0.with_extension("lock")));
        let _lock = lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(|error| self.failed(error))?;
        let mut index = self.index()?;
        match value {
            Some(value) => {
                let is_in_keychain = long_entries::set(&SystemKeychain, name, value).is_ok();
                index.insert(name.into(), (!is_in_keychain).then(|| value.into()));
            }
            None => {
                let was_in_keychain = index.remove(name) == Some(None);
                match long_entries::delete(&SystemKeychain, name) {
                    Err(error) if was_in_keychain && !matches!(error, keyring::Error::NoEntry) => {
                        let message = format!("The keychain did not delete {name}: {error}");
                        return Err(Error::new(ErrorCode::Storage, message).hint("Unlock it, and try again."));
                    }
                    _ => {}
                }
            }
        }
        write_private(&self.0, serde_json::json!(index).to_string().as_bytes())
    }

    /// For the user's own secrets.
    pub fn set(&self, _: &WriteLock, name: &str, value: Option<&str>) -> Result<()> {
        match value {
            _ if !is_users(name) => Err(Error::invalid("That cannot name a secret").hint(
                "Use up to 200 letters, digits, dots, hyphens and underscores. The value is asked for apart.",
            )),
            Some(value) if value.contains('\0') => {
                Err(Error::invalid("The secret holds a NUL character, which no variable or header can carry")
                    .hint("Nothing was saved."))
            }
            Some("") => Err(Error::invalid("The secret is empty").hint("Nothing was saved.")),
            Some(value) if value.len() > MAX_SECRET_BYTES => {
                Err(Error::limit("The secret is over the limit of 64 KB"))
            }
            None if self.get(name).is_none() && !self.index()?.contains_key(name) => {
                Err(Error::not_found(format!("No secret is named {name}")))
            }
            _ => self.put(name, value),
        }
    }

    /// The secrets that are set, and those that the config asks for. `pack_keys` pairs each built-in pack with its key.
    pub fn list(&self, config: &Config, pack_keys: &[(&str, &str)]) -> Result<Vec<SecretView>> {
        let (index, mut users) = (self.index()?, BTreeMap::<String, Vec<String>>::new());
        users.extend(index.keys().filter(|name| is_users(name)).map(|name| (name.clone(), Vec::new())));
        let whole = serde_json::json!(config);
        let sections = [
            &whole["servers"],
            &whole["services"],
            &whole["chat"]["providers"],
            &whole["tools"],
            &whole["env"],
        ];
        for (user, definition) in sections.into_iter().flat_map(pegboard_api::json::entries) {
            for name in secret_references(&definition.to_string()) {
                let used_by = users.entry(name.into()).or_default();
                if !used_by.contains(user) {
                    used_by.push(user.clone());
                }
            }
        }
        for (pack, key) in pack_keys {
            if let Some(used_by) = users.get_mut(*key)
                && used_by.iter().all(|user| user != pack)
            {
                used_by.push(pack.to_string());
            }
        }
        let view = |(name, used_by): (String, _)| {
            let place = match index.get(&name) {
                Some(Some(_)) => Some(SecretPlace::File),
                Some(None) => Some(SecretPlace::Keychain),
                None => self.get(&name).map(|_| SecretPlace::Keychain),
            };
            SecretView { name, place, used_by }
        };
        Ok(users.into_iter().map(view).collect())
    }
}
