//! Posts a message to the review webhook for each new proposal.

use std::time::Duration;

use http::StatusCode;
use serde_json::json;
use skillshelf_core::{NotificationError, Operator, ReviewNotification};
use skillshelf_format::Count;
use url::Url;

use crate::public_url::PublicUrl;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// A URL that accepts the body `{"text": "..."}`, as Slack's and Mattermost's webhooks do.
pub struct ReviewWebhook {
    client: reqwest::Client,
    url: Url,
    public_url: PublicUrl,
}

impl ReviewWebhook {
    /// Creates a webhook that posts to `url`, with links to the server at `public_url`.
    pub fn new(url: Url, public_url: PublicUrl) -> reqwest::Result<Self> {
        let client = reqwest::Client::builder()
            .timeout(REQUEST_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        Ok(Self { client, url, public_url })
    }

    /// Posts each notification from the job queue of `operator`. It never returns.
    pub async fn run(self, operator: Operator) {
        operator.run_notification_worker(|notification| self.post(notification)).await;
    }

    async fn post(&self, notification: ReviewNotification) -> Result<(), NotificationError> {
        let body = json!({ "text": self.format_message(&notification) });
        let response = self.client.post(self.url.clone()).json(&body).send().await;
        let Err(error) = response.and_then(reqwest::Response::error_for_status) else {
            return Ok(());
        };
        let is_permanent = error.status().is_some_and(|status| {
            status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS
        });
        // The URL is a secret.
        tracing::warn!("review webhook request failed: {}", error.without_url());
        Err(if is_permanent { NotificationError::Permanent } else { NotificationError::Transient })
    }

    fn format_message(&self, notification: &ReviewNotification) -> String {
        let ReviewNotification { workspace, proposal_id, skill, author, .. } = notification;
        // Slack reads `<…>` as a link or a mention, and a token's name is free text.
        let author = author.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let kind = notification.kind();
        let findings = Count::pluralize(notification.finding_count, "finding");
        let url = self.public_url.format_proposal_url(workspace, proposal_id);
        format!(
            "In {workspace}, {author} proposes to {kind} the skill {skill} ({findings}). Review it: {url}"
        )
    }
}
