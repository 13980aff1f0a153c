//! Saving a draft, and handling each outcome.

use leptos::prelude::*;
use skillshelf_api_types::{Breadcrumbs, ErrorCode, FileLocation, Problem, SkillDetail, pages};
use skillshelf_client::WriteOutcome;
use skillshelf_format::{FilePath, Name};

use super::{
    conflict::{Conflict, fetch_conflict},
    storage::DraftStorage,
};
use crate::{
    data::{API, Mutation, Result, create_problem},
    model::draft::Draft,
    routing::{CurrentWorkspace, Navigator, load_document, use_navigator, use_workspace},
};

/// An outcome of the last save that the user must know about or decide on.
#[derive(Clone)]
pub enum SaveStatus {
    /// The save succeeded, but the draft has changed since it was sent.
    ChangedDuringSave,
    Conflict(Box<Conflict>),
    /// The skill was deleted after the draft's base revision.
    Deleted,
    /// The draft contains credentials. The string is the server's message, with their locations.
    HasCredentials(String),
}

#[derive(Clone, Copy)]
pub struct DraftSaver {
    pub draft: RwSignal<Draft>,
    pub status: RwSignal<Option<SaveStatus>>,
    pub mutation: Mutation,
    pub storage: StoredValue<DraftStorage>,
    workspace: CurrentWorkspace,
    navigator: Navigator,
}

impl DraftSaver {
    pub fn new(initial_draft: Draft) -> Self {
        let workspace = use_workspace();
        Self {
            storage: StoredValue::new(DraftStorage::new(&workspace.get(), &initial_draft.name)),
            draft: RwSignal::new(initial_draft),
            status: RwSignal::new(None),
            mutation: Mutation::new(&[]),
            workspace,
            navigator: use_navigator(),
        }
    }

    pub fn save_draft(self) {
        self.dispatch_save(false);
    }

    /// Saves the draft even if it contains credentials.
    pub fn save_with_credentials(self) {
        self.dispatch_save(true);
    }

    fn dispatch_save(self, allow_credentials: bool) {
        // These are read now, because the page's signals may be disposed before the response.
        let sent = self.draft.get();
        let workspace = self.workspace.get();
        let storage = self.storage.get_value();
        self.mutation.dispatch(async move {
            let name: Name = sent.name.parse().map_err(create_problem)?;
            let body = sent.to_save_request(allow_credentials);
            match API.save_skill(&workspace, &name, &body).await {
                Ok(WriteOutcome::Created(saved) | WriteOutcome::Applied(saved)) => {
                    self.finish_save(&workspace, &storage, &sent, &saved);
                }
                // The server applies a browser session's writes directly, so this is a fallback.
                Ok(WriteOutcome::Proposed(response)) => load_document(&response.url),
                Err(problem) => {
                    self.status.try_set(Some(classify_failure(&workspace, &sent, problem).await?));
                }
            }
            Ok(())
        });
    }

    /// Navigates to the `saved` skill, unless the draft has changed since it was `sent`.
    fn finish_save(
        self,
        workspace: &Name,
        storage: &DraftStorage,
        sent: &Draft,
        saved: &SkillDetail,
    ) {
        let mut latest = self
            .draft
            .try_get_untracked()
            .or_else(|| storage.read_draft())
            .unwrap_or_else(|| sent.clone());
        latest.advance_base(sent, saved);
        let name = &saved.skill.name;
        let path = latest.selected_file().path.parse().unwrap_or_else(|_| FilePath::skill_md());
        // A tracked update would store the draft again under its previous name.
        self.draft.try_update_untracked(|draft| *draft = latest.clone());
        storage.remove_draft();
        if !latest.has_changes() {
            let location = FileLocation { skill: name.clone(), path };
            self.navigator.push_url(pages::build_file_path(
                workspace,
                &location,
                &Breadcrumbs::default(),
            ));
            return;
        }
        let new_storage = DraftStorage::new(workspace, name.as_str());
        new_storage.write_draft(&latest);
        if new_storage == *storage {
            self.draft.try_set(latest);
            self.status.try_set(Some(SaveStatus::ChangedDuringSave));
        } else {
            self.navigator.replace_url(pages::build_edit_path(workspace, name, &path));
        }
    }
}

/// Converts `problem`, from saving `draft`, to a status that offers the user a next step. Returns
/// an error if there is no such step.
async fn classify_failure(workspace: &Name, draft: &Draft, problem: Problem) -> Result<SaveStatus> {
    match (problem.code, &draft.base) {
        (ErrorCode::ContainsCredential, _) => Ok(SaveStatus::HasCredentials(problem.detail)),
        // After a rename, a grantee gets `NotFound` for the old name.
        (code @ (ErrorCode::StaleBase | ErrorCode::NotFound), Some((base_hash, _))) => {
            match fetch_conflict(workspace, *base_hash).await? {
                Some(conflict) => Ok(SaveStatus::Conflict(Box::new(conflict))),
                None if code == ErrorCode::NotFound => Err(problem),
                None => Ok(SaveStatus::Deleted),
            }
        }
        (ErrorCode::NameTaken, None) => Err(create_problem(format!(
            "{workspace} already has a skill named {}. Choose another name.",
            draft.name
        ))),
        _ => Err(problem),
    }
}
