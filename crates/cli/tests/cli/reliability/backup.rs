//! Backup and restore, under load and between storage backends.

use std::cell::Cell;

use futures::future::join_all;
use serde_json::json;
use skillshelf_testkit::Stores;

use super::writer::{Writer, revise_proposal_until};
use crate::support::TestHost;

#[tokio::test]
async fn backup_under_load_restores_completely() {
    assert_backup_restores(Stores::new().await, Stores::new().await).await;
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn backup_moves_an_installation_between_backends() {
    for [use_postgres, use_s3] in [[false, false], [true, false], [true, true]] {
        assert_backup_restores(
            Stores::with_backends(use_postgres, use_s3).await,
            Stores::with_backends(!use_postgres, !use_s3).await,
        )
        .await;
    }
}

/// Backs up an installation on `source` during writes, restores it into `target`, and verifies it.
async fn assert_backup_restores(source: Stores, target: Stores) {
    let old_host = TestHost::with_stores(source);
    let new_host = TestHost::with_stores(target);
    let token = old_host.create_account();
    let server = old_host.start_server("");
    let is_done = Cell::new(false);
    let mut writers = Writer::create_many(4, &token);
    for writer in &mut writers {
        for _ in 0..30 {
            assert!(writer.save(&server).await.unwrap().is_success());
        }
    }
    server.send_json("POST", "/workspaces", &token, json!({ "slug": "ops" })).await;
    server.send_json("PUT", "/workspaces/ana/skills/skill-0/shares/ops", &token, json!({})).await;

    let backup_task = async {
        let backup = tokio::process::Command::from(old_host.build_command("admin backup copy"))
            .output()
            .await;
        is_done.set(true);
        assert!(backup.as_ref().unwrap().status.success(), "{backup:?}");
    };
    let write_tasks =
        join_all(writers.iter_mut().map(|writer| writer.save_until(&server, &is_done)));
    tokio::join!(backup_task, write_tasks, revise_proposal_until(&server, &token, &is_done));
    assert!(writers.iter().any(|writer| writer.acknowledged_hashes.len() > 31));

    new_host.run_ok(&format!("admin restore {}", old_host.resolve_path("copy").display()));
    let restored = new_host.start_server("");
    for writer in &mut writers {
        writer.verify_saves(&restored, 30).await;
    }
    assert_eq!(restored.get_json("/workspaces/ops/skills?q=version", &token).await["total"], 1);
    let events_path = "/workspaces/ops/events";
    let get_oldest_event =
        |events: serde_json::Value| events["events"].as_array().unwrap().last().cloned();
    assert_eq!(
        get_oldest_event(restored.get_json(events_path, &token).await),
        get_oldest_event(server.get_json(events_path, &token).await)
    );
    assert!(Writer::create_many(5, &token)[4].save(&restored).await.unwrap().is_success());
}

#[tokio::test]
async fn backup_and_restore_never_overwrite_data() {
    let host = TestHost::new().await;
    host.run_failing("admin backup copy", "nothing to back up");
    host.run_failing("admin restore .", "not a finished backup");
    host.create_account();
    host.run_ok("admin backup copy");
    host.run_failing("admin backup copy", "not empty");
    host.run_failing("admin restore copy", "already has an account");
}

#[tokio::test]
async fn trial_restore_needs_a_complete_backup_and_shares_no_object_with_the_original() {
    let host = TestHost::with_stores(Stores::with_backends(false, false).await);
    Writer::create_many(1, &host.create_account())[0].save(&host.start_server("")).await.unwrap();
    host.run_ok("admin backup copy");
    let restore_command = format!(
        "admin restore copy --database-url sqlite:{}",
        host.resolve_path("trial.db").display()
    );

    std::fs::rename(host.resolve_path("copy/contents"), host.resolve_path("aside")).unwrap();
    host.run_failing(&restore_command, "Nothing was restored, since the backup has 3 faults");
    std::fs::rename(host.resolve_path("aside"), host.resolve_path("copy/contents")).unwrap();
    host.run_ok(&restore_command);
    assert_eq!(host.stores.list_object_keys().await.len(), 2 * 3);
}
