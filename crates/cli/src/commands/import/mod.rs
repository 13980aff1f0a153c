//! The `import` command. The server runs the import, so the result is the same as in a browser.

mod outcome;
mod progress;
mod report;

use std::io::{IsTerminal, stdin};

use anyhow::{Result, bail};
use clap::Args;
use skillshelf_api_types::{
    self as api, ErrorCode, FileFilter, ImportSelection, ImportState, NewImport, StartedImport,
    UploadOptions,
    pages::{self, Tab},
};
use skillshelf_sync::{
    connection::Session,
    error::{error_with_hint, get_error_code},
    import::{ImportSource, SourceArchive},
};
use tokio::signal::ctrl_c;

use self::{
    outcome::{Cancelled, check_outcome},
    progress::wait_for_import,
    report::format_report,
};
use crate::{
    arguments::{ConnectionArgs, FormatArgs},
    output::{AlreadyReported, print_error, print_json, print_status},
};

#[derive(Args)]
pub struct Import {
    /// A GitHub or skills.sh link, owner/repo[/path][#ref][@skill], any other git URL[#ref], a folder, a SKILL.md, or a zip, .skill or tar.gz file
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<String>,
    /// Import only the skill with this name, or in this folder of the source; can be repeated
    #[arg(long = "skill", value_name = "NAME")]
    skills: Vec<String>,
    /// List the skills, and import none
    #[arg(long, conflicts_with_all = ["skills", "all"])]
    list: bool,
    /// Import every skill, even from a large repository
    #[arg(long, conflicts_with = "skills")]
    all: bool,
    /// Which files to keep: all or referenced [default: the server's]
    #[arg(long)]
    keep: Option<FileFilter>,
    /// Replace the workspace's own skills of the same names
    #[arg(long)]
    overwrite: bool,
    /// Import skills that have what looks like a token or a key in their text; GitHub links always do
    #[arg(long)]
    allow_credentials: bool,
    /// A token for a private GitHub repository, which the server does not store
    #[arg(long, env = "SKILLSHELF_IMPORT_TOKEN", hide_env_values = true)]
    github_token: Option<String>,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Import {
    pub async fn run(self) -> Result<()> {
        if self.sources.len() > 1 && !self.skills.is_empty() {
            return Err(error_with_hint(
                "--skill applies to one source, and several were given",
                "run one command for each source, or write owner/repo@skill",
            ));
        }
        let session = self.connection.open_session().await?;
        let mut imports = Vec::new();
        let result = match self.sources.as_slice() {
            [source] => self.import_source(&session, source, &mut imports).await,
            sources => self.import_sources(&session, sources, &mut imports).await,
        };
        match imports.as_slice() {
            _ if !self.format.json => {}
            imports if self.sources.len() > 1 => print_json(&imports)?,
            imports => imports.iter().try_for_each(print_json)?,
        }
        match result {
            Err(error) if error.is::<Cancelled>() => {
                print_status(error.to_string());
                Err(AlreadyReported.into())
            }
            result => result,
        }
    }

    /// Imports each of `sources` in turn. Only a cancellation skips the remaining ones.
    async fn import_sources(
        &self,
        session: &Session,
        sources: &[String],
        imports: &mut Vec<api::Import>,
    ) -> Result<()> {
        let mut failure_count = 0;
        for (index, source) in sources.iter().enumerate() {
            print_status(format!("Source {} of {}", index + 1, sources.len()));
            match self.import_source(session, source, imports).await {
                Ok(()) => {}
                Err(error) if error.is::<Cancelled>() => return Err(error),
                Err(error) => {
                    print_error(&error);
                    failure_count += 1;
                }
            }
        }
        if failure_count > 0 {
            bail!("{failure_count} of {} sources were not imported completely", sources.len());
        }
        Ok(())
    }

    /// Imports `source`, prints its report unless the format is JSON, and appends it to `imports`.
    async fn import_source(
        &self,
        session: &Session,
        source: &str,
        imports: &mut Vec<api::Import>,
    ) -> Result<()> {
        let StartedImport { id } = tokio::select! {
            biased;
            started = self.start_import(session, source) => started?,
            Ok(()) = ctrl_c() => return Err(Cancelled::BeforeStart.into()),
        };
        let mut import = wait_for_import(session, &id).await?;
        if self.all && import.metadata.state == ImportState::Choose {
            self.select_all_skills(session, &import).await?;
            import = wait_for_import(session, &id).await?;
        }
        if !self.format.json {
            self.format.print_data(&import, format_report)?;
        }
        if !import.report.proposed.is_empty() {
            let url =
                session.to_absolute_url(&pages::build_tab_path(&session.workspace, Tab::Review));
            print_status(format!("The proposed skills wait for review: {url}"));
        }
        let report_url =
            session.to_absolute_url(&pages::build_import_path(&session.workspace, &id));
        let result = check_outcome(&import, self.list, &self.skills, &report_url.to_string());
        imports.push(import);
        result
    }

    async fn start_import(&self, session: &Session, source: &str) -> Result<StartedImport> {
        let allow_git_prompt = stdin().is_terminal();
        let archive = match ImportSource::read(source, allow_git_prompt).await? {
            ImportSource::Archive(archive) => archive,
            ImportSource::Link { is_git_url } => match self.import_link(session, source).await {
                Err(error)
                    if is_git_url && get_error_code(&error) == Some(ErrorCode::InvalidLink) =>
                {
                    SourceArchive::from_git_url(source, allow_git_prompt).await?
                }
                result => return result,
            },
        };
        self.upload_archive(session, archive).await
    }

    async fn import_link(&self, session: &Session, url: &str) -> Result<StartedImport> {
        let (directories, names) = self.partition_skills();
        let request = NewImport {
            url: url.to_owned(),
            skills: Some(directories).filter(|directories| !directories.is_empty()),
            names,
            choose: self.list,
            keep: self.keep,
            overwrite: self.overwrite,
            token: self.github_token.clone(),
        };
        session.api.import_url(&session.workspace, &request).await
    }

    async fn upload_archive(
        &self,
        session: &Session,
        archive: SourceArchive,
    ) -> Result<StartedImport> {
        if archive.is_skill_md_only {
            print_status(
                "Sending only this file. To bring the files beside it too, import its folder.",
            );
        }
        let (directories, names) = self.partition_skills();
        let options = UploadOptions {
            name: Some(archive.name),
            skills: directories,
            names: [names, archive.skill_names].concat(),
            choose: Some(self.list),
            keep: self.keep,
            overwrite: Some(self.overwrite),
            allow_credentials: Some(self.allow_credentials),
        };
        session.api.import_archive(&session.workspace, archive.bytes, &options).await
    }

    /// Splits the values of `--skill` into those that can only be directories, and names.
    fn partition_skills(&self) -> (Vec<String>, Vec<String>) {
        let is_directory =
            |value: &String| value.contains('/') || matches!(value.as_str(), "" | ".");
        self.skills.iter().cloned().partition(is_directory)
    }

    /// Continues `import` with every candidate that is selected by default.
    async fn select_all_skills(&self, session: &Session, import: &api::Import) -> Result<()> {
        let candidates = import.report.candidates.iter();
        let selection = ImportSelection {
            skills: candidates
                .filter(|candidate| candidate.deselected_reason.is_none())
                .map(|candidate| candidate.path.clone())
                .collect(),
            token: self.github_token.clone(),
            ..ImportSelection::default()
        };
        let import_id = &import.metadata.id;
        let call = session.api.select_import_skills(&session.workspace, import_id, &selection);
        call.discard_body().await
    }
}
