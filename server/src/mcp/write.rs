//! Implements the `saveSkill` and `deleteSkill` tools.

use skillshelf_api_types::Proposal;
use skillshelf_core::{
    OwnProposal, Result, SaveOutcome, SkillAccess, WriteResult, permission::Save,
};
use skillshelf_format::{FileEntry, FilePath, Manifest, SKILL_MD, Size, SkillUri, as_text};
use skillshelf_mcp::{DeleteArguments, FOOTER_DELIMITER, SaveArguments};

use super::{Call, tools::create_argument_error};

impl Call {
    /// Saves or proposes the one file that `arguments.uri` names, and returns the tool's result text.
    pub async fn save_skill(&self, arguments: SaveArguments) -> Result<String> {
        let SaveArguments { uri, content, version } = arguments;
        let uri: SkillUri = uri.parse().map_err(create_argument_error)?;
        let path = uri.path.clone().filter(|path| !path.as_str().eq_ignore_ascii_case(SKILL_MD));
        let path = path.unwrap_or_else(FilePath::skill_md);
        let access = self.authorize_uri(&uri).await?;
        self.check_is_whole_file(&access, &path, &content).await?;

        let previous_draft = self.state.services.review.get_draft(&access).await?;
        let format_header = |files: Option<&Manifest>| {
            let version = files
                .and_then(|files| files.get(path.as_str()))
                .map(|file| file.sha256.to_short_hex());
            format!("{} | version: {}", uri.with_path(&path), version.unwrap_or_default())
        };
        let (text, notices) = match self
            .state
            .services
            .editing
            .save_file(&access, &path, content.into(), version.as_deref())
            .await?
        {
            WriteResult::Saved(saved) => {
                let verb = if saved.outcome == SaveOutcome::Unchanged {
                    "Nothing changed in"
                } else {
                    "Saved"
                };
                (
                    format!("{verb} {}", format_header(Some(saved.skill.manifest()))),
                    saved.skill.notices().to_vec(),
                )
            }
            WriteResult::Proposed { proposal, is_new, package } => {
                let files = package.as_ref().map(|package| &package.manifest);
                let text = format!(
                    "Proposed {}\n{}\nYou can go on saving files, which join this proposal, and read it back with loadSkill and draft: true.",
                    format_header(files),
                    self.format_review_notice(&proposal)
                );
                (
                    text + &format_dropped_files_warning(
                        previous_draft.as_ref().filter(|_| is_new),
                        files,
                        &path,
                    ),
                    package.map(|package| package.notices).unwrap_or_default(),
                )
            }
            WriteResult::Deleted => (format!("Deleted {uri}"), Vec::new()),
        };
        let notices = notices.iter().filter(|_| path.is_skill_md());
        Ok(notices.fold(text, |text, notice| format!("{text}\nNote: {}", notice.message)))
    }

    /// Deletes, or proposes to delete, the file or skill that `arguments.uri` names.
    pub async fn delete_skill(&self, arguments: DeleteArguments) -> Result<String> {
        let uri: SkillUri = arguments.uri.parse().map_err(create_argument_error)?;
        let access = self.authorize_uri(&uri).await?;
        let version = arguments.version.as_deref();
        let write_result = match &uri.path {
            Some(path) => self.state.services.editing.delete_file(&access, path, version).await?,
            None => self.state.services.editing.delete_current_skill(&access, version).await?,
        };
        Ok(match write_result {
            WriteResult::Proposed { proposal, .. } => {
                format!("Proposed deleting {uri}\n{}", self.format_review_notice(&proposal))
            }
            WriteResult::Saved(_) | WriteResult::Deleted => format!("Deleted {uri}"),
        })
    }

    fn format_review_notice(&self, proposal: &Proposal) -> String {
        let url =
            self.state.settings.public_url.format_proposal_url(self.access.slug(), &proposal.id);
        let text = format!(
            "This waits for a manager's review, and is not live until it is approved. Give your user this link: {url}"
        );
        proposal
            .findings
            .iter()
            .fold(text, |text, finding| format!("{text}\nFlagged for the reviewer: {finding}."))
    }

    /// Rejects `content` that is the output of `loadSkill` rather than the file at `path`: either it
    /// includes the generated footer, or it is only the first page.
    async fn check_is_whole_file(
        &self,
        access: &SkillAccess<Save>,
        path: &FilePath,
        content: &str,
    ) -> Result<()> {
        if path.is_skill_md() && content.contains(FOOTER_DELIMITER) {
            let delimiter = FOOTER_DELIMITER.trim();
            return Err(create_argument_error(format!(
                "loadSkill added the line \"{delimiter}\" and the list after it. Leave those out, and save again."
            )));
        }
        let current_content = async {
            self.state
                .services
                .skills
                .read_file(&*self.state.services.catalog.get_skill(access).await?, path)
                .await
        }
        .await;
        let current_content = current_content.as_deref().ok().and_then(as_text).unwrap_or_default();
        if self.page_size.is_only_first_page(current_content, content) {
            return Err(create_argument_error(format!(
                "The content stops where the file's first page does, so saving would drop the rest of its {}. Load every page by its next offset, and save the whole text.",
                Size(current_content.len() as u64)
            )));
        }
        Ok(())
    }
}

/// Returns a warning that lists the files of `previous_draft`, other than `saved_path`, that differ
/// in `files`. A new proposal may start from the live skill, without the previous draft's changes.
fn format_dropped_files_warning(
    previous_draft: Option<&OwnProposal>,
    files: Option<&Manifest>,
    saved_path: &FilePath,
) -> String {
    let previous_files =
        previous_draft.and_then(OwnProposal::manifest).into_iter().flat_map(Manifest::files);
    let is_dropped = |file: &&FileEntry| {
        file.path != *saved_path
            && files.and_then(|files| files.get(file.path.as_str())) != Some(file)
    };
    match previous_files
        .filter(is_dropped)
        .map(|file| file.path.as_str())
        .collect::<Vec<_>>()
        .join(", ")
    {
        paths if paths.is_empty() => paths,
        paths => format!(
            "\nThis is a new proposal, which does not include your earlier draft. If you still want these as you had them, save them again: {paths}"
        ),
    }
}
