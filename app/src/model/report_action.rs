//! The actions that an import's report offers for its entries.

use skillshelf_api_types::{
    FileFilter, Import, ImportSelection, SkipCode, SkippedEntry, SkippedKind,
};

/// An action on the skill in `directory`.
#[derive(Clone, Debug, PartialEq)]
pub struct ReportAction {
    pub kind: ActionKind,
    pub directory: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ActionKind {
    Import,
    Retry,
    Replace,
    Rename,
    AllowCredentials,
    /// Stores the skipped file at `path`.
    KeepFile {
        path: String,
        is_credential: bool,
    },
    /// Starts another import, of only the files that the skill refers to.
    ImportReferenced,
}

impl ReportAction {
    pub fn new(kind: ActionKind, directory: &str) -> Self {
        Self { kind, directory: directory.to_owned() }
    }

    /// Returns the text of the action's button.
    pub fn get_text(&self) -> &'static str {
        match self.kind {
            ActionKind::Import => "Import",
            ActionKind::Retry => "Retry",
            ActionKind::Replace => "Replace",
            ActionKind::Rename => "Import under another name",
            ActionKind::AllowCredentials => "Import anyway",
            ActionKind::KeepFile { .. } => "Keep this file",
            ActionKind::ImportReferenced => "Import referenced files only",
        }
    }

    /// Returns the path of the file or the directory that the action applies to.
    pub fn get_target_path(&self) -> &str {
        match &self.kind {
            ActionKind::KeepFile { path, .. } => path,
            _ => &self.directory,
        }
    }

    /// Returns the body of the retry request. For `Replace` and `Rename`, the caller must add the
    /// existing skill's hash or the new name.
    pub fn to_selection(&self) -> ImportSelection {
        let mut selection = create_selection(vec![self.directory.clone()]);
        selection.allow_credentials = self.kind == ActionKind::AllowCredentials;
        if let ActionKind::KeepFile { path, .. } = &self.kind {
            selection.keep_files.push(path.clone());
        }
        selection
    }
}

/// Returns the request that retries the skills in `directories` with the import's own options.
pub fn create_selection(directories: Vec<String>) -> ImportSelection {
    ImportSelection { skills: directories, ..ImportSelection::default() }
}

/// Returns the actions that can resolve the skipped `entry` of `import`.
pub fn list_actions(entry: &SkippedEntry, import: &Import) -> Vec<ReportAction> {
    if entry.kind == SkippedKind::File && entry.code != SkipCode::InnerSkill {
        let kind = ActionKind::KeepFile {
            path: entry.path.clone(),
            is_credential: entry.code == SkipCode::Credential,
        };
        let can_keep = entry.code.can_keep_file(import.is_upload);
        let directory = entry.skill_directory.as_ref().filter(|_| can_keep);
        return Vec::from_iter(directory.map(|directory| ReportAction::new(kind, directory)));
    }
    let keeps_all_files =
        import.upstream.as_ref().is_some_and(|upstream| upstream.keep == FileFilter::All);
    let kinds = match entry.code {
        SkipCode::NameTaken | SkipCode::Duplicate if entry.borrowed_from.is_some() => {
            vec![ActionKind::Rename]
        }
        SkipCode::NameTaken | SkipCode::Duplicate => vec![ActionKind::Replace, ActionKind::Rename],
        SkipCode::DownloadFailed => vec![ActionKind::Retry],
        SkipCode::ContainsCredential => vec![ActionKind::AllowCredentials],
        SkipCode::OverLimit if keeps_all_files => vec![ActionKind::ImportReferenced],
        SkipCode::Fixture | SkipCode::NotInManifest | SkipCode::InnerSkill => {
            vec![ActionKind::Import]
        }
        _ => Vec::new(),
    };
    kinds.into_iter().map(|kind| ReportAction::new(kind, &entry.path)).collect()
}
