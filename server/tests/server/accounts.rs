//! Server setup, sign-in, account isolation and tokens.

use serde_json::json;

use crate::{
    assert_contains,
    support::{App, Client, Options, TestResponse, start_app},
};

/// Returns a client with the session cookie that `sign_in_response` sets.
fn create_session_client(app: &App, sign_in_response: &TestResponse) -> Client {
    app.anonymous_client()
        .with_header("cookie", sign_in_response.get_header("set-cookie").split(';').next().unwrap())
}

#[tokio::test]
async fn first_run_link_is_single_use_and_remains_valid_after_a_rejected_form() {
    let app = App::start_empty(Options::default()).await;
    let [code, second_code] =
        [app.operator.create_setup_code().await, app.operator.create_setup_code().await]
            .map(|code| code.unwrap().unwrap());
    let submit_setup = async |code: &str, account: &str| {
        let form = json!({ "code": code, "account": account, "handle": "ana", "password": "correct horse" });
        app.anonymous_client().post("/setup", form).await
    };

    submit_setup("guess", "Acme").await.assert_error(403, "link_expired");
    submit_setup(code.expose(), " ").await.assert_error(422, "invalid_label");
    let setup_response = submit_setup(code.expose(), "Acme").await.assert_status(204);
    assert_contains!(setup_response.get_header("set-cookie"), "HttpOnly", "SameSite=Lax");
    assert_eq!(
        create_session_client(&app, &setup_response).get("/me").await.get_field("role"),
        "owner"
    );

    submit_setup(code.expose(), "Again").await.assert_error(403, "link_expired");
    submit_setup(second_code.expose(), "Again").await.assert_error(403, "link_expired");
    assert!(app.operator.create_setup_code().await.unwrap().is_none());
}

#[tokio::test]
async fn sign_in_link_is_consumed_once_and_only_by_post() {
    let (app, _) = start_app().await;
    let code = app.operator.add_member("acme", "bo").await.unwrap().sign_in_code;
    let link = format!("~/sign-in/{}", code.expose());

    app.anonymous_client().send(http::Method::HEAD, &link, "").await.assert_status(200);
    assert!(
        !app.anonymous_client()
            .get(&link)
            .await
            .assert_status(200)
            .headers
            .contains_key("set-cookie")
    );
    let use_link = async || app.anonymous_client().send(http::Method::POST, &link, "").await;
    let first = use_link().await.assert_status(303);
    assert_eq!(
        create_session_client(&app, &first).get("~/").await.get_header("location"),
        "/w/bo/settings/skills"
    );
    assert_eq!(use_link().await.get_header("location"), "/sign-in?failed=link_expired");
}

#[tokio::test]
async fn password_change_and_sign_out_invalidate_sessions() {
    let (app, ana) = start_app().await;
    let sign_in = async |password: &str| {
        app.anonymous_client()
            .post("/session", json!({ "handle": " Ana ", "password": password }))
            .await
    };
    sign_in("").await.assert_error(401, "wrong_password");
    ana.put("/me/password", json!({ "new": "short" })).await.assert_error(422, "invalid_password");
    ana.put("/me/password", json!({ "new": "correct horse" })).await.assert_status(204);

    let [first_session, second_session] =
        [sign_in("correct horse").await, sign_in("correct horse").await]
            .map(|response| create_session_client(&app, &response));
    first_session
        .put("/me/password", json!({ "new": "battery staple" }))
        .await
        .assert_error(403, "wrong_password");
    first_session
        .put("/me/password", json!({ "current": "correct horse", "new": "battery staple" }))
        .await
        .assert_status(204);
    second_session.get("/me").await.assert_status(401);
    sign_in("correct horse").await.assert_status(401);

    first_session.delete("/session").await.assert_status(204);
    first_session.get("/me").await.assert_status(401);
}

#[tokio::test]
async fn accounts_are_isolated_even_with_the_same_handle() {
    let (app, ana) = start_app().await;
    let other = app.create_owner("Other Ltd", "ana").await;
    ana.create_workspace("ops").await.save_skill("deploy", "", &[]).await;
    other.in_workspace("ops").get("W/skills/deploy").await.assert_error(404, "not_found");
    assert_eq!(other.create_workspace("ops").await.search_names("").await, [""; 0]);

    other.put("/me/password", json!({ "new": "correct horse" })).await.assert_status(204);
    let form = json!({ "account": "other ltd", "handle": "ana", "password": "correct horse" });
    let sign_in_response = app.anonymous_client().post("/session", form).await;
    assert_eq!(
        create_session_client(&app, &sign_in_response).get("/me").await.get_field("account"),
        "Other Ltd"
    );
}

#[tokio::test]
async fn owner_manages_every_team_workspace_and_no_personal_one() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    bo.create_workspace("web").await;
    assert_eq!(ana.in_workspace("web").get("W").await.get_field("role"), "manager");
    let hidden_detail = ana.in_workspace("bo").get("W/skills").await.assert_error(404, "not_found");
    assert_eq!(
        hidden_detail,
        ana.in_workspace("nothing").get("W/skills").await.assert_error(404, "not_found")
    );

    ana.post("/workspaces", json!({ "slug": "bo" })).await.assert_error(409, "name_taken");
    ana.post("/workspaces", json!({ "slug": "My Team" })).await.assert_error(422, "invalid_name");
    ana.put("W/members/bo", json!({ "role": "viewer" })).await.assert_error(403, "forbidden");
    assert_contains!(
        app.operator.add_member("Acme", "web").await.err().unwrap(),
        "already named web"
    );
}

#[tokio::test]
async fn agent_token_is_limited_to_its_creators_current_permissions() {
    let (app, ana) = start_app().await;
    let ops = ana.create_workspace("ops").await;
    let bo = app.create_member("bo").await;
    let agent = ops.add_member(&bo, "editor").await.create_agent("write").await;
    agent.in_workspace("bo").get("W/skills").await.assert_status(404);

    ops.add_member(&bo, "viewer").await;
    agent.put_skill("demo", &[], None).await.assert_error(403, "read_only");
    agent.get("W/skills").await.assert_status(200);
    ops.delete("W/members/bo").await.assert_status(204);
    agent.get("W/skills").await.assert_status(404);
}

#[tokio::test]
async fn token_is_returned_once_stored_hashed_and_revoked_immediately() {
    let (app, ana) = start_app().await;
    let created = ana.post("W/tokens", json!({ "name": "CI", "access": "read" })).await;
    let token = created.get_field("token");
    let token_path = format!("/tokens/{}", created.get_field("id"));
    assert!(!ana.get("W/tokens").await.text().contains(&token));
    let database_dump = app.stores.dump_database().await;
    assert!(database_dump.contains(&created.get_field("id")) && !database_dump.contains(&token));

    let agent = ana.with_token(&token).on_server(&app.start_replica().await);
    app.create_member("bo").await.delete(&token_path).await.assert_status(404);
    agent.get("W/skills").await.assert_status(200);
    ana.delete(&token_path).await.assert_status(204);
    agent.get("W/skills").await.assert_error(401, "unauthenticated");
}

#[tokio::test]
async fn twenty_failed_sign_ins_across_replicas_cause_a_temporary_lockout() {
    let (app, ana) = start_app().await;
    ana.put("/me/password", json!({ "new": "correct horse" })).await.assert_status(204);
    let clients = [app.anonymous_client(), app.start_replica().await.anonymous_client()];
    let attempt_sign_in = async |index: usize, handle: &str, password: &str| {
        clients[index % 2].post("/session", json!({ "handle": handle, "password": password })).await
    };
    for handle in ["ana", "nobody"] {
        let responses =
            futures::future::join_all((0..25).map(|index| attempt_sign_in(index, handle, "guess")))
                .await;
        assert_eq!(responses.iter().filter(|response| response.status == 401).count(), 20);
    }
    let lockout_response = attempt_sign_in(0, "ana", "correct horse").await;
    assert!(lockout_response.get_header("retry-after").parse::<u64>().unwrap() <= 600);
    lockout_response.assert_error(429, "too_many_failures");
    ana.get("/me").await.assert_status(200);

    app.stores.execute("UPDATE failed_sign_ins SET ends_at = 0").await;
    attempt_sign_in(0, "ana", "correct horse").await.assert_status(204);
}
