//! Durability of saves when the server is killed or terminated.

use std::{cell::Cell, process::Command, time::Duration};

use futures::future::join_all;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use skillshelf_testkit::wait_until;

use super::{
    get_round_count,
    writer::{Writer, verify_all},
};
use crate::support::{Server, TestHost};

#[tokio::test]
async fn every_acknowledged_save_survives_a_kill_and_none_is_partial() {
    let host = TestHost::new().await;
    let mut random = StdRng::seed_from_u64(9);
    let mut writers = Writer::create_many(4, &host.create_account());
    let mut server = host.start_server("");
    for _ in 0..get_round_count(15, 200) {
        let delay = Duration::from_millis(random.random_range(10..250));
        signal_while_writing(&server, &mut writers, "-KILL", delay).await;
        server = host.start_server("");
        verify_all(&writers, &server).await;
    }
    println!("{}", host.run_ok("admin check"));
    println!("{}", host.run_ok("admin collect --grace 0s"));
    host.run_ok("admin check");
    assert!(writers.iter().all(|writer| !writer.acknowledged_hashes.is_empty()));
}

#[tokio::test]
async fn sigterm_completes_the_saves_in_flight() {
    let host = TestHost::new().await;
    let mut writers = Writer::create_many(4, &host.create_account());
    let mut server = host.start_server("");
    signal_while_writing(&server, &mut writers, "-TERM", Duration::from_millis(500)).await;
    assert!(server.process.wait().unwrap().success());

    let save_count: usize = writers.iter().map(|writer| writer.acknowledged_hashes.len()).sum();
    assert!(host.run_ok("admin check").contains(&format!("Checked {save_count} revision")));
    assert!(host.run_ok("admin collect --grace 0s").contains("Removed 0 "));
}

/// Sends `signal` to `server` once `delay` has passed since every writer had an acknowledged save.
async fn signal_while_writing(
    server: &Server,
    writers: &mut [Writer],
    signal: &str,
    delay: Duration,
) {
    let waiting_count =
        Cell::new(writers.iter().filter(|writer| writer.acknowledged_hashes.is_empty()).count());
    let write_tasks = writers.iter_mut().map(async |writer| {
        while let Ok(status) = writer.save(server).await {
            if status.is_success() && writer.acknowledged_hashes.len() == 1 {
                waiting_count.set(waiting_count.get() - 1);
            }
            // On PostgreSQL, a killed server's last commit can complete after the writer has read the
            // hash from the next server, which gives status 409.
            assert!(status.is_success() || status == 409, "{status}");
        }
    });
    let signal_task = async {
        wait_until("every writer has an acknowledged save", async || waiting_count.get() == 0)
            .await;
        tokio::time::sleep(delay).await;
        Command::new("kill").args([signal, &server.process.id().to_string()]).status().unwrap();
    };
    tokio::join!(join_all(write_tasks), signal_task);
}
