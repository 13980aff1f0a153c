//! The `list` and `search` commands.

use anyhow::Result;
use clap::Args;
use skillshelf_api_types::{SemanticStatus, Skill, Skills};
use skillshelf_format::Name;
use skillshelf_sync::{
    catalog::{Catalog, DEFAULT_TIMEOUT, InstalledSummary},
    disk::display_path,
    text::truncate_description,
};

use crate::{
    arguments::{ConnectionArgs, FormatArgs},
    output::{format_table, print_status},
};

#[derive(Args)]
pub struct List {
    /// The skills on this machine, with what each one hides
    #[arg(long)]
    installed: bool,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Args)]
pub struct Search {
    /// Words, or a whole task
    #[arg(required = true)]
    words: Vec<String>,
    /// How many skills to show
    #[arg(long, short = 'n', default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl List {
    pub async fn run(self) -> Result<()> {
        if self.installed { self.list_installed().await } else { self.list_workspace().await }
    }

    async fn list_workspace(self) -> Result<()> {
        let session = self.connection.open_session().await?;
        let Skills { skills, .. } = session.list_skills(None, usize::MAX).await?;
        if skills.is_empty() {
            print_status(format!("{} has no skills.", session.workspace));
        }
        self.format.print_data(&skills, |skills| format_skills(skills, &session.workspace))
    }

    async fn list_installed(self) -> Result<()> {
        let catalog = Catalog::open(self.connection.to_options(), DEFAULT_TIMEOUT)?;
        let summaries = catalog.summarize_installed_skills().await;
        for broken_skill in &catalog.local.broken_skills {
            print_status(format!("warning: {broken_skill}"));
        }
        if let Some(error) = catalog.remote.get_error() {
            print_status(format!("note: what these hide on the server is unknown: {error}"));
        }
        if summaries.is_empty() {
            print_status("No skills are on this machine. `skillshelf browse` finds some.");
        }
        self.format.print_data(&summaries, |summaries| {
            format_table(summaries.iter().flat_map(format_summary_rows))
        })
    }
}

impl Search {
    pub async fn run(self) -> Result<()> {
        let session = self.connection.open_session().await?;
        let Skills { skills, semantic, .. } =
            session.list_skills(Some(&self.words.join(" ")), self.limit).await?;
        if let Some(warning) = semantic.and_then(SemanticStatus::format_warning) {
            print_status(warning);
        }
        if skills.is_empty() {
            print_status(format!("No skill in {} matches.", session.workspace));
        }
        self.format.print_data(&skills, |skills| format_skills(skills, &session.workspace))
    }
}

/// Formats `skills` as a table. A skill that `workspace` does not own is marked with its owner.
fn format_skills(skills: &[Skill], workspace: &Name) -> String {
    format_table(skills.iter().map(|skill| {
        let mut label = skill.name.to_string();
        if skill.owner != *workspace {
            label += &format!(" (from {})", skill.owner);
        }
        if !skill.enabled {
            label += " (off)";
        }
        [label, truncate_description(&skill.description)]
    }))
}

/// Returns a row for the skill in `summary`, and one for each skill that it shadows or tracks.
fn format_summary_rows(summary: &InstalledSummary) -> Vec<[String; 3]> {
    let shadowed_paths = summary.shadowed_paths.iter().map(|path| display_path(path));
    let mut notes: Vec<_> = shadowed_paths
        .chain(summary.shadowed_remote_skill.clone())
        .map(|shadowed| format!("↳ hides {shadowed}"))
        .collect();
    if let Some(skill) = &summary.tracked_skill {
        notes.push(if summary.is_disabled {
            format!("↳ agents get nothing, since {skill} is switched off")
        } else {
            format!("↳ agents get the current {skill}")
        });
    }
    let mut rows = vec![[
        summary.name.to_string(),
        display_path(&summary.path),
        truncate_description(&summary.description),
    ]];
    rows.extend(notes.into_iter().map(|note| [String::new(), note, String::new()]));
    rows
}
