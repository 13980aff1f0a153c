//! Validates skill directories offline, with the server's rules and its default limits.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use skillshelf_format::{
    ExclusionReason, Limits, Name, NamePolicy, Package, SKILL_MD, ValidationError,
};

use crate::{
    disk::{SkillDirectory, Walker, find_skill_md, get_file_name},
    error::{error_with_hint, format_error},
    push::{describe_skipped_paths, list_outside_references, read_draft_files},
};

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Serialize)]
pub struct Diagnostic {
    pub path: String,
    pub line: Option<usize>,
    #[serde(rename = "level")]
    pub severity: Severity,
    pub message: String,
}

impl Diagnostic {
    fn new(file: &Path, line: Option<usize>, severity: Severity, message: &str) -> Self {
        let path = file.strip_prefix(".").unwrap_or(file).display().to_string();
        // A validation message can start with its location, which `path` and `line` already give.
        let message = line
            .and_then(|line| message.strip_prefix(&format!("{SKILL_MD}, line {line}: ")))
            .unwrap_or(message);
        Self { path, line, severity, message: message.to_owned() }
    }
}

/// Returns the skill directories at or under `path`, at any depth. If `path` is a file, only its
/// parent is considered. It is an error if there is none.
pub fn find_skills_under(path: &Path) -> Result<Vec<PathBuf>> {
    let metadata = path.metadata().with_context(|| format!("could not read {}", path.display()))?;
    let root = if metadata.is_file() {
        path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."))
    } else {
        path
    };
    let mut directories = vec![root.to_owned()];
    if !metadata.is_file() {
        let mut walker = Walker::new(root)?;
        while let Some(entry) = walker.next() {
            if entry.file_type.is_dir()
                && ExclusionReason::from_path(&get_file_name(&entry.path)).is_none()
            {
                walker.enter(&entry)?;
                directories.push(entry.path);
            }
        }
    }
    directories.retain(|directory| find_skill_md(directory).is_some());
    if directories.is_empty() {
        return Err(error_with_hint(
            format!("there is no {SKILL_MD} in or under {}", root.display()),
            "`skillshelf new NAME` starts a skill",
        ));
    }
    Ok(directories)
}

/// Returns the diagnostics for the skill in the directory `path`.
pub fn validate_skill(path: &Path) -> Vec<Diagnostic> {
    let skill_md_path = find_skill_md(path).unwrap_or_default();
    let (directory, package) = match read_package(path) {
        Ok(parts) => parts,
        Err(error) => {
            let line = error.downcast_ref().and_then(ValidationError::line);
            let message = format_error(&error);
            return vec![Diagnostic::new(&skill_md_path, line, Severity::Error, &message)];
        }
    };

    let mut diagnostics = Vec::new();
    for finding in package.find_new_credentials(None) {
        diagnostics.push(Diagnostic::new(
            &path.join(finding.file.as_str()),
            Some(finding.line),
            Severity::Warning,
            "this looks like a credential, which would stop a push",
        ));
    }
    for notice in &package.notices {
        let mut diagnostic =
            Diagnostic::new(&skill_md_path, notice.line, Severity::Warning, &notice.message);
        if notice.is_repair() {
            diagnostic.message.insert_str(0, "a push would repair this: ");
        }
        diagnostics.push(diagnostic);
    }
    for reference in list_outside_references(&package, path) {
        let file = path.join(reference.file.as_str());
        diagnostics.push(Diagnostic::new(
            &file,
            Some(reference.line),
            Severity::Warning,
            &reference.message,
        ));
    }
    for note in describe_skipped_paths(&directory) {
        diagnostics.push(Diagnostic::new(&skill_md_path, None, Severity::Note, &note));
    }
    diagnostics
}

fn read_package(path: &Path) -> Result<(SkillDirectory, Package)> {
    let directory = SkillDirectory::read(path, None)?;
    let name_policy = NamePolicy::Fallback(Name::slugify(&get_file_name(&directory.path)));
    let files = read_draft_files(&directory, None, &Limits::STANDARD)?;
    let package = Package::validate(files, &name_policy, &Limits::STANDARD)?;
    Ok((directory, package))
}
