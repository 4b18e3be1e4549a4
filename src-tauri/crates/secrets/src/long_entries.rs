//! Keeps a long secret in several entries of a keychain. Windows takes 1,280 characters in one, and a login has more.

use keyring::{Error, Result};

/// Within Windows's limit even if each character takes two UTF-16 units.
const PART_CHARACTERS: usize = 640;
/// Starts an entry that only lists the names of its parts. No secret has a NUL.
const LIST_MARK: char = '\0';

pub trait Entries {
    /// Only then are parts looked for, since another keychain may ask the user before each read.
    fn has_length_limit(&self) -> bool;
    fn get(&self, name: &str) -> Result<String>;
    fn set(&self, name: &str, value: &str) -> Result<()>;
    fn delete(&self, name: &str) -> Result<()>;
}

/// An entry that stands for parts holds their number and a tag.
fn part_names(name: &str, entry: &str) -> Option<Vec<String>> {
    let (count, tag) = entry.strip_prefix(LIST_MARK)?.split_once(' ')?;
    Some((0..count.parse::<u16>().ok()?).map(|number| format!("{name}#{tag}{number}")).collect())
}

fn parts_in_use(entries: &impl Entries, name: &str) -> Vec<String> {
    entries.get(name).ok().and_then(|entry| part_names(name, &entry)).unwrap_or_default()
}

pub fn get(entries: &impl Entries, name: &str) -> Result<String> {
    let entry = entries.get(name)?;
    match part_names(name, &entry) {
        Some(parts) => parts.iter().map(|part| entries.get(part)).collect(),
        None => Ok(entry),
    }
}

pub fn set(entries: &impl Entries, name: &str, value: &str) -> Result<()> {
    let old_parts = if entries.has_length_limit() { parts_in_use(entries, name) } else { Vec::new() };
    match entries.set(name, value) {
        Err(Error::TooLong(..)) => set_in_parts(entries, name, value, &old_parts)?,
        stored => stored?,
    }
    old_parts.iter().try_for_each(|part| entries.delete(part))
}

/// The new parts have other names than the old, so a reader never gets some of each.
fn set_in_parts(entries: &impl Entries, name: &str, value: &str, old_parts: &[String]) -> Result<()> {
    let tag = if old_parts.contains(&format!("{name}#a0")) { 'b' } else { 'a' };
    let characters = Vec::from_iter(value.chars());
    let parts = characters.chunks(PART_CHARACTERS);
    let list = format!("{LIST_MARK}{} {tag}", parts.len());
    for (part_name, part) in part_names(name, &list).iter().flatten().zip(parts) {
        entries.set(part_name, &String::from_iter(part))?;
    }
    entries.set(name, &list)
}

pub fn delete(entries: &impl Entries, name: &str) -> Result<()> {
    let parts = if entries.has_length_limit() { parts_in_use(entries, name) } else { Vec::new() };
    entries.delete(name)?;
    parts.iter().try_for_each(|part| entries.delete(part))
}

#[test]
fn a_long_secret_stays_in_a_keychain_like_that_of_windows() {
    #[derive(Default)]
    struct Windows(std::cell::RefCell<std::collections::BTreeMap<String, String>>);
    impl Entries for Windows {
        fn has_length_limit(&self) -> bool {
            true
        }
        fn get(&self, name: &str) -> Result<String> {
            self.0.borrow().get(name).cloned().ok_or(Error::NoEntry)
        }
        fn set(&self, name: &str, value: &str) -> Result<()> {
            if value.encode_utf16().count() > 1280 {
                return Err(Error::TooLong("password".into(), 2560));
            }
            self.0.borrow_mut().insert(name.into(), value.into());
            Ok(())
        }
        fn delete(&self, name: &str) -> Result<()> {
            self.0.borrow_mut().remove(name).map(drop).ok_or(Error::NoEntry)
        }
    }

    let keychain = Windows::default();
    for (value, entries) in
        [("x".repeat(1281), 4), ("😀".repeat(2000), 5), ("y".repeat(1280), 1), ("z".repeat(1300), 4)]
    {
        set(&keychain, "login", &value).unwrap();
        assert_eq!((get(&keychain, "login").unwrap(), keychain.0.borrow().len()), (value, entries));
    }
    delete(&keychain, "login").unwrap();
    assert!(keychain.0.borrow().is_empty());
}
