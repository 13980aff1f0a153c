use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use skillshelf_format::{FileEntry, FilePath, Name};

use super::skill::Skill;

/// An estimate of a skill's size in memory, without its manifest entries.
const SKILL_OVERHEAD_BYTES: usize = 1200;

/// The skills of one workspace at one generation.
#[derive(Clone, Default)]
pub struct Catalog {
    pub(super) generation: i64,
    skills: BTreeMap<Name, Arc<Skill>>,
    /// Separate from `skills`, because every search reads it and it is usually empty.
    pub(super) disabled_names: BTreeSet<Name>,
    /// The sum of [`estimate_bytes`] over `skills`.
    pub(super) byte_count: usize,
}

impl Catalog {
    pub fn get(&self, name: &str) -> Option<&Arc<Skill>> {
        self.skills.get(name)
    }

    /// Returns whether the skill `name` exists, and has a file or a directory at `path`.
    pub fn has_path(&self, name: &Name, path: &FilePath) -> bool {
        let manifest = self.get(name.as_str()).map(|skill| skill.manifest());
        manifest.is_some_and(|files| {
            files.get(path.as_str()).is_some() || !files.list_directory(path).is_empty()
        })
    }

    /// Returns the skills in order of name.
    pub fn skills(&self) -> impl ExactSizeIterator<Item = &Arc<Skill>> {
        self.skills.values()
    }

    pub(super) fn insert(&mut self, skill: Skill) {
        self.remove(skill.name());
        if !skill.is_enabled() {
            self.disabled_names.insert(skill.name().clone());
        }
        self.byte_count += estimate_bytes(&skill);
        self.skills.insert(skill.name().clone(), Arc::new(skill));
    }

    pub(super) fn remove(&mut self, name: &Name) {
        if let Some(skill) = self.skills.remove(name) {
            self.byte_count -= estimate_bytes(&skill);
            self.disabled_names.remove(name);
        }
    }
}

fn estimate_bytes(skill: &Skill) -> usize {
    let estimate_entry = |file: &FileEntry| size_of::<FileEntry>() + file.path.as_str().len();
    SKILL_OVERHEAD_BYTES + skill.manifest.files().iter().map(estimate_entry).sum::<usize>()
}
