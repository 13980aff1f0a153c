//! One file of a [`super::draft::Draft`].
//!
//! Drafts in session storage outlive an upgrade of the server, so serialized names must not change.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};
use skillshelf_api_types::NewFile;
use skillshelf_format::{FileEntry, as_text, restore_line_endings};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DraftFile {
    pub path: String,
    pub executable: bool,
    /// The file of the base revision from which this one derives. It is `None` for a new file.
    #[serde(rename = "stored")]
    pub base_entry: Option<FileEntry>,
    pub content: FileContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FileContent {
    /// The content of the base entry, which has not been fetched.
    #[serde(rename = "Unread")]
    Unloaded,
    /// The content of the base entry, which is not text and so is never fetched.
    Binary,
    Text {
        text: String,
        #[serde(rename = "edited")]
        is_edited: bool,
    },
    /// Binary content that the user has uploaded.
    Upload { base64: Arc<str>, size: u64 },
}

impl FileContent {
    /// Returns new content that holds `bytes`, as text if they are text.
    pub(super) fn from_bytes(bytes: &[u8]) -> Self {
        match as_text(bytes) {
            Some(text) => Self::Text { text: text.to_owned(), is_edited: true },
            None => Self::Upload {
                base64: BASE64_STANDARD.encode(bytes).into(),
                size: bytes.len() as u64,
            },
        }
    }
}

impl DraftFile {
    pub(super) fn from_entry(entry: &FileEntry) -> Self {
        Self {
            path: entry.path.to_string(),
            executable: entry.executable,
            base_entry: Some(entry.clone()),
            content: FileContent::Unloaded,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.content {
            FileContent::Text { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Replaces the text with `new_text`, whose LF line endings revert to those that the file had.
    pub fn set_text(&mut self, new_text: String) {
        if let FileContent::Text { text, is_edited } = &mut self.content {
            *text = restore_line_endings(text, new_text);
            *is_edited = true;
        }
    }

    /// Sets the first `name:` line of a SKILL.md to `name`.
    pub(super) fn replace_name_field(&mut self, name: &str) {
        if let FileContent::Text { text, .. } = &mut self.content
            && let Some(newline_index) = text.find("\nname:")
        {
            let start = newline_index + 1;
            let end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
            text.replace_range(start..end, &format!("name: {name}"));
        }
    }

    /// Makes this a new file, because its base entry no longer exists on the server.
    pub(super) fn detach_from_base(&mut self) {
        if let FileContent::Text { is_edited, .. } = &mut self.content {
            *is_edited = true;
        }
        self.base_entry = None;
    }

    /// Returns whether the file derives from the file at `path` in the base revision.
    pub(super) fn has_base_path(&self, path: &str) -> bool {
        self.base_entry.as_ref().is_some_and(|entry| entry.path.as_str() == path)
    }

    /// Returns whether the draft holds the file's bytes.
    pub(super) fn is_loaded(&self) -> bool {
        !matches!(self.content, FileContent::Unloaded | FileContent::Binary)
    }

    /// Returns whether the file's content exists only in the draft.
    pub fn has_new_content(&self) -> bool {
        match &self.content {
            FileContent::Text { text, is_edited } => {
                *is_edited && (self.base_entry.is_some() || !text.is_empty())
            }
            FileContent::Upload { .. } => true,
            FileContent::Unloaded | FileContent::Binary => false,
        }
    }

    /// Returns whether the file is new, or differs from its base entry in content, path or mode.
    pub fn is_modified(&self) -> bool {
        let has_same_metadata = |entry: &FileEntry| {
            entry.path.as_str() == self.path && entry.executable == self.executable
        };
        self.has_new_content() || !self.base_entry.as_ref().is_some_and(has_same_metadata)
    }

    /// Returns the file as part of a save request. Unchanged content is sent as its hash.
    pub(super) fn to_new_file(&self) -> NewFile {
        let mut file =
            NewFile { path: self.path.clone(), executable: self.executable, ..NewFile::default() };
        match &self.content {
            FileContent::Text { text, is_edited: true } => file.text = Some(text.clone()),
            FileContent::Upload { base64, .. } => file.base64 = Some(base64.to_string()),
            _ => file.sha256 = self.base_entry.as_ref().map(|entry| entry.sha256),
        }
        file
    }

    /// Returns the size of the content in bytes.
    pub(super) fn get_size(&self) -> u64 {
        match &self.content {
            FileContent::Text { text, .. } => text.len() as u64,
            FileContent::Upload { size, .. } => *size,
            FileContent::Unloaded | FileContent::Binary => {
                self.base_entry.as_ref().map_or(0, |entry| entry.size)
            }
        }
    }
}
