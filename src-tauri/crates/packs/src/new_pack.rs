//! What a new Python pack is made from.

pub struct NewPack {
    /// The file's name, without `.py`.
    pub file: String,
    pub name: String,
    pub description: String,
    pub function: String,
    pub function_description: String,
    /// The name of a secret that the function reads.
    pub secret: Option<String>,
}

impl NewPack {
    /// A pack that greets, in a file of the same name.
    pub fn named(name: &str) -> Self {
        Self {
            file: name.into(),
            name: name.into(),
            description: "Say here what this pack is for.".into(),
            function: "greet".into(),
            function_description: "Greet someone by name.".into(),
            secret: None,
        }
    }
}
