//! The `import` command, for directories, git URLs and GitHub repositories.

use std::io::Read;

use insta::assert_snapshot;
use serde_json::{Value, json};
use skillshelf_testkit::{Fault, MockGitHub, wait_until};

use crate::{
    installation::list_file_paths,
    support::{Server, TestHost},
};

/// Starts a mock GitHub and a server. The host's commands use that server, with the returned token.
pub async fn start_with_github() -> (MockGitHub, TestHost, Server, Value) {
    let github = MockGitHub::start().await;
    let mut host = TestHost::with_github(&github).await;
    let token = host.create_account();
    let server = host.start_server("");
    host.set_env("SKILLSHELF_URL", &server.url);
    host.set_env("SKILLSHELF_TOKEN", token.as_str().unwrap());
    (github, host, server, token)
}

#[tokio::test(flavor = "multi_thread")]
async fn directory_import_keeps_modes_and_symlinks_and_excludes_secrets_and_unrelated_files() {
    let (github, host, server, token) = start_with_github().await;
    let repository = github.create_repository("local/kit");
    repository
        .write_skill("skills/demo", "")
        .write_executable("skills/demo/run.sh", "")
        .create_symlink("skills/demo/tools", "../../common");
    repository
        .write_file("common/lib.py", "")
        .write_file("private/diary.txt", "")
        .write_file("skills/demo/node_modules/a/b.js", "");
    repository
        .write_file("skills/demo/.env", "")
        .write_file("skills/demo/deploy.pem", "-----BEGIN PRIVATE KEY-----\nhunter2");
    let external_repository = github.create_repository("local/store");
    external_repository.write_skill("linked", "").write_file("linked/\u{1b}[2J.md", "");
    repository.create_symlink(
        "skills/linked",
        external_repository.directory().join("linked").to_str().unwrap(),
    );

    // With `--list` the server keeps the upload, so the test can inspect what the CLI sent.
    host.run_json(&format!("import {} --list --json", repository.directory().display()));
    let upload = host.stores.read_object(&host.stores.list_object_keys().await[0]).await;
    let mut sent = Vec::new();
    flate2::read::GzDecoder::new(&upload[..]).read_to_end(&mut sent).unwrap();
    let was_sent = |text| String::from_utf8_lossy(&sent).contains(text);
    assert_eq!(["lib.py", "hunter2", "diary"].map(was_sent), [true, false, false]);

    assert_snapshot!(host.run(&format!("import {}", repository.directory().display())));
    assert_eq!(
        list_file_paths(&server.get_json("/workspaces/ana/skills/demo", &token).await),
        ["SKILL.md", "run.sh*", "tools/lib.py"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn git_url_is_cloned_locally_and_its_symlinks_cannot_escape_the_clone() {
    let (github, host, server, token) = start_with_github().await;
    let private = github.create_repository("local/private");
    private.write_skill("secret", "");
    let origin = github.create_repository("lab/kit");
    origin
        .write_file(".gitattributes", "*.bat text eol=crlf")
        .write_file("demo/run.bat", "a\n")
        .write_skill("demo", "")
        .add_submodule("demo/vendor")
        .create_symlink("stolen", private.directory().join("secret").to_str().unwrap())
        .commit();

    let report = host.run_json(&format!("import file://{} --json", origin.directory().display()));
    assert_eq!(
        (&report["summary"], &report["skipped"][0]["path"]),
        (&json!("1 imported"), &json!("demo/vendor"))
    );
    assert_eq!(server.get_json("/workspaces/ana/skills/demo", &token).await["files"][1]["size"], 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn single_skill_md_is_imported_without_sibling_files() {
    let (github, host, server, token) = start_with_github().await;
    let downloads = github.create_repository("local/downloads");
    downloads
        .write_file("SKILL.md", skillshelf_testkit::make_skill_md("demo", ""))
        .write_file("tax-return.pdf", "");
    host.run_json(&format!("import {}/SKILL.md --json", downloads.directory().display()));
    assert_eq!(
        list_file_paths(&server.get_json("/workspaces/ana/skills/demo", &token).await),
        ["SKILL.md"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn github_import_exits_with_an_error_unless_it_is_complete() {
    let (github, host, server, _) = start_with_github().await;
    github
        .create_repository("acme/kit")
        .write_skill("one", "")
        .write_skill("two", "")
        .write_sparse_file("video.mp4", 65_000_000)
        .commit();
    github.create_repository("acme/fork").write_skill("one", "Different").commit();
    let argument_lists = [
        "acme/kit",
        "acme/kit --skill one",
        "acme/kit --all",
        "acme/fork",
        "acme/fork --overwrite",
        "acme/none",
        "./typo",
    ];
    let transcript = argument_lists
        .map(|arguments| {
            format!("$ skillshelf import {arguments}\n{}", host.run(&format!("import {arguments}")))
        })
        .join("\n");
    let strip_server_url = |line: &str| {
        line.split_once(&server.url).map_or(line, |(start, _)| start).trim_end().to_owned()
    };
    assert_snapshot!(transcript.lines().map(strip_server_url).collect::<Vec<_>>().join("\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn import_interrupted_by_a_restart_reports_an_error() {
    let (github, host, server, token) = start_with_github().await;
    github.behaviour().faults.push(("/api".to_owned(), Fault::Stall));
    let request = server
        .build_request("POST", "/workspaces/ana/imports", &token)
        .json(&json!({ "url": "acme/kit" }));
    let started: Value = request.send().await.unwrap().json().await.unwrap();
    drop(server);

    let server = host.start_server("");
    let report_path = format!("/workspaces/ana/imports/{}", started["id"].as_str().unwrap());
    wait_until("the import stops", async || {
        server.get_json(&report_path, &token).await["state"] != "running"
    })
    .await;
    assert!(
        server.get_json(&report_path, &token).await["error"]
            .as_str()
            .unwrap()
            .contains("cut off by a restart")
    );
}
