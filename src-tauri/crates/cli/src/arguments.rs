//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use pegboard_ipc::Exposure;

/// One `run` tool over all your MCP servers. With no command, serves MCP on stdio for an AI client.
#[derive(Parser)]
#[command(name = "pegboard", version)]
pub struct Cli {
    /// The config file, such as an onetool.yaml
    #[arg(short, long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The secrets file; by default secrets.yaml beside the config
    #[arg(short, long, global = true, value_name = "FILE")]
    pub secrets: Option<PathBuf>,
    /// How to print results
    #[arg(long, global = true, value_enum, ignore_case = true, default_value = "table")]
    pub format: Format,
    /// See and call only what this profile of the config allows
    #[arg(long, global = true, alias = "agent-profile", value_name = "NAME")]
    pub profile: Option<String>,
    /// For your own commands: `discover` sets the default profile aside, and `curated` needs a profile
    #[arg(long, global = true, value_enum, ignore_case = true)]
    pub mode: Option<Mode>,
    #[command(flatten)]
    pub showing: Showing,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Mode {
    Discover,
    Curated,
}

#[derive(Args)]
pub struct Embedding {
    /// Build the catalog here, with no engine; servers have the tools that they last listed
    #[arg(long, global = true)]
    pub embedded: bool,
}

#[derive(Subcommand)]
pub enum CatalogCommand {
    /// Show every tool, and whether the view allows it
    List(Embedding),
}

#[derive(Subcommand)]
pub enum ToolCommand {
    /// Show a tool's parameters, body, auth and safety
    Schema {
        /// Such as tickets:listTickets, or a Python name
        id: String,
        #[command(flatten)]
        embedded: Embedding,
    },
    /// Show how tools differ from when they were first seen
    Changes,
    /// Accept changed tools as they are now
    Accept {
        /// An id, or a start that ends in *
        #[arg(required = true)]
        ids: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum WorkflowCommand {
    /// Run an Arazzo workflow
    Run {
        id: String,
        #[arg(long, value_name = "NAME=VALUE")]
        input: Vec<String>,
        /// All inputs as JSON, @FILE, or - for stdin
        #[arg(long, value_name = "JSON")]
        inputs: Option<String>,
    },
}

/// What an AI client is shown.
#[derive(Args)]
pub struct Showing {
    /// Show the AI client one `run` tool, or every server's own tools, resources and prompts
    #[arg(long, value_enum, ignore_case = true)]
    pub expose: Option<Expose>,
    /// Show the AI client this one server, under its own names
    #[arg(long, value_name = "NAME", conflicts_with = "expose")]
    pub server: Option<String>,
    /// Let a run that takes longer go on in the background, for an AI client with a fixed time-out
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub reply_within: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.1..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0.1 to 86400")
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Expose {
    Run,
    Direct,
}

impl Showing {
    pub fn exposure(&self) -> Option<Exposure> {
        match (&self.server, self.expose) {
            (Some(name), _) => Some(Exposure::Server(name.clone())),
            (_, Some(Expose::Direct)) => Some(Exposure::Direct),
            (_, expose) => expose.map(|_| Exposure::Run),
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// For people
    Table,
    Json,
    Yaml,
    /// Indented JSON
    Pretty,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve MCP on stdio
    Mcp(Showing),
    /// Run Python or a $snippet and print the whole value
    Run {
        /// The command, or - to read it from stdin
        #[arg(allow_hyphen_values = true)]
        code: String,
    },
    /// Call one tool: ALIAS GROUP COMMAND, PACK TOOL or an id, then path values and --flag value
    Call {
        /// Print the request, and send nothing
        #[arg(long)]
        dry_run: bool,
        /// --body takes JSON, @FILE or -. Put -- before a tool's flag that Pegboard has too
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<String>,
    },
    /// Every source, tool, workflow and view
    #[command(subcommand)]
    Catalog(CatalogCommand),
    /// A tool's schema, and changes to tools
    #[command(subcommand)]
    Tool(ToolCommand),
    /// Say when to use a tool, and whether the view allows it
    Explain {
        id: String,
        #[command(flatten)]
        embedded: Embedding,
    },
    /// Services' workflows
    #[command(subcommand)]
    Workflow(WorkflowCommand),
    /// Send a message to a model that can use your tools, and stream its answer
    Chat(Box<ChatOptions>),
    /// Show the latest decisions on calls
    Audit {
        /// Only tools with this in their id or name
        #[arg(long)]
        tool: Option<String>,
        #[arg(long, value_parser = ["allowed", "approved", "denied"])]
        decision: Option<String>,
        #[arg(long)]
        client: Option<String>,
        /// Up to 10,000
        #[arg(long, default_value = "100")]
        limit: u32,
    },
    /// Answer the calls that wait for approval; needs a terminal
    Approve {
        /// Stay, and ask about each call that comes
        #[arg(long)]
        follow: bool,
    },
    /// Run the engine without a window
    Serve {
        /// Exit when idle, and quietly if an engine already runs
        #[arg(long, hide = true)]
        on_demand: bool,
        /// Exit when stdin closes, and quietly if an engine already runs
        #[arg(long, hide = true, conflicts_with = "on_demand")]
        for_app: bool,
        /// Also serve MCP and the API over HTTP, such as on 127.0.0.1:8931
        #[arg(long, value_name = "ADDR")]
        http: Option<String>,
    },
    /// Stop the engine and its servers
    Stop,
    /// Show the running engine; exit 1 if there is none
    Status,
    /// Serve the window's views to a browser, and print the address
    Ui,
    /// List and change MCP servers
    #[command(subcommand)]
    Server(ServerCommand),
    /// Add the MCP servers of your AI clients, or of a file, to the config
    Import(ImportOptions),
    /// Add Pegboard to an AI client; with no client, list them
    Connect(ConnectOptions),
    /// Undo `connect`
    Disconnect {
        client: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Manage the secrets that the config uses as ${keyring:NAME}
    #[command(subcommand)]
    Secret(SecretCommand),
    /// Manage the bearer tokens of HTTP clients
    #[command(subcommand)]
    Token(TokenCommand),
    /// Put this `pegboard` on your PATH, or take it off
    #[command(subcommand)]
    Path(PathCommand),
    /// Show calls, errors and savings
    Stats {
        #[arg(long, default_value = "all", ignore_case = true, value_parser = ["all", "day", "week", "month"])]
        period: String,
        /// Only tools with this in their name
        #[arg(long, default_value = "", hide_default_value = true)]
        tool: String,
        /// Write a self-contained report
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
    },
    /// Print a stored result, or a part of it
    Result(ResultOptions),
    /// Create a config file with helpful comments
    Init {
        #[command(subcommand)]
        command: Option<InitCommand>,
    },
    /// Check the config, the servers and the sandbox
    Doctor,
    /// Manage the model that searches by meaning
    #[command(subcommand)]
    Model(ModelCommand),
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum ServerCommand {
    /// Show each server and its state
    List,
    /// Add a server to the config
    Add {
        name: String,
        /// The address of an HTTP server
        #[arg(long, required_unless_present = "command", conflicts_with = "command")]
        url: Option<String>,
        /// A variable for its process
        #[arg(long, short, value_name = "NAME=VALUE", value_parser = pair)]
        env: Vec<(String, String)>,
        /// A header for its requests
        #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
        header: Vec<(String, String)>,
        /// The program and its arguments
        #[arg(trailing_var_arg = true)]
        command: Vec<String>,
    },
    /// Remove a server from the config
    Remove { name: String },
    /// Switch a server on, in the config
    Enable { name: String },
    /// Switch a server off, in the config
    Disable { name: String },
    /// Restart a server
    Restart { name: String },
    /// Show a server's stderr and latest messages
    Logs {
        name: String,
        /// Keep printing as more arrive
        #[arg(long, short)]
        follow: bool,
    },
    /// Log in to a server with OAuth, in a browser
    Login {
        name: String,
        /// Only print the address
        #[arg(long)]
        no_browser: bool,
    },
    /// Forget a server's login
    Logout { name: String },
    /// Find a server by what it does
    Search { text: Vec<String> },
    /// Show or switch the registry that is searched besides the bundled catalogue
    Registry {
        /// `on` for the official MCP Registry, `off`, or another registry's address
        choice: Option<String>,
    },
    /// Install a server at an exact version, confined
    Install(InstallOptions),
    /// Show the installed servers' newer versions, or update one
    Update(UpdateOptions),
    /// Return a server to its version before the last update
    Rollback { name: String },
    /// Show or change what a server or a Python pack may reach
    Confine(ConfineOptions),
}

#[derive(Args)]
pub struct InstallOptions {
    /// A name that `search` shows, a .mcpb or .dxt bundle, or a server.json
    pub source: String,
    /// SOURCE is a server of the config that runs through npx or uvx
    #[arg(long, conflicts_with = "name")]
    pub configured: bool,
    /// Its name in the config
    #[arg(long = "as")]
    pub name: Option<String>,
    /// Which of its packages to take: npm, pypi, mcpb, oci or remote
    #[arg(long)]
    pub way: Option<String>,
    /// A value that it asks for; repeat it for several
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting, allow_hyphen_values = true)]
    pub set: Vec<(String, String)>,
    /// The same from a variable, which keeps a secret out of the shell's history
    #[arg(long, value_name = "KEY=VARIABLE", value_parser = setting, allow_hyphen_values = true)]
    pub secret_from_env: Vec<(String, String)>,
    #[command(flatten)]
    pub grants: GrantOptions,
    /// Leave out the hosts that its entry lists, other than localhost
    #[arg(long)]
    pub no_hosts: bool,
    /// Save it even if it does not start
    #[arg(long)]
    pub keep: bool,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args)]
pub struct UpdateOptions {
    pub name: Option<String>,
    /// By default the newest
    #[arg(long, value_name = "VERSION", requires = "name", conflicts_with = "file")]
    pub to: Option<String>,
    /// The newer bundle, for a server that was installed from a file
    #[arg(long, requires = "name")]
    pub file: Option<PathBuf>,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args)]
pub struct ConfineOptions {
    pub name: String,
    /// Confine it; any grant does so too
    #[arg(long)]
    pub on: bool,
    /// Let it run with all of your rights
    #[arg(long, conflicts_with_all = ["on", "GrantOptions"])]
    pub off: bool,
    #[command(flatten)]
    pub grants: GrantOptions,
}

#[derive(Args)]
pub struct GrantOptions {
    /// Let it read this file or folder
    #[arg(long, value_name = "PATH")]
    pub read: Vec<String>,
    /// Let it read and write this file or folder
    #[arg(long, value_name = "PATH")]
    pub write: Vec<String>,
    /// Let it reach this host, such as api.example.com or localhost:5432
    #[arg(long)]
    pub host: Vec<String>,
    /// Let it run unconfined on a system that cannot confine it
    #[arg(long)]
    pub optional: bool,
}

/// Unlike `pair`, it leaves the value as it is.
fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("write it as KEY=VALUE")
}

#[derive(Args)]
pub struct ImportOptions {
    /// A client's file, an onetool.yaml or an ocli .cli.json, or - for stdin; by default every installed client and this folder
    pub file: Option<String>,
    /// Only show what would be added
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
    /// Write tokens into the config, and not into the secret store
    #[arg(long)]
    pub keep_tokens: bool,
    /// Give this server one copy for all projects, in place of one in each
    #[arg(long, value_name = "SERVER")]
    pub shared: Vec<String>,
}

#[derive(Args)]
pub struct ConnectOptions {
    /// Such as claude-code or cursor; `pegboard connect` lists them all
    pub client: Option<String>,
    /// Have the client call `run` without asking, and leave the asking to Pegboard
    #[arg(long)]
    pub allow_run: bool,
    /// Leave on the client's own copies of the servers that Pegboard has
    #[arg(long)]
    pub keep_servers: bool,
    /// Leave on the client's own copy of this server
    #[arg(long, value_name = "SERVER")]
    pub keep: Vec<String>,
    /// Also take those copies out of the projects' own files
    #[arg(long, conflicts_with = "keep_servers")]
    pub project_files: bool,
    /// First start the servers that have never run here, to see whether they work
    #[arg(long)]
    pub try_servers: bool,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Save a secret, typed unseen or read from stdin
    Set { name: String },
    /// Show the names, never the values
    List,
    /// Delete a secret
    Remove { name: String },
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Make a token and print it, once
    Create {
        name: String,
        /// Let it use the API too, which can change the config
        #[arg(long)]
        api: bool,
        /// Let its client be asked to approve its own calls
        #[arg(long)]
        approves: bool,
    },
    /// Show the tokens' names
    List,
    /// End a token at once
    Revoke { name: String },
}

#[derive(Args)]
pub struct ResultOptions {
    pub handle: String,
    /// The first line, counted from 1
    #[arg(long, default_value_t = 1)]
    pub offset: u64,
    /// Lines at most; by default all
    #[arg(long)]
    pub limit: Option<u64>,
    /// A case-insensitive regex that lines must match
    #[arg(long, default_value = "", hide_default_value = true)]
    pub search: String,
    /// Take --search as words that may be misspelt
    #[arg(long)]
    pub fuzzy: bool,
    /// The last lines instead
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    pub tail: u64,
    /// Lines to show around each match
    #[arg(long, default_value_t = 0)]
    pub context: u64,
}

#[derive(Subcommand)]
pub enum InitCommand {
    /// Check the config and secrets files without starting anything
    Validate,
}

#[derive(Subcommand)]
pub enum PathCommand {
    /// Link it into a folder that shells search; on Windows, add its folder to your PATH
    Add,
    /// Undo `add`
    Remove,
}

#[derive(Subcommand)]
pub enum ModelCommand {
    /// Download all-MiniLM-L6-v2 (91 MB) from Hugging Face
    Fetch,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once(['=', ':'])
        .map(|(name, value)| (name.trim().into(), value.trim_start().into()))
        .ok_or("write it as NAME=VALUE")
}

const CAPABILITIES: [&str; 5] = ["web_search", "web_fetch", "memory", "filesystem", "summarize"];

#[derive(Args)]
pub struct ChatOptions {
    /// ollama, anthropic, openai, gemini, or a name under chat.providers
    #[arg(long, value_name = "NAME", required_unless_present = "resume")]
    pub provider: Option<String>,
    #[arg(long, required_unless_present = "resume")]
    pub model: Option<String>,
    /// Go on with a saved chat; other options change its settings
    #[arg(long = "continue", value_name = "ID")]
    pub resume: Option<i64>,
    /// `direct` gives the model the tools themselves, in place of `run`
    #[arg(long, value_parser = ["run", "code", "direct"])]
    pub expose: Option<String>,
    /// Only these tools, by name or glob, such as 'git.*'
    #[arg(long = "tool", value_name = "NAME")]
    pub tools: Vec<String>,
    /// None but those of --with
    #[arg(long, conflicts_with = "tools")]
    pub no_tools: bool,
    /// Capabilities, with commas between
    #[arg(long, value_delimiter = ',', value_parser = CAPABILITIES)]
    pub with: Vec<String>,
    /// What `filesystem` reaches; by default the working folder
    #[arg(long)]
    pub folder: Option<PathBuf>,
    /// The system prompt
    #[arg(long)]
    pub system: Option<String>,
    #[arg(long, value_parser = finite)]
    pub temperature: Option<f64>,
    #[arg(long, value_parser = finite)]
    pub top_p: Option<f64>,
    #[arg(long)]
    pub max_tokens: Option<u32>,
    /// By default it is up to the model
    #[arg(long, value_name = "on|off", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub thinking: Option<bool>,
    /// The message, or - to read it from stdin
    pub text: String,
}

/// JSON would turn NaN and infinity into no value at all.
fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("it is not a number, such as 0.7")
}
