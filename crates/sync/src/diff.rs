//! Compares local skill directories with the server. `skillshelf_diff` compares the lines.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::Serialize;
use skillshelf_api_types::BundleQuery;
use skillshelf_diff::{Hunk, compute_hunks};
use skillshelf_format::{FilePath, as_text};

use crate::{
    connection::{Revision, Session},
    disk::SkillDirectory,
    error::ignore_not_found,
    last_proposal::LastProposal,
    local_skill::LocalSkill,
    skill_ref::SkillRef,
    store::{InstallRoot, Scope, Store},
};

/// The time limit for finding the minimal diff of one file.
const MINIMIZATION_TIMEOUT: Duration = Duration::from_secs(5);

/// One of the three versions of a skill that are compared.
#[derive(Clone, Copy, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Side {
    Base,
    #[serde(rename = "here")]
    #[strum(serialize = "here")]
    Local,
    Server,
}

/// The changes that one side made to one file.
#[derive(Serialize)]
pub struct FileChange {
    /// The skill, as `workspace:name`.
    pub skill: String,
    pub path: FilePath,
    pub side: Side,
    /// The changes in the unified format.
    pub diff: String,
}

/// The files of one side.
struct Snapshot {
    side: Side,
    files: BTreeMap<FilePath, FileContent>,
}

#[derive(PartialEq)]
struct FileContent {
    bytes: Vec<u8>,
    executable: bool,
}

/// Returns every skill in the lock files of `scope` whose directory exists.
pub fn list_pulled_skills(scope: Option<Scope>) -> Result<Vec<LocalSkill>> {
    let mut skills = Vec::new();
    for root in InstallRoot::resolve_all(scope)? {
        let store = Store::read(root)?;
        for path in store.lock_entries.keys().map(|name| store.get_skill_path(name)) {
            if path.is_dir() {
                skills.push(LocalSkill::from_path(&path)?);
            }
        }
    }
    Ok(skills)
}

/// Returns the changes of each of `skills`. If the server has changed since a skill's base, both
/// sides are compared with that base. Otherwise the directory is compared with the server.
pub async fn diff_skills(session: &Session, skills: &[LocalSkill]) -> Result<Vec<FileChange>> {
    let stores =
        LocalSkill::list_roots(skills).into_iter().map(Store::read).collect::<Result<Vec<_>>>()?;
    let mut changes = Vec::new();
    for skill in skills {
        let store = stores.iter().find(|store| Some(&store.root) == skill.root.as_ref());
        changes.extend(diff_skill(session, skill, store).await?);
    }
    Ok(changes)
}

async fn diff_skill(
    session: &Session,
    local: &LocalSkill,
    store: Option<&Store>,
) -> Result<Vec<FileChange>> {
    let source = local.read_source(store)?;
    let skill_ref = match &source {
        Some(source) if local.workspace.is_none() => source.get_skill_ref(&local.name),
        _ => local.get_skill_ref(&session.workspace),
    };
    let fetch_revision = async |hash| {
        let query = BundleQuery { hash, since: None };
        ignore_not_found(Revision::fetch(session, &skill_ref, query).await)
    };
    let current = fetch_revision(None).await?;
    let current_hash = current.as_ref().map(|current| current.files.compute_hash());

    let base_entry = local.read_base(source, &skill_ref)?;
    let owner_ref = match &base_entry {
        Some(entry) => entry.get_owner_ref(&local.name),
        None => skill_ref.clone(),
    };
    let approved =
        LastProposal::find_approved(session, &local.path, &owner_ref, base_entry.as_ref()).await?;
    let base = match approved.or(base_entry) {
        Some(entry) if Some(entry.hash) != current_hash => fetch_revision(Some(entry.hash)).await?,
        _ => None,
    };

    let old_revision = base.as_ref().or(current.as_ref());
    let old_side = if base.is_some() { Side::Base } else { Side::Server };
    let old = Snapshot::from_revision(old_side, old_revision)?;
    let mut changes = old.compare(&Snapshot::from_directory(local, old_revision)?, &skill_ref);
    if base.is_some() {
        let server = Snapshot::from_revision(Side::Server, current.as_ref())?;
        changes.extend(old.compare(&server, &skill_ref));
    }
    Ok(changes)
}

impl Snapshot {
    /// Returns the files of `revision`, or no files if it is `None`.
    fn from_revision(side: Side, revision: Option<&Revision>) -> Result<Self> {
        let mut files = BTreeMap::new();
        if let Some(revision) = revision {
            for entry in revision.files.files() {
                let bytes = revision.get_content(entry)?.to_vec();
                let content = FileContent { bytes, executable: entry.executable };
                files.insert(entry.path.clone(), content);
            }
        }
        Ok(Self { side, files })
    }

    /// Reads the files of `local`. A file that is excluded, or that differs only in its line
    /// endings, gets its content from `old`, so that it shows no change.
    fn from_directory(local: &LocalSkill, old: Option<&Revision>) -> Result<Self> {
        let directory = SkillDirectory::read(&local.path, old.map(|old| &old.files))?;
        let mut files = BTreeMap::new();
        for (path, file) in &directory.files {
            let is_excluded = file.exclusion.is_some();
            let old_entry = old.and_then(|old| old.files.get(path.as_str()));
            let bytes = match old.zip(old_entry) {
                Some((old, entry)) if is_excluded || file.has_content(entry.sha256) => {
                    old.get_content(entry)?.to_vec()
                }
                _ if is_excluded => continue,
                _ => fs::read(directory.path.join(&file.relative_path))?,
            };
            files.insert(path.clone(), FileContent { bytes, executable: file.executable });
        }
        Ok(Self { side: Side::Local, files })
    }

    /// Returns a change for each file of the skill `skill_ref` that differs in `new`.
    fn compare(&self, new: &Self, skill_ref: &SkillRef) -> Vec<FileChange> {
        let paths: BTreeSet<_> = self.files.keys().chain(new.files.keys()).collect();
        let create_change = |path: &FilePath| {
            let lines = match self.get_text(path).zip(new.get_text(path)) {
                Some((old_text, new_text)) => {
                    let deadline = Instant::now() + MINIMIZATION_TIMEOUT;
                    let hunks = compute_hunks(old_text, new_text, deadline);
                    hunks.iter().map(Hunk::to_string).collect()
                }
                None => "It is a binary file.\n".to_owned(),
            };
            let old_label = self.format_label(skill_ref, path);
            let new_label = new.format_label(skill_ref, path);
            let diff = format!("--- {old_label}\n+++ {new_label}\n{lines}");
            FileChange { skill: skill_ref.to_string(), path: path.clone(), side: new.side, diff }
        };
        paths
            .into_iter()
            .filter(|path| self.files.get(*path) != new.files.get(*path))
            .map(create_change)
            .collect()
    }

    /// Returns the text at `path`. An absent file is empty, and a binary file is `None`.
    fn get_text(&self, path: &FilePath) -> Option<&str> {
        self.files.get(path).map_or(Some(""), |file| as_text(&file.bytes))
    }

    fn format_label(&self, skill_ref: &SkillRef, path: &FilePath) -> String {
        let suffix = match self.files.get(path) {
            None => ": absent",
            Some(file) if file.executable => ", executable",
            Some(_) => "",
        };
        format!("{skill_ref}/{path} ({}{suffix})", self.side)
    }
}
