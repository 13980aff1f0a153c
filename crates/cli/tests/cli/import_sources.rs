//! The sources that the `import` command accepts, and the selection of skills from them.

use std::fs;

use serde_json::Value;
use skillshelf_testkit::{MockGitHub, make_skill_md};

use crate::{import::start_with_github, support::TestHost};

/// Returns the names of the skills that `report` lists as imported or unchanged.
fn list_stored_names(report: &Value) -> Vec<&str> {
    let skills =
        ["imported", "unchanged"].into_iter().flat_map(|key| report[key].as_array().unwrap());
    skills.map(|skill| skill["name"].as_str().unwrap()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn skill_flag_selects_by_name_or_directory_in_every_kind_of_source() {
    let (github, host, _server, _) = start_with_github().await;
    let repository = github.create_repository("acme/kit");
    repository
        .write_file("first/SKILL.md", make_skill_md("one", ""))
        .write_skill("skills/two", "")
        .commit();
    let directory = repository.directory().display();
    let tar_status = host
        .build_external_command("tar")
        .args(["-czf", "kit.tgz", "-C", &directory.to_string(), "first", "skills"])
        .status();
    assert!(tar_status.unwrap().success());

    for source in ["acme/kit", "kit.tgz", &directory.to_string(), &format!("file://{directory}")] {
        for (value, expected_name) in
            [("one", "one"), ("first", "one"), ("two", "two"), ("skills/two", "two")]
        {
            let report = host.run_json(&format!("import {source} --skill {value} --json"));
            assert_eq!(list_stored_names(&report), [expected_name], "{source} --skill {value}");
        }
        host.run_failing(
            &format!("import {source} --skill one --skill three"),
            "1 skill did not arrive",
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn git_url_fragment_selects_the_ref_and_the_skill() {
    let (github, host, _server, _) = start_with_github().await;
    let repository = github.create_repository("lab/kit");
    repository.write_skill("one", "").commit();
    let commit = repository.switch_branch("team/next").write_skill("two", "").commit();
    repository.write_skill("three", "").commit();
    repository.switch_branch("main");

    let url = format!("file://{}", repository.directory().display());
    assert_eq!(
        list_stored_names(&host.run_json(&format!("import {url}#{commit} --json"))),
        ["one", "two"]
    );
    assert_eq!(
        list_stored_names(&host.run_json(&format!("import {url}#team/next@three --json"))),
        ["three"]
    );
    host.run_failing(&format!("import {url}#nowhere"), "nowhere not found");
    host.run_failing(&format!("import {url}#abcdef12"), "no branch, tag or commit abcdef12");
}

#[tokio::test(flavor = "multi_thread")]
async fn link_on_the_servers_enterprise_host_is_imported_by_the_server() {
    let github = MockGitHub::start().await;
    let commit =
        github.create_repository("acme/kit").write_skill("one", "").write_skill("two", "").commit();
    let mut host = TestHost::with_github(&github).await;
    let token = host.create_account();
    let server = host.start_server(&format!("--github-url {}", github.url()));
    host.set_env("SKILLSHELF_URL", &server.url);
    host.set_env("SKILLSHELF_TOKEN", token.as_str().unwrap());

    let report = host.run_json(&format!("import {}/acme/kit/tree/main/two --json", github.url()));
    assert_eq!(list_stored_names(&report), ["two"]);
    assert_eq!(
        server.get_json("/workspaces/ana/skills/two", &token).await["source"]["url"],
        format!("{}/acme/kit/tree/{commit}/two", github.url())
    );

    let other_host = MockGitHub::start().await;
    host.run_failing(&format!("import {}/acme/kit", other_host.url()), "git could not clone");
    assert_eq!(other_host.take_request_paths()[0], "/acme/kit/info/refs");
}

#[tokio::test(flavor = "multi_thread")]
async fn several_sources_are_imported_even_if_one_fails() {
    let (_github, host, _server, _) = start_with_github().await;
    for (file_name, text) in [
        ("SKILL(1).md", make_skill_md("one", "")),
        ("Review.MD", "---\ndescription: Unnamed.\n---\n".to_owned()),
        ("cut.zip", "PK\u{3}\u{4}".to_owned()),
    ] {
        fs::write(host.resolve_path(file_name), text).unwrap();
    }
    let output = host.run_failing("import cut.zip SKILL(1).md", "1 of 2 sources");
    assert!(
        output.contains("The archive is incomplete") && output.contains("1 imported"),
        "{output}"
    );

    let reports = host.run_json("import SKILL(1).md Review.MD --json");
    assert_eq!([&reports[0], &reports[1]].map(list_stored_names), [["one"], ["review"]]);
    host.run_failing("import cut.zip Review.MD --skill one", "--skill applies to one source");
}

#[tokio::test(flavor = "multi_thread")]
async fn directory_and_clone_import_the_same_external_files_as_a_link() {
    let (github, host, _server, _) = start_with_github().await;
    let repository = github.create_repository("acme/kit");
    repository
        .write_skill(
            "skills/demo",
            "Read [the rules](../../shared/rules.md) and [the templates](../../templates/).",
        )
        .write_file("shared/rules.md", "See [the details](details.md).")
        .write_file("shared/details.md", "Details")
        .write_file("shared/unrelated.md", "")
        .write_file("templates/mail/body.txt", "Body")
        .commit();
    let report = host.run_json("import acme/kit --json");
    let notes = report["notes"].as_array().unwrap();
    assert_eq!(notes.iter().filter(|note| note["kind"] == "external_file").count(), 3);

    let directory = repository.directory().display();
    for source in [directory.to_string(), format!("file://{directory}")] {
        assert_eq!(
            host.run_json(&format!("import {source} --json"))["unchanged"],
            report["imported"]
        );
    }
}
