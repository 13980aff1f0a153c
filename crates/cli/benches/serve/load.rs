//! A minimal HTTP load generator that validates each response. It avoids a full client library
//! because it shares the CPU with the server that it measures.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use futures::future::join_all;
use memchr::memmem;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

/// A serialized HTTP request.
pub struct Request {
    bytes: Vec<u8>,
    /// A substring that the response must contain.
    expected: String,
}

/// A server's socket address, and the header lines to add to each request.
#[derive(Clone)]
pub struct Target {
    pub address: String,
    pub headers: String,
}

/// The throughput and latency of one run.
pub struct Timing {
    pub per_second: f64,
    pub median: Duration,
    pub p99: Duration,
}

impl Target {
    /// Builds a request whose response must contain `expected`.
    pub fn build_request(
        &self,
        method: &str,
        path: &str,
        body: Option<Value>,
        expected: &str,
    ) -> Request {
        let Self { address, headers } = self;
        let body = body.map(|body| body.to_string()).unwrap_or_default();
        let head = format!(
            "{method} {path} HTTP/1.1\r\nHost: {address}\r\n{headers}Content-Type: application/json\r\nAccept: application/json, text/event-stream"
        );
        Request {
            bytes: format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).into(),
            expected: expected.to_owned(),
        }
    }

    /// Builds a call of the MCP tool `name` at `path`, whose response must contain `expected`.
    pub fn build_tool_call(
        &self,
        path: &str,
        name: &str,
        arguments: Value,
        expected: &str,
    ) -> Request {
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
        self.build_request("POST", path, Some(call), expected)
    }

    /// Cycles through `requests` on `connection_count` connections, and measures after a warm-up.
    pub async fn send_repeatedly(&self, requests: &[Request], connection_count: usize) -> Timing {
        let send_for = async |seconds: f64| {
            let deadline = Instant::now() + Duration::from_secs_f64(seconds);
            self.send(connection_count, |index| {
                (Instant::now() < deadline).then(|| &requests[index % requests.len()])
            })
            .await
        };
        send_for(0.3).await;
        send_for(if connection_count == 1 { 0.7 } else { 2.0 }).await
    }

    /// Sends each of `requests` once, on `connection_count` connections.
    pub async fn send_once(&self, requests: &[Request], connection_count: usize) -> Timing {
        self.send(connection_count, |index| requests.get(index)).await
    }

    /// Sends `get_request(0)`, `get_request(1)` and so on, until it returns `None`.
    async fn send<'a>(
        &self,
        connection_count: usize,
        get_request: impl Fn(usize) -> Option<&'a Request>,
    ) -> Timing {
        let sent_count = Cell::new(0);
        let started = Instant::now();
        let run_connection = async |_| {
            let mut stream = TcpStream::connect(&self.address).await.unwrap();
            let mut response = Vec::with_capacity(1 << 16);
            let mut latencies = Vec::new();
            stream.set_nodelay(true).unwrap();
            while let Some(request) = get_request(sent_count.replace(sent_count.get() + 1)) {
                let request_start = Instant::now();
                stream.write_all(&request.bytes).await.unwrap();
                response.clear();
                while !is_complete(&response) {
                    assert_ne!(
                        stream.read_buf(&mut response).await.unwrap(),
                        0,
                        "the server closed the connection"
                    );
                }
                latencies.push(request_start.elapsed());
                let contains = |text: &str| memmem::find(&response, text.as_bytes()).is_some();
                let is_expected = response.starts_with(b"HTTP/1.1 20")
                    && contains(&request.expected)
                    && !contains("\"isError\":true");
                assert!(
                    is_expected,
                    "{:.600}\ngot the unexpected response\n{:.1000}",
                    String::from_utf8_lossy(&request.bytes),
                    String::from_utf8_lossy(&response)
                );
            }
            latencies
        };
        let mut latencies = join_all((0..connection_count).map(run_connection)).await.concat();
        let per_second = latencies.len() as f64 / started.elapsed().as_secs_f64();
        latencies.sort();
        Timing {
            per_second,
            median: latencies[latencies.len() / 2],
            p99: latencies[latencies.len() * 99 / 100],
        }
    }
}

/// Returns whether `response` contains the headers and the entire body.
fn is_complete(response: &[u8]) -> bool {
    let mut headers = [httparse::EMPTY_HEADER; 24];
    let mut head = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(body_start) = head.parse(response).unwrap() else {
        return false;
    };
    match head.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length")) {
        Some(length) => {
            response.len() - body_start >= str::from_utf8(length.value).unwrap().parse().unwrap()
        }
        None => response.ends_with(b"\r\n0\r\n\r\n"),
    }
}
