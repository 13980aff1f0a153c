//! Runs the binary in an isolated environment. The benchmarks include this file too.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::Value;
use skillshelf_testkit::{MockGitHub, Stores, WAIT_TIMEOUT};
use tempfile::{NamedTempFile, TempDir};

pub const BINARY: &str = env!("CARGO_BIN_EXE_skillshelf");

/// The working directory and environment variables in which a test runs commands.
///
/// Every `arguments` parameter is split on whitespace.
pub struct TestHost {
    /// The working directory. `HOME` is its `home` subdirectory.
    pub directory: TempDir,
    pub stores: Arc<Stores>,
    pub env_vars: Vec<(String, String)>,
}

/// A running `skillshelf serve`. Dropping it sends SIGKILL.
pub struct Server {
    pub process: Child,
    pub url: String,
    pub http: reqwest::Client,
    log_file: NamedTempFile,
}

impl TestHost {
    /// Creates a host with empty stores.
    pub async fn new() -> Self {
        Self::with_stores(Stores::new().await)
    }

    /// Creates a host whose server and admin commands use `stores`.
    pub fn with_stores(stores: impl Into<Arc<Stores>>) -> Self {
        let stores = stores.into();
        Self { directory: TempDir::new().unwrap(), env_vars: stores.env_vars(), stores }
    }

    /// Creates a host with empty stores that imports from `github`.
    pub async fn with_github(github: &MockGitHub) -> Self {
        let mut host = Self::new().await;
        host.use_github(github);
        host
    }

    /// Points the GitHub URL settings at `github`.
    pub fn use_github(&mut self, github: &MockGitHub) {
        for service in ["API", "CODELOAD", "RAW"] {
            let url = format!("{}/{}", github.url(), service.to_lowercase());
            self.set_env(&format!("SKILLSHELF_GITHUB_{service}_URL"), url);
        }
    }

    /// Creates a host with the same database and bucket, and its own data directory.
    pub fn create_replica(&self) -> Self {
        let mut replica =
            Self { env_vars: self.env_vars.clone(), ..Self::with_stores(self.stores.clone()) };
        replica.set_env("SKILLSHELF_DATA_DIR", replica.resolve_path("data").display());
        replica
    }

    /// Sets the environment variable `name` for later commands.
    pub fn set_env(&mut self, name: &str, value: impl ToString) {
        self.env_vars.push((name.to_owned(), value.to_string()));
    }

    /// Returns the absolute form of `path`, which is relative to the working directory.
    pub fn resolve_path(&self, path: &str) -> PathBuf {
        self.directory.path().join(path)
    }

    /// Runs the binary with `arguments`, and returns its exit code, stdout and stderr as one text.
    pub fn run(&self, arguments: &str) -> String {
        let output = self.build_command(arguments).output().unwrap();
        let exit_code = output.status.code().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        format!("exit: {exit_code}\n--- stdout\n{stdout}--- stderr\n{stderr}")
    }

    /// Calls [`Self::run`], and asserts that the exit code is 0.
    #[track_caller]
    pub fn run_ok(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.starts_with("exit: 0"), "`{arguments}` failed:\n{output}");
        output
    }

    /// Calls [`Self::run`], and asserts that the command fails and prints `expected_text`.
    #[track_caller]
    pub fn run_failing(&self, arguments: &str, expected_text: &str) -> String {
        let output = self.run(arguments);
        assert!(
            !output.starts_with("exit: 0") && output.contains(expected_text),
            "expected `{arguments}` to fail with {expected_text:?}:\n{output}"
        );
        output
    }

    /// Runs the binary with `arguments`, asserts that it succeeds, and parses its stdout as JSON.
    pub fn run_json(&self, arguments: &str) -> Value {
        let output = self.build_command(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Creates the account Acme, and returns a token of its owner, `ana`.
    pub fn create_account(&self) -> Value {
        self.run_json("admin create-account --name Acme --handle ana")["token"].take()
    }

    /// Starts a server with `flags` on a free loopback port.
    pub fn start_server(&self, flags: &str) -> Server {
        Server::start(self.build_command(&format!("serve --listen 127.0.0.1:0 {flags}")))
    }

    /// Builds a command that mounts a tmpfs of `size` at `mount_point` and runs the shell `script`,
    /// in which `$0` is the binary.
    ///
    /// Returns `None` if the system forbids unprivileged user namespaces.
    pub fn build_tmpfs_command(
        &self,
        mount_point: &str,
        size: &str,
        script: &str,
    ) -> Option<Command> {
        let namespace_flags = ["--map-root-user", "--mount"];
        let probe =
            self.build_external_command("unshare").args(namespace_flags).arg("true").status();
        if !probe.is_ok_and(|status| status.success()) {
            assert!(std::env::var_os("CI").is_none(), "this test needs user namespaces");
            eprintln!("skipped: this system forbids user namespaces");
            return None;
        }
        let script = format!(
            "mkdir {mount_point} && mount -t tmpfs -o size={size} none {mount_point} && {script}"
        );
        let mut command = self.build_external_command("unshare");
        command.args(namespace_flags).args(["sh", "-c", &script, BINARY]);
        Some(command)
    }

    /// Builds a command that runs the binary with `arguments`.
    pub fn build_command(&self, arguments: &str) -> Command {
        let mut command = self.build_external_command(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    /// Builds a command that runs `program`. Of the test's environment, it inherits only `PATH`.
    pub fn build_external_command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.directory.path())
            .stdin(Stdio::null())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.resolve_path("home"))
            .envs(self.env_vars.iter().cloned());
        command
    }
}

impl Server {
    /// Spawns `command`, and waits until it logs the address that it listens on.
    pub fn start(mut command: Command) -> Self {
        let log_file = NamedTempFile::new().unwrap();
        command.stdout(Stdio::null()).stderr(File::create(log_file.path()).unwrap());
        let http = reqwest::Client::builder()
            .no_proxy()
            .timeout(Duration::from_secs(60))
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .unwrap();
        let mut server =
            Self { process: command.spawn().unwrap(), url: String::new(), http, log_file };
        let deadline = Instant::now() + WAIT_TIMEOUT;
        while server.find_log_field("address").is_none() {
            let has_exited = server.process.try_wait().unwrap().is_some();
            assert!(!has_exited, "the server exited:\n{}", server.read_log());
            assert!(
                Instant::now() < deadline,
                "the server logged no address:\n{}",
                server.read_log()
            );
            std::thread::sleep(Duration::from_millis(5));
        }
        server.url = format!("http://{}", server.find_log_field("address").unwrap());
        server
    }

    /// Returns everything that the server has written to stderr.
    pub fn read_log(&self) -> String {
        fs::read_to_string(self.log_file.path()).unwrap()
    }

    /// Returns the first string value of `field` in the JSON log.
    pub fn find_log_field(&self, field: &str) -> Option<String> {
        let get_value = |line: &str| Some(line.parse::<Value>().ok()?[field].as_str()?.to_owned());
        self.read_log().lines().find_map(get_value)
    }

    /// Builds a request for `path` under `/api/v1`, with the bearer `token`.
    pub fn build_request(
        &self,
        method: &str,
        path: &str,
        token: &Value,
    ) -> reqwest::RequestBuilder {
        self.http
            .request(method.parse().unwrap(), format!("{}/api/v1{path}", self.url))
            .bearer_auth(token.as_str().unwrap())
    }

    /// Sends a GET request for `path`, and returns the JSON body regardless of the status.
    pub async fn get_json(&self, path: &str, token: &Value) -> Value {
        self.build_request("GET", path, token).send().await.unwrap().json().await.unwrap()
    }

    /// Sends `body` to `path`, and asserts a success status. Returns the JSON body, or null if it is empty.
    pub async fn send_json(&self, method: &str, path: &str, token: &Value, body: Value) -> Value {
        let response = self.build_request(method, path, token).json(&body).send().await.unwrap();
        let status = response.status();
        let text = response.text().await.unwrap();
        assert!(status.is_success(), "{method} {path}: {text}");
        text.parse().unwrap_or_default()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// Returns `field` of `/proc/<pid>/status` for `process`, in megabytes. Only the benchmarks use it.
#[allow(dead_code)]
pub fn read_memory_megabytes(process: &Child, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    let kibibytes: u64 = line.split_whitespace().nth(1).unwrap().parse().unwrap();
    kibibytes * 1024 / 1_000_000
}
