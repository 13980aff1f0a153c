//! Shows the progress of a running import.

use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use skillshelf_api_types::{Import, ImportState, Progress};
use skillshelf_sync::connection::Session;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Polls the import `import_id` until it is no longer running, and returns it. Ctrl-C cancels it.
pub async fn wait_for_import(session: &Session, import_id: &str) -> Result<Import> {
    let progress_bar = ProgressBar::new_spinner()
        .with_message("Reading the source")
        .with_finish(ProgressFinish::AndClear);
    let ctrl_c_task = tokio::spawn(tokio::signal::ctrl_c());
    loop {
        let import = session.api.get_import(&session.workspace, import_id).await?;
        if import.metadata.state != ImportState::Running {
            return Ok(import);
        }
        let Progress { done, total } = import.report.progress;
        if total > 0 {
            progress_bar.set_style(ProgressStyle::with_template("Importing {bar:30} {pos}/{len}")?);
            progress_bar.set_length(total as u64);
            progress_bar.set_position(done as u64);
        }
        if ctrl_c_task.is_finished() {
            session.api.cancel_import(&session.workspace, import_id).await?;
        }
        progress_bar.tick();
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
