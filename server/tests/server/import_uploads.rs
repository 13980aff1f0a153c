//! Importing uploaded archives.

use std::io::{Cursor, Write};

use jiff::{SignedDuration, Timestamp};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::json;
use zip::{ZipWriter, write::FullFileOptions};

use crate::{
    assert_contains,
    support::{ImportExt, compress_gzip, create_tar, create_zip, make_skill_md, start_app},
};

#[tokio::test]
async fn macos_metadata_is_skipped_and_the_archive_is_not_stored() {
    let (app, ana) = start_app().await;
    let archive = create_zip(&[
        ("demo/SKILL.md", &make_skill_md("demo", "")),
        ("demo/.DS_Store", ""),
        ("__MACOSX/demo/._SKILL.md", ""),
    ]);
    assert_eq!(
        ana.upload_archive(archive, "").await.format_skipped(),
        ["litter: __MACOSX/demo/._SKILL.md", "litter: demo/.DS_Store"]
    );
    assert_eq!(ana.list_paths("demo").await, ["SKILL.md"]);
    assert_eq!(app.count_objects().await, 1);
}

#[tokio::test]
async fn every_archive_format_produces_the_same_hash() {
    let (_app, ana) = start_app().await;
    let text = "---\ndescription: Unnamed.\n---\n";
    let root_files = [("SKILL.md", text), ("bin/é.sh", "echo")];
    assert_eq!(
        ana.upload_archive(create_zip(&root_files), "name=demo.skill").await.get_imported_names(),
        ["demo"]
    );
    assert_eq!(ana.list_paths("demo").await, ["SKILL.md", "bin/é.sh*"]);
    for archive in [
        create_zip(&[("demo\\SKILL.md", text), ("demo\\bin\\e\u{301}.sh", "echo")]),
        compress_gzip(&create_tar(&[("./demo/skill.md", text), ("./demo/bin/é.sh", "echo")])),
        create_tar(&root_files),
    ] {
        assert_eq!(
            ana.upload_archive(archive, "name=demo.tar.gz").await.metadata.summary,
            "0 imported, 1 unchanged"
        );
    }
}

#[tokio::test]
async fn path_traversal_entries_are_skipped_and_other_files_are_imported() {
    let (_app, ana) = start_app().await;
    let text = make_skill_md("demo", "");
    let files = [("demo/SKILL.md", text.as_str()), ("demo/../../evil", ""), ("/etc/evil", "")];
    for archive in [create_zip(&files), compress_gzip(&create_tar(&files))] {
        assert_eq!(
            ana.upload_archive(archive, "").await.format_skipped(),
            ["unsafe_path: /etc/evil", "unsafe_path: demo/../../evil"]
        );
        assert_eq!(ana.list_paths("demo").await, ["SKILL.md"]);
    }
}

#[tokio::test]
async fn decompression_bombs_and_corrupt_archives_have_specific_errors() {
    let (app, ana) = start_app().await;
    let valid_zip = create_zip(&[("demo/SKILL.md", &make_skill_md("demo", &"text ".repeat(1000)))]);
    // Overwrites the uncompressed size in the central directory.
    let with_declared_size = |size: u32| {
        let mut archive = valid_zip.clone();
        let entry_offset = valid_zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        archive[entry_offset + 24..entry_offset + 28].copy_from_slice(&size.to_le_bytes());
        archive
    };
    let tarball = compress_gzip(&create_tar(&[("demo/SKILL.md", &make_skill_md("demo", ""))]));
    for (archive, message) in [
        (with_declared_size(1 << 30), "limit of 256 MiB"),
        (compress_gzip(&vec![0; 1 << 20]).repeat(300), "limit of 256 MiB"),
        (with_declared_size(100), "cannot be read"),
        (valid_zip[..valid_zip.len() - 30].to_vec(), "incomplete"),
        (tarball[..tarball.len() - 4].to_vec(), "incomplete"),
        (tarball[..tarball.len() / 2].to_vec(), "incomplete"),
        (
            create_tar(&[("demo/SKILL.md", "text"), ("demo/a.md", "text")])[..1024].to_vec(),
            "incomplete",
        ),
        // The start of a zip whose first entry is an uncompressed zip.
        ([&valid_zip[..43], &valid_zip, b"PK\x03\x04"].concat(), "incomplete"),
        (b"Rar!".to_vec(), "not a zip"),
    ] {
        assert_contains!(ana.upload_archive(archive, "").await.get_error(), message);
    }
    assert_eq!(app.count_objects().await, 0);
}

#[tokio::test]
async fn upload_awaiting_a_selection_expires_after_one_day() {
    let (app, ana) = start_app().await;
    let archive = create_zip(&[
        ("one/SKILL.md", &make_skill_md("one", "")),
        ("two/SKILL.md", &make_skill_md("two", "")),
    ]);
    let pending_import = ana.upload_archive(archive.clone(), "choose=true").await;
    assert_eq!(pending_import.metadata.summary, "2 skills to choose from");
    let completed_import = ana
        .on_server(&app.start_replica().await)
        .continue_import(&pending_import, "", json!({ "skills": ["two", "three"] }))
        .await;
    assert_eq!(
        (completed_import.get_imported_names(), completed_import.format_skipped()),
        (vec!["two".to_owned()], vec!["not_found: three".to_owned()])
    );

    app.operator.run_maintenance(Timestamp::now() + SignedDuration::from_hours(25)).await.unwrap();
    ana.post(
        &format!("W/imports/{}/again", pending_import.metadata.id),
        json!({ "skills": ["one"] }),
    )
    .await
    .assert_error(409, "source_gone");
    assert_eq!(ana.upload_archive(archive, "skills=one").await.metadata.summary, "1 imported");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7450), cases: 48, failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_file_in_a_skill_is_stored_or_in_the_report(
        paths in prop::collection::btree_set(r"((a|b|\.c|tests|node_modules)/){0,2}(SKILL\.md|x\.md|X\.md|y\.py|\.env)", 0..12),
        keep in "all|referenced",
    ) {
        let mut files: Vec<_> = paths.iter().map(|path| (path.as_str(), "---\ndescription: See a/y.py\n---\n")).collect();
        files.retain(|(path, _)| *path != "SKILL.md");
        files.push(("SKILL.md", "---\nname: top\ndescription: d\n---\n"));
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let (_app, ana) = start_app().await;
            let report = ana.upload_archive(create_zip(&files), &format!("keep={keep}")).await.report;
            let mut reported_paths: Vec<String> = report.skipped.iter().map(|skipped| skipped.path.clone()).collect();
            for skill in &report.imported {
                let stored = ana.list_paths(skill.name.as_str()).await.into_iter();
                reported_paths.extend(stored.map(|path| format!("{}/{path}", skill.path).trim_start_matches('/').to_owned()));
            }
            for (path, _) in &files {
                let enclosing_skills = report.candidates.iter().filter(|skill| skill.path.is_empty() || path.starts_with(&format!("{}/", skill.path)));
                let skill = enclosing_skills.max_by_key(|skill| skill.path.len()).unwrap();
                assert!(reported_paths.iter().any(|reported_path| reported_path == path || *reported_path == skill.path), "{path} is not in {report:?}");
            }
        });
    }
}

#[tokio::test]
async fn content_type_selects_json_or_archive_parsing() {
    let (_app, ana) = start_app().await;
    let send_json_as = async |content_type| {
        let client = ana.with_header("content-type", content_type);
        client.send(http::Method::POST, "W/imports", r#"{"unknown": 1}"#).await
    };
    for content_type in ["application/json; charset=utf-8", "application/x-www-form-urlencoded"] {
        send_json_as(content_type).await.assert_error(422, "malformed_request");
    }
    let import = ana.wait_for_import(send_json_as("application/zip").await).await;
    assert_contains!(import.get_error(), "zip");
}

#[tokio::test]
async fn archive_extension_is_removed_from_the_default_name_in_any_case() {
    let (_app, ana) = start_app().await;
    let archive = create_zip(&[("SKILL.md", "---\ndescription: Unnamed.\n---\n")]);
    assert_eq!(
        ana.upload_archive(archive, "name=NONAME.ZIP").await.get_imported_names(),
        ["noname"]
    );
}

/// Replaces each occurrence of `placeholder` in `archive` with `bytes`, which has the same length.
fn replace_bytes(archive: &mut [u8], placeholder: &[u8], bytes: &[u8]) {
    while let Some(index) = archive.windows(bytes.len()).position(|window| window == placeholder) {
        archive[index..index + bytes.len()].copy_from_slice(bytes);
    }
}

/// `中文` in GBK.
const GBK_NAME: &[u8] = b"\xd6\xd0\xce\xc4";

#[tokio::test]
async fn skill_with_a_name_that_is_not_utf8_is_skipped() {
    let (_app, ana) = start_app().await;
    let texts = ["gbk", "sjis", "valid"].map(|name| make_skill_md(name, ""));
    let mut zip = create_zip(&[
        ("gbk/SKILL.md", &texts[0]),
        ("gbk/AAAA.md", ""),
        ("gbk/BBBB.md", ""),
        ("sjis/SKILL.md", &texts[1]),
        ("sjis/CCCC", "text"),
        ("valid/SKILL.md", &texts[2]),
    ]);
    replace_bytes(&mut zip, b"AAAA", GBK_NAME);
    replace_bytes(&mut zip, b"BBBB", b"\xd6\xd0\xb9\xfa");
    // `図表` in Shift-JIS ends with the byte of a backslash.
    replace_bytes(&mut zip, b"CCCC", b"\x90\x7d\x95\x5c");
    let import = ana.upload_archive(zip, "").await;
    assert_eq!(import.get_imported_names(), ["valid"]);
    let skipped: Vec<_> = import.report.skipped.iter().filter(|entry| entry.is_failure()).collect();
    assert_eq!(skipped.iter().map(|entry| &entry.path).collect::<Vec<_>>(), ["gbk", "sjis"]);
    assert_contains!(&skipped[0].reason, "UTF-8");

    let mut tar = tar::Builder::new(create_tar(&[("SKILL.md", &texts[0])])[..1024].to_vec());
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..4].copy_from_slice(GBK_NAME);
    header.set_mode(0o644);
    header.set_size(0);
    header.set_cksum();
    tar.append(&header, std::io::empty()).unwrap();
    let import = ana.upload_archive(tar.into_inner().unwrap(), "").await;
    assert_eq!(import.get_imported_names(), [""; 0]);
    assert_contains!(&import.report.skipped[0].reason, "UTF-8");
}

#[tokio::test]
async fn unicode_path_field_names_a_zip_entry() {
    let (_app, ana) = start_app().await;
    let mut crc = flate2::Crc::new();
    crc.update(&[GBK_NAME, b".md"].concat());
    let field = [&[1], &crc.sum().to_le_bytes()[..], "中文.md".as_bytes()].concat();
    let mut options = FullFileOptions::default();
    // `ZipWriter` would reject a Unicode Path field (id 0x7075) whose CRC is not that of the name
    // `AAAA.md`. So the field is written with the id `ZZ`, and both are replaced below.
    options.add_extra_field(u16::from_le_bytes(*b"ZZ"), field, false).unwrap();
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("AAAA.md", options).unwrap();
    zip.start_file("SKILL.md", FullFileOptions::default()).unwrap();
    zip.write_all(make_skill_md("demo", "").as_bytes()).unwrap();
    let mut archive = zip.finish().unwrap().into_inner();
    replace_bytes(&mut archive, b"AAAA.mdZZ", &[GBK_NAME, b".md\x75\x70"].concat());

    assert_eq!(ana.upload_archive(archive, "").await.get_imported_names(), ["demo"]);
    assert_eq!(ana.list_paths("demo").await, ["SKILL.md", "中文.md"]);
}
