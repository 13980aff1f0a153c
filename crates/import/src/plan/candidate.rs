//! Import candidates, and the precedence among candidates with the same name.

use std::collections::HashMap;

use bytes::Bytes;
use skillshelf_api_types::{self as api, SkipCode, SkippedEntry, SourceLocation};
use skillshelf_format::{
    Digest, Name, NamePolicy, SKILL_MD, SkillMd, ValidationError, sanitize_line,
};

use super::{
    Plan,
    collect::{CollectedFiles, SkillFile},
    discover::DiscoveredSkill,
    nesting::SkillStatus,
};
use crate::{
    Error,
    listing::{join_path, split_path},
};

const MAX_LISTED_DESCRIPTION_CHARS: usize = 300;

/// The reason that a whole skill is skipped.
#[derive(Clone)]
pub(super) struct SkipReason {
    code: SkipCode,
    reason: String,
    /// The file that has the problem, relative to the skill's directory.
    location: Option<SourceLocation>,
}

impl From<ValidationError> for SkipReason {
    fn from(error: ValidationError) -> Self {
        let is_over_limit =
            error.is_too_large() || matches!(error, ValidationError::DescriptionTooLong { .. });
        let code = if is_over_limit { SkipCode::OverLimit } else { SkipCode::Invalid };
        let location = match &error {
            ValidationError::FileTooLarge { path, .. } | ValidationError::BinaryFile(path) => {
                Some(SourceLocation { file: path.to_string(), line: None })
            }
            error => error
                .line()
                .map(|line| SourceLocation { file: SKILL_MD.to_owned(), line: Some(line) }),
        };
        Self { location, ..Self::new(code, error) }
    }
}

impl SkipReason {
    fn new(code: SkipCode, reason: impl ToString) -> Self {
        Self { code, reason: reason.to_string(), location: None }
    }

    /// Converts `error` to the reason to skip one skill. Returns `error` itself if it is fatal.
    pub fn from_source_error(error: Error) -> Result<Self, Error> {
        match error {
            error if error.is_fatal() => Err(error),
            Error::TooManyEntries(_) => Ok(Self::new(SkipCode::OverLimit, error)),
            error => Ok(Self::new(SkipCode::DownloadFailed, error)),
        }
    }

    pub fn to_skipped_entry(&self, directory: &str) -> SkippedEntry {
        let to_source_location = |location: &SourceLocation| SourceLocation {
            file: join_path(directory, &location.file),
            ..*location
        };
        SkippedEntry {
            location: self.location.as_ref().map(to_source_location),
            ..SkippedEntry::for_skill(directory, self.code, &self.reason)
        }
    }
}

/// A skill in the source that may be imported.
pub struct Candidate {
    pub directory: String,
    /// The name from the frontmatter if that has been read, and otherwise from the manifest or the
    /// directory name.
    pub name: Option<Name>,
    /// The name to store it under, if that differs from `name`.
    target_name: Option<Name>,
    /// The frontmatter's name before it became a slug, in a form that ignores case and separators.
    declared_name: String,
    description: Option<String>,
    pub(super) discovered: DiscoveredSkill,
    pub(super) collected: CollectedFiles,
    pub(super) skill_md: Option<Bytes>,
    pub(super) blocked: Option<SkipReason>,
    /// The reason that the skill is imported only if it is explicitly selected.
    pub(super) deselected: Option<SkipReason>,
}

impl Plan {
    /// Builds the candidate for the skill in `directory`. If `should_read_contents` is true, also
    /// reads its SKILL.md and resolves its symlinks.
    pub(super) async fn build_candidate(
        &self,
        directory: &str,
        should_read_contents: bool,
    ) -> Result<Candidate, Error> {
        let discovered = self.skills[directory].clone();
        let fixture_reason = SkipReason::new(SkipCode::Fixture, "It looks like a test fixture.");
        let mut candidate = Candidate {
            directory: directory.to_owned(),
            name: discovered.default_name.clone(),
            target_name: self.target_names.get(directory).cloned(),
            declared_name: String::new(),
            description: None,
            deselected: discovered.is_fixture.then_some(fixture_reason),
            discovered,
            collected: CollectedFiles::default(),
            skill_md: None,
            blocked: None,
        };
        candidate.blocked = match self.load_candidate(&mut candidate, should_read_contents).await {
            Ok(validation) => validation.err().map(SkipReason::from),
            Err(error) => Some(SkipReason::from_source_error(error)?),
        };
        if let Some(skipped) = candidate
            .collected
            .skipped
            .iter()
            .find(|file| file.path == candidate.discovered.skill_md)
        {
            let reason = format!("Its SKILL.md cannot be read. {}", skipped.reason);
            candidate.blocked = Some(SkipReason::new(SkipCode::Invalid, reason));
        }
        if let Some(path) = self.find_non_utf8_path(&candidate) {
            let reason = format!(
                "The name of {path} is not UTF-8. Make the archive again with a tool that writes UTF-8 names, such as 7-Zip with the parameter cu=on, or import the folder itself."
            );
            candidate.blocked = Some(SkipReason::new(SkipCode::Invalid, reason));
        }
        Ok(candidate)
    }

    fn find_non_utf8_path<'a>(&self, candidate: &'a Candidate) -> Option<&'a String> {
        let CollectedFiles { files, skipped, .. } = &candidate.collected;
        let skipped = skipped.iter().filter(|entry| entry.code != SkipCode::Ignored);
        let mut paths =
            files.iter().map(|file| &file.resolved_path).chain(skipped.map(|entry| &entry.path));
        paths.find(|path| self.source.non_utf8_paths.contains(*path))
    }

    /// Collects the files of `candidate`, and validates them. The outer error is a failure to read
    /// the source.
    async fn load_candidate(
        &self,
        candidate: &mut Candidate,
        should_read_contents: bool,
    ) -> Result<Result<(), ValidationError>, Error> {
        candidate.collected =
            self.collect_files(&candidate.directory, should_read_contents).await?;
        let Some(file) = candidate.find_skill_md() else {
            return Ok(Err(ValidationError::MissingSkillMd));
        };
        if should_read_contents && self.limits.check_file(&file.path, file.size).is_ok() {
            let bytes = self.source.read(&file.resolved_path).await?;
            let result = SkillMd::validate(&bytes, &candidate.get_name_policy(), &self.limits);
            let status =
                SkillStatus::from_validation(result.as_ref().map(|skill_md| &skill_md.name));
            self.status_by_directory.lock().insert(candidate.directory.clone(), status);
            candidate.skill_md = Some(bytes);
            let skill_md = match result {
                Ok(skill_md) => skill_md,
                Err(error) => return Ok(Err(error)),
            };
            let is_significant = |c: &char| !c.is_whitespace() && !"-_.:/".contains(*c);
            let declared_name = if skill_md.declared_name.is_empty() {
                self.source.get_directory_name(&candidate.directory)
            } else {
                &skill_md.declared_name
            };
            candidate.declared_name =
                declared_name.to_lowercase().chars().filter(is_significant).collect();
            candidate.description = Some(abbreviate_description(&skill_md.description));
            candidate.name = Some(skill_md.name);
        }
        let included: Vec<_> =
            candidate.collected.files.iter().filter(|file| self.is_always_included(file)).collect();
        Ok(self.limits.check_sizes(included.iter().map(|file| (&file.path, file.size))))
    }
}

impl Candidate {
    /// Returns the candidate's API representation, with no name conflict marked.
    pub fn to_api_candidate(&self) -> api::Candidate {
        api::Candidate {
            name: self.get_stored_name().map_or_else(|| self.directory.clone(), Name::to_string),
            path: self.directory.clone(),
            description: self.description.clone(),
            skill_md_name: Some(split_path(&self.discovered.skill_md).1)
                .filter(|name| *name != SKILL_MD)
                .map(str::to_owned),
            total_bytes: self.get_total_size(),
            skill_md_bytes: self.find_skill_md().map_or(0, |file| file.size),
            file_count: self.collected.files.len(),
            group: self.discovered.plugin.clone(),
            blocked_reason: self.blocked.as_ref().map(|skip_reason| skip_reason.reason.clone()),
            deselected_reason: self
                .deselected
                .as_ref()
                .map(|skip_reason| skip_reason.reason.clone()),
            in_use: false,
            replaces: None,
        }
    }

    /// Returns the name under which the skill will be stored.
    pub fn get_stored_name(&self) -> Option<&Name> {
        self.target_name.as_ref().or(self.name.as_ref())
    }

    /// Returns the SKILL.md as the source has it, if it has been read.
    pub fn skill_md(&self) -> Option<&[u8]> {
        self.skill_md.as_deref()
    }

    /// Returns whether another candidate has the same name and the same files, and is preferred.
    pub fn is_identical_copy(&self) -> bool {
        self.deselected
            .as_ref()
            .is_some_and(|skip_reason| skip_reason.code == SkipCode::IdenticalCopy)
    }

    /// Returns the report entry for this candidate, if it is blocked or deselected.
    pub(super) fn get_skipped_entry(&self) -> Option<SkippedEntry> {
        self.blocked
            .as_ref()
            .or(self.deselected.as_ref())
            .map(|skip_reason| skip_reason.to_skipped_entry(&self.directory))
    }

    /// Returns the total size of the candidate's files, in bytes.
    pub fn get_total_size(&self) -> u64 {
        self.collected.files.iter().map(|file| file.size).sum()
    }

    pub(super) fn get_name_policy(&self) -> NamePolicy {
        NamePolicy::Fallback(self.discovered.default_name.clone())
    }

    fn find_skill_md(&self) -> Option<&SkillFile> {
        self.collected.files.iter().find(|file| file.path.is_skill_md())
    }

    /// Returns a sort key whose lowest value is preferred: a regular SKILL.md over a symlink, then
    /// a skill that a plugin lists, then one outside hidden directories, then the shallowest, then
    /// the first by path.
    pub(super) fn get_precedence(&self) -> impl Ord + use<> {
        let is_linked =
            self.find_skill_md().is_some_and(|file| file.resolved_path != file.source_path);
        let is_hidden = self.directory.split('/').any(|component| component.starts_with('.'));
        let depth = self.directory.split_terminator('/').count();
        (is_linked, self.discovered.plugin.is_none(), is_hidden, depth, self.directory.clone())
    }

    fn has_same_files(&self, other: &Self) -> bool {
        let to_key = |file: &SkillFile| (file.path.clone(), file.id, file.executable);
        self.collected.files.iter().map(to_key).eq(other.collected.files.iter().map(to_key))
    }
}

/// Deselects all but the preferred one of the `candidates` that have the same name.
pub(super) fn deselect_duplicates(candidates: &mut [Candidate]) {
    let mut order: Vec<usize> = (0..candidates.len()).collect();
    order.retain(|index| candidates[*index].get_skipped_entry().is_none());
    order.sort_by_cached_key(|index| candidates[*index].get_precedence());

    separate_colliding_slugs(candidates, &order);

    let mut preferred_by_name = HashMap::new();
    for index in order {
        let Some(name) = candidates[index].get_stored_name().cloned() else { continue };
        let preferred = &candidates[*preferred_by_name.entry(name.clone()).or_insert(index)];
        let location =
            if preferred.directory.is_empty() { "the top folder" } else { &preferred.directory };
        let (code, reason) = if preferred.directory == candidates[index].directory {
            continue;
        } else if preferred.has_same_files(&candidates[index]) {
            (SkipCode::IdenticalCopy, format!("It is an identical copy of {location}."))
        } else if preferred.skill_md.is_none() {
            // The SKILL.md has not been read, so only the directory names are known to be equal.
            continue;
        } else {
            (
                SkipCode::Duplicate,
                format!("A different skill in {location} is also named {name}, and is preferred."),
            )
        };
        candidates[index].deselected = Some(SkipReason::new(code, reason));
    }
}

/// Adds a suffix to the name of each of `candidates`, taken in `order`, whose slug collides with
/// that of a candidate with a different declared name. A skill whose name already was that slug
/// keeps it.
fn separate_colliding_slugs(candidates: &mut [Candidate], order: &[usize]) {
    let is_lossless = |candidate: &Candidate| {
        candidate
            .name
            .as_ref()
            .is_some_and(|name| name.as_str().replace('-', "") == candidate.declared_name)
    };
    let mut order = order.to_vec();
    order.retain(|index| candidates[*index].target_name.is_none());
    order.sort_by_key(|index| !is_lossless(&candidates[*index]));

    let mut declared_by_slug = HashMap::new();
    for index in order {
        let candidate = &mut candidates[index];
        let Some(slug) = &candidate.name else { continue };
        let declared_name =
            declared_by_slug.entry(slug.clone()).or_insert_with(|| candidate.declared_name.clone());
        if *declared_name != candidate.declared_name && !candidate.declared_name.is_ascii() {
            let suffix = Digest::sha256(candidate.declared_name.as_bytes()).to_short_hex();
            candidate.target_name = Name::slugify(&format!("{slug:.57}-{suffix:.6}"));
        }
    }
}

/// Returns the start of `description` as one line, for a list of skills.
pub fn abbreviate_description(description: &str) -> String {
    let line = sanitize_line(description);
    match line.char_indices().nth(MAX_LISTED_DESCRIPTION_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
