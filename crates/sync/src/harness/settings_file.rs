//! Edits a harness's JSON or TOML settings file, preserving its comments and formatting.

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstRootNode},
};
use serde_json::Value;
use skillshelf_api_types::Harness;
use skillshelf_format::{normalize_line_endings, restore_line_endings, strip_bom};
use toml_edit::{DocumentMut, Item, Table};

use crate::{
    disk::{
        canonicalize_lenient, display_path,
        file::{self, FileMode},
        git,
    },
    error::error_with_hint,
};

pub struct SettingsFile {
    pub path: PathBuf,
    /// The file's byte-order mark, or an empty string. It is written back on save.
    byte_order_mark: String,
    text: String,
}

impl SettingsFile {
    /// Reads the user-level file in which `harness` lists its MCP servers.
    pub fn read_for_harness(harness: Harness) -> Result<Self> {
        let read_override = |variable, relative_path| {
            let directory = env::var_os(variable).filter(|directory| !directory.is_empty())?;
            Some(PathBuf::from(directory).join(relative_path))
        };
        let overridden_path = match harness {
            Harness::ClaudeCode => read_override("CLAUDE_CONFIG_DIR", ".claude.json"),
            Harness::Codex => read_override("CODEX_HOME", "config.toml"),
            Harness::Opencode => read_override("XDG_CONFIG_HOME", "opencode/opencode.json"),
            Harness::Copilot => read_override("COPILOT_HOME", "mcp-config.json"),
            _ => None,
        };
        let path = overridden_path.unwrap_or(etcetera::home_dir()?.join(harness.get_config_path()));
        let jsonc_path = path.with_extension("jsonc");
        let uses_jsonc = harness == Harness::Opencode && jsonc_path.exists();
        Self::read(if uses_jsonc { jsonc_path } else { path })
    }

    /// Reads and validates the file at `path`. A missing file is treated as empty.
    pub(super) fn read(path: PathBuf) -> Result<Self> {
        let contents = file::read_text(&path)?.unwrap_or_default();
        let text = strip_bom(&contents).to_owned();
        let byte_order_mark = contents[..contents.len() - text.len()].to_owned();
        let settings = Self { path, byte_order_mark, text };
        if let Err(error) = settings.parse_value() {
            return Err(error_with_hint(
                format!("{} is not valid: {error:#}", display_path(&settings.path)),
                "mend it, and run this again",
            ));
        }
        Ok(settings)
    }

    /// Fails if git would stage the file, because a token in it could then be committed.
    pub(super) fn check_is_not_committable(&self) -> Result<()> {
        match git::find_repository_that_would_stage(&canonicalize_lenient(&self.path)) {
            Some(repository) => Err(error_with_hint(
                format!(
                    "{} is in the git repository {}, so a token there could be committed",
                    display_path(&self.path),
                    display_path(repository)
                ),
                "have git ignore it, or add the server by hand as the web app's Setup tab shows",
            )),
            None => Ok(()),
        }
    }

    /// Returns the entry of the MCP server `name`, in the section that `harness` uses.
    pub fn get_server(&self, harness: Harness, name: &str) -> Option<Value> {
        self.parse_value().ok()?.get(harness.get_servers_key())?.get(name).cloned()
    }

    /// Adds or replaces the `entry` of the MCP server `name`, in the section that `harness` uses.
    pub fn set_server(&mut self, harness: Harness, name: &str, entry: &Value) -> Result<()> {
        let section = harness.get_servers_key();
        let edited_text = if self.is_toml() {
            set_toml_value(&self.text, section, name, entry)?
        } else {
            set_json_value(&self.text, section, name, entry)?
        };
        self.text = edited_text.with_context(|| {
            format!("in {}, {section} is not a table of names", display_path(&self.path))
        })?;
        Ok(())
    }

    /// Puts `value` in the JSON array at `section.key`. It replaces the first item for which
    /// `is_replaced` is true, or is appended.
    pub(super) fn upsert_array_item(
        &mut self,
        section: &str,
        key: &str,
        is_replaced: impl Fn(&Value) -> bool,
        value: &Value,
    ) -> Result<()> {
        let root = CstRootNode::parse(&self.text, &ParseOptions::default())?;
        let array = root
            .object_value_or_create()
            .and_then(|object| object.object_value_or_create(section)?.array_value_or_create(key))
            .with_context(|| {
                format!("in {}, {section}.{key} is not a list", display_path(&self.path))
            })?;
        let existing_item = array
            .elements()
            .into_iter()
            .find(|item| item.to_serde_value().is_some_and(|item| is_replaced(&item)))
            .and_then(|item| item.as_object());
        match existing_item {
            Some(item) => drop(item.replace_with(to_cst_value(value))),
            None => drop(array.append(to_cst_value(value))),
        }
        self.text = root.to_string();
        Ok(())
    }

    /// Writes the file with permissions for its owner only.
    pub fn save(&self) -> Result<()> {
        let contents = format!("{}{}", self.byte_order_mark, self.text);
        file::write_atomically(&self.path, contents.as_bytes(), FileMode::Private)
    }

    fn parse_value(&self) -> Result<Value> {
        if self.is_toml() {
            return Ok(toml_edit::de::from_str(&self.text)?);
        }
        let root = CstRootNode::parse(&self.text, &ParseOptions::default())?;
        Ok(root.to_serde_value().unwrap_or_default())
    }

    fn is_toml(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "toml")
    }
}

/// Returns the TOML `text` with `section.key` set to `value`, or `None` if `section` is no table.
fn set_toml_value(text: &str, section: &str, key: &str, value: &Value) -> Result<Option<String>> {
    let mut document: DocumentMut = text.parse()?;
    let mut empty_section = Table::new();
    empty_section.set_implicit(true);
    let item = document.entry(section).or_insert(Item::Table(empty_section));
    let Some(table) = item.as_table_like_mut() else { return Ok(None) };
    table.insert(key, Item::Table(toml_edit::ser::to_document(value)?.into_table()));
    Ok(Some(restore_line_endings(text, normalize_line_endings(&document.to_string()))))
}

/// Returns the JSON `text` with `section.key` set to `value`, or `None` if `section` is no object.
fn set_json_value(text: &str, section: &str, key: &str, value: &Value) -> Result<Option<String>> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let Some(object) =
        root.object_value_or_create().and_then(|object| object.object_value_or_create(section))
    else {
        return Ok(None);
    };
    match object.get(key) {
        Some(property) => property.set_value(to_cst_value(value)),
        None => drop(object.append(key, to_cst_value(value))),
    }
    Ok(Some(root.to_string()))
}

fn to_cst_value(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_cst_value).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), to_cst_value(value))).collect(),
        ),
    }
}
