//! Discovery of installed skills, as `list --installed` and `prompt` report it.

use insta::assert_snapshot;
use serde_json::{Value, json};
use skillshelf_testkit::make_skill_md;

use crate::installation::start_installation;

#[tokio::test]
async fn nearest_definition_takes_precedence_and_invalid_skills_are_skipped() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "", &[]).await;
    installation.save_skill("pulled", "", &[]).await;
    ana.run_ok("pull pulled --global");
    ana.write_file("repo/.git/HEAD", "");
    for root in [
        ".agents",
        "home/.agents",
        "home/.q",
        "repo/.agents",
        "repo/.claude",
        "repo/app/.agents",
        "repo/other/.agents",
    ] {
        ana.write_file(&format!("{root}/skills/demo/SKILL.md"), make_skill_md("demo", root));
    }
    ana.write_file(
        "repo/app/deep/.q/skills/Any Folder/skill.md",
        "\u{feff}---\r\nname: canonical\r\n---\r\n",
    );
    ana.write_file("repo/.agents/skills/bare/SKILL.md", "# No frontmatter");
    ana.write_file(
        "repo/.agents/skills/broken/SKILL.md",
        "---\nname: broken\n\ndescription: [\n---\n",
    );
    ana.create_symlink(
        "repo/.agents/skills/leaky/SKILL.md",
        ana.resolve_path("home/.q/skills/demo/SKILL.md"),
    );
    ana.create_symlink("repo/.claude/skills/bare", "../../.agents/skills/bare");

    let run_in_subdirectory = |command: &str| {
        let output = ana
            .build_command(command)
            .current_dir(ana.resolve_path("repo/app/deep"))
            .output()
            .unwrap();
        assert!(output.status.success());
        [output.stdout, output.stderr].map(|bytes| {
            String::from_utf8(bytes).unwrap().replace(ana.directory.path().to_str().unwrap(), "TOP")
        })
    };
    let rows: Value = run_in_subdirectory("list --installed --json")[0].parse().unwrap();
    assert_eq!(
        [&rows[2]["name"], &rows[2]["path"], &rows[2]["scope"]],
        ["demo", "TOP/repo/app/.agents/skills/demo", "local"]
    );
    assert_eq!(
        rows[2]["hides"],
        json!(
            ["repo/.agents", "repo/.claude", "home/.q", "home/.agents"]
                .map(|root| format!("TOP/{root}/skills/demo"))
        )
    );
    assert_eq!([&rows[2]["hidesServer"], &rows[3]["standsFor"]], ["ana:demo", "ana:pulled"]);
    let listing = run_in_subdirectory("list --installed")
        .concat()
        .lines()
        .map(|line| skillshelf_format::sanitize_line(line) + "\n")
        .collect::<String>();
    assert_snapshot!(listing + &run_in_subdirectory("prompt")[0]);
}

#[tokio::test]
async fn discovery_cache_is_invalidated_by_an_edit_a_removal_or_corruption() {
    let (installation, ana) = start_installation().await;
    drop(installation);
    let list_descriptions = || {
        ana.run_json("list --installed --json")
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["description"].to_string())
            .collect::<String>()
    };
    ana.write_file("home/.agents/skills/a/SKILL.md", "---\ndescription: Far\n---\n");
    for description in ["Near", "Edit"] {
        ana.write_file(
            ".agents/skills/a/SKILL.md",
            format!("---\ndescription: {description}\n---\n"),
        );
        assert_eq!(list_descriptions(), format!("\"{description}\""));
    }
    std::fs::remove_dir_all(ana.resolve_path(".agents/skills/a")).unwrap();
    assert_eq!(list_descriptions(), "\"Far\"");
    for file in ana.resolve_path("home/.cache/skillshelf").read_dir().unwrap() {
        std::fs::write(file.unwrap().path(), [0xff; 9]).unwrap();
    }
    assert_eq!(list_descriptions(), "\"Far\"");
}

#[tokio::test]
async fn list_reports_a_pulled_skill_that_is_disabled_on_the_server() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "", &[]).await;
    ana.run_ok("pull demo --local");
    installation
        .send_json("PUT", "W/skills/demo/switch", serde_json::json!({ "enabled": false }))
        .await;
    assert!(ana.run("list --installed").contains("ana:demo is switched off"));
}
