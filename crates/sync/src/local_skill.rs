//! Resolves a name or a path to a skill directory on this machine.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use skillshelf_format::{Limits, Name, NamePolicy, SKILL_MD, SkillMd, ValidationError};

use crate::{
    disk::{display_path, find_skill_md, get_file_name, is_skill_md, shell_quote_path},
    error::error_with_hint,
    skill_ref::{SkillRef, SkillSpec},
    store::{
        InstallRoot, LockEntry, Scope, Store,
        state::{self, StateKey},
    },
};

/// A skill directory that can be pushed or compared with the server.
pub struct LocalSkill {
    /// The canonical path of the directory.
    pub path: PathBuf,
    /// The name in the frontmatter, or else the directory's name.
    pub name: Name,
    /// The workspace that the user specified, if any.
    pub workspace: Option<Name>,
    /// The install root that has the directory under the skill's name, if any.
    pub root: Option<InstallRoot>,
}

/// The result of [`LocalSkill::find`].
pub struct LocalSkillMatch {
    pub skill: LocalSkill,
    /// A note for the user, if a directory under another install root has the same name.
    pub ambiguity_note: Option<String>,
}

impl LocalSkill {
    /// Resolves `argument`, which is a path or a [`SkillSpec`]. A name is looked up under the
    /// root of `scope`, or else in the working directory, the project and the home directory.
    pub fn find(argument: &str, scope: Option<Scope>) -> Result<LocalSkillMatch> {
        let Ok(SkillSpec { workspace, name }) = argument.parse() else {
            let skill = Self::from_path(Path::new(argument))?;
            return Ok(LocalSkillMatch { skill, ambiguity_note: None });
        };
        let candidates = list_candidates(&name, scope)?;
        let pulled_candidate = workspace.as_ref().and_then(|workspace| {
            candidates.iter().find(|path| is_pulled_from(path, workspace).unwrap_or(false))
        });
        let Some(path) = pulled_candidate.or(candidates.first()) else {
            return Err(error_with_hint(
                format!(
                    "no folder named {name} with a {SKILL_MD} is here, or in .agents/skills or .claude/skills"
                ),
                "name its folder by its path",
            ));
        };
        let skill = Self::from_path(path)?;
        if workspace.is_none() {
            let ambiguity_note = skill.describe_ambiguity(&name, &candidates);
            return Ok(LocalSkillMatch { skill, ambiguity_note });
        }
        if skill.name != name {
            let error = ValidationError::NameMismatch { actual: skill.name, expected: name };
            return Err(error.into());
        }
        Ok(LocalSkillMatch { skill: Self { workspace, ..skill }, ambiguity_note: None })
    }

    /// Returns the skill at `path`, which is its directory or its SKILL.md.
    pub fn from_path(path: &Path) -> Result<Self> {
        let mut path =
            path.canonicalize().with_context(|| format!("could not read {}", path.display()))?;
        if path.is_file() && is_skill_md(&path) {
            path.pop();
        }
        let skill_md_path = find_skill_md(&path).ok_or_else(|| {
            error_with_hint(
                format!("{} has no {SKILL_MD}", display_path(&path)),
                "name a skill's own folder, or add --all for a folder of skills",
            )
        })?;
        let directory_name = get_file_name(&path);
        let fallback_name = Name::slugify(&directory_name);
        // Only the name is needed here. A push validates the rest against the server's limits.
        let policy = NamePolicy::Fallback(fallback_name.clone());
        let name = match SkillMd::validate(&fs::read(skill_md_path)?, &policy, &Limits::NONE) {
            Ok(skill_md) => skill_md.name,
            Err(error) => fallback_name.ok_or(error)?,
        };
        let root = InstallRoot::find_containing(&path)?.filter(|_| name.as_str() == directory_name);
        Ok(Self { path, name, workspace: None, root })
    }

    /// Returns the distinct install roots of `skills`. They are sorted, so that two processes that
    /// lock them in this order cannot deadlock.
    pub fn list_roots<'a>(skills: impl IntoIterator<Item = &'a Self>) -> Vec<InstallRoot> {
        let mut roots: Vec<_> = skills.into_iter().filter_map(|skill| skill.root.clone()).collect();
        roots.sort_by(|left, right| left.path.cmp(&right.path));
        roots.dedup();
        roots
    }

    /// Returns the skill's reference, in `default_workspace` unless the user specified another.
    pub fn get_skill_ref(&self, default_workspace: &Name) -> SkillRef {
        SkillRef::new(self.workspace.as_ref().unwrap_or(default_workspace), &self.name)
    }

    /// Returns a shell argument that selects this skill, for a command in a hint.
    pub fn to_argument(&self) -> String {
        match &self.workspace {
            Some(workspace) => SkillRef::new(workspace, &self.name).to_string(),
            None => shell_quote_path(&self.path),
        }
    }

    /// Returns the revision from which the skill was pulled. `store` is that of its install root.
    pub fn read_source(&self, store: Option<&Store>) -> Result<Option<LockEntry>> {
        store.map_or(Ok(None), |store| store.read_base(&self.name))
    }

    /// Returns the revision of `skill_ref` on which the directory is based. That is `source` if it
    /// is the same skill, and otherwise the last revision that was pushed from the directory.
    pub fn read_base(
        &self,
        source: Option<LockEntry>,
        skill_ref: &SkillRef,
    ) -> Result<Option<LockEntry>> {
        match source {
            Some(source) if source.is_in_workspace(&skill_ref.workspace) => Ok(Some(source)),
            _ => state::read(&self.path, StateKey::Pushed(skill_ref)),
        }
    }

    /// Returns a note if one of the `candidates` for `name` is under a different install root.
    fn describe_ambiguity(&self, name: &Name, candidates: &[PathBuf]) -> Option<String> {
        let other = candidates
            .iter()
            .filter_map(|path| Self::from_path(path).ok())
            .find(|other| other.root != self.root)?;
        let instruction = match other.root {
            Some(root) => format!("add --{}", root.scope),
            None => "name its path".to_owned(),
        };
        Some(format!(
            "{name} means {}; for the one in {}, {instruction}",
            display_path(&self.path),
            display_path(&other.path)
        ))
    }
}

/// Returns the skill directories called `name` in `scope`, in order of decreasing precedence.
fn list_candidates(name: &Name, scope: Option<Scope>) -> Result<Vec<PathBuf>> {
    let roots = InstallRoot::resolve_all(scope)?;
    let working_directory = scope.is_none().then(|| PathBuf::from("."));
    Ok(working_directory
        .into_iter()
        .chain(roots.iter().flat_map(InstallRoot::list_search_directories))
        .map(|directory| directory.join(name.as_str()))
        .filter(|path| find_skill_md(path).is_some())
        .collect())
}

/// Returns whether the skill at `path` was pulled from `workspace`, or is owned by it.
fn is_pulled_from(path: &Path, workspace: &Name) -> Result<bool> {
    let skill = LocalSkill::from_path(path)?;
    let store = skill.root.clone().map(Store::read).transpose()?;
    Ok(skill.read_source(store.as_ref())?.is_some_and(|source| source.is_in_workspace(workspace)))
}
