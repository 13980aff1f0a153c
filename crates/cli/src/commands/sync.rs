//! The `sync` command.

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use skillshelf_sync::{
    connection::{Session, VersionCache},
    error::{error_with_hint, format_error, is_fatal},
    interrupt::{is_interrupted, run_until_interrupted},
    pull::Puller,
    store::{InstallRoot, LockedStore},
    sync_plan::{PlannedSkill, RootPlan, SyncMode, SyncPlan},
};

use crate::{
    arguments::{ConnectionArgs, FormatArgs, InstallArgs, ScopeArgs},
    batch::Batch,
    interrupt::install_interrupt_handler,
    output::{print_error, print_status, report_lock_wait},
};

const WATCH_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct Sync {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Install exactly what the lock file has, leave it unchanged, and fail on local edits
    #[arg(long)]
    frozen: bool,
    /// Go on, and follow the server until Ctrl-C
    #[arg(long, conflicts_with_all = ["frozen", "force"])]
    watch: bool,
    #[command(flatten)]
    install: InstallArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Sync {
    pub async fn run(self) -> Result<()> {
        let scope = self.scope.to_scope();
        if !self.watch && !InstallRoot::resolve_all(scope)?.iter().any(InstallRoot::has_lock_file) {
            return self.report_missing_lock_file();
        }
        let session = self.connection.open_session().await?;
        let mut version_cache = VersionCache::default();
        install_interrupt_handler();
        let mut last_plan =
            SyncPlan::build(&session, scope, self.get_mode(), &mut version_cache).await?;
        let result = self.apply_plan(&session, &last_plan).await;
        if !self.watch {
            return result;
        }

        let mut outage_message = result.err().and_then(|error| report_watch_error(&error, None));
        print_status("Watching for changes. Ctrl-C stops.");
        while run_until_interrupted(tokio::time::sleep(WATCH_INTERVAL)).await.is_ok() {
            let poll = async {
                let plan =
                    SyncPlan::build(&session, scope, self.get_mode(), &mut version_cache).await?;
                let has_updates = plan != last_plan && plan.has_outdated_skills()?;
                last_plan = plan;
                // After an outage, the last plan might have been applied only in part.
                if has_updates || outage_message.is_some() {
                    self.apply_plan(&session, &last_plan).await?;
                }
                anyhow::Ok(())
            };
            let error = poll.await.err().filter(|_| !is_interrupted());
            outage_message = error.and_then(|error| report_watch_error(&error, outage_message));
        }
        Ok(())
    }

    fn get_mode(&self) -> SyncMode {
        if self.frozen { SyncMode::Frozen } else { SyncMode::Latest }
    }

    fn report_missing_lock_file(&self) -> Result<()> {
        let hint = "`skillshelf pull` makes one";
        if self.frozen {
            return Err(error_with_hint("there is no lock file", hint));
        }
        Batch::new(self.format).finish()?;
        print_status(format!("There is no lock file, so nothing to sync: {hint}."));
        Ok(())
    }

    async fn apply_plan(&self, session: &Session, plan: &SyncPlan) -> Result<()> {
        let mut batch = Batch::new(self.format);
        for RootPlan { root, skills } in &plan.roots {
            let store = LockedStore::open(root.clone(), report_lock_wait)?;
            let puller = Puller::new(session, store, self.install.to_options());
            let items = skills
                .iter()
                .filter(|skill| !skill.is_stale(puller.store()))
                .map(|skill| (skill.name.to_string(), skill));
            let sync_skill =
                async |skill: &PlannedSkill| skill.sync_skill(&puller, self.get_mode()).await;
            batch.run_all(items.collect(), sync_skill).await?;
            if !self.frozen {
                puller.store().write_lock_file()?;
            }
        }
        batch.finish()
    }
}

/// Prints `error` unless it repeats `outage_message`, so that an outage is reported once. Returns
/// the message of `error` if it is fatal.
fn report_watch_error(error: &anyhow::Error, outage_message: Option<String>) -> Option<String> {
    let message = format_error(error);
    if outage_message.as_ref() != Some(&message) {
        print_error(error);
    }
    is_fatal(error).then_some(message)
}
