//! Client methods for the MCP endpoint.

use serde_json::{Value, json};

use super::{Client, TestResponse};

impl Client {
    /// Sends a request for `method` with `params`, in the protocol version that needs no handshake.
    pub async fn call_rpc(&self, method: &str, params: Value) -> TestResponse {
        let (client, request) = self.prepare_rpc(method, params);
        client.post(&format!("~/mcp/{}", self.workspace), request).await
    }

    /// Returns a client with the MCP headers for `method`, and the JSON-RPC request with `params`.
    pub fn prepare_rpc(&self, method: &str, mut params: Value) -> (Self, Value) {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let mut client = self
            .with_header("accept", "application/json, text/event-stream")
            .with_header("mcp-protocol-version", "2026-07-28")
            .with_header("mcp-method", method);
        if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
            client = client.with_header("mcp-name", name);
        }
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        (client.with_header("content-type", "application/json"), request)
    }

    /// Calls the tool `name` with `arguments`, and returns its text, as an `Err` for a tool error.
    pub async fn call_tool(&self, name: &str, arguments: Value) -> Result<String, String> {
        let response = self
            .call_rpc("tools/call", json!({ "name": name, "arguments": arguments }))
            .await
            .assert_status(200);
        let result = &response.json()["result"];
        let text = result["content"][0]["text"]
            .as_str()
            .ok_or_else(|| response.text())
            .unwrap()
            .to_owned();
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    pub async fn load_via_mcp(&self, uri: &str) -> Result<String, String> {
        self.call_tool("loadSkill", json!({ "uri": uri })).await
    }

    pub async fn save_via_mcp(
        &self,
        uri: &str,
        content: &str,
        version: Option<&str>,
    ) -> Result<String, String> {
        self.call_tool("saveSkill", json!({ "uri": uri, "content": content, "version": version }))
            .await
    }

    /// Returns the version in the header that `loadSkill` returns for `uri`.
    pub async fn get_file_version(&self, uri: &str) -> String {
        let loaded = self.load_via_mcp(uri).await.unwrap();
        loaded.split("version: ").nth(1).unwrap().split_whitespace().next().unwrap().to_owned()
    }
}
