//! Builds and recognizes Skillshelf's own entries in a harness's settings.

use anyhow::Result;
use serde_json::{Value, json};
use skillshelf_api_types::Harness;

use super::settings_file::SettingsFile;
use crate::{
    connection::Session,
    store::{InstallRoot, Scope},
};

const HOOK_TIMEOUT_SECONDS: u64 = 5;

/// Returns the entry with which `harness` runs `skillshelf mcp`, with `--discover` if `discover` is
/// set. If there is a `session`, the entry has its origin and `token`.
pub fn build_stdio_entry(
    harness: Harness,
    discover: bool,
    session: Option<&Session>,
    token: &str,
) -> Result<Value> {
    let mut command = vec![get_executable_path()?];
    command.extend(["mcp", "--harness", harness.slug()].map(str::to_owned));
    if discover {
        command.push("--discover".to_owned());
    }
    let environment = match session {
        Some(session) => json!({ "SKILLSHELF_URL": session.origin, "SKILLSHELF_TOKEN": token }),
        None => json!({}),
    };
    Ok(harness.build_stdio_entry(&command, environment))
}

/// Returns Claude Code's settings with the prompt hook added, without saving them. The hook has
/// the origin and workspace of `session` but no token, because it uses the saved login.
pub fn prepare_hook_settings(session: Option<&Session>) -> Result<SettingsFile> {
    let executable_path = get_executable_path()?;
    let mut words = vec![executable_path.as_str(), "hook"];
    if let Some(session) = session {
        words.extend(["--url", &session.origin, "--workspace", session.workspace.as_str()]);
    }
    // An unknown flag gives exit code 2, which would make Claude Code block the prompt.
    let command = shlex::try_join(words)? + " || true";
    let group = json!({
        "hooks": [{ "type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS }],
    });
    let path = InstallRoot::resolve(Scope::Global)?.get_claude_directory().join("settings.json");
    let mut settings = SettingsFile::read(path)?;
    settings.upsert_array_item("hooks", "UserPromptSubmit", is_skillshelf_hook_group, &group)?;
    Ok(settings)
}

/// Returns the token in an MCP server `entry` from an earlier setup, if the entry is for `origin`.
pub fn find_entry_token<'a>(entry: &'a Value, origin: &str) -> Option<&'a str> {
    if let Some(variables) = entry.get("env").or(entry.get("environment")) {
        let is_for_origin = variables["SKILLSHELF_URL"] == origin;
        return variables["SKILLSHELF_TOKEN"].as_str().filter(|_| is_for_origin);
    }
    // Each harness has its own key for the URL.
    let endpoint_prefix = format!("{origin}/mcp/");
    let mut strings = entry.as_object()?.values().filter_map(Value::as_str);
    let is_for_origin = strings.any(|value| value.starts_with(&endpoint_prefix));
    let headers = entry.get("headers").or(entry.get("http_headers"))?;
    headers["Authorization"].as_str()?.strip_prefix("Bearer ").filter(|_| is_for_origin)
}

/// Returns whether the only hook in `group` runs `skillshelf hook`.
fn is_skillshelf_hook_group(group: &Value) -> bool {
    let words = group["hooks"][0]["command"].as_str().and_then(shlex::split).unwrap_or_default();
    let [program, subcommand, ..] = &words[..] else { return false };
    group["hooks"][1].is_null() && program.contains("skillshelf") && subcommand == "hook"
}

/// Returns the absolute path of this program, because a harness might lack the shell's `PATH`.
fn get_executable_path() -> Result<String> {
    Ok(std::env::current_exe()?.to_string_lossy().into_owned())
}
