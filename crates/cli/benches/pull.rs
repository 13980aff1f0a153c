//! Times whole commands of the release binary, against a server on loopback.

#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../tests/cli/support.rs"]
mod support;

use std::{
    fs,
    process::Stdio,
    time::{Duration, Instant},
};

use support::TestHost;

const SKILL_COUNT: usize = 1000;

#[tokio::main]
async fn main() {
    let mut host = TestHost::new().await;
    let token = host.create_account();
    let server = host.start_server("");
    host.set_env("SKILLSHELF_URL", &server.url);
    host.set_env("SKILLSHELF_TOKEN", token.as_str().unwrap());
    // Each skill has the median size of real skills, a 9 KB SKILL.md and three more files. Every
    // file is unique.
    for skill_index in 0..SKILL_COUNT {
        let name = format!("skill-{skill_index}");
        let generate_text = |seed| {
            format!("Step {seed}: check item {skill_index} against the rules.\n").repeat(200)
        };
        let directory = host.resolve_path(&format!("source/{name}"));
        fs::create_dir_all(directory.join("docs")).unwrap();
        fs::write(
            directory.join("SKILL.md"),
            skillshelf_testkit::make_skill_md(&name, &generate_text("one")),
        )
        .unwrap();
        ["run.sh", "docs/a.md", "docs/b.md"]
            .iter()
            .for_each(|file| fs::write(directory.join(file), generate_text(file)).unwrap());
    }

    let print_median = |command: &str, run_count: usize, prepare: &dyn Fn()| {
        let run_once = |_| {
            prepare();
            let started = Instant::now();
            assert!(
                host.build_command(command)
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .status()
                    .unwrap()
                    .success()
            );
            started.elapsed()
        };
        let mut durations: Vec<Duration> = (0..run_count).map(run_once).collect();
        durations.sort();
        println!("{:>9.1?}  skillshelf {command}", durations[run_count / 2]);
    };
    println!("Medians, with {SKILL_COUNT} skills of four files:");
    print_median("--version", 51, &|| {});
    print_median("push --all source", 1, &|| {});
    print_median("pull --all --local", 3, &|| {
        [".agents", ".claude"]
            .iter()
            .for_each(|directory| drop(fs::remove_dir_all(host.resolve_path(directory))))
    });
    assert_eq!(host.resolve_path(".claude/skills").read_dir().unwrap().count(), SKILL_COUNT);
    for command in ["sync", "sync --frozen", "status", "search item 7", "show skill-7"] {
        print_median(command, 11, &|| {});
    }
}
