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

    /// The variable that holds the user's home folder.
    pub fn home_variable(self) -> &'static str {
        match self {
            Self::Windows => "USERPROFILE",
            Self::Linux | Self::MacOs => "HOME",
        }
    }

    /// The system's name in Node's `process.platform`, which bundles use too.
    pub fn node_platform(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::MacOs => "darwin",
            Self::Windows => "win32",
        }
    }

    /// The file that npm makes for a package's program.
    pub fn npm_program(self, name: &str) -> String {
        match self {
            Self::Windows => format!("{name}.cmd"),
            Self::Linux | Self::MacOs => name.into(),
        }
    }

    /// The names of Python's program, the usual one first. On Windows `python3` is mostly a stub that opens the Store.
    pub fn python_names(self) -> [&'static str; 2] {
        match self {
            Self::Windows => ["python", "py"],
            Self::Linux | Self::MacOs => ["python3", "python"],
        }
    }

    /// The Python of a virtual environment named `.venv`.
    pub const fn venv_python(self) -> &'static str {
        match self {
            Self::Windows => r".venv\Scripts\python.exe",
            Self::Linux | Self::MacOs => ".venv/bin/python",
        }
    }
}

#[test]
fn each_system_has_its_own_names() {
    let names = |os: Os| {
        let program = os.npm_program("a");
        [os.home_variable(), os.node_platform(), &program, os.python_names()[0], os.venv_python()].join(" ")
    };
    assert_eq!(names(Os::Linux), "HOME linux a python3 .venv/bin/python");
    assert_eq!(names(Os::MacOs), "HOME darwin a python3 .venv/bin/python");
    assert_eq!(names(Os::Windows), r"USERPROFILE win32 a.cmd python .venv\Scripts\python.exe");
}
