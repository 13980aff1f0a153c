//! Installs a skill that was downloaded from a repository.

use anyhow::{Result, ensure};
use skillshelf_format::{Name, Package, sanitize_line};

use super::upstream::Upstream;
use crate::{
    connection::Revision,
    disk::{MergePlan, SkillDirectory, canonicalize_lenient, display_path},
    error::error_with_hint,
    installer::Installer,
    outcome::SkillResult,
    store::{
        InstallRoot, LockedStore, claude,
        state::{self, StateKey},
    },
    text::{format_list, truncate_description},
};

const MAX_LISTED_FINDINGS: usize = 5;

/// A validated and scanned skill that is in memory and is not installed yet.
#[derive(Clone)]
pub struct DownloadedSkill {
    pub(super) package: Package,
    pub(super) upstream: Upstream,
}

impl DownloadedSkill {
    pub fn name(&self) -> &Name {
        &self.package.name
    }

    /// Returns the skill's name, repository and commit.
    pub fn format_summary(&self) -> String {
        format!("{} from {}", self.name(), self.upstream.format_source())
    }

    /// Returns the sanitized lines that the user reads before consenting to an install under
    /// `root`: the `summary`, the destination, the description, the findings and the permissions.
    pub fn format_consent_lines(&self, summary: &str, root: &InstallRoot) -> Vec<String> {
        let mut lines = vec![
            format!("Install {summary}?"),
            format!("It goes to {}.", display_path(&root.get_skill_path(self.name()))),
            format!("It says of itself: {}", truncate_description(&self.package.description)),
        ];
        let findings = self.package.scan_files();
        let listed_findings = findings.iter().take(MAX_LISTED_FINDINGS);
        lines.extend(listed_findings.map(|finding| format!("Flagged: {finding}.")));
        if findings.len() > MAX_LISTED_FINDINGS {
            lines.push(format!("And {} more are flagged.", findings.len() - MAX_LISTED_FINDINGS));
        }
        if findings.is_empty() {
            lines.push("The scan flagged nothing, which is no proof that it is safe.".to_owned());
        }
        lines.extend(self.package.describe_permissions().map(str::to_owned));
        lines.iter().map(|line| sanitize_line(line)).collect()
    }

    /// Installs the skill in `store`. It is an error if anything there already has its name.
    pub fn install_new(self, store: &LockedStore) -> Result<SkillResult> {
        let name = self.name();
        if let Some(existing_path) = store.root.find_entry(name) {
            return Err(error_with_hint(
                format!("{} exists, and is left as it is", display_path(&existing_path)),
                "remove it first",
            ));
        }
        ensure!(
            !store.lock_entries.contains_key(name),
            "the lock file has another skill named {name}"
        );
        state::remove_all(&canonicalize_lenient(&store.get_skill_path(name)))?;
        self.write_to_store(store, None)
    }

    /// Updates the skill in `store` from the `installed` version. Local changes are merged.
    pub fn install_update(self, store: &LockedStore, installed: &Upstream) -> Result<SkillResult> {
        let path = store.get_skill_path(self.name());
        let directory = SkillDirectory::read(&path, Some(&installed.files))?;
        let conflicts =
            MergePlan::new(&installed.files, &directory, &self.upstream.files).conflicts;
        if !conflicts.is_empty() {
            return Err(error_with_hint(
                format!(
                    "{} changed both here and in the repository, so nothing was updated",
                    format_list(&conflicts)
                ),
                "remove the skill, which keeps a backup, and add it anew",
            ));
        }
        self.write_to_store(store, Some(installed))
    }

    fn write_to_store(self, store: &LockedStore, base: Option<&Upstream>) -> Result<SkillResult> {
        let Self { package, upstream } = self;
        let name = &package.name;
        let contents =
            package.contents.iter().map(|(sha256, bytes)| (*sha256, bytes.to_vec())).collect();
        // No server has the base revision, so the installer backs up what it replaces.
        let revision = Revision { files: upstream.files.clone(), contents, has_base: false };
        let directory = canonicalize_lenient(&store.get_skill_path(name));
        let journal = state::get_journal(&directory, StateKey::Upstream)?;
        let old_fingerprint = base.and_then(|base| base.copy_fingerprint);
        let upstream = Upstream { copy_fingerprint: old_fingerprint, ..upstream };
        let result = Installer {
            store,
            name,
            base: base.map(|base| &base.files),
            revision: &revision,
            swap_in: &|staging| journal.swap_in(&upstream, staging),
            force: false,
        }
        .install_revision()?;

        // The install is recorded even if linking fails.
        let link_result = claude::link_skill(&store.root, name, old_fingerprint, false);
        let copy_fingerprint = link_result.as_ref().ok().copied().flatten();
        state::write(&directory, StateKey::Upstream, &Upstream { copy_fingerprint, ..upstream })?;
        journal.clear()?;
        link_result.map(|_| result)
    }
}
