//! Behaviour during and after an outage of the database, the bucket or the disk.

use std::{cell::Cell, time::Duration};

use futures::future::join_all;
use serde_json::{Value, json};
use skillshelf_testkit::{FaultProxy, LinkState, Stores, wait_until};

use super::writer::{Writer, verify_all};
use crate::support::{Server, TestHost};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs scripts/with-services"]
async fn database_outage_returns_503_until_recovery() {
    let mut host = TestHost::with_stores(Stores::with_backends(true, true).await);
    let proxy = FaultProxy::start(host.stores.database_url.as_ref().unwrap()).await;
    host.set_env("SKILLSHELF_DATABASE_URL", &proxy.url);
    let token = host.create_account();
    let server = host.start_server("");
    // There are more writers than the server has database connections.
    let mut writers = Writer::create_many(20, &token);
    for link_state in [LinkState::Closed, LinkState::Unresponsive] {
        write_until_failure(&server, &mut writers, 503, || proxy.set_state(link_state)).await;
        let ready = server.http.get(format!("{}/readyz", server.url)).send();
        let (ready, list) = tokio::join!(ready, server.get_json("/workspaces/ana/skills", &token));
        assert_eq!((ready.unwrap().status().as_u16(), &list["status"]), (503, &json!(503)));
        proxy.set_state(LinkState::Up);
        wait_for_recovery(&server, &mut writers).await;
    }
    host.run_ok("admin check");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs scripts/with-services"]
async fn bucket_outage_returns_503_and_serves_cached_reads_until_recovery() {
    let mut host = TestHost::with_stores(Stores::with_backends(false, true).await);
    let proxy = FaultProxy::start(&std::env::var("AWS_ENDPOINT_URL").unwrap()).await;
    host.set_env("AWS_ENDPOINT_URL", &proxy.url);
    let token = host.create_account();
    let mut server = host.start_server("");
    let mut writers = Writer::create_many(4, &token);
    for link_state in [LinkState::Closed, LinkState::Unresponsive] {
        write_until_failure(&server, &mut writers, 503, || proxy.set_state(link_state)).await;
        verify_all(&writers, &server).await;
        proxy.set_state(LinkState::Up);
        wait_for_recovery(&server, &mut writers).await;
    }
    host.run_ok("admin check");

    proxy.set_state(LinkState::Closed);
    server = host.start_server("");
    verify_all(&writers, &server).await;
    assert_eq!(server.get_json("/workspaces/ana/skills?q=version", &token).await["total"], 4);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn full_disk_returns_507_until_space_is_freed() {
    use std::{fs, io};

    let mut host = TestHost::with_stores(Stores::with_backends(false, false).await);
    let data_directory = host.resolve_path("disk");
    host.set_env("SKILLSHELF_DATA_DIR", data_directory.display());
    let script = r#""$0" admin create-account --name Acme --handle ana >ana.json && exec "$0" serve --listen 127.0.0.1:0"#;
    let Some(command) = host.build_tmpfs_command("disk", "32m", script) else { return };
    let server = Server::start(command);
    let token = fs::read_to_string(host.resolve_path("ana.json"))
        .unwrap()
        .parse::<Value>()
        .unwrap()["token"]
        .take();
    let padding_path =
        format!("/proc/{}/root{}/filler", server.process.id(), data_directory.display());

    let mut writers = Writer::create_many(4, &token);
    // With no free space the database fails first. With a little, the object store does.
    for free_bytes in [0, 20_000, 200_000] {
        let fill_disk = || {
            let mut file = fs::File::create(&padding_path).unwrap();
            io::copy(&mut io::repeat(0), &mut file).unwrap_err();
            file.set_len(file.metadata().unwrap().len() - free_bytes).unwrap();
        };
        write_until_failure(&server, &mut writers, 507, fill_disk).await;
        verify_all(&writers, &server).await;
        fs::remove_file(&padding_path).unwrap();
        wait_for_recovery(&server, &mut writers).await;
    }
}

/// Calls `inject_fault` while `writers` are saving, and waits until each gets `expected_status`.
///
/// Panics if a save fails with any other status.
async fn write_until_failure(
    server: &Server,
    writers: &mut [Writer],
    expected_status: u16,
    inject_fault: impl FnOnce(),
) {
    let writer_count = writers.len();
    let active_count = Cell::new(0);
    let write_tasks = writers.iter_mut().map(async |writer| {
        assert!(writer.save(server).await.unwrap().is_success());
        active_count.set(active_count.get() + 1);
        wait_until("a save fails", async || {
            let actual = writer.save(server).await.unwrap();
            assert!(
                actual.is_success() || actual == expected_status,
                "{actual}\n{}",
                server.read_log()
            );
            actual == expected_status
        })
        .await;
    });
    let fault_task = async {
        wait_until("every writer has saved once", async || active_count.get() == writer_count)
            .await;
        tokio::time::sleep(Duration::from_millis(30)).await;
        inject_fault();
    };
    tokio::join!(join_all(write_tasks), fault_task);
}

/// Waits until each of `writers` saves successfully, and then verifies all their saves.
async fn wait_for_recovery(server: &Server, writers: &mut [Writer]) {
    for writer in &mut *writers {
        wait_until("a save succeeds", async || writer.save(server).await.unwrap().is_success())
            .await;
    }
    verify_all(writers, server).await;
}
