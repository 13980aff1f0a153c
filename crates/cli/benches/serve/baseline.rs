//! A minimal server on Skillshelf's libraries, which gives an upper bound for its request rate.
//!
//! Each request runs one SQLite query and returns a fixed 9 KB, through rmcp or through axum alone.

use std::sync::Arc;

use axum::{Router, routing::get};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{CallToolRequestParams, CallToolResponse},
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use sqlx::{
    SqlitePool,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions},
};

#[derive(Clone)]
struct BaselineHandler {
    pool: SqlitePool,
    body: Arc<str>,
}

impl BaselineHandler {
    /// Runs one query that matches no row, and returns the fixed body.
    async fn build_response(&self) -> String {
        let query = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = $1").bind("none");
        query.fetch_optional(&self.pool).await.unwrap();
        self.body.to_string()
    }
}

impl ServerHandler for BaselineHandler {
    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(skillshelf_mcp::to_call_result(Ok(self.build_response().await)).into())
    }
}

/// Serves `/mcp` and `/bare` on the socket `address` until the process is killed.
#[tokio::main]
pub async fn serve(address: &str) {
    let options = SqliteConnectOptions::new()
        .filename("baseline.db")
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal);
    let pool = SqlitePoolOptions::new().test_before_acquire(false).connect_with(options).await;
    let handler = BaselineHandler {
        pool: pool.unwrap(),
        body: "One line of a playbook, of about the usual length for one.\n".repeat(153).into(),
    };

    let mcp_handler = handler.clone();
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let mcp_service = StreamableHttpService::new(
        move || Ok(mcp_handler.clone()),
        Arc::<NeverSessionManager>::default(),
        config,
    );
    let router = Router::new()
        .route("/bare", get(async move || handler.build_response().await))
        .route_service("/mcp", mcp_service);
    axum::serve(tokio::net::TcpListener::bind(address).await.unwrap(), router).await.unwrap();
}
