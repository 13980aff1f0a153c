//! The `login`, `logout`, `setup` and sharing commands.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::installation::{Installation, TestClient, start_installation};

const CREDENTIALS_PATH: &str = "home/.config/skillshelf/credentials.json";

/// Returns a client that has no server URL or token in its environment.
fn create_signed_out_client(installation: &Installation) -> TestClient {
    let mut client = installation.create_client(&installation.token);
    client.host.env_vars.clear();
    client
}

/// Returns the token that the credentials file of `client` has for the server.
fn read_saved_token(installation: &Installation, client: &TestClient) -> Value {
    client.read_file(CREDENTIALS_PATH).parse::<Value>().unwrap()["servers"]
        [&installation.server.url]["token"]
        .take()
}

/// Runs `login` with `flags`, and returns whether it succeeded.
///
/// `decision_method` is `PUT` to approve the device code, or `DELETE` to deny it.
async fn log_in(
    installation: &Installation,
    client: &TestClient,
    flags: &str,
    decision_method: &str,
) -> bool {
    let mut login = client
        .build_command(&format!("login {} {flags}", installation.server.url))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let approval_line =
        BufReader::new(login.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    installation
        .send_json(
            decision_method,
            &format!("/logins/{}", approval_line.rsplit('=').next().unwrap().to_lowercase()),
            json!({}),
        )
        .await;
    login.wait().unwrap().success()
}

#[tokio::test]
async fn login_saves_a_private_token_with_manage_scope_only_on_request() {
    let (installation, _) = start_installation().await;
    let client = create_signed_out_client(&installation);
    assert!(
        !log_in(&installation, &client, "", "DELETE").await && !client.exists(CREDENTIALS_PATH)
    );
    assert!(log_in(&installation, &client, "--manage", "PUT").await);
    let management_token = read_saved_token(&installation, &client);
    assert_eq!(installation.server.get_json("/token", &management_token).await["manage"], true);

    assert!(log_in(&installation, &client, "", "PUT").await);
    let default_token = read_saved_token(&installation, &client);
    assert_eq!(
        (
            client.get_mode(CREDENTIALS_PATH),
            installation.server.get_json("/token", &default_token).await["manage"].take()
        ),
        (0o600, json!(false))
    );
    assert_snapshot!(client.run_transcript(&[
        "whoami",
        "list --url http://127.0.0.1:9",
        "logout",
        "whoami"
    ]));
    for revoked in [management_token, default_token] {
        assert_eq!(installation.server.get_json("/token", &revoked).await["status"], 401);
    }
}

#[tokio::test]
async fn login_exchanges_a_management_token_for_one_without_manage_scope() {
    let (installation, _) = start_installation().await;
    let client = create_signed_out_client(&installation);
    let login = format!(
        "login {} --token {}",
        installation.server.url,
        installation.token.as_str().unwrap()
    );
    client.run_ok(&login);
    assert_eq!(client.run_json("whoami --json")["token"]["manage"], false);
    client.run_ok(&format!("{login} --manage"));
    assert_eq!(read_saved_token(&installation, &client), installation.token);
    client.run_ok("logout");
    assert_eq!(installation.server.get_json("/token", &installation.token).await["handle"], "ana");
}

#[tokio::test]
async fn setup_adds_an_agent_token_and_preserves_the_rest_of_the_config() {
    let (installation, ana) = start_installation().await;
    let files = [
        ("claude-code", ".claude.json", "{\n    \"theme\":   \"dark\",\n    \"big\": 1.0e400\n}\n"),
        (
            "codex",
            ".codex/config.toml",
            "# Mine\nmodel   = 'o9'\n\n[mcp_servers.other]\ncommand = \"x\" # why\n",
        ),
        (
            "opencode",
            ".config/opencode/opencode.jsonc",
            "{\r\n\t// Mine\r\n\t\"mcp\": {\r\n\t\t\"other\": {},\r\n\t},\r\n}",
        ),
        ("cursor", ".cursor/mcp.json", ""),
    ];
    let token_pattern = regex::Regex::new(r"ssa_\w+").unwrap();
    let mut config_files = String::new();
    for (harness, file, text) in files {
        let file = format!("home/{file}");
        ana.write_file(&file, text);
        let tokens = [(); 2].map(|()| {
            ana.run_ok(&format!("setup {harness}"));
            json!(token_pattern.find(&ana.read_file(&file)).unwrap().as_str())
        });
        assert_eq!(installation.server.get_json("/token", &tokens[0]).await["status"], 401);
        assert_eq!(
            (
                installation.server.get_json("/token", &tokens[1]).await["agent"].take(),
                ana.get_mode(&file)
            ),
            (json!(true), 0o600)
        );
        config_files += &token_pattern
            .replace(&ana.read_file(&file), "TOKEN")
            .replace(&installation.server.url, "SERVER")
            .replace('\r', "␍");
    }
    assert_snapshot!(config_files);

    ana.write_file("home/.gemini/settings.json", "{ broken");
    ana.run_failing("setup gemini-cli", "is not valid");
    ana.write_file("dotfiles/.git/HEAD", "");
    ana.create_symlink("home/.copilot", "../dotfiles");
    ana.run_failing("setup copilot", "could be committed");
    assert_eq!(
        installation.send_json("GET", "W/tokens", json!({})).await["tokens"]
            .as_array()
            .unwrap()
            .len(),
        files.len()
    );
}

#[tokio::test]
async fn sharing_commands_succeed_and_output_escapes_control_characters() {
    let (installation, ana) = start_installation().await;
    let bo = installation.create_member("bo");
    let text =
        "---\nname: demo\ndescription: \"Clear \\e[2J\\x9b it\"\n---\nRing \u{7}\u{1b}[31m\n";
    ana.write_file("demo/SKILL.md", text);
    installation.send_json("POST", "/workspaces", json!({ "slug": "ops" })).await;
    let transcript = ana.run_transcript(&[
        "push demo",
        "share demo ops",
        "list --workspace ops",
        "share demo ops --revoke",
        "grant demo bo --write",
    ]) + &bo.run_transcript(&["show demo", "show demo absent.md"])
        + &ana.run_transcript(&["grant demo bo --revoke"])
        + &bo.run_transcript(&["show demo"]);
    assert!(
        !(transcript.clone() + &ana.run_ok("list --json")).contains(['\u{1b}', '\u{7}', '\u{9b}'])
    );
    assert_snapshot!(transcript);
    assert_eq!(ana.build_command("show demo --raw").output().unwrap().stdout, text.as_bytes());
    assert!(ana.run_ok("completions zsh").contains("--frozen"));
}

#[tokio::test]
async fn environment_token_is_sent_only_to_the_environment_url() {
    let (_installation, ana) = start_installation().await;
    ana.run_failing("list --url http://127.0.0.1:9", "you are not signed in to http://127.0.0.1:9");
}

#[tokio::test]
async fn setup_writes_into_a_git_repository_only_if_the_file_is_ignored() {
    let (_installation, ana) = start_installation().await;
    assert!(
        ana.build_external_command("git").args(["init", "-q", "home"]).status().unwrap().success()
    );
    ana.run_failing("setup cursor", "could be committed");
    ana.write_file("home/.gitignore", "*\n");
    ana.run_ok("setup cursor");
}
