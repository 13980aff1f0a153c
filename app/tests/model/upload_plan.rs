use app::model::upload_plan::{PlannedUpload, PlannedUpload::Archive, plan_uploads};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

fn create_files(name: Option<&str>, files: &[(usize, &str)]) -> PlannedUpload {
    let files = files.iter().map(|(index, path)| (*index, path.to_string())).collect();
    PlannedUpload::Files { name: name.map(str::to_owned), files }
}

#[test]
fn each_archive_is_one_import() {
    assert_eq!(plan_uploads(&["NONAME.ZIP"]), [Archive(0)]);
    assert_eq!(plan_uploads(&["download"]), [Archive(0)]);
    assert_eq!(
        plan_uploads(&["a.zip", "B.TAR.GZ", "c.skill"]),
        [Archive(0), Archive(1), Archive(2)]
    );
    let directory = create_files(Some("kit"), &[(1, "kit/SKILL.md"), (2, "kit/data.zip")]);
    assert_eq!(plan_uploads(&["a.zip", "kit/SKILL.md", "kit/data.zip"]), [directory, Archive(0)]);
}

#[test]
fn a_renamed_download_is_a_skill_md() {
    for path in ["SKILL (1).md", "skill(2).MD", "SKILL copy 2.md", "SKILL - Copy.md", "SKILL-3.md"]
    {
        assert_eq!(plan_uploads(&[path]), [create_files(None, &[(0, "SKILL.md")])], "{path}");
    }
    assert_eq!(plan_uploads(&["deploy.md"]), [create_files(Some("deploy"), &[(0, "SKILL.md")])]);
}

#[test]
fn files_next_to_a_skill_md_belong_to_it_but_another_skill_md_does_not() {
    let paths = ["SKILL (1).md", "assets.zip", "SKILL.md", "skill-notes.md"];
    let skill = create_files(None, &[(1, "assets.zip"), (2, "SKILL.md"), (3, "skill-notes.md")]);
    assert_eq!(plan_uploads(&paths), [skill, create_files(None, &[(0, "SKILL.md")])]);
}

#[test]
fn markdown_files_without_a_skill_md_are_separate_skills() {
    let expected = [
        create_files(Some("one"), &[(0, "SKILL.md")]),
        create_files(Some("two"), &[(1, "SKILL.md")]),
    ];
    assert_eq!(plan_uploads(&["one.md", "two.md"]), expected);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7450), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_path_is_in_exactly_one_upload(
        paths in prop::collection::vec(r"(a/)?(SKILL|skill \([0-9]\)|[aé翻]{0,3})(\.md|\.ZIP)?", 0..6)
    ) {
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();
        let list_indexes = |upload| match upload {
            Archive(index) => vec![index],
            PlannedUpload::Files { files, .. } => files.into_iter().map(|(index, _)| index).collect(),
        };
        let mut indexes: Vec<_> = plan_uploads(&paths).into_iter().flat_map(list_indexes).collect();
        indexes.sort();
        prop_assert_eq!(indexes, Vec::from_iter(0..paths.len()));
    }
}
