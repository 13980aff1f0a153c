use crate::string_enum;

string_enum! {
    /// The reason that a skill or file was skipped, in roughly decreasing order of severity.
    pub enum SkipCode {
        NameTaken,
        /// An update and a local edit changed the same lines.
        MergeConflict,
        OverLimit,
        Invalid,
        ContainsCredential,
        DownloadFailed,
        NotFound,
        Duplicate,
        IdenticalCopy,
        Fixture,
        NotInManifest,
        InnerSkill,
        UnsafePath,
        LfsPointer,
        Submodule,
        ExportIgnore,
        Symlink,
        Credential,
        GitIgnored,
        Binary,
        Hidden,
        Unreferenced,
        #[serde(rename = "litter")]
        #[strum(serialize = "litter")]
        Ignored,
    }
}

/// The action that imports a skipped skill from the same source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RetryAction {
    Import,
    Replace,
}

impl SkipCode {
    /// Returns a heading for the entries with this code, and advice on how to resolve them.
    pub fn get_heading_and_advice(self) -> (&'static str, &'static str) {
        const IMPORT_ALL_ADVICE: &str = "To keep these, import the whole folder.";
        match self {
            Self::NameTaken => {
                ("Name in use", "Replace yours, which keeps its history, or rename one of the two.")
            }
            Self::MergeConflict => {
                ("Conflicts with a local edit", "Check for updates, and choose which side wins.")
            }
            Self::OverLimit => (
                "Over a limit",
                "Slim the skill, keep only what it refers to, or ask the operator to raise the limit.",
            ),
            Self::Invalid => ("Not a valid skill", "Fix it at its source, then import it again."),
            Self::ContainsCredential => (
                "Credentials in the text",
                "Remove them or, if they are only examples, import again with “Allow credentials” or --allow-credentials.",
            ),
            Self::GitIgnored => (
                "Ignored by git",
                "If a skill needs one of these, remove its ignore rule. To import a skill from one, name that directory.",
            ),
            Self::DownloadFailed => ("Download failed", "Nothing of it was stored. Try again."),
            Self::NotFound => ("Not found", "Check the path."),
            Self::Duplicate => (
                "Another skill has the same name",
                "Only one can have the name. To use this one, replace the other.",
            ),
            Self::IdenticalCopy => ("Identical copies", "There is nothing to do."),
            Self::Fixture => ("Test fixtures", "Import one if it is a real skill."),
            Self::NotInManifest => ("Not in the manifest", "Import one if you want it anyway."),
            Self::InnerSkill => {
                ("Skills inside a skill", "Import one if the outer skill needs it.")
            }
            Self::UnsafePath => ("Unsafe paths", "Rename these at their source."),
            Self::LfsPointer => {
                ("Stored in Git LFS", "Clone the repository with LFS, and import the folder.")
            }
            Self::Submodule => {
                ("Submodules", "Clone the repository with its submodules, and import the folder.")
            }
            Self::ExportIgnore => (
                "Possibly missing from git’s archive",
                "Import a clone, or the link once GitHub’s rate limit has reset.",
            ),
            Self::Symlink => (
                "Symlinks that were not followed",
                "If the skill needs one, put the real file in its place.",
            ),
            Self::Credential => (
                "Credentials",
                "Skills are read by agents and colleagues. Keep a file, or add it in the editor, only if it holds no secret.",
            ),
            Self::Binary => ("Binary files", IMPORT_ALL_ADVICE),
            Self::Hidden => ("Hidden files", IMPORT_ALL_ADVICE),
            Self::Unreferenced => ("Files that nothing refers to", IMPORT_ALL_ADVICE),
            Self::Ignored => ("Ignored", "There is nothing to do."),
        }
    }

    /// Returns the action that imports a skill that was skipped with this code, if there is one.
    pub fn get_retry_action(self) -> Option<RetryAction> {
        match self {
            Self::NameTaken | Self::Duplicate => Some(RetryAction::Replace),
            Self::DownloadFailed | Self::Fixture | Self::NotInManifest | Self::InnerSkill => {
                Some(RetryAction::Import)
            }
            _ => None,
        }
    }

    /// Returns whether `keepFiles` can store a file that was skipped with this code. Clients do not
    /// upload the content of credentials and ignored files, so those need `is_upload` to be false.
    pub fn can_keep_file(self, is_upload: bool) -> bool {
        match self {
            Self::Binary | Self::Hidden | Self::Unreferenced => true,
            Self::Credential | Self::Ignored => !is_upload,
            _ => false,
        }
    }

    /// Returns whether this code means that a requested skill failed to import.
    pub fn is_failure(self) -> bool {
        self <= Self::NotFound
    }
}
