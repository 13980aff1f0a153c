//! The `proposals` commands.

use insta::assert_snapshot;
use serde_json::{Value, json};
use skillshelf_testkit::make_skill_md;

use crate::import::start_with_github;

#[tokio::test(flavor = "multi_thread")]
async fn proposals_are_listed_shown_approved_and_rejected() {
    let (_github, host, server, token) = start_with_github().await;
    let token_request = json!({ "name": "Robot", "access": "write" });
    let agent: Value = server
        .build_request("POST", "/workspaces/ana/tokens", &token)
        .json(&token_request)
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();
    for (name, body) in [("good", "Be kind."), ("odd", "Clear \u{1b}[2J it.")] {
        let skill = json!({ "files": [{ "path": "SKILL.md", "text": make_skill_md(name, body) }] });
        server
            .build_request("PUT", &format!("/workspaces/ana/skills/{name}"), &agent["token"])
            .json(&skill)
            .send()
            .await
            .unwrap();
    }
    let open_proposals = host.run_json("proposals list --json");
    let approve_arguments =
        format!("approve good --hash {}", &open_proposals[0]["hash"].as_str().unwrap()[..12]);
    let argument_lists = [
        "list",
        "show odd",
        "approve good --hash 0000000000",
        &approve_arguments,
        "reject odd --reason No",
        "show odd",
        "list",
    ];
    let transcript = argument_lists
        .map(|arguments| {
            format!(
                "$ skillshelf proposals {arguments}\n{}",
                host.run(&format!("proposals {arguments}"))
            )
        })
        .join("\n");
    assert_snapshot!((0..2).fold(transcript, |text, index| {
        text.replace(open_proposals[index]["id"].as_str().unwrap(), "ID")
    }));
    assert_eq!(
        server.get_json("/workspaces/ana/skills", &token).await["skills"][0]["origin"],
        "generated"
    );
}
