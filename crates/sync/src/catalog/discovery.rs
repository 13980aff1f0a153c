//! Finds and indexes the skills on this machine. A SKILL.md is parsed only if it is not cached.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    env, fmt, fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use skillshelf_format::{Name, SKILL_MD};
use skillshelf_search::{Document, Index};

use super::installed::{InstalledSkill, SkillMetadata};
use crate::{
    disk::{CacheFile, canonicalize_lenient, display_path, find_skill_md, git},
    error::format_error,
    store::{InstallRoot, Scope},
};

pub struct Discovery {
    /// The skills with each name, in precedence order: the one nearest to the working directory
    /// first, and the home directory's last.
    pub skills: BTreeMap<Name, Vec<InstalledSkill>>,
    pub broken_skills: Vec<BrokenSkill>,
    /// The search index, which has only the first skill with each name.
    pub index: Index,
}

/// A directory whose SKILL.md cannot be read or parsed.
#[derive(Clone)]
pub struct BrokenSkill {
    pub scope: Scope,
    pub path: PathBuf,
    pub reason: String,
}

/// Identifies one version of a SKILL.md without reading it.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct FileVersion {
    /// The path in the canonical skill directory.
    path: PathBuf,
    size: u64,
    modified: SystemTime,
}

/// A skill's name and description, or the reason why it is broken.
type ParseResult = Result<(Name, String), String>;

#[derive(Default, Serialize, Deserialize)]
struct DiscoveryCache {
    parse_results: HashMap<FileVersion, ParseResult>,
    /// The file from which each document in `index` was built.
    indexed_versions: HashMap<Name, FileVersion>,
    index: Index,
}

/// The state of a scan that is in progress.
#[derive(Default)]
struct Scan {
    skills: BTreeMap<Name, Vec<InstalledSkill>>,
    broken_skills: Vec<BrokenSkill>,
    /// The cached results of the files that have not been visited yet.
    unvisited_results: HashMap<FileVersion, ParseResult>,
    cache: DiscoveryCache,
    is_cache_dirty: bool,
}

impl Discovery {
    /// Scans the search directories from the working directory up to the project's root, and then
    /// those of the home directory.
    pub fn scan_disk() -> Result<Self> {
        let roots = list_roots()?;
        let search_directories: Vec<_> = roots
            .iter()
            .flat_map(|root| root.list_search_directories().map(|directory| (root, directory)))
            .filter(|(_, directory)| directory.is_dir())
            .collect();
        let cache_file = CacheFile::new(&search_directories);
        let mut cache: DiscoveryCache = cache_file.read();
        let unvisited_results = std::mem::take(&mut cache.parse_results);
        let mut scan = Scan { unvisited_results, cache, ..Scan::default() };

        // A symlink and its target count once.
        let mut visited_files = HashSet::new();
        for (root, directory) in search_directories {
            for (path, version) in list_skill_files(&directory) {
                if visited_files.insert(version.path.clone()) {
                    scan.visit_skill(root, path, version);
                }
            }
        }
        Ok(scan.finish(&cache_file))
    }
}

impl Scan {
    /// Adds the skill at `path` under `root`, whose SKILL.md is at `version`.
    fn visit_skill(&mut self, root: &InstallRoot, path: PathBuf, version: FileVersion) {
        let mut metadata = None;
        let result = self.unvisited_results.remove(&version).unwrap_or_else(|| {
            self.is_cache_dirty = true;
            let parsed =
                SkillMetadata::read(&version.path).map_err(|error| format_error(&error))?;
            let parsed = metadata.insert(parsed);
            Ok((parsed.name.clone(), parsed.description.clone()))
        });
        match result.clone() {
            Err(reason) => self.broken_skills.push(BrokenSkill { scope: root.scope, path, reason }),
            Ok((name, description)) => {
                let is_nearest = !self.skills.contains_key(&name);
                if is_nearest && self.cache.indexed_versions.get(&name) != Some(&version) {
                    self.index_skill(&name, &version, metadata);
                }
                let skill = InstalledSkill {
                    name: name.clone(),
                    description,
                    root: root.clone(),
                    path,
                    skill_md_path: version.path.clone(),
                };
                self.skills.entry(name).or_default().push(skill);
            }
        }
        self.cache.parse_results.insert(version, result);
    }

    /// Indexes `version` as the skill `name`. The file is read unless `metadata` is given.
    fn index_skill(&mut self, name: &Name, version: &FileVersion, metadata: Option<SkillMetadata>) {
        if let Some(metadata) = metadata.or_else(|| SkillMetadata::read(&version.path).ok()) {
            self.cache.index.insert(&Document {
                name: metadata.name.as_str(),
                description: &metadata.description,
                tags: &metadata.tags,
                is_model_invocation_disabled: metadata.is_model_invocation_disabled,
                body: &metadata.body,
            });
        }
        self.cache.indexed_versions.insert(name.clone(), version.clone());
        self.is_cache_dirty = true;
    }

    /// Removes deleted skills from the index, and writes the cache if it has changed.
    fn finish(self, cache_file: &CacheFile) -> Discovery {
        let Self { skills, broken_skills, unvisited_results, mut cache, is_cache_dirty } = self;
        for (name, _) in cache.indexed_versions.extract_if(|name, _| !skills.contains_key(name)) {
            cache.index.remove(name.as_str());
        }
        if is_cache_dirty || !unvisited_results.is_empty() {
            if cache.index.needs_rebuild() {
                // An empty cache makes the next scan build a new index.
                cache_file.write(&DiscoveryCache::default());
            } else {
                cache_file.write(&cache);
            }
        }
        Discovery { skills, broken_skills, index: cache.index }
    }
}

impl fmt::Display for BrokenSkill {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} is left out: {}", display_path(&self.path), self.reason)
    }
}

/// Returns the working directory, its ancestors within the project, and the home directory.
fn list_roots() -> Result<Vec<InstallRoot>> {
    let working_directory = env::current_dir()?;
    let project = InstallRoot::resolve(Scope::Local)?;
    let home = InstallRoot::resolve(Scope::Global)?;
    let outermost = git::find_repository_root(&working_directory).unwrap_or(&project.path);
    let mut roots: Vec<_> = working_directory
        .ancestors()
        .filter(|ancestor| ancestor.starts_with(outermost) && *ancestor != home.path)
        .map(InstallRoot::from_project)
        .collect();
    roots.push(home);
    Ok(roots)
}

/// Returns the path of each skill directly under `directory` with the version of its SKILL.md,
/// sorted by path. The hook calls it for every prompt, so it avoids system calls for each skill.
fn list_skill_files(directory: &Path) -> Vec<(PathBuf, FileVersion)> {
    let canonical_parent = canonicalize_lenient(directory);
    let inspect_entry = |entry: fs::DirEntry| {
        let skill_directory = if entry.file_type().ok()?.is_symlink() {
            entry.path().canonicalize().ok()?
        } else {
            canonical_parent.join(entry.file_name())
        };
        let version = read_file_version(skill_directory.join(SKILL_MD))
            .or_else(|| read_file_version(find_skill_md(&skill_directory)?))?;
        Some((entry.path(), version))
    };
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut skills: Vec<_> = entries.filter_map(inspect_entry).collect();
    skills.sort_by(|(left, _), (right, _)| left.as_os_str().cmp(right.as_os_str()));
    skills
}

fn read_file_version(path: PathBuf) -> Option<FileVersion> {
    let metadata = path.metadata().ok()?;
    Some(FileVersion { path, size: metadata.len(), modified: metadata.modified().ok()? })
}
