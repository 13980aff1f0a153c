//! The `push` command.

use anyhow::Result;
use clap::Args;
use skillshelf_sync::{
    local_skill::LocalSkill,
    push::{PushOptions, Pusher, deduplicate_skills, find_all_skills},
};

use crate::{
    arguments::{ConnectionArgs, FormatArgs, ScopeArgs, find_local_skill},
    batch::Batch,
    interrupt::install_interrupt_handler,
    output::report_lock_wait,
};

#[derive(Args)]
pub struct Push {
    /// NAME, FOLDER or WORKSPACE:NAME; with --all, folders of skills
    #[arg(required_unless_present = "all", value_name = "SKILL")]
    skills: Vec<String>,
    /// Every skill in a folder [default: this one, else the project's skills, else the home folder's]
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Replace whichever version the server has, which stays in the history, and send every file
    #[arg(long, short)]
    force: bool,
    /// Send files that have what looks like a token or a key among their text
    #[arg(long)]
    allow_credentials: bool,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Push {
    pub async fn run(self) -> Result<()> {
        let scope = self.scope.to_scope();
        let mut skills = if self.all {
            find_all_skills(&self.skills, scope)?
        } else {
            let arguments = self.skills.iter();
            arguments
                .map(|argument| (argument.clone(), find_local_skill(argument, scope)))
                .collect()
        };
        let session = self.connection.open_session().await?;
        deduplicate_skills(&mut skills, &session.workspace);

        let roots = LocalSkill::list_roots(skills.iter().flat_map(|(_, skill)| skill));
        let options = PushOptions {
            force: self.force,
            allow_credentials: self.allow_credentials,
            skip_foreign_skills: self.all,
        };
        let pusher = Pusher::open(&session, roots, options, report_lock_wait).await?;
        let mut batch = Batch::new(self.format);
        install_interrupt_handler();
        batch.run_all(skills, async |skill| pusher.push_skill(&skill?).await).await?;
        pusher.write_lock_files()?;
        batch.finish()
    }
}
