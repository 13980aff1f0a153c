use proptest::prelude::*;
use skillshelf_format::{DraftFile, Limits, NamePolicy, NoticeCode, Package, ValidationError};

const SKILL: &str = "---\nname: demo\ndescription: A demo.\n---\n";

fn create_file(path: &str, bytes: impl AsRef<[u8]>) -> DraftFile {
    DraftFile::new(path.parse().unwrap(), bytes.as_ref().to_vec())
}

fn check_package(files: Vec<DraftFile>, limits: &Limits) -> Result<Package, ValidationError> {
    Package::validate(files, &NamePolicy::Fallback(None), limits)
}

fn get_error_code(paths: &[&str]) -> &'static str {
    let files =
        paths.iter().map(|path| create_file(path, "x")).chain([create_file("SKILL.md", SKILL)]);
    check_package(files.collect(), &Limits::STANDARD).unwrap_err().code()
}

#[test]
fn the_revision_hash_is_pinned() {
    let files = vec![
        create_file("e\u{301}.md", ""),
        create_file("a/b.bin", [0x00, 0xff, 0x0d, 0x0a]),
        DraftFile { executable: true, ..create_file("a.sh", "#!/bin/sh\n") },
        create_file("SKILL.md", "---\r\nname: pin\r\ndescription: Café 語\r\n---\r\n"),
    ];
    assert_eq!(
        check_package(files, &Limits::STANDARD).unwrap().manifest.compute_hash().to_string(),
        "ee3c885d74320ce84807a5190f48734195bf94f3ffe74a728c4ea1036a925e03"
    );
}

#[test]
fn colliding_paths_are_rejected() {
    assert_eq!(get_error_code(&["a.md", "A.md"]), "case_collision");
    assert_eq!(get_error_code(&["Docs/a.md", "docs/b.md"]), "case_collision");
    assert_eq!(get_error_code(&["straße", "STRASSE"]), "case_collision");
    assert_eq!(get_error_code(&["skill.md"]), "case_collision");
    assert_eq!(get_error_code(&["\u{e9}.md", "e\u{301}.md"]), "duplicate_path");
    assert_eq!(get_error_code(&["a", "a/b"]), "file_and_folder");
}

#[test]
fn a_lowercase_skill_md_is_renamed_and_a_nested_one_does_not_count() {
    let package = check_package(vec![create_file("skill.md", SKILL)], &Limits::STANDARD).unwrap();
    assert_eq!(package.manifest.files()[0].path.as_str(), "SKILL.md");
    assert_eq!(package.notices[0].code, NoticeCode::RenamedSkillMd);

    let nested = check_package(vec![create_file("demo/SKILL.md", SKILL)], &Limits::STANDARD);
    assert_eq!(nested.unwrap_err(), ValidationError::MissingSkillMd);
}

#[test]
fn limits_are_inclusive_and_errors_state_the_size_and_the_limit() {
    let create_files =
        |size| vec![create_file("SKILL.md", SKILL), create_file("big.txt", "x".repeat(size))];
    assert!(check_package(create_files(65_536), &Limits::STRICT).is_ok());
    assert_eq!(
        check_package(create_files(65_537), &Limits::STRICT).unwrap_err().to_string(),
        "big.txt is 65,537 bytes (64 KiB), and the limit is 65,536 bytes (64 KiB). \
         Shrink it, split it or leave it out."
    );

    let count_limits = Limits { file_count: 1, ..Limits::STANDARD };
    assert_eq!(
        check_package(create_files(1), &count_limits).unwrap_err(),
        ValidationError::TooManyFiles { count: 2, limit: 1 }
    );
    let size_limits = Limits { skill_bytes: 50, ..Limits::STANDARD };
    assert_eq!(
        check_package(create_files(20), &size_limits).unwrap_err(),
        ValidationError::SkillTooLarge { size: 60, limit: 50 }
    );
}

#[test]
fn strict_limits_reject_binary_files() {
    let files = vec![create_file("SKILL.md", SKILL), create_file("logo.png", [0x89, b'P', 0])];
    assert!(check_package(files.clone(), &Limits::STANDARD).is_ok());
    assert_eq!(check_package(files, &Limits::STRICT).unwrap_err().code(), "binary_file");
}

proptest! {
    #![proptest_config(crate::create_proptest_config())]

    #[test]
    fn the_hash_ignores_file_order_and_includes_the_executable_bit(
        contents in prop::collection::btree_map("[a-z]{1,4}\\.txt", any::<Vec<u8>>(), 1..6),
    ) {
        let mut files: Vec<_> = contents.iter().map(|(path, bytes)| create_file(path, bytes)).collect();
        files.push(create_file("SKILL.md", SKILL));
        let compute_hash = |files: &[DraftFile]| check_package(files.to_vec(), &Limits::STANDARD).unwrap().manifest.compute_hash();
        let before = compute_hash(&files);
        files.reverse();
        prop_assert_eq!(compute_hash(&files), before);
        files[1].executable = true;
        prop_assert_ne!(compute_hash(&files), before);
    }
}
