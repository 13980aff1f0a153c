//! The import planner, which finds the skills of any source and selects their files.

mod candidate;
mod collect;
mod discover;
mod external;
mod fetch;
mod manifests;
mod nesting;
mod plugins;
mod reference_check;
mod referenced;
mod selection;
mod symlinks;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::atomic::AtomicU64,
};

use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use skillshelf_api_types::{FileFilter, Note, SkipCode, SkippedEntry};
use skillshelf_format::{Limits, Name, SKILL_MD};

pub use self::{
    candidate::{Candidate, abbreviate_description},
    external::MAX_DIRECTORY_FILES,
    fetch::FetchedSkill,
    reference_check::Sibling,
};
pub(crate) use self::{collect::create_excluded_entry, manifests::AUTHORITATIVE_MANIFESTS};
use self::{discover::DiscoveredSkill, external::ContentCache, nesting::SkillStatus};
use crate::{Error, PinnedCommit, Source};

const MAX_CONCURRENT_SKILLS: usize = 16;
/// The maximum total size of an import. Through symlinks, a small source can expand to any size.
const MAX_IMPORT_BYTES: u64 = 2 << 30;

/// The skills in a source, and the options for importing them.
pub struct Plan {
    source: Source,
    file_filter: FileFilter,
    limits: Limits,
    /// The skills, keyed by directory.
    skills: BTreeMap<String, DiscoveredSkill>,
    /// The directory for each default name, which is known without reading any SKILL.md.
    directory_by_name: HashMap<Name, String>,
    /// The number of entries reached through symlinks. It is limited because linked directories can
    /// multiply a listing exponentially.
    linked_entry_count: AtomicU64,
    /// The total size of the external files that have been added to skills.
    external_byte_count: AtomicU64,
    status_by_directory: Mutex<HashMap<String, SkillStatus>>,
    content_cache: Mutex<ContentCache>,
    /// The source paths of files to include although a rule would skip them.
    kept_paths: BTreeSet<String>,
    /// The names under which skills will be stored, keyed by directory.
    target_names: BTreeMap<String, Name>,
}

impl Plan {
    /// Discovers the skills in `source`. Reads only manifests, symlinks and ambiguous `skill.md`
    /// files.
    pub async fn new(
        mut source: Source,
        file_filter: FileFilter,
        limits: Limits,
    ) -> Result<Self, Error> {
        let skills = discover::discover_skills(&mut source).await?;
        // A workspace export is not filtered, because a server has already accepted its files.
        let file_filter =
            if source.exported_skills.is_empty() { file_filter } else { FileFilter::All };
        let non_fixtures = skills.iter().filter(|(_, skill)| !skill.is_fixture);
        let directory_by_name = non_fixtures.filter_map(|(directory, skill)| {
            Some((skill.default_name.clone()?, directory.clone()))
        });
        Ok(Self {
            linked_entry_count: AtomicU64::new(0),
            external_byte_count: AtomicU64::new(0),
            status_by_directory: Mutex::default(),
            content_cache: Mutex::default(),
            kept_paths: BTreeSet::new(),
            target_names: BTreeMap::new(),
            directory_by_name: directory_by_name.collect(),
            source,
            file_filter,
            limits,
            skills,
        })
    }

    /// Includes the files at the source paths `kept_paths`, although a rule would skip them.
    pub fn with_kept_paths(self, kept_paths: BTreeSet<String>) -> Self {
        Self { kept_paths, ..self }
    }

    /// Sets the names under which skills will be stored, keyed by directory.
    pub fn with_target_names(self, target_names: BTreeMap<String, Name>) -> Self {
        Self { target_names, ..self }
    }

    /// Returns whether a SKILL.md was discovered in `directory`.
    pub fn has_skill(&self, directory: &str) -> bool {
        self.skills.contains_key(directory)
    }

    /// Yields the directories of the skills that are imported if none is selected.
    pub fn list_default_directories(&self) -> impl Iterator<Item = &str> {
        self.list_scoped_directories()
            .filter(|directory| !self.skills[*directory].is_fixture)
            .map(String::as_str)
    }

    pub fn pinned_commit(&self) -> Option<&PinnedCommit> {
        self.source.pinned_commit()
    }

    /// Returns the directory to which one of `AUTHORITATIVE_MANIFESTS` applies, or "" if there is
    /// none. Opening the source at that directory discovers this plan's skills again.
    pub fn base_directory(&self) -> &str {
        &self.source.base
    }

    /// Returns the notes that apply to the whole source.
    pub fn notes(&self) -> &[Note] {
        &self.source.notes
    }

    /// Returns the entries that were skipped during listing and discovery.
    pub fn skipped(&self) -> &[SkippedEntry] {
        &self.source.skipped
    }

    /// Returns whether the user must select skills first. That is the case for a large repository,
    /// unless the link refers to exactly one skill.
    pub fn needs_selection(&self) -> bool {
        let is_linked_skill = self.list_scoped_directories().eq([&self.source.scope])
            && (self.source.is_single_skill || !self.source.scope.is_empty());
        self.source.is_large && !is_linked_skill
    }

    /// Returns the candidates in scope, for the user to select from. For a large repository this
    /// downloads nothing.
    pub async fn list_candidates(&self) -> Result<Vec<Candidate>, Error> {
        self.build_scoped_candidates(!self.source.is_large).await
    }

    /// Returns the candidates in scope, ready for [`Self::fetch_skill`].
    pub async fn load_all_candidates(&self) -> Result<Vec<Candidate>, Error> {
        self.build_scoped_candidates(true).await.and_then(check_total_size)
    }

    /// Returns whether the file at `source_path` is included regardless of the exclusion rules.
    /// That is true of every file in a workspace export, because a server has already accepted it.
    fn is_kept(&self, source_path: &str) -> bool {
        !self.source.exported_skills.is_empty() || self.kept_paths.contains(source_path)
    }

    fn list_scoped_directories(&self) -> impl Iterator<Item = &String> {
        self.skills.iter().filter(|(_, skill)| skill.is_in_scope).map(|(directory, _)| directory)
    }

    async fn build_scoped_candidates(
        &self,
        should_read_contents: bool,
    ) -> Result<Vec<Candidate>, Error> {
        let mut candidates = self
            .build_candidates(self.list_scoped_directories().collect(), should_read_contents)
            .await?;
        if candidates.is_empty() {
            return Err(Error::NoSkills);
        }
        candidate::deselect_duplicates(&mut candidates);
        Ok(candidates)
    }

    async fn build_candidates(
        &self,
        directories: BTreeSet<&String>,
        should_read_contents: bool,
    ) -> Result<Vec<Candidate>, Error> {
        let tasks: Vec<_> = directories
            .iter()
            .map(|directory| self.build_candidate(directory, should_read_contents))
            .collect();
        let mut candidates: Vec<Candidate> =
            stream::iter(tasks).buffered(MAX_CONCURRENT_SKILLS).try_collect().await?;
        // A directory that is not a skill is imported as part of the skill that encloses it.
        let importable = candidates.iter().filter(|candidate| candidate.blocked.is_none());
        let included_paths = importable
            .flat_map(|candidate| &candidate.collected.files)
            .filter(|file| !file.path.is_skill_md());
        let included_paths: HashSet<_> = included_paths
            .filter(|file| file.path.file_name().eq_ignore_ascii_case(SKILL_MD))
            .map(|file| file.source_path.clone())
            .collect();
        candidates.retain(|candidate| {
            candidate.blocked.is_none() || !included_paths.contains(&candidate.discovered.skill_md)
        });

        // A nested skill that is part of this import has its own report entry.
        for candidate in &mut candidates {
            candidate.collected.skipped.retain(|file| {
                file.code != SkipCode::InnerSkill || !directories.contains(&file.path)
            });
        }
        Ok(candidates)
    }
}

fn check_total_size(candidates: Vec<Candidate>) -> Result<Vec<Candidate>, Error> {
    let selected = candidates.iter().filter(|candidate| candidate.get_skipped_entry().is_none());
    match selected.map(Candidate::get_total_size).sum() {
        size if size > MAX_IMPORT_BYTES => {
            Err(Error::ImportTooLarge { size, limit: MAX_IMPORT_BYTES })
        }
        _ => Ok(candidates),
    }
}

/// Returns the innermost of `skills` that contains `path`, with its directory.
fn find_enclosing_skill<'a>(
    skills: &'a BTreeMap<String, DiscoveredSkill>,
    path: &str,
) -> Option<(&'a String, &'a DiscoveredSkill)> {
    let directories = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
    directories.chain([""]).find_map(|directory| skills.get_key_value(directory))
}
