//! A text of a server's entry, with places for the user's values. Whatever fills them stays text in the config.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Template(pub Vec<Piece>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    Text(String),
    /// By its key.
    Input(String),
    /// The folder that the package is installed in.
    Folder,
}

/// An input's value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Given {
    Text(String),
    /// By its name in the secret store.
    Secret(String),
}

/// As the config must have it, for no variable to be filled in.
pub fn escaped(text: &str) -> String {
    text.replace("${", "$${")
}

impl Template {
    pub fn text(text: &str) -> Self {
        Self(vec![Piece::Text(text.into())])
    }

    pub fn input(key: &str) -> Self {
        Self(vec![Piece::Input(key.into())])
    }

    /// Splits a text at each `{NAME}`, or `${NAME}` if that is the `opening`. A name that `meaning` does not know stays.
    pub fn parse(text: &str, opening: &str, mut meaning: impl FnMut(&str) -> Option<Self>) -> Self {
        let mut parts = text.split(opening);
        let mut pieces = Vec::from_iter(parts.next().map(|first| Piece::Text(first.into())));
        for part in parts {
            match part.split_once('}').and_then(|(name, rest)| Some((meaning(name)?, rest))) {
                Some((meant, rest)) => {
                    pieces.extend(meant.0);
                    pieces.push(Piece::Text(rest.into()));
                }
                None => pieces.push(Piece::Text(format!("{opening}{part}"))),
            }
        }
        pieces.retain(|piece| *piece != Piece::Text(String::new()));
        Self(pieces)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(|piece| if let Piece::Input(key) = piece { Some(key.as_str()) } else { None })
    }

    /// For people, with `{KEY}` for each input.
    pub fn shown(&self) -> String {
        let shown = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Input(key) => format!("{{{key}}}"),
            Piece::Folder => ".".into(),
        };
        self.0.iter().map(shown).collect()
    }

    /// The text for the config. An input without a value leaves its place empty.
    pub fn fill(&self, folder: &str, value_of: impl Fn(&str) -> Option<Given>) -> Result<String, String> {
        let mut filled = String::new();
        // Neighbouring texts are escaped together, or `$` and `{KEY}` would meet as a variable.
        let mut plain = String::new();
        for piece in &self.0 {
            let given = match piece {
                Piece::Text(text) => Some(Given::Text(text.clone())),
                Piece::Folder => Some(Given::Text(folder.into())),
                Piece::Input(key) => value_of(key),
            };
            match given {
                Some(Given::Secret(_)) if plain.ends_with('$') => {
                    return Err("it puts a secret right after a `$`, which the config cannot express".into());
                }
                Some(Given::Secret(name)) => {
                    filled += &escaped(&std::mem::take(&mut plain));
                    filled += &format!("${{keyring:{name}}}");
                }
                Some(Given::Text(text)) => plain += &text,
                None => {}
            }
        }
        Ok(filled + &escaped(&plain))
    }
}

#[test]
fn fuzz_the_config_reads_back_exactly_the_texts_and_the_secret() {
    for mut random in pegboard_fuzz::generators(17) {
        let mut soup = |words: &[&str]| {
            String::from_iter((0..random.usize(..7)).map(|_| words[random.usize(..words.len())]))
        };
        for _ in 0..5000 {
            let value = soup(&["$", "{", "}", "keyring:other", "é"]);
            let text = soup(&["$", "{", "}", "keyring:other", "{v}", "{s}", "{unknown}", ":-"]);
            let template =
                Template::parse(&text, "{", |name| ["v", "s"].contains(&name).then(|| Template::input(name)));
            assert_eq!(template.shown(), text);
            let given = |key: &str| {
                Some(if key == "s" { Given::Secret("own".into()) } else { Given::Text(value.clone()) })
            };
            let expected = text.replace("{s}", "<keyring:own>").replace("{v}", &value);
            match template.fill("", given) {
                Ok(filled) => {
                    let read =
                        pegboard_config::variables::expand(&filled, &mut |name| Some(format!("<{name}>")));
                    assert_eq!(read, Ok(expected), "{text}");
                }
                Err(_) => assert!(expected.contains("$<"), "{text}"),
            }
        }
    }
}
