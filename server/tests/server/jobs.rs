//! Background jobs are durable, and replicas share them.

use std::sync::Arc;

use axum::{Json, Router, routing::post};
use http::StatusCode;
use parking_lot::Mutex;
use serde_json::Value;
use skillshelf_testkit::wait_until;
use tokio::net::TcpListener;

use crate::support::*;

/// A webhook receiver that responds with `status`, and records each message with that status.
#[derive(Clone)]
struct MockWebhook {
    status: Arc<Mutex<StatusCode>>,
    requests: Arc<Mutex<Vec<(StatusCode, String)>>>,
}

impl MockWebhook {
    /// Starts the receiver, and returns it with the options of a server that posts to it.
    async fn start(status: StatusCode) -> (Self, Options) {
        let webhook = Self { status: Arc::new(Mutex::new(status)), requests: Arc::default() };
        let receiver = webhook.clone();
        let receive = async move |Json(message): Json<Value>| {
            let status = *receiver.status.lock();
            receiver.requests.lock().push((status, message["text"].to_string()));
            status
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap()).parse().ok();
        tokio::spawn(axum::serve(listener, Router::new().route("/", post(receive))).into_future());
        (webhook, Options { webhook: url, ..Options::default() })
    }

    /// Returns the number of messages that contain `text` and got `status`.
    fn count_messages(&self, status: StatusCode, text: &str) -> usize {
        let requests = self.requests.lock();
        requests.iter().filter(|request| request.0 == status && request.1.contains(text)).count()
    }
}

async fn propose_skill(agent: &Client, name: &str) {
    agent.save_via_mcp(&format!("skill://{name}"), &make_skill_md(name, ""), None).await.unwrap();
}

#[tokio::test]
async fn a_failed_notification_is_retried_by_another_replica() {
    let (webhook, options) = MockWebhook::start(StatusCode::SERVICE_UNAVAILABLE).await;
    let (app, ana) = start_app_with(options).await;
    propose_skill(&ana.create_agent("write").await, "demo").await;
    wait_until("the first attempt fails", async || {
        webhook.count_messages(StatusCode::SERVICE_UNAVAILABLE, "demo") > 0
    })
    .await;

    let replica = app.start_replica().await;
    drop(app);
    *webhook.status.lock() = StatusCode::OK;

    wait_until("the replica delivers it", async || {
        // This skips the backoff.
        replica.stores.execute("UPDATE jobs SET run_at = 0 WHERE attempt_count = 1").await;
        webhook.count_messages(StatusCode::OK, "demo") > 0
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn two_replicas_deliver_each_notification_once() {
    const PROPOSAL_COUNT: usize = 12;
    let (webhook, options) = MockWebhook::start(StatusCode::OK).await;
    let (app, ana) = start_app_with(options).await;
    let replica = app.start_replica().await;
    let agent = ana.create_agent("write").await;
    let agents = [agent.on_server(&replica), agent];

    let names: Vec<_> = (0..PROPOSAL_COUNT).map(|index| format!("skill-{index}-x")).collect();
    let proposals = names.iter().zip(agents.iter().cycle());
    futures::future::join_all(proposals.map(|(name, agent)| propose_skill(agent, name))).await;

    let count_all = || names.iter().map(|name| webhook.count_messages(StatusCode::OK, name));
    wait_until("all are delivered", async || count_all().all(|count| count > 0)).await;
    assert_eq!(count_all().collect::<Vec<_>>(), [1; PROPOSAL_COUNT]);
}
