//! Downloading, rendering and previewing files.

use skillshelf_api_types::{Draft, Preview, RenderQuery, RenderedFile};
use skillshelf_format::{FilePath, Name};

use crate::{
    BytesDecoder, Call, Client, Transport,
    urls::{
        append_file_path, append_query, file_url, skill_export_url, skill_url,
        workspace_export_url, workspace_url,
    },
};

impl<T: Transport> Client<T> {
    /// Returns the content of the file `path` in the skill `name`.
    pub fn download_file(
        &self,
        workspace: &Name,
        name: &Name,
        path: &FilePath,
    ) -> Call<T, Vec<u8>, BytesDecoder> {
        self.get_bytes(file_url(workspace, name, path))
    }

    /// Returns the skill `name` as a zip.
    pub fn export_skill(&self, workspace: &Name, name: &Name) -> Call<T, Vec<u8>, BytesDecoder> {
        self.get_bytes(skill_export_url(workspace, name))
    }

    /// Returns all skills of `workspace` as a zip.
    pub fn export_workspace(&self, workspace: &Name) -> Call<T, Vec<u8>, BytesDecoder> {
        self.get_bytes(workspace_export_url(workspace))
    }

    /// Renders the file or directory `path` of the skill `name` for display.
    pub fn render_file(
        &self,
        workspace: &Name,
        name: &Name,
        path: &FilePath,
        query: &RenderQuery,
    ) -> Call<T, RenderedFile> {
        let url = append_file_path(skill_url(workspace, name, &["rendered"]), path);
        self.get(append_query(&url, query))
    }

    /// Validates `draft` as a new skill in `workspace`, and renders its selected file.
    pub fn preview_new_skill(&self, workspace: &Name, draft: &Draft) -> Call<T, Preview> {
        self.post(workspace_url(workspace, &["preview"]), draft)
    }

    /// Validates `draft` as an edit of the skill `name`, and renders its selected file.
    pub fn preview_edit(&self, workspace: &Name, name: &Name, draft: &Draft) -> Call<T, Preview> {
        self.post(skill_url(workspace, name, &["preview"]), draft)
    }
}
