//! Converts a skill directory to the files of a save request.

use std::{collections::BTreeMap, fs};

use anyhow::{Result, bail};
use base64::{Engine, engine::general_purpose::STANDARD};
use skillshelf_api_types::NewFile;
use skillshelf_format::{Content, Digest, DraftFile, Limits, Manifest, as_text};

use crate::{
    disk::{SkillDirectory, SkippedPath},
    error::error_with_hint,
    text::format_list,
};

/// Reads the included files of `directory`, which is based on the revision `base`. It is an error
/// if they exceed `limits`, or if a path is invalid.
pub fn read_draft_files(
    directory: &SkillDirectory,
    base: Option<&Manifest>,
    limits: &Limits,
) -> Result<Vec<DraftFile>> {
    if let Some(message) = directory.path_errors.first() {
        bail!("{message}");
    }
    let sizes: Vec<_> =
        directory.list_included_files().map(|(path, file)| (path, file.size)).collect();
    limits.check_sizes(sizes.into_iter())?;
    if let Some(base) = base {
        check_no_base_file_is_skipped(directory, base)?;
    }

    let mut drafts = Vec::new();
    for (path, file) in directory.list_included_files() {
        let bytes = fs::read(directory.path.join(&file.relative_path))?;
        let base_entry = base.and_then(|base| base.get(path.as_str()));
        let differs_only_in_line_endings = base_entry.is_some_and(|entry| {
            file.has_content(entry.sha256) && file.sha256 != Some(entry.sha256)
        });
        let content = match as_text(&bytes) {
            Some(text) if differs_only_in_line_endings => text.replace("\r\n", "\n").into(),
            _ => bytes.into(),
        };
        drafts.push(DraftFile {
            path: path.clone(),
            content: Content::Bytes(content),
            executable: file.executable,
        });
    }
    Ok(drafts)
}

/// Fails if `directory` skips a path that `base` has, because the push would delete that path on
/// the server although the user did not delete it.
fn check_no_base_file_is_skipped(directory: &SkillDirectory, base: &Manifest) -> Result<()> {
    let is_in_base = |path: &str| {
        base.get(path).is_some()
            || path.parse().is_ok_and(|path| !base.list_directory(&path).is_empty())
    };
    match directory.skipped.iter().find(|skipped| is_in_base(&skipped.path)) {
        Some(SkippedPath { path, reason }) => Err(error_with_hint(
            format!("{path} is part of the skill, and cannot be sent ({reason})"),
            "mend it, or delete it if the skill should lose it",
        )),
        None => Ok(()),
    }
}

/// Encodes `file` for a save request. Content that the `stored` revision has is sent as its hash.
pub fn encode_file(file: &DraftFile, stored: Option<&Manifest>) -> NewFile {
    let metadata =
        NewFile { path: file.path.to_string(), executable: file.executable, ..NewFile::default() };
    match &file.content {
        Content::Stored { sha256, .. } => NewFile { sha256: Some(*sha256), ..metadata },
        Content::Bytes(bytes) => {
            let stored_sha256 = stored.and_then(|stored| {
                Some(Digest::sha256(bytes)).filter(|sha256| stored.has_content(*sha256))
            });
            match stored_sha256 {
                Some(sha256) => NewFile { sha256: Some(sha256), ..metadata },
                None => NewFile { base64: Some(STANDARD.encode(bytes)), ..metadata },
            }
        }
    }
}

/// Returns one note for each reason why `directory` has skipped paths.
pub fn describe_skipped_paths(directory: &SkillDirectory) -> Vec<String> {
    let mut paths_by_reason = BTreeMap::<_, Vec<_>>::new();
    for SkippedPath { path, reason } in &directory.skipped {
        paths_by_reason.entry(reason.to_string()).or_default().push(path);
    }
    paths_by_reason
        .iter()
        .map(|(reason, paths)| format!("left behind ({reason}): {}", format_list(paths)))
        .collect()
}
