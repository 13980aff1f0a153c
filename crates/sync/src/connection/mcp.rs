//! Calls tools on the server's MCP endpoint, which is JSON-RPC and not part of the REST API.

use anyhow::{Context, Result};
use reqwest::{Method, header::ACCEPT};
use serde_json::{Value, json};
use skillshelf_client::{Transport, urls::mcp_url};
use skillshelf_mcp::ToolResult;

use super::{session::Session, transport::HttpTransport};

/// This protocol version needs no initialization handshake.
const PROTOCOL_VERSION: &str = "2026-07-28";

/// Calls the tool `name` with `arguments` in the default workspace of `session`. `page_bytes`
/// overrides the page size of a load.
pub async fn call_tool(
    session: &Session,
    name: &str,
    arguments: Value,
    page_bytes: Option<usize>,
) -> Result<ToolResult> {
    let body = json!({
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {
            "name": name,
            "arguments": arguments,
            "_meta": {
                "io.modelcontextprotocol/protocolVersion": PROTOCOL_VERSION,
                "io.modelcontextprotocol/clientCapabilities": {},
            },
        },
    });
    let transport = session.api.transport();
    let request = transport
        .build_request(Method::POST, &mcp_url(&session.workspace, page_bytes))
        .header(ACCEPT, "application/json, text/event-stream")
        .header("mcp-protocol-version", PROTOCOL_VERSION)
        .header("mcp-method", "tools/call")
        .header("mcp-name", name)
        .json(&body);
    let response = transport.execute(request).await?;
    let message: Value =
        serde_json::from_slice(&response.body).map_err(HttpTransport::convert_decode_error)?;
    let result = &message["result"];
    let text = result["content"][0]["text"]
        .as_str()
        .context("the server's answer is no tool's result")?
        .to_owned();
    Ok(if result["isError"] == true { Err(text) } else { Ok(text) })
}
