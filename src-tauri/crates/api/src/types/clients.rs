//! AI clients: importing their servers, and connecting them to Pegboard.

wire_types! {
    pub struct AiClient {
        pub id: String,
        pub name: String,
        /// Its user file, which need not exist yet.
        pub file: String,
        pub installed: bool,
        /// Its file has the `pegboard` entry.
        pub connected: bool,
        /// The one that its entry asks for.
        pub profile: Option<String>,
        /// Its other servers that are switched on.
        pub server_count: usize,
        /// Why its file cannot be read.
        pub problem: Option<String>,
    }

    /// With neither `file` nor `text`, every installed client.
    #[derive(Default)]
    pub struct ImportSource {
        pub file: Option<String>,
        pub text: Option<String>,
        /// A folder whose project files are read too.
        pub project: Option<String>,
    }

    #[derive(Default)]
    pub struct ImportPreview {
        pub servers: Vec<ImportCandidate>,
        /// Files and entries that cannot be imported, each with why.
        pub problems: Vec<String>,
        /// OneTool configs, which Pegboard can run as they are.
        pub onetool_configs: Vec<String>,
    }

    pub struct ImportCandidate {
        /// Unique among these and the config's servers, unless it is `present`.
        pub name: String,
        /// The command line or URL, without secrets.
        pub target: String,
        /// The clients or files that have it.
        pub sources: Vec<String>,
        pub enabled: bool,
        /// Empty when it is for every project.
        pub projects: Vec<String>,
        /// The names that its literal tokens would have in the secret store.
        pub secrets: Vec<String>,
        /// Secrets that its client asks for, and that must be set before it can start.
        pub needs: Vec<String>,
        /// What does not carry over.
        pub notes: Vec<String>,
        /// The config has it already, so it will be skipped.
        pub present: bool,
    }

    pub struct ImportRequest { pub source: ImportSource, pub names: Vec<String>, pub move_secrets: bool }

    pub struct ConnectRequest {
        pub client: String,
        /// False to disconnect.
        pub connect: bool,
        /// When connecting: switch off the client's servers that Pegboard has too.
        pub switch_off: bool,
        /// When connecting: the profile that the client gets.
        #[serde(default)]
        pub profile: Option<String>,
    }

    pub struct ClientChange {
        pub file: String,
        /// Unified, with tokens masked. Empty when there is nothing to change.
        pub diff: String,
        /// The servers that it switches off, or back on.
        pub servers: Vec<String>,
        /// Where the file as it was is kept, once the change has been made.
        pub backup: Option<String>,
    }

    pub struct SecretView {
        /// The config uses it as `${keyring:NAME}`.
        pub name: String,
        /// None when a server needs it and it is not set.
        pub place: Option<SecretPlace>,
        pub used_by: Vec<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum SecretPlace { Keychain, File }

    /// No value deletes it. Values are never read back.
    pub struct SecretChange { pub name: String, pub value: Option<String> }
}
