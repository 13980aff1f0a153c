//! The prompt hook: hints, explicit loads and its installation by `setup`.

use std::{fs::File, net::TcpListener};

use serde_json::{Value, json};
use skillshelf_testkit::make_skill_md;

use crate::installation::{TestClient, start_installation};

const ROLLBACK_SKILL_MD: &str =
    "---\ndescription: Roll a bad Kubernetes deployment back.\n---\nUndo the rollout.\n";
const TASK_PROMPT: &str =
    "The Kubernetes deployment is bad. Do a rollback, and write the release notes.";

/// Runs `skillshelf hook` with `event` on stdin, and returns its stdout.
fn run_hook_with_event(client: &TestClient, event: &str) -> String {
    client.write_file("event.json", event);
    let output = client
        .build_command("hook")
        .current_dir("/")
        .stdin(File::open(client.resolve_path("event.json")).unwrap())
        .output()
        .unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

/// Runs the hook for `prompt` in the session `session_id`, and returns its stdout.
pub fn run_hook(client: &TestClient, session_id: &str, prompt: &str) -> String {
    let event = json!({ "session_id": session_id, "cwd": client.resolve_path(""), "hook_event_name": "UserPromptSubmit", "prompt": prompt });
    run_hook_with_event(client, &event.to_string())
}

/// Runs the hook for `prompt`, in a new session each time, until its output contains `expected`.
///
/// The hook times out on a slow server, so a single run would depend on the machine's speed.
async fn wait_for_hook_output(client: &TestClient, prompt: &str, expected: &str) {
    let generate_session_id = || format!("{}", rand::random::<u64>());
    skillshelf_testkit::wait_until(expected, async || {
        run_hook(client, &generate_session_id(), prompt).contains(expected)
    })
    .await;
}

#[tokio::test]
async fn hook_suggests_local_and_server_skills_once_per_session() {
    let (installation, ana) = start_installation().await;
    ana.write_file(".agents/skills/rollback/SKILL.md", ROLLBACK_SKILL_MD);
    assert!(
        run_hook(&ana, "one", TASK_PROMPT)
            .contains("- rollback: Roll a bad Kubernetes deployment back. (read /")
    );
    assert_eq!(
        [run_hook(&ana, "one", TASK_PROMPT), run_hook(&ana, "two", "thanks, go on")],
        ["", ""]
    );
    assert!(run_hook(&ana, "two", TASK_PROMPT).contains("rollback"));

    installation.save_skill("release-notes", "", &[]).await;
    wait_for_hook_output(
        &ana,
        "write the release notes",
        "- release-notes: About release-notes. (call loadSkill with skill://release-notes)",
    )
    .await;
}

#[tokio::test]
async fn dollar_prefix_loads_a_skill_and_slash_prefix_suggests_the_dollar_form() {
    let (installation, ana) = start_installation().await;
    for name in ["home", "5", "code-review"] {
        ana.write_file(
            &format!(".agents/skills/{name}/SKILL.md"),
            make_skill_md(name, &format!("Steps of {name}")),
        );
    }
    let dollar_output = run_hook(&ana, "one", "Spend $5 in $HOME, then do a $code-review.");
    assert_eq!(
        (dollar_output.matches("Steps of").count(), dollar_output.contains("Steps of code-review")),
        (1, true)
    );
    let slash_output = run_hook(&ana, "two", "/code-review");
    assert!(slash_output.contains("$code-review") && !slash_output.contains("Steps of"));

    ana.write_file(
        ".agents/skills/long/SKILL.md",
        make_skill_md("long", &"A step.\n".repeat(5000)),
    );
    let truncated_output = run_hook(&ana, "one", "$long");
    assert!(truncated_output.len() < 10_000 && truncated_output.contains("This is only its start"));

    installation.save_skill("pulled", "Old", &[]).await;
    ana.run_ok("pull pulled --local");
    installation.save_skill("pulled", "Current", &[]).await;
    wait_for_hook_output(&ana, "$pulled", "Current").await;

    let bo = installation.create_member("bo");
    installation.send_json("PUT", "W/skills/pulled/grants/bo", json!({ "access": "read" })).await;
    wait_for_hook_output(&bo, "$pulled", "Current").await;
}

#[tokio::test]
async fn hook_succeeds_with_an_unresponsive_server_or_a_malformed_event() {
    let (_installation, mut ana) = start_installation().await;
    let unresponsive_listener = TcpListener::bind("127.0.0.1:0").unwrap();
    ana.host.set_env(
        "SKILLSHELF_URL",
        format!("http://{}", unresponsive_listener.local_addr().unwrap()),
    );
    ana.write_file(".agents/skills/rollback/SKILL.md", ROLLBACK_SKILL_MD);
    let output = run_hook(&ana, "one", "$rollback and $absent");
    assert!(
        output.contains("Undo the rollout.")
            && output.contains("a skill by absent")
            && !output.contains("out of date")
    );
    for event in ["", "{", "[]", "{\"prompt\": 5}"] {
        assert_eq!(run_hook_with_event(&ana, event), "");
    }
}

#[tokio::test]
async fn setup_installs_a_runnable_hook_once_and_keeps_existing_hooks() {
    let (_installation, ana) = start_installation().await;
    let existing_group = json!({ "hooks": [{ "type": "command", "command": "my-own hook" }] });
    ana.write_file(
        "home/.claude/settings.json",
        json!({ "hooks": { "UserPromptSubmit": [existing_group] } }).to_string(),
    );
    ana.run_ok("setup claude-code");
    assert!(ana.run_ok("setup claude-code --discover").contains("is revoked"));
    let groups = ana.read_file("home/.claude/settings.json").parse::<Value>().unwrap()["hooks"]["UserPromptSubmit"].take();
    assert_eq!((&groups[0], &groups[2]), (&existing_group, &Value::Null));
    assert!(
        ana.read_file("home/.claude.json").contains("--discover")
            && !groups.to_string().contains("ssa_")
    );

    ana.write_file(".agents/skills/rollback/SKILL.md", ROLLBACK_SKILL_MD);
    let script = format!(
        "echo '{{\"prompt\": \"$rollback\"}}' | {}",
        groups[1]["hooks"][0]["command"].as_str().unwrap()
    );
    assert!(
        String::from_utf8(
            ana.build_external_command("sh").args(["-c", &script]).output().unwrap().stdout
        )
        .unwrap()
        .contains("Undo the rollout.")
    );
}
