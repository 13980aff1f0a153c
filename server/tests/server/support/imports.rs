//! Client methods that run imports, and accessors for their reports.

use serde_json::{Value, json};
use skillshelf_api_types::{Import, ImportState};
use skillshelf_testkit::wait_until;

use super::{Client, TestResponse};

impl Client {
    pub async fn import_url(&self, url: &str) -> Import {
        self.import_with_options(json!({ "url": url })).await
    }

    pub async fn import_with_options(&self, options: Value) -> Import {
        self.wait_for_import(self.post("W/imports", options).await).await
    }

    pub async fn upload_archive(&self, archive: impl Into<reqwest::Body>, query: &str) -> Import {
        let zip_client = self.with_header("content-type", "application/zip");
        self.wait_for_import(
            zip_client.send(http::Method::POST, &format!("W/imports?{query}"), archive).await,
        )
        .await
    }

    /// Posts `selection` to `import`. `action` is the path suffix: empty, `/again` or `/retry`.
    pub async fn continue_import(&self, import: &Import, action: &str, selection: Value) -> Import {
        self.wait_for_import(
            self.post(&format!("W/imports/{}{action}", import.metadata.id), selection).await,
        )
        .await
    }

    /// Waits until the import that `start_response` names stops running, and returns it.
    pub async fn wait_for_import(&self, start_response: TestResponse) -> Import {
        let path = format!("W/imports/{}", start_response.assert_status(202).get_field("id"));
        let get_import = async || self.get(&path).await.parse::<Import>();
        wait_until("the import stops", async || {
            get_import().await.metadata.state != ImportState::Running
        })
        .await;
        get_import().await
    }
}

/// Formats the lists of an import report as short strings for assertions.
pub trait ImportExt {
    fn get_imported_names(&self) -> Vec<String>;
    fn format_skipped(&self) -> Vec<String>;
    fn format_notes(&self) -> String;
    fn get_error(&self) -> &str;
}

impl ImportExt for Import {
    #[track_caller]
    fn get_imported_names(&self) -> Vec<String> {
        assert_eq!(self.metadata.state, ImportState::Done, "{:?}", self.report.error);
        self.report.imported.iter().map(|skill| skill.name.to_string()).collect()
    }

    fn format_skipped(&self) -> Vec<String> {
        self.report
            .skipped
            .iter()
            .map(|skipped| format!("{}: {}", skipped.code, skipped.path))
            .collect()
    }

    fn format_notes(&self) -> String {
        self.report.notes.iter().map(|note| format!("{}: {}\n", note.kind, note.message)).collect()
    }

    #[track_caller]
    fn get_error(&self) -> &str {
        assert_eq!(self.metadata.state, ImportState::Failed, "{:?}", self.report);
        self.report.error.as_deref().unwrap()
    }
}
