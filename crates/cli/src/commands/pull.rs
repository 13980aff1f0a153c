//! The `pull` command.

use std::collections::HashSet;

use anyhow::Result;
use clap::Args;
use skillshelf_api_types::Version;
use skillshelf_sync::{
    connection::VersionCache,
    disk::display_path,
    error::error_with_hint,
    pull::Puller,
    skill_ref::SkillSpec,
    store::{InstallRoot, LockedStore, Scope},
};

use crate::{
    arguments::{ConnectionArgs, FormatArgs, InstallArgs, ScopeArgs},
    batch::Batch,
    interrupt::install_interrupt_handler,
    output::{print_status, report_lock_wait},
    prompt::prompt_user,
};

#[derive(Args)]
pub struct Pull {
    /// NAME or WORKSPACE:NAME
    #[arg(required_unless_present = "all", value_name = "SKILL")]
    skills: Vec<SkillSpec>,
    /// Every skill that is switched on in the workspace
    #[arg(long, conflicts_with_all = ["skills", "pin"])]
    all: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Keep these at today's revision, until they are pulled by name again
    #[arg(long)]
    pin: bool,
    #[command(flatten)]
    install: InstallArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Pull {
    pub async fn run(mut self) -> Result<()> {
        self.skills.dedup();
        check_names_are_distinct(&self.skills)?;
        let root = match self.scope.to_scope() {
            Some(scope) => InstallRoot::resolve(scope)?,
            None => prompt_for_root()?,
        };
        let session = self.connection.open_session().await?;
        let mut version_cache = VersionCache::default();
        let versions = if self.all {
            version_cache.list_versions(&session, &session.workspace).await?
        } else {
            &[]
        };
        if self.all && versions.is_empty() {
            print_status(format!("{} has no skills.", session.workspace));
        }

        let store = LockedStore::open(root, report_lock_wait)?;
        let puller = Puller::new(&session, store, self.install.to_options());
        let mut batch = Batch::new(self.format);
        install_interrupt_handler();
        if self.all {
            let enabled_versions = versions.iter().filter(|version| version.enabled);
            let items = enabled_versions.map(|version| (version.name.to_string(), version));
            let pull_listed = async |version: &Version| puller.pull_unless_pinned(version).await;
            batch.run_all(items.collect(), pull_listed).await?;
        } else {
            let items = self.skills.iter().map(|spec| (spec.name.to_string(), spec));
            let pull_named = async |spec: &SkillSpec| {
                let (skill_ref, detail) = session.resolve_skill(spec).await?;
                puller.pull_version(skill_ref, &Version::from(&detail.skill), self.pin).await
            };
            batch.run_all(items.collect(), pull_named).await?;
        }
        puller.store().write_lock_file()?;
        batch.finish()
    }
}

/// Fails if two of `specs` have the same name, because they would share a directory.
fn check_names_are_distinct(specs: &[SkillSpec]) -> Result<()> {
    let mut seen_names = HashSet::new();
    match specs.iter().find(|spec| !seen_names.insert(&spec.name)) {
        Some(duplicate) => Err(error_with_hint(
            format!("{} is named twice, and has one folder", duplicate.name),
            "pull only one of them",
        )),
        None => Ok(()),
    }
}

/// Asks the user to choose an install root. It is an error if there is no terminal.
fn prompt_for_root() -> Result<InstallRoot> {
    let local_root = InstallRoot::resolve(Scope::Local)?;
    let global_root = InstallRoot::resolve(Scope::Global)?;
    let local_path = display_path(&local_root.get_skills_directory());
    let global_path = display_path(&global_root.get_skills_directory());
    let question = format!(
        "Pull to this project ({local_path}) or for all projects ({global_path})? [local/global]"
    );
    match prompt_user(&question)?.as_deref() {
        Some("l" | "local") => Ok(local_root),
        Some("g" | "global") => Ok(global_root),
        _ => Err(error_with_hint(
            "there are two places for skills",
            format!("add --local for {local_path}, or --global for {global_path}"),
        )),
    }
}
