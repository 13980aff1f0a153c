//! Runs the mock GitHub for the browser tests, until standard input closes.
//!
//! Prints one line of JSON: the server's `url`, and the `root` directory whose `owner/name`
//! repositories it serves. Requests for a repository named `stalled` never get a response.

use skillshelf_testkit::{Fault, MockGitHub};

#[tokio::main]
async fn main() {
    let github = MockGitHub::start().await;
    github.behaviour().faults.push(("/stalled".to_owned(), Fault::Stall));
    println!("{}", serde_json::json!({ "url": github.url(), "root": github.root() }));
    std::io::read_to_string(std::io::stdin()).ok();
}
