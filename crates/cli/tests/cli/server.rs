//! The `serve` and `admin` commands.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::TestHost;

#[tokio::test]
async fn admin_commands_work_with_or_without_a_server_and_a_save_survives_a_kill() {
    let host = TestHost::new().await;
    let ana = host.run_json("admin create-account --name Acme --handle ana");
    assert_eq!(ana["workspace"], "ana");
    assert!(ana["signInUrl"].as_str().unwrap().starts_with("http://127.0.0.1:7450/sign-in/"));

    let server = host.start_server("");
    let bo = host.run_json("admin add-member --account Acme --handle bo");
    assert_eq!(server.get_json("/me", &bo["token"]).await["role"], "member");
    let skill = json!({ "files": [{ "path": "SKILL.md", "text": skillshelf_testkit::make_skill_md("demo", "Walrus") }] });
    let saved = server
        .build_request("PUT", "/workspaces/bo/skills/demo", &bo["token"])
        .json(&skill)
        .send()
        .await;
    assert_eq!(saved.unwrap().status(), 201);

    drop(server);
    assert_eq!(
        host.start_server("").get_json("/workspaces/bo/skills?q=walrus", &bo["token"]).await["total"],
        1
    );
}

#[tokio::test]
async fn limits_come_from_flags_environment_variables_or_the_preset() {
    let mut host = TestHost::new().await;
    host.set_env("SKILLSHELF_MAX_FILE_BYTES", "1MiB".to_owned());
    let limits = &host
        .start_server("--limits strict --max-files 7")
        .get_json("/server", &json!("none"))
        .await["limits"];
    assert_eq!(
        [&limits["files"], &limits["fileBytes"], &limits["skillMdBytes"]],
        [7, 1 << 20, 96 << 10]
    );
}

#[cfg(not(feature = "local-embeddings"))]
#[tokio::test]
async fn local_model_without_its_feature_fails_serve_but_not_admin_commands() {
    let mut host = TestHost::new().await;
    host.set_env("SKILLSHELF_EMBEDDINGS", host.directory.path().display().to_string());
    host.run_failing("serve --listen 127.0.0.1:0", "--features local-embeddings");
    host.run_ok("admin create-account --name Acme --handle ana");
}

#[tokio::test]
async fn rejected_admin_command_prints_the_reason() {
    let host = TestHost::new().await;
    host.run_json("admin create-account --name Acme --handle ana");
    let argument_lists = [
        "admin create-account --name ACME --handle bo",
        "admin add-member --account Acme --handle ana",
        "admin add-member --account Acme --handle Bo",
        "admin reset-password --account Nobody --handle bo",
        "serve --public-url example.com",
    ];
    assert_snapshot!(
        argument_lists
            .map(|arguments| format!("$ skillshelf {arguments}\n{}", host.run(arguments)))
            .join("\n")
    );
}
