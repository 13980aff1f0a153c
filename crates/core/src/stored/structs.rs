//! The stored JSON of structs.

use skillshelf_api_types::{
    Author, Candidate, Channel, FileFilter, ImportedSkill, McpDefinition, Note, NoteKind, Progress,
    Report, SelectionReason, SkillVersionRef, SkipCode, SkippedEntry, SkippedKind, Source,
    SourceLocation,
};
use skillshelf_format::{Digest, FileEntry, FilePath, Finding, Manifest, Name, Notice};
use skillshelf_import::PinnedCommit;

use super::mapping::{store_structs, store_unchanged};

store_unchanged!(bool, u64, usize, String);
// The skill format defines these.
store_unchanged!(Digest, FileEntry, FilePath, Finding, Manifest, Name, Notice);

store_structs! {
    Author as StoredAuthor {
        handle: Name,
        agent: Option<String>,
        via: Channel,
        approved_by: Option<Name>,
        proposed_by: Option<String>,
    }

    Source as StoredSource {
        repository: String,
        #[serde(rename = "ref")]
        reference: Option<String>,
        path: String,
        commit: String,
        first_commit: Option<String>,
        url: String,
        base: String,
        keep: FileFilter,
        hash: Digest,
        original_name: Option<Name>,
        #[serde(default)]
        kept_files: Vec<FilePath>,
    }

    PinnedCommit as StoredPinnedCommit {
        repository: String,
        reference: Option<String>,
        commit: String,
        #[serde(rename = "folder")]
        directory: String,
    }

    McpDefinition as StoredMcpDefinition {
        description: String,
        #[serde(rename = "address")]
        url_or_command: String,
        credentials: Vec<String>,
        #[serde(rename = "unavailable")]
        unavailable_reason: Option<String>,
    }

    SkillVersionRef as StoredSkillVersionRef {
        name: Name,
        hash: Digest,
    }

    Report as StoredReport {
        error: Option<String>,
        commit: Option<String>,
        progress: Progress,
        selection_reason: Option<SelectionReason>,
        candidates: Vec<Candidate>,
        imported: Vec<ImportedSkill>,
        unchanged: Vec<ImportedSkill>,
        #[serde(default)]
        proposed: Vec<ImportedSkill>,
        skipped: Vec<SkippedEntry>,
        #[serde(default)]
        resolved: Vec<SkippedEntry>,
        notes: Vec<Note>,
    }

    Progress as StoredProgress {
        done: usize,
        total: usize,
    }

    Candidate as StoredCandidate {
        name: String,
        path: String,
        description: Option<String>,
        skill_md_name: Option<String>,
        #[serde(rename = "bytes")]
        total_bytes: u64,
        skill_md_bytes: u64,
        #[serde(rename = "files")]
        file_count: usize,
        group: Option<String>,
        #[serde(rename = "blocked")]
        blocked_reason: Option<String>,
        #[serde(rename = "unticked")]
        deselected_reason: Option<String>,
        in_use: bool,
        replaces: Option<SkillVersionRef>,
    }

    ImportedSkill as StoredImportedSkill {
        name: Name,
        path: String,
        hash: Digest,
    }

    SkippedEntry as StoredSkippedEntry {
        path: String,
        kind: SkippedKind,
        skill_directory: Option<String>,
        location: Option<SourceLocation>,
        code: SkipCode,
        reason: String,
        replaces: Option<SkillVersionRef>,
        borrowed_from: Option<Name>,
    }

    SourceLocation as StoredSourceLocation {
        file: String,
        line: Option<usize>,
    }

    Note as StoredNote {
        kind: NoteKind,
        path: Option<String>,
        message: String,
        cause: Option<String>,
        #[serde(rename = "add")]
        sibling_directory: Option<String>,
        location: Option<SourceLocation>,
        stored_path: Option<FilePath>,
    }
}
