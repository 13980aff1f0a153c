//! Converts an import's row to its wire types.

use skillshelf_api_types::{
    Import, ImportListItem, ImportOutcome, ImportSummary, Progress, Upstream,
};
use skillshelf_import::GitHub;

use super::queries::{ImportRow, SummaryRow};

impl SummaryRow {
    pub fn to_list_item(&self, github: &GitHub) -> ImportListItem {
        let progress =
            Progress { done: self.done_count as usize, total: self.total_count as usize };
        ImportListItem {
            metadata: self.to_summary(github),
            commit: self.options.0.pinned_commit.as_ref().map(|pin| pin.commit.clone()),
            progress: (self.outcome.0 == ImportOutcome::Running).then_some(progress),
        }
    }

    fn to_summary(&self, github: &GitHub) -> ImportSummary {
        let pin = self.options.0.pinned_commit.as_ref();
        ImportSummary {
            id: self.id.clone(),
            state: self.outcome.0.into(),
            outcome: self.outcome.0,
            source: self.source.clone(),
            repository_url: pin.map(|pin| github.build_repository_url(&pin.repository)),
            created_by: self.created_by.0.clone(),
            created_at: self.created_at.into(),
            summary: self.summary.clone(),
        }
    }
}

impl ImportRow {
    /// Converts this to the wire type. `can_retry` is whether the source can be read again.
    pub fn into_import(self, github: &GitHub, can_retry: bool) -> Import {
        let metadata = self.summary.to_summary(github);
        let options = self.summary.options.0;
        let mut report = self.report.0;
        if metadata.outcome == ImportOutcome::Cancelled {
            report.error.get_or_insert_with(|| "The import was cancelled.".to_owned());
        }
        let is_stopped = metadata.outcome != ImportOutcome::Running && report.progress.total > 0;
        let to_upstream = |(pin, base): (skillshelf_import::PinnedCommit, String)| Upstream {
            repository: pin.repository,
            reference: pin.reference,
            base,
            keep: options.file_filter,
        };
        Import {
            metadata,
            pending: if is_stopped { report.list_pending() } else { Vec::new() },
            report,
            upstream: options
                .pinned_commit
                .clone()
                .zip(options.base_directory.clone())
                .map(to_upstream),
            is_upload: options.is_upload(),
            needs_token: options.needs_token,
            can_retry,
        }
    }
}
