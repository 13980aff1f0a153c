//! Restores `backup`, which `admin backup` of release 0.1.0 wrote.
//!
//! It has an event of every kind that the release logs, proposals of every kind and state, a deleted
//! skill with a suspended share and grant, a failed, a finished and a waiting import, an invite, a
//! feed, load counts and a search with no results. `backup-responses.json` has the release's API
//! responses.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use skillshelf_testkit::{MockGitHub, wait_until};
use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use super::{assert_json_includes, copy_directory, get_fixture_path, read_fixture};
use crate::{installation::Installation, support::TestHost};

const RESPONSES_FILE: &str = "backup-responses.json";
const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

/// Each route that returns a timestamp that [`restore_backup`] shifts, with the name of that field.
const SHIFTED_FIELDS: [(&str, &str); 3] =
    [("/people", "createdAt"), ("/deleted", "deletedAt"), ("/proposals", "updatedAt")];

#[tokio::test]
async fn restored_backup_gives_the_responses_of_its_release() {
    let (installation, backup_age) = restore_backup(TestHost::new().await).await;
    let mut fixture = read_fixture(RESPONSES_FILE, &installation.server.url);
    for (path, expected) in fixture["responses"].as_object_mut().unwrap() {
        let mut actual = installation.server.get_json(path, &installation.token).await;
        for (_, field) in SHIFTED_FIELDS.iter().filter(|(route, _)| path.contains(route)) {
            shift_timestamps(expected, field, backup_age);
        }
        if path.ends_with("/usage") {
            sum_daily_loads(&mut actual);
            sum_daily_loads(expected);
        }
        assert_json_includes(&actual, expected, path);
    }
}

#[tokio::test]
async fn restored_backup_keeps_its_suspended_access_proposal_invite_and_feed_usable() {
    let (installation, _) = restore_backup(TestHost::new().await).await;
    let get_json = async |path: &str| installation.send_json("GET", path, json!({})).await;

    let deleted = get_json("W/deleted").await;
    let restore_path =
        format!("W/deleted/{}/restore", deleted["skills"][0]["id"].as_str().unwrap());
    installation.send_json("POST", &restore_path, json!({})).await;
    assert_eq!(get_json("/workspaces/ops/skills/suspended").await["owner"], "ana");
    assert_eq!(
        get_json("W/skills/suspended/audience").await["grants"],
        json!([{ "handle": "bo", "access": "read" }])
    );

    let proposal = get_json("/workspaces/ops/proposals").await["proposals"][0].take();
    let approve_path =
        format!("/workspaces/ops/proposals/{}/approve", proposal["id"].as_str().unwrap());
    installation.send_json("POST", &approve_path, json!({ "hash": proposal["hash"] })).await;
    assert_eq!(get_json("/workspaces/ops/skills/open").await["hash"], proposal["hash"]);

    let fixture = read_fixture(RESPONSES_FILE, &installation.server.url);
    let join_request =
        json!({ "code": fixture["inviteCode"], "handle": "di", "password": "a long password" });
    installation.send_json("POST", "/join", join_request).await;
    assert_eq!(get_json("/people").await["people"][2], json!({ "handle": "di", "role": "admin" }));

    let feed_url = fixture["responses"]["/workspaces/ops/feed"]["url"].as_str().unwrap();
    let index_url = format!("{feed_url}/.well-known/agent-skills/index.json");
    let index = installation.server.http.get(index_url).send().await.unwrap();
    assert!(index.text().await.unwrap().contains("About approved."));
}

#[tokio::test(flavor = "multi_thread")]
async fn restored_backup_resumes_its_waiting_import() {
    let github = MockGitHub::start().await;
    // The import is pinned to a commit SHA, which these files and this date reproduce.
    github
        .create_repository("acme/kit")
        .write_skill("imported", "")
        .write_file("imported/.env", "KEY=1")
        .write_skill("waiting", "")
        .commit_at("2020-01-01T00:00:00Z");
    let (installation, _) = restore_backup(TestHost::with_github(&github).await).await;

    let imports = installation.send_json("GET", "W/imports", json!({})).await;
    let import_path = format!("W/imports/{}", imports["imports"][0]["id"].as_str().unwrap());
    installation.send_json("POST", &import_path, json!({ "skills": ["waiting"] })).await;
    let mut report = Value::Null;
    wait_until("the import stops", async || {
        report = installation.send_json("GET", &import_path, json!({})).await;
        report["state"] != "running"
    })
    .await;
    assert_eq!(report["summary"], "1 imported", "{report}");
    assert_eq!(installation.list_paths("waiting").await, ["SKILL.md"]);
}

/// Restores the backup on `host`, and starts a server. Also returns the age of the backup.
///
/// Invites, deleted skills, closed proposals and usage counts expire. This function therefore adds
/// the age to their timestamps, in a copy of the backup that still has the release's schema.
pub(super) async fn restore_backup(host: TestHost) -> (Installation, SignedDuration) {
    let mut fixture = read_fixture(RESPONSES_FILE, "");
    let recorded_at: Timestamp = fixture["recordedAt"].as_str().unwrap().parse().unwrap();
    let now = Timestamp::now();
    let age_millis = now.as_millisecond() - recorded_at.as_millisecond();
    let today = now.as_second() / SECONDS_PER_DAY;

    copy_directory(&get_fixture_path("backup"), &host.resolve_path("backup"));
    let database_path = host.resolve_path("backup/metadata.sqlite").display().to_string();
    let mut connection = SqliteConnection::connect(&database_path).await.unwrap();
    let statements = format!(
        "UPDATE invites SET created_at = created_at + {age_millis};
         UPDATE skills SET deleted_at = deleted_at + {age_millis};
         UPDATE proposals SET updated_at = updated_at + {age_millis};
         UPDATE misses SET last_at = last_at + {age_millis};
         UPDATE loads SET day = {today};"
    );
    sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();

    host.run_ok("admin restore backup");
    let installation =
        Installation { server: host.start_server(""), token: fixture["token"].take(), host };
    (installation, SignedDuration::from_millis(age_millis))
}

/// Adds `offset` to every timestamp in `value` whose key is `field`, at any depth.
fn shift_timestamps(value: &mut Value, field: &str, offset: SignedDuration) {
    if let Some(timestamp) = value.get_mut(field) {
        let original: Timestamp = timestamp.as_str().unwrap().parse().unwrap();
        *timestamp = json!((original + offset).to_string());
    }
    let shift_child = |child| shift_timestamps(child, field, offset);
    match value {
        Value::Array(items) => items.iter_mut().for_each(shift_child),
        Value::Object(fields) => fields.values_mut().for_each(shift_child),
        _ => {}
    }
}

/// Replaces each list of daily counts in `usage` with its sum, which does not change at midnight.
fn sum_daily_loads(usage: &mut Value) {
    for skill in usage["loads"].as_array_mut().unwrap() {
        let counts = skill["daily"].as_array().unwrap().iter();
        skill["daily"] = counts.map(|count| count.as_i64().unwrap()).sum::<i64>().into();
    }
}
