//! Imports, and updates from upstream repositories.

use http::Method;
use skillshelf_api_types::{
    CandidatePreview, CandidatePreviewRequest, DescriptionRequest, Descriptions, Import,
    ImportQuery, ImportSelection, Imports, NewImport, StartedImport, UpdateCheck, UpdateSelection,
    Updates, UploadOptions, UpstreamQuery, Upstreams,
};
use skillshelf_format::Name;

use crate::{
    Body, Call, Client, Transport,
    urls::{append_query, skill_url, workspace_url},
};

impl<T: Transport> Client<T> {
    /// Lists the imports of `workspace` that match `query`.
    pub fn list_imports(&self, workspace: &Name, query: &ImportQuery) -> Call<T, Imports> {
        self.get(append_query(&workspace_url(workspace, &["imports"]), query))
    }

    /// Starts an import from `request.url`.
    pub fn import_url(&self, workspace: &Name, request: &NewImport) -> Call<T, StartedImport> {
        self.post(workspace_url(workspace, &["imports"]), request)
    }

    /// Uploads `archive`, a zip or a tar, and starts an import from it.
    pub fn import_archive(
        &self,
        workspace: &Name,
        archive: T::Upload,
        options: &UploadOptions,
    ) -> Call<T, StartedImport> {
        let url = append_query(&workspace_url(workspace, &["imports"]), options);
        self.send(Method::POST, url, Body::Upload(archive))
    }

    /// Returns the state and the report of the import `import_id`.
    pub fn get_import(&self, workspace: &Name, import_id: &str) -> Call<T, Import> {
        self.get(workspace_url(workspace, &["imports", import_id]))
    }

    /// Resumes the import `import_id`, which awaits a selection, with the skills in `selection`.
    pub fn select_import_skills(
        &self,
        workspace: &Name,
        import_id: &str,
        selection: &ImportSelection,
    ) -> Call<T, StartedImport> {
        self.post(workspace_url(workspace, &["imports", import_id]), selection)
    }

    /// Starts a new import of `selection` from the same commit or upload as `import_id`.
    pub fn reimport(
        &self,
        workspace: &Name,
        import_id: &str,
        selection: &ImportSelection,
    ) -> Call<T, StartedImport> {
        self.post(workspace_url(workspace, &["imports", import_id, "again"]), selection)
    }

    /// Runs the finished import `import_id` again for `selection`, and updates its report. With no
    /// skills selected, it continues where it stopped.
    pub fn retry_import(
        &self,
        workspace: &Name,
        import_id: &str,
        selection: &ImportSelection,
    ) -> Call<T, StartedImport> {
        self.post(workspace_url(workspace, &["imports", import_id, "retry"]), selection)
    }

    /// Returns the descriptions of the candidates of `import_id` that `request` names.
    pub fn get_candidate_descriptions(
        &self,
        workspace: &Name,
        import_id: &str,
        request: &DescriptionRequest,
    ) -> Call<T, Descriptions> {
        self.post(workspace_url(workspace, &["imports", import_id, "descriptions"]), request)
    }

    /// Reads the skill at `request.path` in the source of `import_id`, without importing it.
    pub fn preview_candidate(
        &self,
        workspace: &Name,
        import_id: &str,
        request: &CandidatePreviewRequest,
    ) -> Call<T, CandidatePreview> {
        self.post(workspace_url(workspace, &["imports", import_id, "preview"]), request)
    }

    /// Cancels the import `import_id`. Skills that are already imported remain.
    pub fn cancel_import(&self, workspace: &Name, import_id: &str) -> Call<T, ()> {
        self.post(workspace_url(workspace, &["imports", import_id, "cancel"]), &())
    }

    /// Lists the repositories from which the skills of `workspace` were imported.
    pub fn list_upstreams(&self, workspace: &Name, query: &UpstreamQuery) -> Call<T, Upstreams> {
        self.get(append_query(&workspace_url(workspace, &["upstreams"]), query))
    }

    /// Stops checking the skill `name` for updates. Its files do not change.
    pub fn remove_skill_source(&self, workspace: &Name, name: &Name) -> Call<T, ()> {
        self.delete(skill_url(workspace, name, &["source"]))
    }

    /// Returns the skills that have changed in the repository `check.upstream`.
    pub fn check_for_updates(&self, workspace: &Name, check: &UpdateCheck) -> Call<T, Updates> {
        self.post(workspace_url(workspace, &["upstreams", "check"]), check)
    }

    /// Starts an import that applies the updates in `selection`.
    pub fn apply_updates(
        &self,
        workspace: &Name,
        selection: &UpdateSelection,
    ) -> Call<T, StartedImport> {
        self.post(workspace_url(workspace, &["upstreams", "apply"]), selection)
    }
}
