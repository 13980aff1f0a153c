//! The two directories under which skills are installed: the project and the home directory.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::Serialize;
use skillshelf_format::Name;

use crate::disk::canonicalize_lenient;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Scope {
    /// The current project.
    Local,
    /// The home directory.
    Global,
}

/// A directory that has, or could have, an `.agents` subdirectory.
#[derive(Clone, Debug, PartialEq)]
pub struct InstallRoot {
    pub scope: Scope,
    pub path: PathBuf,
}

impl InstallRoot {
    /// Returns the root of the project at `path`.
    pub fn from_project(path: &Path) -> Self {
        Self { scope: Scope::Local, path: path.to_owned() }
    }

    /// Returns the root for `scope`. The project is the nearest ancestor of the working directory
    /// with a lock file or a `.git`, or else the working directory itself.
    pub fn resolve(scope: Scope) -> Result<Self> {
        let home =
            Self { scope: Scope::Global, path: canonicalize_lenient(&etcetera::home_dir()?) };
        if scope == Scope::Global {
            return Ok(home);
        }
        let working_directory = env::current_dir()?;
        let project = working_directory
            .ancestors()
            .take_while(|ancestor| *ancestor != home.path)
            .map(Self::from_project)
            .find(|root| root.has_lock_file() || root.path.join(".git").exists())
            .unwrap_or_else(|| Self::from_project(&working_directory));
        Ok(if project.path == home.path { home } else { project })
    }

    /// Returns the root for `scope`. If `scope` is `None`, returns both roots, the project first.
    pub fn resolve_all(scope: Option<Scope>) -> Result<Vec<Self>> {
        let scopes = scope.map_or(vec![Scope::Local, Scope::Global], |scope| vec![scope]);
        let mut roots = scopes.into_iter().map(Self::resolve).collect::<Result<Vec<_>>>()?;
        roots.dedup();
        Ok(roots)
    }

    /// Returns the root whose `.agents/skills` is the parent of the canonical `skill_directory`.
    pub fn find_containing(skill_directory: &Path) -> Result<Option<Self>> {
        let mut roots = Self::resolve_all(None)?;
        // The skill can also be in another project, at `<root>/.agents/skills/<name>`.
        roots.extend(skill_directory.ancestors().nth(3).map(Self::from_project));
        Ok(roots.into_iter().find(|root| {
            skill_directory.parent() == Some(&canonicalize_lenient(&root.get_skills_directory()))
        }))
    }

    /// Returns the directory into which skills are pulled.
    pub fn get_skills_directory(&self) -> PathBuf {
        self.path.join(".agents/skills")
    }

    /// Returns the directory into which the skill `name` is pulled.
    pub fn get_skill_path(&self, name: &Name) -> PathBuf {
        self.get_skills_directory().join(name.as_str())
    }

    pub fn get_lock_file_path(&self) -> PathBuf {
        self.path.join(".agents/skillshelf.lock")
    }

    pub fn has_lock_file(&self) -> bool {
        self.get_lock_file_path().exists()
    }

    /// Returns the directory of the install state files and journals, which git ignores.
    pub(super) fn get_metadata_directory(&self) -> PathBuf {
        self.path.join(".agents/.skillshelf")
    }

    /// Returns Claude Code's directory. For the global scope, `CLAUDE_CONFIG_DIR` overrides it.
    pub fn get_claude_directory(&self) -> PathBuf {
        env::var_os("CLAUDE_CONFIG_DIR")
            .filter(|path| !path.is_empty() && self.scope == Scope::Global)
            .map_or_else(|| self.path.join(".claude"), PathBuf::from)
    }

    pub fn get_claude_skills_directory(&self) -> PathBuf {
        self.get_claude_directory().join("skills")
    }

    /// Returns the directories in which agents look for skills, in order of decreasing precedence.
    pub fn list_search_directories(&self) -> [PathBuf; 3] {
        [
            self.path.join(".q/skills"),
            self.get_skills_directory(),
            self.get_claude_skills_directory(),
        ]
    }

    /// Returns the first path in the search directories at which an entry called `name` exists.
    pub fn find_entry(&self, name: &Name) -> Option<PathBuf> {
        self.list_search_directories()
            .into_iter()
            .map(|directory| directory.join(name.as_str()))
            .find(|path| path.symlink_metadata().is_ok())
    }
}
