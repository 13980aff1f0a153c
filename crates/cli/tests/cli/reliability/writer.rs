//! A client that saves one skill repeatedly, and records which saves the server acknowledged.

use std::cell::Cell;

use reqwest::StatusCode;
use serde_json::{Value, json};
use skillshelf_testkit::make_skill_md;

use crate::support::Server;

/// The state of one client that writes to its own skill.
pub struct Writer {
    name: String,
    token: Value,
    version: usize,
    /// The hash of each save that succeeded, in order.
    pub acknowledged_hashes: Vec<Value>,
    /// The `baseHash` of the next save. It is `None` after a failure, when the current hash is unknown.
    base_hash: Option<Value>,
}

impl Writer {
    /// Returns `count` writers that use `token`, for the skills `skill-0`, `skill-1` and so on.
    pub fn create_many(count: usize, token: &Value) -> Vec<Self> {
        let create_writer = |index| Self {
            name: format!("skill-{index}"),
            token: token.clone(),
            version: 0,
            acknowledged_hashes: Vec::new(),
            base_hash: Some(Value::Null),
        };
        (0..count).map(create_writer).collect()
    }

    /// Returns the files of `version`. Two of them contain the version, which exposes a partial save.
    fn generate_files(&self, version: usize) -> [(&'static str, String); 3] {
        [
            ("SKILL.md", make_skill_md(&self.name, &format!("Version {version}"))),
            ("docs/long.md", format!("{} {version}\n", self.name).repeat(2000)),
            ("same.md", "Never changes".to_owned()),
        ]
    }

    fn skill_path(&self) -> String {
        format!("/workspaces/ana/skills/{}", self.name)
    }

    /// Saves the next version, and returns the status. An error means that `server` did not respond.
    pub async fn save(&mut self, server: &Server) -> reqwest::Result<StatusCode> {
        let base_hash = match self.base_hash.take() {
            Some(base_hash) => base_hash,
            None => {
                let current =
                    server.build_request("GET", &self.skill_path(), &self.token).send().await?;
                if current.status().is_server_error() {
                    return Ok(current.status());
                }
                current.json::<Value>().await?["hash"].take()
            }
        };
        self.version += 1;
        let files = self
            .generate_files(self.version)
            .map(|(path, text)| json!({ "path": path, "text": text }));
        let request = server.build_request("PUT", &self.skill_path(), &self.token);
        let response =
            request.json(&json!({ "files": files, "baseHash": base_hash })).send().await?;
        let status = response.status();
        if status.is_success() {
            let hash = response.json::<Value>().await?["hash"].take();
            self.acknowledged_hashes.push(hash.clone());
            self.base_hash = Some(hash);
        }
        Ok(status)
    }

    /// Saves new versions until `stop` is set. Every save must succeed.
    pub async fn save_until(&mut self, server: &Server, stop: &Cell<bool>) {
        while !stop.get() {
            assert!(self.save(server).await.unwrap().is_success());
        }
    }

    /// Asserts that the history has the first `count` acknowledged saves, and that all files of the
    /// current revision have the same version.
    pub async fn verify_saves(&self, server: &Server, count: usize) {
        let history =
            server.get_json(&format!("{}/revisions", self.skill_path()), &self.token).await;
        let Some(revisions) = history["revisions"].as_array() else {
            return assert_eq!((count, &history["code"]), (0, &json!("not_found")));
        };
        let mut stored_hashes = revisions.iter().rev().map(|revision| &revision["hash"]);
        for hash in &self.acknowledged_hashes[..count] {
            assert!(
                stored_hashes.any(|stored_hash| stored_hash == hash),
                "{} lost {hash}",
                self.name
            );
        }
        let read_file = async |path: &str| {
            let file = server.build_request(
                "GET",
                &format!("{}/files/{path}", self.skill_path()),
                &self.token,
            );
            file.send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
        };
        let version =
            read_file("SKILL.md").await.split_whitespace().last().unwrap().parse().unwrap();
        for (path, text) in self.generate_files(version) {
            assert!(
                read_file(path).await == text,
                "{}/{path} does not match version {version}",
                self.name
            );
        }
    }
}

/// Verifies every acknowledged save of `writers` on `server`.
pub async fn verify_all(writers: &[Writer], server: &Server) {
    for writer in writers {
        writer.verify_saves(server, writer.acknowledged_hashes.len()).await;
    }
}

/// Revises an agent's proposal until `stop` is set. Each revision deletes the previous one's objects.
pub async fn revise_proposal_until(server: &Server, token: &Value, stop: &Cell<bool>) {
    let token_request = json!({ "name": "Robot", "access": "write" });
    let agent =
        server.send_json("POST", "/workspaces/ana/tokens", token, token_request).await["token"]
            .take();
    for draft in (0..).take_while(|_| !stop.get()) {
        let text = make_skill_md("drafted", &format!("Draft {draft}"));
        let skill = json!({ "files": [{ "path": "SKILL.md", "text": text }] });
        server.send_json("PUT", "/workspaces/ana/skills/drafted", &agent, skill).await;
    }
}
