//! Invites, account roles, user removal and password resets.

use serde_json::json;
use skillshelf_api_types as api;

use crate::support::{App, TestResponse, start_app};

#[tokio::test]
async fn invite_is_single_use_and_assigns_its_role() {
    let (app, ana) = start_app().await;
    let url = ana.post("/invites", json!({ "role": "admin" })).await.get_field("url");
    let accept_invite = async |handle: &str| {
        let form = json!({ "code": url.split("code=").nth(1), "handle": handle, "password": "correct horse" });
        app.anonymous_client().post("/join", form).await
    };
    accept_invite("ana").await.assert_error(409, "name_taken");
    accept_invite("bo").await.assert_status(204);
    accept_invite("cy").await.assert_error(403, "link_expired");
    assert_eq!(
        ana.get("/people").await.json(),
        json!({ "people": [{ "handle": "ana", "role": "owner" }, { "handle": "bo", "role": "admin" }], "invites": [] })
    );
}

#[tokio::test]
async fn last_owner_cannot_leave_and_an_admin_cannot_escalate_privileges() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    ana.delete("/people/ana").await.assert_error(409, "last_owner");
    ana.put("/people/ana", json!({ "role": "admin" })).await.assert_error(409, "last_owner");
    ana.put("/people/bo", json!({ "role": "admin" })).await.assert_status(204);
    bo.put("/people/bo", json!({ "role": "owner" })).await.assert_status(403);
    bo.post("/people/ana/reset", json!({})).await.assert_status(403);
    bo.post("/invites", json!({ "role": "owner" })).await.assert_status(403);

    ana.put("/people/bo", json!({ "role": "owner" })).await.assert_status(204);
    ana.delete("/people/ana").await.assert_status(200);
    ana.get("/me").await.assert_status(401);
}

#[tokio::test]
async fn removing_a_user_revokes_their_tokens_unless_reassigned_and_keeps_their_skills() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    let ops = ana.create_workspace("ops").await.add_member(&bo, "editor").await;
    let reassigned_agent = ops.create_agent("write").await;
    let revoked_agent = ops.create_agent("read").await;
    bo.save_skill("notes", "", &[]).await;

    let api::AgentTokens { tokens, .. } = ana.get("/people/bo/tokens").await.parse();
    let removal: api::AgentTokens =
        ana.delete(&format!("/people/bo?reassign={}", tokens[0].id)).await.parse();
    assert_eq!(removal.tokens, tokens[1..]);
    for (caller, status) in [(&ops, 401), (&revoked_agent, 401), (&reassigned_agent, 200)] {
        caller.get("W/skills").await.assert_status(status);
    }
    assert_eq!(ana.in_workspace("bo").search_names("").await, ["notes"]);
}

async fn use_reset_link(app: &App, url: &str, password: &str) -> TestResponse {
    let form = json!({ "code": url.split("code=").nth(1), "password": password });
    app.anonymous_client().post("/reset", form).await
}

#[tokio::test]
async fn reset_link_is_single_use_and_remains_valid_after_a_get_or_a_rejected_form() {
    let (app, ana) = start_app().await;
    let sign_in = async |password: &str| {
        app.anonymous_client()
            .post("/session", json!({ "handle": "bo", "password": password }))
            .await
    };
    app.create_member("bo")
        .await
        .put("/me/password", json!({ "new": "forgotten now" }))
        .await
        .assert_status(204);
    let url = ana.post("/people/bo/reset", json!({})).await.get_field("url");
    sign_in("forgotten now").await.assert_status(401);

    app.anonymous_client().get(&url.replace(&app.url, "~")).await.assert_status(200);
    use_reset_link(&app, &url, "short").await.assert_error(422, "invalid_password");
    use_reset_link(&app, &url, "correct horse").await.assert_status(204);
    use_reset_link(&app, &url, "somebody else").await.assert_error(403, "link_expired");
    sign_in("correct horse").await.assert_status(204);
}

#[tokio::test]
async fn password_reset_revokes_tokens_pending_logins_and_earlier_reset_links() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    let agent = bo.create_agent("read").await;
    let login =
        app.anonymous_client().post("/logins", json!({ "name": "Laptop", "manage": true })).await;
    bo.put(&format!("/logins/{}", login.get_field("code")), json!({})).await.assert_status(204);
    let earlier_url = ana.post("/people/bo/reset", json!({})).await.get_field("url");
    ana.post("/people/bo/reset", json!({})).await.assert_status(201);

    bo.put("/me/password", json!({ "new": "a thief's own" })).await.assert_status(401);
    let claim = json!({ "secret": login.get_field("secret") });
    app.anonymous_client().post("/logins/claim", claim).await.assert_status(404);
    use_reset_link(&app, &earlier_url, "a thief's own").await.assert_error(403, "link_expired");
    agent.get("W/skills").await.assert_status(401);
}

#[tokio::test]
async fn password_reset_revokes_invites_and_reset_links_that_the_user_created() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    app.create_member("cy").await;
    ana.put("/people/bo", json!({ "role": "admin" })).await.assert_status(204);
    bo.post("/invites", json!({ "role": "member" })).await.assert_status(201);
    let url = bo.post("/people/cy/reset", json!({})).await.get_field("url");
    ana.post("/people/bo/reset", json!({})).await.assert_status(201);

    assert_eq!(ana.get("/people").await.json()["invites"], json!([]));
    use_reset_link(&app, &url, "a thief's own").await.assert_error(403, "link_expired");
}

#[tokio::test]
async fn password_reset_invalidates_a_concurrent_sign_in_and_password_change() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    let anonymous_client = app.anonymous_client();
    bo.put("/me/password", json!({ "new": "the stolen one" })).await.assert_status(204);
    let (sign_in_response, _, reset) = tokio::join!(
        anonymous_client.post("/session", json!({ "handle": "bo", "password": "the stolen one" })),
        bo.put("/me/password", json!({ "current": "the stolen one", "new": "a thief's own" })),
        ana.post("/people/bo/reset", json!({})),
    );
    if sign_in_response.status == 204 {
        let cookie = sign_in_response.get_header("set-cookie").split(';').next().unwrap();
        app.anonymous_client().with_header("cookie", cookie).get("/me").await.assert_status(401);
    }
    let form = json!({ "handle": "bo", "password": "a thief's own" });
    anonymous_client.post("/session", form).await.assert_status(401);
    use_reset_link(&app, &reset.get_field("url"), "correct horse").await.assert_status(204);
}

#[tokio::test]
async fn reset_link_is_invalid_once_its_creator_loses_permission() {
    let (app, ana) = start_app().await;
    let admin = app.create_member("admin").await;
    let _bo = app.create_member("bo").await;
    for (handle, role) in [("admin", "member"), ("bo", "owner")] {
        ana.put("/people/admin", json!({ "role": "admin" })).await.assert_status(204);
        let url = admin.post("/people/bo/reset", json!({})).await.get_field("url");
        ana.put(&format!("/people/{handle}"), json!({ "role": role })).await.assert_status(204);
        use_reset_link(&app, &url, "correct horse").await.assert_error(403, "link_expired");
    }
}
