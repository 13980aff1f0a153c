//! A running server with one account, and CLI clients that are signed in to it.

use std::{fs, ops::Deref, os::unix::fs::PermissionsExt, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use skillshelf_testkit::make_skill_md;

use crate::support::{Server, TestHost};

/// A server and its host. Methods act as the account's owner, `ana`, in her personal workspace.
pub struct Installation {
    pub server: Server,
    pub host: TestHost,
    pub token: Value,
}

/// A host that runs client commands. Its working directory is the project root, and every `path`
/// parameter is relative to it.
pub struct TestClient {
    pub host: TestHost,
    pub token: Value,
}

/// Starts a server with a new account, and returns it with a client that is signed in as `ana`.
pub async fn start_installation() -> (Installation, TestClient) {
    let host = TestHost::new().await;
    let installation =
        Installation { token: host.create_account(), server: host.start_server(""), host };
    let ana = installation.create_client(&installation.token);
    (installation, ana)
}

/// Returns the file paths in the API response `skill`, with `*` appended to each executable one.
pub fn list_file_paths(skill: &Value) -> Vec<String> {
    let format_path = |file: &Value| {
        let suffix = if file["executable"] == true { "*" } else { "" };
        format!("{}{suffix}", file["path"].as_str().unwrap())
    };
    skill["files"].as_array().unwrap().iter().map(format_path).collect()
}

impl Installation {
    /// Creates a client with the server's URL and `token` in its environment.
    pub fn create_client(&self, token: &Value) -> TestClient {
        let mut host =
            TestHost { env_vars: Vec::new(), ..TestHost::with_stores(self.host.stores.clone()) };
        host.set_env("SKILLSHELF_URL", &self.server.url);
        host.set_env("SKILLSHELF_TOKEN", token.as_str().unwrap());
        fs::create_dir(host.resolve_path("home")).unwrap();
        TestClient { host, token: token.clone() }
    }

    /// Adds the user `handle` to the account, and returns a client that is signed in as them.
    pub fn create_member(&self, handle: &str) -> TestClient {
        let member =
            self.host.run_json(&format!("admin add-member --account Acme --handle {handle}"));
        self.create_client(&member["token"])
    }

    /// Sends `body` to the API at `path`, in which `W` expands to `/workspaces/ana`.
    pub async fn send_json(&self, method: &str, path: &str, body: Value) -> Value {
        self.server
            .send_json(method, &path.replacen('W', "/workspaces/ana", 1), &self.token, body)
            .await
    }

    /// Creates or replaces the skill `name`, and returns its hash.
    ///
    /// `body` goes into its SKILL.md. A path in `other_files` that ends in `*` is executable.
    pub async fn save_skill(
        &self,
        name: &str,
        body: &str,
        other_files: &[(&str, &[u8])],
    ) -> String {
        let skill_md = make_skill_md(name, body);
        let to_json = |(path, content): &(&str, &[u8])| {
            json!({
                "path": path.trim_end_matches('*'),
                "base64": STANDARD.encode(content),
                "executable": path.ends_with('*'),
            })
        };
        let files: Vec<_> =
            [("SKILL.md", skill_md.as_bytes())].iter().chain(other_files).map(to_json).collect();
        let request = json!({ "files": files, "baseHash": self.get_skill(name).await["hash"] });
        let saved = self.send_json("PUT", &format!("W/skills/{name}"), request).await;
        saved["hash"].as_str().unwrap().to_owned()
    }

    /// Returns the skill `name`, or the error document if it does not exist.
    pub async fn get_skill(&self, name: &str) -> Value {
        self.server.get_json(&format!("/workspaces/ana/skills/{name}"), &self.token).await
    }

    /// Returns the file paths of the skill `name`, in the format of [`list_file_paths`].
    pub async fn list_paths(&self, name: &str) -> Vec<String> {
        list_file_paths(&self.get_skill(name).await)
    }

    /// Returns the text of the file at `path` in the skill `name`.
    pub async fn read_file(&self, name: &str, path: &str) -> String {
        let api_path = format!("/workspaces/ana/skills/{name}/files/{path}");
        let response = self.server.build_request("GET", &api_path, &self.token).send().await;
        response.unwrap().text().await.unwrap()
    }
}

impl TestClient {
    /// Writes `content` to `path`, and creates its parent directories.
    pub fn write_file(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.resolve_path(path).parent().unwrap()).unwrap();
        fs::write(self.resolve_path(path), content).unwrap();
    }

    /// Returns the text of the file at `path`.
    #[track_caller]
    pub fn read_file(&self, path: &str) -> String {
        fs::read_to_string(self.resolve_path(path)).unwrap()
    }

    /// Returns whether `path` exists. A dangling symlink exists.
    pub fn exists(&self, path: &str) -> bool {
        self.resolve_path(path).symlink_metadata().is_ok()
    }

    /// Creates a symlink at `path` that points to `target`.
    pub fn create_symlink(&self, path: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.resolve_path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.resolve_path(path)).unwrap();
    }

    /// Returns the permission bits of `path`.
    pub fn get_mode(&self, path: &str) -> u32 {
        self.resolve_path(path).metadata().unwrap().permissions().mode() & 0o777
    }

    /// Sets the permission bits of `path` to `mode`.
    pub fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.resolve_path(path), PermissionsExt::from_mode(mode)).unwrap();
    }

    /// Returns the relative path and the text of every file under `path`, sorted by path.
    pub fn dump_directory(&self, path: &str) -> String {
        let root = self.resolve_path(path);
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
        let dump_file = |entry: walkdir::DirEntry| {
            let relative_path = entry.path().strip_prefix(&root).unwrap().display();
            let content = fs::read(entry.path()).ok()?;
            Some(format!("{relative_path}\n{}\n", String::from_utf8_lossy(&content)))
        };
        entries.filter_map(dump_file).collect()
    }

    /// Returns a dump of the backups that the CLI has made of replaced files.
    pub fn dump_backups(&self) -> String {
        self.dump_directory("home/.local/state/skillshelf/backups")
    }

    /// Returns the state that `status` reports for the pulled skill `name`.
    pub fn get_skill_state(&self, name: &str) -> Value {
        self.run_json(&format!("status {name} --json"))[0]["state"].take()
    }

    /// Runs `commands`, and returns their output with ports, times and ids redacted for a snapshot.
    pub fn run_transcript(&self, commands: &[&str]) -> String {
        let mut transcript: String = commands
            .iter()
            .map(|command| format!("$ skillshelf {command}\n{}\n", self.run(command)))
            .collect();
        for (pattern, placeholder) in [
            (r"\b127\.0\.0\.1:\d+", "SERVER"),
            (r"\bbackups/[\w-]+", "backups/TIME"),
            (r"\b\d{4}-\d\d-\d\d \d\d:\d\d", "TIME"),
            (r"\b[0-9a-f]{32}\b", "ID"),
        ] {
            let regex = regex::Regex::new(pattern).unwrap();
            transcript = regex.replace_all(&transcript, placeholder).into_owned();
        }
        transcript
    }
}

impl Deref for TestClient {
    type Target = TestHost;

    fn deref(&self) -> &TestHost {
        &self.host
    }
}
