//! The operating system as a value, so that what differs between systems can be tested on any of them.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Os {
    Linux,
    MacOs,
    Windows,
}

impl Os {
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// The spelling under which a variable is kept. To Windows, `Path` and `PATH` are one name.
    pub fn variable_name(self, name: &str) -> String {
        match self {
            Self::Windows => name.to_uppercase(),
            Self::Linux | Self::MacOs => name.into(),
        }
    }
}
