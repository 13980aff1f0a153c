//! An import whose server is killed.

use serde_json::{Value, json};
use skillshelf_testkit::{make_skill_md, wait_until};

use crate::support::TestHost;

const SKILL_COUNT: usize = 200;

fn create_tar() -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for name in (0..SKILL_COUNT).map(|index| format!("skill-{index}")) {
        let text = make_skill_md(&name, "");
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        builder.append_data(&mut header, format!("{name}/SKILL.md"), text.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn killed_import_reports_exactly_what_was_stored_and_continues() {
    let host = TestHost::new().await;
    let token = host.create_account();
    let server = host.start_server("");
    let upload = server.build_request("POST", "/workspaces/ana/imports", &token).body(create_tar());
    let started: Value = upload.send().await.unwrap().json().await.unwrap();
    let import_path = format!("/workspaces/ana/imports/{}", started["id"].as_str().unwrap());
    while server.get_json("/workspaces/ana/skills?limit=1", &token).await["total"] == 0 {}
    drop(server);

    let server = host.start_server("");
    let wait_for_import = async || {
        wait_until("the import stops", async || {
            server.get_json(&import_path, &token).await["state"] != "running"
        })
        .await;
        server.get_json(&import_path, &token).await
    };
    let import = wait_for_import().await;
    let stored_count = server.get_json("/workspaces/ana/skills?limit=1", &token).await["total"]
        .as_u64()
        .unwrap() as usize;
    assert_eq!(import["outcome"], "interrupted");
    assert_eq!(import["imported"].as_array().unwrap().len(), stored_count);
    assert_eq!(import["pending"].as_array().unwrap().len(), SKILL_COUNT - stored_count);
    assert_eq!(import["progress"], json!({ "done": stored_count, "total": SKILL_COUNT }));

    server
        .send_json("POST", &format!("{import_path}/retry"), &token, json!({ "skills": [] }))
        .await;
    assert_eq!(wait_for_import().await["summary"], format!("{SKILL_COUNT} imported"));
}
