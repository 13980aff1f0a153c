//! The report and the exit code of the `import` command.

use std::process::Stdio;

use insta::assert_snapshot;
use skillshelf_testkit::{Fault, wait_until};

use crate::import::start_with_github;

#[tokio::test(flavor = "multi_thread")]
async fn report_lists_external_files_and_broken_references_and_groups_repeated_messages() {
    let (github, host, _server, _) = start_with_github().await;
    let repository = github.create_repository("acme/kit");
    for name in ["a", "b", "c", "d", "e"] {
        repository
            .write_skill(&format!("skills/{name}"), "Read [the rules](../../shared/rules.md).");
        repository.write_file(&format!("skills/{name}/.DS_Store"), "");
    }
    repository.write_skill("skills/f", "Read [the guide](../../shared/guide.md).");
    repository.write_file("shared/rules.md", "Rules").commit();
    assert_snapshot!(host.run("import acme/kit"));
}

#[tokio::test(flavor = "multi_thread")]
async fn cancelled_import_lists_the_remaining_skills_and_is_not_an_error() {
    let (github, host, server, token) = start_with_github().await;
    github
        .create_repository("acme/kit")
        .write_skill("one", "")
        .write_skill("two", "")
        .write_file("two/slow.md", "")
        .commit();
    github.behaviour().faults.push(("slow.md".to_owned(), Fault::Stall));
    let process = host
        .build_command("import acme/kit")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("one skill is imported", async || {
        server.get_json("/workspaces/ana/imports", &token).await["imports"][0]["progress"]["done"]
            == 1
    })
    .await;
    host.build_external_command("sh")
        .args(["-c", &format!("kill -INT {}", process.id())])
        .status()
        .unwrap();

    let output = process.wait_with_output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stdout.contains("1 of 2") && stdout.ends_with("\n  two\n"), "{stdout}");
    assert!(stderr.starts_with("Cancelled.") && !stderr.contains("error"), "{stderr}");
}
