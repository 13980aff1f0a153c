//! Adds to a skill the files that it refers to outside its directory, and links to other skills.

mod files;
mod links;
mod search;

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use skillshelf_api_types::{Note, NoteKind, SourceLocation};
use skillshelf_format::{
    Count, ExclusionReason, ExternalPath, FilePath, Name, Size, sanitize_line,
};

pub(super) use self::{files::ContentCache, search::find_scan_batch};
use super::{
    Plan,
    collect::SkillFile,
    nesting::SkillStatus,
    symlinks::{self, LinkTarget},
};
use crate::{
    Error,
    listing::{join_path, split_path, strip_directory},
};

/// The maximum number of files in a referenced directory. A larger directory is reported, and not
/// copied.
pub const MAX_DIRECTORY_FILES: usize = 100;
/// The limits on the files that only scripts and other external files refer to. In a software
/// repository, those references lead to nearly every file.
const MAX_INDIRECT_FILES: usize = 100;
const MAX_INDIRECT_BYTES: u64 = 1 << 20;

/// A reference that leads outside the skill's directory.
struct OutsideReference {
    /// The index of the file that has the reference.
    file_index: usize,
    line: usize,
    text: String,
    target: ExternalPath,
    /// Whether the reference is in one of the skill's own Markdown files.
    is_direct: bool,
    /// Whether a directory target is copied. That requires a direct reference with `../` or a
    /// plugin root variable.
    may_be_directory: bool,
}

/// Adds external files and skill links to the files of the skill in `directory`.
pub(super) struct ExternalCollector<'a> {
    plan: &'a Plan,
    directory: &'a str,
    name: &'a Name,
    own_file_count: usize,
    pub files: Vec<(SkillFile, Bytes)>,
    /// Each path and directory in `files` in its original letter case, keyed by its lowercase form.
    paths_by_lowercase: HashMap<String, String>,
    visited: HashSet<ExternalPath>,
    /// The count and the total size of the files that indirect references added.
    indirect_file_count: usize,
    indirect_byte_count: u64,
    /// The targets that were skipped because of [`MAX_INDIRECT_FILES`] or [`MAX_INDIRECT_BYTES`].
    omitted: HashSet<ExternalPath>,
    pub notes: Vec<Note>,
    /// The directories of the skills that references lead to.
    pub directory_by_skill: HashMap<Name, String>,
    /// The source text of each reference that already has a note.
    pub reported_references: HashSet<String>,
}

impl<'a> ExternalCollector<'a> {
    pub fn new(
        plan: &'a Plan,
        directory: &'a str,
        name: &'a Name,
        files: Vec<(SkillFile, Bytes)>,
    ) -> Self {
        let paths =
            files.iter().flat_map(|(file, _)| file.path.ancestors().chain([file.path.as_str()]));
        Self {
            plan,
            directory,
            name,
            own_file_count: files.len(),
            paths_by_lowercase: paths.map(|path| (path.to_lowercase(), path.to_owned())).collect(),
            files,
            visited: HashSet::new(),
            indirect_file_count: 0,
            indirect_byte_count: 0,
            omitted: HashSet::new(),
            notes: Vec::new(),
            directory_by_skill: HashMap::new(),
            reported_references: HashSet::new(),
        }
    }

    /// Records a skill link for each nested skill in `inner_directories`, and then follows
    /// references breadth first, so that a limit omits the files with the longest chain of
    /// references.
    pub async fn collect(&mut self, inner_directories: &[String]) -> Result<(), Error> {
        for inner_directory in inner_directories {
            if let Some(path) = strip_directory(self.directory, inner_directory)
                && let SkillStatus::Skill(Some(name)) =
                    self.plan.get_skill_status(inner_directory).await?
            {
                let directory = ExternalPath { level: 0, path: path.to_owned() };
                self.link_skill(
                    &directory,
                    inner_directory,
                    name,
                    &FilePath::skill_md(),
                    &format!("{path}/SKILL.md"),
                );
            }
        }
        let mut scanned_count = 0;
        while scanned_count < self.files.len() {
            let batch = find_scan_batch(&self.files, scanned_count);
            scanned_count = batch.end;
            let references = self.list_outside_references(batch);
            tokio::task::yield_now().await;
            for reference in references {
                if let Err(reason) = self.follow_reference(&reference).await? {
                    self.report_reference(&reference, reference.text.clone(), &reason);
                }
            }
        }
        self.report_omitted_files();
        Ok(())
    }

    /// Adds the target of `reference`. The inner error is the reason that it cannot be added.
    async fn follow_reference(
        &mut self,
        reference: &OutsideReference,
    ) -> Result<Result<(), String>, Error> {
        let Some(source_path) = self.to_source_path(&reference.target) else { return Ok(Ok(())) };
        let (resolved_path, is_directory) =
            match symlinks::resolve_symlink(&self.plan.source, &source_path).await? {
                LinkTarget::Entry(path) => (path, false),
                LinkTarget::Directory(path) => (path, true),
                LinkTarget::Broken(_) => return Ok(Ok(())),
            };
        if self.try_link_containing_skill(reference, &resolved_path).await? {
            return Ok(Ok(()));
        }
        if !is_directory {
            if !reference.is_direct
                && !self.try_count_indirect_file(&reference.target, &resolved_path)
            {
                return Ok(Ok(()));
            }
            return self.add_file(&reference.target, &resolved_path).await;
        }

        let has_skills = self
            .plan
            .skills
            .keys()
            .any(|directory| strip_directory(&resolved_path, directory).is_some());
        if !reference.may_be_directory {
            return Ok(Ok(()));
        } else if has_skills {
            return Ok(Err("It is a folder of skills.".to_owned()));
        }
        self.add_directory(reference, &resolved_path).await
    }

    /// Adds the files in `directory`, which `reference` leads to, and reports each that is left out.
    async fn add_directory(
        &mut self,
        reference: &OutsideReference,
        directory: &str,
    ) -> Result<Result<(), String>, Error> {
        let paths = self.plan.source.listing.iter_directory(directory).map(|(path, _)| path);
        let paths =
            paths.filter(|path| ExclusionReason::from_path(path) != Some(ExclusionReason::Ignored));
        let paths = Vec::from_iter(paths.take(MAX_DIRECTORY_FILES + 1));
        if paths.len() > MAX_DIRECTORY_FILES {
            return Ok(Err(format!("It is a folder of more than {MAX_DIRECTORY_FILES} files.")));
        }
        for path in paths {
            let relative_path = strip_directory(directory, path).unwrap_or(path);
            let target = ExternalPath {
                path: join_path(&reference.target.path, relative_path),
                ..reference.target
            };
            let result = match symlinks::resolve_symlink(&self.plan.source, path).await? {
                LinkTarget::Entry(resolved_path) => self.add_file(&target, &resolved_path).await?,
                LinkTarget::Directory(_) => Err("It is a symlink to a folder.".to_owned()),
                LinkTarget::Broken(reason) => Err(reason.to_owned()),
            };
            if let Err(reason) = result {
                self.report_reference(reference, target.to_string(), &reason);
            }
        }
        Ok(Ok(()))
    }

    /// Counts the entry at `resolved_path` toward the limits on indirect files. Returns false if
    /// `target` was handled before, or would exceed them.
    fn try_count_indirect_file(&mut self, target: &ExternalPath, resolved_path: &str) -> bool {
        let byte_count = self.indirect_byte_count + self.plan.source.listing.0[resolved_path].size;
        if self.visited.contains(target) {
            return false;
        } else if self.indirect_file_count >= MAX_INDIRECT_FILES || byte_count > MAX_INDIRECT_BYTES
        {
            self.omitted.insert(target.clone());
            return false;
        }
        self.indirect_file_count += 1;
        self.indirect_byte_count = byte_count;
        true
    }

    fn report_omitted_files(&mut self) {
        let paths = self.omitted.difference(&self.visited).map(ExternalPath::to_string);
        let paths = Vec::from_iter(paths);
        if let Some(first_path) = paths.iter().min() {
            let cause = format!(
                "Scripts and outside files refer to more than the {MAX_INDIRECT_FILES} files or {} that are stored for them.",
                Size(MAX_INDIRECT_BYTES)
            );
            let message = format!(
                "{cause} That left out {}, such as {}.",
                Count::pluralize(paths.len(), "file"),
                sanitize_line(first_path)
            );
            self.notes.push(Note {
                cause: Some(cause),
                ..Note::new(NoteKind::BrokenReference, Some(self.directory), message)
            });
        }
    }

    /// Adds a note that the path `text` was not stored, for `reason`. `text` is the target of
    /// `reference`, or a file in its target directory.
    fn report_reference(&mut self, reference: &OutsideReference, text: String, reason: &str) {
        let OutsideReference { file_index, line, .. } = *reference;
        let file = &self.files[file_index].0;
        let note = create_reference_note(
            self.directory,
            file,
            line,
            &text,
            &format!("was not stored. {reason}"),
        );
        if self.reported_references.insert(text) {
            self.notes.push(note);
        }
    }

    fn iter_own_paths(&self) -> impl Iterator<Item = &FilePath> {
        self.files[..self.own_file_count].iter().map(|(file, _)| &file.path)
    }

    /// Returns the source path of `external`, or `None` if it is above the source's root.
    fn to_source_path(&self, external: &ExternalPath) -> Option<String> {
        let mut ancestor = self.directory;
        for _ in 0..external.level {
            ancestor = split_path(Some(ancestor).filter(|ancestor| !ancestor.is_empty())?).0;
        }
        Some(join_path(ancestor, &external.path))
    }
}

/// Returns the note for the broken reference `text` on `line` of `file`, in the skill in
/// `directory`. `problem` is the end of the message, such as "is not in the source."
pub(super) fn create_reference_note(
    directory: &str,
    file: &SkillFile,
    line: usize,
    text: &str,
    problem: &str,
) -> Note {
    let message = sanitize_line(&format!("{}, line {line}: {text} {problem}", file.path));
    Note {
        cause: Some(sanitize_line(&format!("A referenced file {problem}"))),
        location: Some(SourceLocation { file: file.resolved_path.clone(), line: Some(line) }),
        stored_path: Some(file.path.clone()),
        ..Note::new(NoteKind::BrokenReference, Some(directory), message)
    }
}

impl Plan {
    /// Returns the directory that holds the whole source. An archive often has one top directory.
    fn get_root_directory(&self) -> &str {
        if self.source.pinned_commit().is_some() { "" } else { &self.source.scope }
    }

    fn get_root_name(&self) -> &str {
        self.source.get_directory_name(self.get_root_directory())
    }
}
