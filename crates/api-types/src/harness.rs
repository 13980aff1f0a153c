//! The location and format of each agent harness's MCP server configuration.

use serde_json::{Value, json};

/// The server's name in harness configurations. Harnesses include it in each tool's name.
pub const SERVER_NAME: &str = "skillshelf";

/// An agent application that can connect to an MCP server.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Harness {
    ClaudeCode,
    Codex,
    Cursor,
    GeminiCli,
    Antigravity,
    Opencode,
    Copilot,
}

/// A harness's display name, and the location of its MCP server configuration.
struct HarnessMetadata {
    title: &'static str,
    config_path: &'static str,
    servers_key: &'static str,
}

impl Harness {
    pub fn slug(self) -> &'static str {
        self.into()
    }

    pub fn title(self) -> &'static str {
        self.get_metadata().title
    }

    /// Returns the path of the configuration file, relative to the home directory.
    pub fn get_config_path(self) -> &'static str {
        self.get_metadata().config_path
    }

    /// Returns the key of the server map in the configuration file.
    pub fn get_servers_key(self) -> &'static str {
        self.get_metadata().servers_key
    }

    fn get_metadata(self) -> HarnessMetadata {
        let (title, config_path, servers_key) = match self {
            Self::ClaudeCode => ("Claude Code", ".claude.json", "mcpServers"),
            Self::Codex => ("Codex", ".codex/config.toml", "mcp_servers"),
            Self::Cursor => ("Cursor", ".cursor/mcp.json", "mcpServers"),
            Self::GeminiCli => ("Gemini CLI", ".gemini/settings.json", "mcpServers"),
            Self::Antigravity => ("Antigravity", ".gemini/config/mcp_config.json", "mcpServers"),
            Self::Opencode => ("opencode", ".config/opencode/opencode.json", "mcp"),
            Self::Copilot => ("Copilot", ".copilot/mcp-config.json", "mcpServers"),
        };
        HarnessMetadata { title, config_path, servers_key }
    }

    /// Returns the configuration entry for an HTTP server at `url` that needs `headers`.
    pub fn build_http_entry(self, url: &str, headers: Value) -> Value {
        match self {
            Self::ClaudeCode => json!({ "type": "http", "url": url, "headers": headers }),
            Self::Codex => json!({ "url": url, "http_headers": headers }),
            Self::Cursor => json!({ "url": url, "headers": headers }),
            Self::GeminiCli => json!({ "httpUrl": url, "headers": headers }),
            Self::Antigravity => json!({ "serverUrl": url, "headers": headers }),
            Self::Opencode => {
                json!({ "type": "remote", "url": url, "oauth": false, "headers": headers })
            }
            Self::Copilot => {
                json!({ "type": "http", "url": url, "headers": headers, "tools": ["*"] })
            }
        }
    }

    /// Returns the configuration entry for an HTTP server at `url`. If `token_variable` is set, the
    /// harness reads the bearer token from that environment variable.
    pub fn build_http_entry_from_environment(
        self,
        url: &str,
        token_variable: Option<&String>,
    ) -> Value {
        match (self, token_variable) {
            (Self::Codex, Some(variable)) => {
                json!({ "url": url, "bearer_token_env_var": variable })
            }
            (_, Some(variable)) => {
                self.build_workspace_entry(url, &self.format_variable_reference(variable))
            }
            // Omit `"oauth": false`, so that opencode can start an OAuth sign-in.
            (Self::Opencode, None) => json!({ "type": "remote", "url": url }),
            (_, None) => self.build_http_entry(url, json!({})),
        }
    }

    /// Returns the configuration entry for a stdio server that the harness starts with `command`
    /// and `environment`.
    pub fn build_stdio_entry(self, command: &[String], environment: Value) -> Value {
        let program = command.first();
        let args = command.get(1..);
        match self {
            Self::Opencode => {
                json!({ "type": "local", "command": command, "environment": environment })
            }
            Self::Copilot => {
                json!({ "type": "local", "command": program, "args": args, "env": environment, "tools": ["*"] })
            }
            _ => json!({ "command": program, "args": args, "env": environment }),
        }
    }

    /// Returns the configuration entry for a stdio server that the harness starts with `command`.
    /// The server inherits `variables` from the harness's environment.
    pub fn build_stdio_entry_from_environment(
        self,
        command: &[String],
        variables: &[String],
    ) -> Value {
        if self == Self::Codex {
            return json!({ "command": command.first(), "args": command.get(1..), "env_vars": variables });
        }
        self.build_stdio_entry(
            command,
            variables
                .iter()
                .map(|variable| (variable, self.format_variable_reference(variable)))
                .collect(),
        )
    }

    /// Returns the harness's syntax for the value of the environment variable `variable`.
    fn format_variable_reference(self, variable: &str) -> String {
        match self {
            Self::Cursor => format!("${{env:{variable}}}"),
            Self::Opencode => format!("{{env:{variable}}}"),
            _ => format!("${{{variable}}}"),
        }
    }

    /// Returns the configuration entry for the workspace endpoint `url` with the bearer `token`.
    pub fn build_workspace_entry(self, url: &str, token: &str) -> Value {
        self.build_http_entry(url, json!({ "Authorization": format!("Bearer {token}") }))
    }
}
