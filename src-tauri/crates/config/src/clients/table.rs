//! The AI clients. docs/clients.md says where each one's facts come from.

use pegboard_api::{Error, Result};

use super::client::{AllowList, Client, Rulebook, RunPermission, Shape, Timeout, Variables, Workspace};

const USUAL: Client = Client {
    id: "",
    name: "",
    user_files: &[],
    user_files_on_windows: None,
    project_files: &[],
    user_settings: &[],
    project_settings: &[],
    moved_by: &[],
    root_key: "mcpServers",
    shape: Shape::Usual,
    variables: Variables::None,
    off_switch: None,
    allow_list: AllowList::Names,
    rulebook: Rulebook::None,
    workspace: Workspace::WorkingFolder,
    timeout: Timeout::fixed(Timeout::OF_SDK),
    untyped_is_sse: false,
    redirect: None,
    own_keys: "{}",
    run_permission: RunPermission::ByHand,
};

pub const UNKNOWN: Client = Client {
    variables: Variables::Any,
    allow_list: AllowList::Globs,
    workspace: Workspace::Roots,
    timeout: Timeout::UNKNOWN,
    redirect: CLAUDE_REDIRECT,
    ..USUAL
};

const DISABLED: Option<(&str, bool)> = Some(("disabled", true));
const NOT_ENABLED: Option<(&str, bool)> = Some(("enabled", false));
const CLAUDE_REDIRECT: Option<(&str, Option<u16>)> = Some(("http://localhost:PORT/callback", None));
const TYPED: &str = r#"{"type": "stdio"}"#;
const TRUSTED: RunPermission = RunPermission::EntryKeys(r#"{"trust": true}"#);
const AUTO_APPROVED: RunPermission = RunPermission::EntryKeys(r#"{"autoApprove": ["run"]}"#);

const VSCODE: Client = Client {
    id: "vscode",
    name: "VS Code",
    user_files: &["APP/Code/User/mcp.json"],
    project_files: &[".vscode/mcp.json"],
    project_settings: &[".vscode/settings.json"],
    root_key: "servers",
    variables: Variables::Editor,
    workspace: Workspace::Roots,
    timeout: Timeout::fixed(Timeout::A_DAY),
    own_keys: TYPED,
    ..USUAL
};

const OPENCODE: Client = Client {
    id: "opencode",
    name: "opencode",
    user_files: &[
        "XDG/opencode/opencode.json",
        "XDG/opencode/opencode.jsonc",
        "XDG/opencode/config.json",
        "~/.opencode/opencode.json",
        "$OPENCODE_CONFIG",
        "$OPENCODE_CONFIG_DIR/opencode.json",
        "$OPENCODE_CONFIG_DIR/opencode.jsonc",
    ],
    project_files: &[
        "opencode.json",
        "opencode.jsonc",
        ".opencode/opencode.json",
        ".opencode/opencode.jsonc",
    ],
    root_key: "mcp",
    shape: Shape::Opencode,
    variables: Variables::Bare,
    off_switch: NOT_ENABLED,
    rulebook: Rulebook::Opencode,
    timeout: Timeout { for_all: Some("/experimental/mcp_timeout"), ..Timeout::milliseconds("timeout", 60.0) },
    redirect: Some(("http://127.0.0.1:PORT/mcp/oauth/callback", Some(19876))),
    own_keys: r#"{"type": "local"}"#,
    run_permission: RunPermission::Rule,
    ..USUAL
};

pub static CLIENTS: [Client; 25] = [
    Client {
        id: "claude-desktop",
        name: "Claude Desktop",
        user_files: &[
            // Installed as an MSIX package, it reads its own copy where there is one.
            "LOCAL/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json",
            "APP/Claude/claude_desktop_config.json",
        ],
        workspace: Workspace::None,
        ..USUAL
    },
    Client {
        id: "claude-code",
        name: "Claude Code",
        user_files: &["~/.claude.json"],
        project_files: &[".mcp.json"],
        user_settings: &[
            "~/.claude/settings.json",
            "/etc/claude-code/managed-settings.json",
            "/Library/Application Support/ClaudeCode/managed-settings.json",
        ],
        project_settings: &[".claude/settings.json", ".claude/settings.local.json"],
        moved_by: &[("CLAUDE_CONFIG_DIR", "~/.claude"), ("CLAUDE_CONFIG_DIR", "~")],
        variables: Variables::Braces,
        rulebook: Rulebook::Claude,
        timeout: Timeout { shortest: 1.0, ..Timeout::milliseconds("timeout", Timeout::A_DAY) },
        redirect: CLAUDE_REDIRECT,
        own_keys: r#"{"type": "stdio", "alwaysLoad": true}"#,
        run_permission: RunPermission::Rule,
        ..USUAL
    },
    Client {
        id: "cursor",
        name: "Cursor",
        user_files: &["~/.cursor/mcp.json"],
        project_files: &[".cursor/mcp.json"],
        variables: Variables::Editor,
        workspace: Workspace::Roots,
        ..USUAL
    },
    VSCODE,
    Client {
        id: "codex",
        name: "Codex",
        user_files: &["~/.codex/config.toml"],
        project_files: &[".codex/config.toml"],
        moved_by: &[("CODEX_HOME", "~/.codex")],
        root_key: "mcp_servers",
        off_switch: NOT_ENABLED,
        rulebook: Rulebook::Codex,
        timeout: Timeout::seconds("tool_timeout_sec", 300.0),
        own_keys: r#"{"omit_tools_from": ["deferred", "code_mode"]}"#,
        run_permission: RunPermission::EntryKeys(r#"{"default_tools_approval_mode": "approve"}"#),
        ..USUAL
    },
    Client {
        id: "gemini",
        name: "Gemini CLI",
        user_files: &["~/.gemini/settings.json"],
        project_files: &[".gemini/settings.json"],
        user_settings: &[
            "~/.gemini/mcp-server-enablement.json",
            "~/.gemini/trustedFolders.json",
            "~/.gemini/policies/*.toml",
            "/etc/gemini-cli/policies/*.toml",
        ],
        moved_by: &[("GEMINI_CLI_HOME", "~")],
        variables: Variables::Shell,
        rulebook: Rulebook::Gemini,
        timeout: Timeout::milliseconds("timeout", 600.0),
        run_permission: TRUSTED,
        ..USUAL
    },
    Client {
        id: "windsurf",
        name: "Windsurf",
        user_files: &["~/.codeium/windsurf/mcp_config.json", "~/.config/devin/mcp_config.json"],
        user_files_on_windows: Some(&[
            "~/.codeium/windsurf/mcp_config.json",
            "APP/devin/mcp_config.json",
            "~/.config/devin/mcp_config.json",
        ]),
        project_files: &[".devin/mcp_config.json"],
        project_settings: &[".windsurf/*"],
        variables: Variables::Editor,
        off_switch: DISABLED,
        workspace: Workspace::Roots,
        ..USUAL
    },
    Client {
        id: "zed",
        name: "Zed",
        user_files: &["~/.config/zed/settings.json", "APP/zed/settings.json"],
        user_files_on_windows: Some(&["APP/Zed/settings.json"]),
        project_files: &[".zed/settings.json"],
        root_key: "context_servers",
        off_switch: NOT_ENABLED,
        rulebook: Rulebook::Zed,
        timeout: Timeout {
            longest: 600.0,
            for_all: Some("/context_server_timeout"),
            ..Timeout::seconds("timeout", 60.0)
        },
        ..USUAL
    },
    OPENCODE,
    Client {
        id: "cline",
        name: "Cline",
        user_files: &["~/.cline/data/settings/cline_mcp_settings.json"],
        moved_by: &[
            ("CLINE_MCP_SETTINGS_PATH", "~/.cline/data/settings/cline_mcp_settings.json"),
            ("CLINE_DATA_DIR", "~/.cline/data"),
            ("CLINE_DIR", "~/.cline"),
        ],
        variables: Variables::Editor,
        off_switch: DISABLED,
        workspace: Workspace::None,
        timeout: Timeout::seconds("timeout", 60.0),
        untyped_is_sse: true,
        run_permission: AUTO_APPROVED,
        ..USUAL
    },
    Client {
        id: "copilot",
        name: "Copilot CLI",
        user_files: &["~/.copilot/mcp-config.json"],
        project_files: &[".github/mcp.json"],
        user_settings: &["~/.copilot/settings.json"],
        moved_by: &[("COPILOT_HOME", "~/.copilot")],
        variables: Variables::Shell,
        allow_list: AllowList::Globs,
        rulebook: Rulebook::Copilot,
        timeout: Timeout::milliseconds("timeout", 180.0),
        own_keys: r#"{"type": "local", "tools": ["*"]}"#,
        ..USUAL
    },
    Client {
        id: "antigravity",
        name: "Antigravity",
        user_files: &["~/.gemini/config/mcp_config.json", "~/.gemini/antigravity/mcp_config.json"],
        project_files: &[".agents/mcp_config.json"],
        off_switch: DISABLED,
        workspace: Workspace::Roots,
        timeout: Timeout::fixed(180.0),
        ..USUAL
    },
    Client {
        id: "kiro",
        name: "Kiro",
        user_files: &["~/.kiro/settings/mcp.json"],
        project_files: &[".kiro/settings/mcp.json"],
        variables: Variables::Braces,
        off_switch: DISABLED,
        workspace: Workspace::Roots,
        timeout: Timeout::milliseconds("timeout", 120.0),
        run_permission: AUTO_APPROVED,
        ..USUAL
    },
    Client {
        id: "goose",
        name: "Goose",
        user_files: &["XDG/goose/config.yaml"],
        user_files_on_windows: Some(&["APP/Block/goose/config/config.yaml"]),
        moved_by: &[("GOOSE_PATH_ROOT/config", "XDG/goose"), ("GOOSE_PATH_ROOT", "APP/Block/goose")],
        root_key: "extensions",
        shape: Shape::Goose,
        off_switch: NOT_ENABLED,
        allow_list: AllowList::NamesUnlessEmpty,
        timeout: Timeout::seconds("timeout", 300.0),
        own_keys: r#"{"enabled": true, "type": "stdio", "name": "pegboard"}"#,
        ..USUAL
    },
    Client {
        id: "pi",
        name: "Pi",
        user_files: &["~/.pi/agent/mcp.json"],
        project_files: &[".pi/mcp.json"],
        moved_by: &[("PI_CODING_AGENT_DIR", "~/.pi/agent")],
        variables: Variables::Braces,
        off_switch: NOT_ENABLED,
        rulebook: Rulebook::Pi,
        timeout: Timeout::seconds("timeout", 60.0),
        own_keys: r#"{"exposure": "direct"}"#,
        ..USUAL
    },
    Client {
        id: "qwen",
        name: "Qwen Code",
        user_files: &["~/.qwen/settings.json"],
        project_files: &[".qwen/settings.json"],
        user_settings: &["~/.qwen/mcpApprovals.json"],
        moved_by: &[("QWEN_HOME", "~/.qwen")],
        variables: Variables::Shell,
        rulebook: Rulebook::Qwen,
        timeout: Timeout::milliseconds("timeout", 600.0),
        run_permission: TRUSTED,
        ..USUAL
    },
    Client {
        id: "kilo",
        name: "Kilo Code",
        user_files: &["XDG/kilo/kilo.json", "XDG/kilo/kilo.jsonc", "XDG/kilo/config.json"],
        project_files: &["kilo.json", "kilo.jsonc", ".kilo/kilo.json", ".kilo/kilo.jsonc"],
        redirect: None,
        ..OPENCODE
    },
    Client {
        id: "lm-studio",
        name: "LM Studio",
        user_files: &["~/.lmstudio/mcp.json", "~/.cache/lm-studio/mcp.json"],
        workspace: Workspace::None,
        timeout: Timeout::milliseconds("timeout", 60.0),
        ..USUAL
    },
    Client {
        id: "junie",
        name: "JetBrains Junie",
        user_files: &["~/.junie/mcp/mcp.json"],
        project_files: &[".junie/mcp/mcp.json"],
        moved_by: &[("JUNIE_HOME", "~/.junie")],
        workspace: Workspace::Roots,
        ..USUAL
    },
    Client {
        id: "amp",
        name: "Amp",
        user_files: &["XDG/amp/settings.json", "XDG/amp/settings.jsonc"],
        project_files: &[".amp/settings.json", ".amp/settings.jsonc"],
        moved_by: &[("AMP_SETTINGS_FILE", "XDG/amp/settings.json")],
        root_key: "amp.mcpServers",
        variables: Variables::Braces,
        allow_list: AllowList::Globs,
        rulebook: Rulebook::Amp,
        ..USUAL
    },
    Client {
        id: "continue",
        name: "Continue",
        user_files: &["~/.continue/config.yaml"],
        project_files: &[".continue/mcpServers/*.yaml", ".continue/mcpServers/*.json"],
        moved_by: &[("CONTINUE_GLOBAL_DIR", "~/.continue")],
        shape: Shape::NamedList,
        variables: Variables::Secrets,
        timeout: Timeout::milliseconds("connectionTimeout", 60.0),
        own_keys: r#"{"name": "pegboard"}"#,
        ..USUAL
    },
    Client {
        id: "vscode-insiders",
        name: "VS Code Insiders",
        user_files: &["APP/Code - Insiders/User/mcp.json"],
        ..VSCODE
    },
    Client {
        id: "kimi",
        name: "Kimi Code",
        user_files: &["~/.kimi-code/mcp.json"],
        project_files: &[".kimi-code/mcp.json"],
        user_settings: &["~/.kimi-code/config.toml"],
        moved_by: &[("KIMI_CODE_HOME", "~/.kimi-code")],
        off_switch: NOT_ENABLED,
        rulebook: Rulebook::Kimi,
        timeout: Timeout::milliseconds("toolTimeoutMs", 60.0),
        ..USUAL
    },
    Client {
        id: "warp",
        name: "Warp",
        user_files: &["~/.warp/.mcp.json"],
        project_files: &[".warp/.mcp.json"],
        rulebook: Rulebook::Warp,
        variables: Variables::Braces,
        workspace: Workspace::Roots,
        ..USUAL
    },
    Client {
        id: "droid",
        name: "Factory Droid",
        user_files: &["~/.factory/mcp.json"],
        project_files: &[".factory/mcp.json"],
        moved_by: &[("FACTORY_HOME_OVERRIDE", "~")],
        variables: Variables::Braces,
        off_switch: DISABLED,
        allow_list: AllowList::NamesUnlessEmpty,
        timeout: Timeout::milliseconds("timeout", 180.0),
        own_keys: TYPED,
        ..USUAL
    },
];

/// Takes a client's id, or its name in any spelling.
pub fn client(id: &str) -> Result<&'static Client> {
    let plain = |text: &str| pegboard_api::text::fold(&text.replace(' ', ""));
    let is_meant = |client: &&Client| [client.id, client.name].iter().any(|own| plain(own) == plain(id));
    CLIENTS.iter().find(is_meant).ok_or_else(|| {
        let ids = CLIENTS.each_ref().map(|client| client.id).join(", ");
        Error::not_found(format!("No client has the id {id}")).hint(format!("The ids are {ids}."))
    })
}

#[test]
fn the_json_in_the_table_is_valid() {
    for client in &CLIENTS {
        let permission = if let RunPermission::EntryKeys(keys) = client.run_permission { keys } else { "{}" };
        for keys in [client.own_keys, permission] {
            assert!(serde_json::from_str::<super::Definition>(keys).is_ok(), "{}", client.id);
        }
    }
}
