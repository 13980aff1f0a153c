//! Measures the duration and peak memory of imports in the release binary.
//!
//! Runs only on Linux, because it reads `/proc`.

#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../tests/cli/support.rs"]
mod support;

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use skillshelf_testkit::{MockGitHub, Repository};
use support::{Server, TestHost, read_memory_megabytes};

const SKILL_COUNT: usize = 500;

#[tokio::main]
async fn main() {
    let github = MockGitHub::start().await;
    write_skills(github.create_repository("acme/small")).commit();
    let large = write_skills(github.create_repository("acme/large"));
    for index in 0..128 {
        large.write_sparse_file(&format!("data/{index}.bin"), (8 << 20) + index);
    }
    large.commit();

    let started = Instant::now();
    let tarball_url = format!("{}/codeload/acme/small/tar.gz/HEAD", github.url());
    reqwest::get(tarball_url).await.unwrap().bytes().await.unwrap();
    println!("Downloading the small repository alone: {:.2?}", started.elapsed());
    measure_import(&github, "acme/small", "500 skills of 4 files").await;
    measure_import(&github, "acme/large", "The same in a 1 GB repository, a file at a time").await;
}

/// Writes `SKILL_COUNT` skills to `repository`. Each has the median size of real skills, a 9 KB
/// SKILL.md and three more files. Every file is unique.
fn write_skills(repository: Repository) -> Repository {
    for skill_index in 0..SKILL_COUNT {
        let generate_text = |seed: usize| {
            (0..150)
                .map(|line| {
                    format!(
                        "Step {line}: check item {} against docs/rules.md, then go on.\n",
                        skill_index * seed + line
                    )
                })
                .collect::<String>()
        };
        let directory = format!("skills/skill-{skill_index}");
        repository
            .write_skill(&directory, &generate_text(1000))
            .write_executable(&format!("{directory}/run.sh"), &generate_text(2000));
        repository
            .write_file(&format!("{directory}/docs/rules.md"), generate_text(3000))
            .write_file(&format!("{directory}/docs/more.md"), generate_text(4000));
    }
    repository
}

/// Imports `repository` into a new server, and prints the duration and memory growth after `title`.
async fn measure_import(github: &MockGitHub, repository: &str, title: &str) {
    let host = TestHost::with_github(github).await;
    let token = &host.create_account();
    let server = host.start_server("");
    let baseline_megabytes = read_memory_megabytes(&server.process, "VmRSS");
    let started = Instant::now();

    let mut report = run_import(&server, token, "", json!({ "url": repository })).await;
    if report["state"] == "choose" {
        println!("Listing the 1 GB repository: {:.2?}", started.elapsed());
        let paths: Vec<_> = report["candidates"]
            .as_array()
            .unwrap()
            .iter()
            .map(|candidate| &candidate["path"])
            .collect();
        report = run_import(
            &server,
            token,
            &format!("/{}", report["id"].as_str().unwrap()),
            json!({ "skills": paths }),
        )
        .await;
    }
    let duration = started.elapsed();
    assert_eq!(
        server.get_json("/workspaces/ana/skills", token).await["total"],
        SKILL_COUNT,
        "{}",
        report["error"]
    );
    println!(
        "{title}: {duration:.2?}, and the server's peak memory grew by {} MB",
        read_memory_megabytes(&server.process, "VmHWM") - baseline_megabytes
    );
}

/// Posts `body` to the imports route plus `path_suffix`, and returns the report once the import stops.
async fn run_import(server: &Server, token: &Value, path_suffix: &str, body: Value) -> Value {
    let request = server
        .build_request("POST", &format!("/workspaces/ana/imports{path_suffix}"), token)
        .json(&body);
    let started: Value = request.send().await.unwrap().json().await.unwrap();
    loop {
        tokio::time::sleep(Duration::from_millis(50)).await;
        let report = server
            .get_json(
                &format!("/workspaces/ana/imports/{}", started["id"].as_str().unwrap()),
                token,
            )
            .await;
        if report["state"] != "running" {
            return report;
        }
    }
}
