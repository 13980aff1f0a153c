//! The unsaved state of a skill in the editor.
//!
//! Drafts in session storage outlive an upgrade of the server, so serialized names must not change.

use serde::{Deserialize, Serialize};
use skillshelf_api_types::{self as api, DraftEntry, SaveSkillRequest, SkillDetail, TextFile};
use skillshelf_format::{Digest, FileEntry, SKILL_MD};

use super::draft_file::{DraftFile, FileContent};

/// The maximum total size of the new content that a draft keeps across a reload.
const MAX_PERSISTED_BYTES: u64 = 1 << 20;
/// The maximum size of an unchanged file whose content a draft keeps across a reload.
const MAX_PERSISTED_UNCHANGED_BYTES: u64 = MAX_PERSISTED_BYTES / 16;
const SKILL_MD_TEMPLATE: &str =
    "---\nname: \ndescription: \n---\n\n# Title\n\n1. The first step.\n";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub name: String,
    /// The hash and the files of the revision that a save replaces. It is `None` for a new skill.
    pub base: Option<(Digest, Vec<FileEntry>)>,
    /// The first file is SKILL.md, which cannot be renamed or removed.
    pub files: Vec<DraftFile>,
    /// The index in `files` of the file that the editor shows.
    #[serde(rename = "open")]
    pub selected_index: usize,
    /// The path in the `file` parameter of the page's URL.
    #[serde(default)]
    requested_path: String,
    /// The files whose changes were too large to keep across a reload.
    #[serde(default)]
    pub omitted_paths: Vec<String>,
}

impl Draft {
    /// Returns the draft of a new skill, with a template as its SKILL.md.
    pub fn from_template() -> Self {
        let mut draft = Self::default();
        draft.add_file(SKILL_MD, SKILL_MD_TEMPLATE.as_bytes());
        draft
    }

    /// Returns an unchanged draft of `detail`, and selects `requested_path` or else SKILL.md.
    pub fn from_skill(detail: &SkillDetail, requested_path: &str) -> Self {
        let mut draft = Self {
            name: detail.skill.name.to_string(),
            base: Some((detail.skill.hash, detail.files.clone())),
            files: detail.files.iter().map(DraftFile::from_entry).collect(),
            requested_path: requested_path.to_owned(),
            ..Self::default()
        };
        draft.move_skill_md_first();
        draft.select_path(requested_path);
        draft
    }

    /// Replaces this draft with `stored`. If the URL requests a different file than when `stored`
    /// was written, that file is selected.
    pub fn restore_from(&mut self, mut stored: Self) {
        if !self.requested_path.is_empty() && self.requested_path != stored.requested_path {
            let index =
                stored.files.iter().position(|file| file.has_base_path(&self.requested_path));
            stored.selected_index = index.unwrap_or(stored.selected_index);
            stored.requested_path = self.requested_path.clone();
        }
        *self = stored;
    }

    /// Returns a copy that fits in session storage. Each change that does not fit is reverted, and
    /// listed in `omitted_paths`. SKILL.md is always kept.
    pub fn to_persistable(&self) -> Self {
        let mut copy = self.clone();
        let mut remaining_bytes = MAX_PERSISTED_BYTES;
        copy.files.retain_mut(|file| {
            if file.has_new_content() {
                if file.get_size() <= remaining_bytes || file.path == SKILL_MD {
                    remaining_bytes = remaining_bytes.saturating_sub(file.get_size());
                    return true;
                }
                copy.omitted_paths.push(file.path.clone());
            } else if file.base_entry.is_none() || file.get_size() <= MAX_PERSISTED_UNCHANGED_BYTES
            {
                return true;
            }
            file.content = FileContent::Unloaded;
            file.base_entry.is_some()
        });
        copy.select_path(&self.selected_file().path);
        copy
    }

    pub fn selected_file(&self) -> &DraftFile {
        &self.files[self.selected_index]
    }

    pub fn selected_file_mut(&mut self) -> &mut DraftFile {
        &mut self.files[self.selected_index]
    }

    /// Returns whether the draft differs from its base revision, or from the template.
    pub fn has_changes(&self) -> bool {
        match &self.base {
            Some((_, base_files)) => {
                base_files.len() != self.files.len()
                    || self.files.iter().any(DraftFile::is_modified)
            }
            None => !self.name.is_empty() || self.files != Self::from_template().files,
        }
    }

    /// Sets the skill's name, and the `name` field of SKILL.md if that held the previous name.
    pub fn set_name(&mut self, name: &str) {
        let old_line = format!("\nname: {}\n", self.name);
        let new_line = format!("\nname: {name}\n");
        let text = self.files[0].as_text().unwrap_or_default().replacen(&old_line, &new_line, 1);
        self.files[0].set_text(text);
        self.name = name.to_owned();
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.find_index(path).is_some()
    }

    /// Adds a file with `bytes` at `path`, or replaces the content there, and selects the file.
    pub fn add_file(&mut self, path: &str, bytes: &[u8]) {
        let content = FileContent::from_bytes(bytes);
        self.selected_index = self.find_index(path).unwrap_or(self.files.len());
        match self.files.get_mut(self.selected_index) {
            Some(file) => file.content = content,
            None => self.files.push(DraftFile {
                path: path.to_owned(),
                executable: false,
                base_entry: None,
                content,
            }),
        }
    }

    /// Adds an empty file at the first unused path of `notes.md`, `notes-2.md` and so on.
    pub fn add_empty_file(&mut self) {
        let mut path = "notes.md".to_owned();
        let mut suffix = 1;
        while self.has_file(&path) {
            suffix += 1;
            path = format!("notes-{suffix}.md");
        }
        self.add_file(&path, b"");
    }

    /// Removes the selected file, unless it is SKILL.md, and selects the previous one.
    pub fn remove_selected_file(&mut self) {
        if self.selected_index > 0 {
            self.files.remove(self.selected_index);
            self.selected_index -= 1;
        }
    }

    /// Returns the base entry of SKILL.md or of the selected file, if its content must be fetched.
    pub fn find_entry_to_load(&self) -> Option<&FileEntry> {
        let mut required_files = [&self.files[0], self.selected_file()].into_iter();
        required_files.find(|file| file.content == FileContent::Unloaded)?.base_entry.as_ref()
    }

    /// Sets the `content` that was fetched for `entry`, unless the user has replaced it meanwhile.
    pub fn set_loaded_content(&mut self, entry: &FileEntry, content: FileContent) {
        let is_waiting = |file: &&mut DraftFile| {
            file.base_entry.as_ref() == Some(entry) && file.content == FileContent::Unloaded
        };
        if let Some(file) = self.files.iter_mut().find(is_waiting) {
            file.content = content;
        }
    }

    /// Returns whether the draft adds, changes, renames or deletes the file at `path`.
    pub fn is_path_modified(&self, path: &str) -> bool {
        let mut base_files = self.base.iter().flat_map(|(_, files)| files);
        if base_files.any(|entry| entry.path.as_str() == path) {
            !self.files.iter().any(|file| file.has_base_path(path) && !file.is_modified())
        } else {
            self.has_file(path)
        }
    }

    /// Reapplies the draft's changes on top of `new_base`. The merge is by whole files: a path that
    /// the draft modifies keeps the draft's version, and every other path takes that of `new_base`.
    pub fn rebase_onto(&mut self, new_base: &SkillDetail) {
        let mut old_draft = std::mem::replace(self, Self::from_skill(new_base, ""));
        if old_draft.name != self.name && old_draft.files[0].is_modified() {
            old_draft.files[0].replace_name_field(&self.name);
        }
        let selected_path = old_draft.selected_file().path.clone();
        self.files.retain(|file| !old_draft.is_path_modified(&file.path));
        for mut file in old_draft.files.into_iter().filter(DraftFile::is_modified) {
            match new_base.files.iter().find(|entry| file.has_base_path(entry.path.as_str())) {
                Some(entry) => file.base_entry = Some(entry.clone()),
                None if file.is_loaded() => file.detach_from_base(),
                // Neither the draft nor `new_base` has its content.
                None => continue,
            }
            self.files.push(file);
        }
        self.move_skill_md_first();
        self.select_path(&selected_path);
    }

    /// Makes `saved`, which resulted from saving the earlier state `sent`, the base of this draft.
    /// Changes that were made after `sent` remain.
    pub fn advance_base(&mut self, sent: &Self, saved: &SkillDetail) {
        for file in &mut self.files {
            let old_sha256 = file.base_entry.as_ref().map(|entry| entry.sha256);
            let entry_at_path = saved.files.iter().find(|entry| entry.path.as_str() == file.path);
            if let Some(entry) = entry_at_path.filter(|_| sent.files.contains(file)) {
                *file = DraftFile::from_entry(entry);
            } else if file.has_new_content() || old_sha256.is_none() {
                file.base_entry = entry_at_path.cloned();
            } else if let Some(entry) =
                saved.files.iter().find(|entry| Some(entry.sha256) == old_sha256)
            {
                file.base_entry = Some(entry.clone());
            }
        }
        self.name = saved.skill.name.to_string();
        self.base = Some((saved.skill.hash, saved.files.clone()));
    }

    /// Returns the paths of the files whose content only the server has.
    pub fn list_unloaded_paths(&self) -> Vec<String> {
        self.files.iter().filter(|file| !file.is_loaded()).map(|file| file.path.clone()).collect()
    }

    /// Makes this the draft of a new skill, without the files of [`Self::list_unloaded_paths`].
    pub fn detach_from_base(&mut self) {
        self.files.retain(DraftFile::is_loaded);
        self.files.iter_mut().for_each(DraftFile::detach_from_base);
        self.base = None;
        self.selected_index = 0;
    }

    pub fn to_save_request(&self, allow_credentials: bool) -> SaveSkillRequest {
        SaveSkillRequest {
            files: self.files.iter().map(DraftFile::to_new_file).collect(),
            base_hash: self.base.as_ref().map(|(hash, _)| hash.to_string()),
            allow_credentials,
        }
    }

    /// Returns the body of a preview request, or `None` until SKILL.md is loaded.
    pub fn to_preview_request(&self) -> Option<api::Draft> {
        let to_entry =
            |file: &DraftFile| DraftEntry { path: file.path.clone(), size: file.get_size() };
        let to_text_file = |file: &DraftFile| {
            Some(TextFile { path: file.path.parse().ok()?, text: file.as_text()?.to_owned() })
        };
        Some(api::Draft {
            name: self.name.clone(),
            skill_md: self.files[0].as_text()?.to_owned(),
            files: self.files.iter().map(to_entry).collect(),
            selected_file: to_text_file(self.selected_file()),
        })
    }

    fn find_index(&self, path: &str) -> Option<usize> {
        self.files.iter().position(|file| file.path == path)
    }

    /// Selects the file at `path`, or SKILL.md if there is none.
    fn select_path(&mut self, path: &str) {
        self.selected_index = self.find_index(path).unwrap_or(0);
    }

    fn move_skill_md_first(&mut self) {
        self.files.sort_by_key(|file| file.path != SKILL_MD);
    }
}
