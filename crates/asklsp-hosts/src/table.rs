//! The hosts. To add one, add an entry here and to `docs/hosts.md`.
//!
//! Hook timeouts are 15 s, a little above the hook's own deadline of 10 s.

use crate::entry::Entry::{Json, Toml, WholeFile};
use crate::event::{HookFormat, Reply};
use crate::host::{File, Host};
use crate::json::JsonEntry;
use crate::toml::TomlEntry;

const SERVER: &str = r#"{"command": "asklsp", "args": ["mcp"]}"#;
const STDIO_SERVER: &str = r#"{"type": "stdio", "command": "asklsp", "args": ["mcp"]}"#;
const CURSOR_HOOK: &str =
    r#"{"command": "asklsp hook", "matcher": "Shell|Write|Delete", "timeout": 15}"#;

pub(crate) static HOSTS: &[Host] = &[
    Host {
        name: "claude",
        mcp_clients: &["claude-code"],
        files: &[
            File { paths: &[".mcp.json"], entry: Json(JsonEntry::server(&["mcpServers"], SERVER)) },
            // Unlike PostToolUse, this follows a command that failed too, and does not report
            // the errors that exist only between two edits of one batch.
            File {
                paths: &[".claude/settings.json"],
                entry: Json(JsonEntry::hook(
                    &["hooks", "PostToolBatch"],
                    r#"{"hooks": [{"type": "command", "command": "asklsp hook", "timeout": 15}]}"#,
                )),
            },
        ],
        hook_format: HookFormat {
            events: &["PostToolBatch", "PostToolUse", "PostToolUseFailure"],
            marker: None,
            read_only_tools: &[
                "Read",
                "Grep",
                "Glob",
                "LSP",
                "WebFetch",
                "WebSearch",
                "ToolSearch",
            ],
            reply: Reply::Nested,
        },
        next_step: "Restart Claude Code in this project and approve the asklsp server when it asks.",
    },
    Host {
        name: "codex",
        mcp_clients: &["codex"],
        files: &[
            File {
                paths: &[".codex/config.toml"],
                entry: Toml(TomlEntry { table: "mcp_servers" }),
            },
            File {
                paths: &[".codex/hooks.json"],
                entry: Json(JsonEntry::hook(
                    &["hooks", "PostToolUse"],
                    r#"{"matcher": "Bash|apply_patch",
                        "hooks": [{"type": "command", "command": "asklsp hook", "timeout": 15}]}"#,
                )),
            },
        ],
        hook_format: HookFormat {
            events: &["PostToolUse"],
            marker: Some("turn_id"),
            read_only_tools: &[],
            reply: Reply::Nested,
        },
        next_step: "Restart Codex in this project, trust the project, and approve the hook under /hooks.",
    },
    Host {
        name: "cursor",
        mcp_clients: &["cursor"],
        files: &[
            File {
                paths: &[".cursor/mcp.json"],
                entry: Json(JsonEntry::server(&["mcpServers"], STDIO_SERVER)),
            },
            File {
                paths: &[".cursor/hooks.json"],
                entry: Json(
                    JsonEntry::hook(&["hooks", "postToolUse"], CURSOR_HOOK)
                        .with_header("version", "1"),
                ),
            },
            // A command that failed may have written first.
            File {
                paths: &[".cursor/hooks.json"],
                entry: Json(
                    JsonEntry::hook(&["hooks", "postToolUseFailure"], CURSOR_HOOK)
                        .with_header("version", "1"),
                ),
            },
        ],
        hook_format: HookFormat {
            events: &["postToolUse", "postToolUseFailure"],
            marker: None,
            read_only_tools: &["Read", "Grep"],
            reply: Reply::Flat,
        },
        next_step: "Reopen this project in Cursor, trust it, and enable asklsp in the MCP settings.",
    },
    Host {
        name: "gemini",
        mcp_clients: &["gemini-cli"],
        files: &[
            File {
                paths: &[".gemini/settings.json"],
                entry: Json(JsonEntry::server(&["mcpServers"], SERVER)),
            },
            File {
                paths: &[".gemini/settings.json"],
                entry: Json(JsonEntry::hook(
                    &["hooks", "AfterTool"],
                    r#"{"matcher": "^(write_file|replace|run_shell_command)$",
                        "hooks": [{"name": "asklsp", "type": "command", "command": "asklsp hook",
                                   "timeout": 15000}]}"#,
                )),
            },
        ],
        hook_format: HookFormat {
            events: &["AfterTool"],
            marker: None,
            read_only_tools: &[],
            reply: Reply::Nested,
        },
        next_step: "Restart Gemini CLI in this project and trust the folder when it asks.",
    },
    Host {
        name: "opencode",
        mcp_clients: &["opencode"],
        files: &[
            File {
                paths: &["opencode.json", "opencode.jsonc"],
                // opencode writes this header into a file that lacks it.
                entry: Json(
                    JsonEntry::server(
                        &["mcp"],
                        r#"{"type": "local", "command": ["asklsp", "mcp"]}"#,
                    )
                    .with_header("$schema", r#""https://opencode.ai/config.json""#),
                ),
            },
            File {
                paths: &[".opencode/plugins/asklsp.js"],
                entry: WholeFile(include_str!("opencode.js")),
            },
        ],
        hook_format: HookFormat {
            events: &["tool.execute.after"],
            marker: None,
            read_only_tools: &[],
            reply: Reply::Flat,
        },
        next_step: "Restart opencode in this project.",
    },
    Host {
        name: "vscode",
        mcp_clients: &["visual studio code"],
        files: &[
            File {
                paths: &[".vscode/mcp.json"],
                entry: Json(JsonEntry::server(&["servers"], STDIO_SERVER)),
            },
            // VS Code has no matchers: the hook follows every tool.
            File {
                paths: &[".github/hooks/asklsp.json"],
                entry: Json(JsonEntry::hook(
                    &["hooks", "PostToolUse"],
                    r#"{"type": "command", "command": "asklsp hook", "timeout": 15}"#,
                )),
            },
        ],
        hook_format: HookFormat {
            events: &["PostToolUse"],
            marker: Some("timestamp"),
            read_only_tools: &[
                "read_file",
                "list_dir",
                "file_search",
                "grep_search",
                "semantic_search",
            ],
            reply: Reply::Nested,
        },
        next_step: "Open this project in VS Code and trust the asklsp server when it asks.",
    },
];
