//! Exporting skills, and importing an export.

use std::io::{Cursor, Write};

use bytes::Bytes;
use futures::StreamExt;
use http::Method;
use rand::prelude::*;
use serde_json::json;
use skillshelf_api_types::Skills;
use skillshelf_format::{Digest, FileEntry};
use skillshelf_import::{Export, ExportedSkill, MAX_UPLOAD_BYTES};
use tower::ServiceExt;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{
    assert_contains,
    support::{Client, ImportExt, create_zip, make_skill_md, start_app},
};

/// Returns the name, the hash and the enabled state of each skill of `workspace`.
async fn list_skill_states(workspace: &Client) -> Vec<(String, Digest, bool)> {
    let Skills { skills, .. } = workspace.get("W/skills").await.parse();
    skills.into_iter().map(|skill| (skill.name.to_string(), skill.hash, skill.enabled)).collect()
}

#[tokio::test]
async fn export_is_deterministic_and_round_trips_with_the_same_hashes() {
    let (_app, ana) = start_app().await;
    ana.upload_archive(
        create_zip(&[("tests/SKILL.md", &make_skill_md("tests", "")), ("tests/run.sh", "")]),
        "",
    )
    .await;
    ana.save_skill(
        "nested",
        "",
        &[("template/SKILL.md", &make_skill_md("template", "")), ("語/.hidden", "\0\r\n")],
    )
    .await;
    let export = ana.get("W/export").await.bytes;
    assert_eq!(export, ana.get("W/export").await.bytes);

    let copy = ana.create_workspace("copy").await;
    assert_eq!(
        copy.upload_archive(export.clone(), "").await.get_imported_names(),
        ["nested", "tests"]
    );
    assert_eq!(copy.get("W/export").await.bytes, export);
    for name in ["nested", "tests"] {
        let skill_export = ana.get(&format!("W/skills/{name}/export")).await.bytes;
        assert_eq!(
            copy.upload_archive(skill_export, "").await.metadata.summary,
            "0 imported, 1 unchanged"
        );
    }
}

#[tokio::test]
async fn export_restores_enabled_states_and_files_that_an_import_would_skip() {
    let (_app, ana) = start_app().await;
    let files = [
        (".env", "MODE=test"),
        ("node_modules/a/index.js", ""),
        (".DS_Store", ""),
        ("model.bin", "version https://git-lfs.github.com/spec/v1\n"),
        (".agentrq/plugin.json", "{}"),
        ("unreferenced.py", ""),
    ];
    ana.save_skill("cluttered", "See [the rules](../plain/rules.md).", &files).await;
    ana.save_skill("plain", "", &[("rules.md", "")]).await;
    ana.put("W/skills/plain/switch", json!({ "enabled": false, "everywhere": false }))
        .await
        .assert_status(204);

    let export = ana.get("W/export").await.bytes;
    for filter in ["all", "referenced"] {
        let copy = ana.create_workspace(&format!("copy-{filter}")).await;
        let import = copy.upload_archive(export.clone(), &format!("keep={filter}")).await;
        assert_eq!(import.format_skipped(), [""; 0], "keep={filter}");
        assert_eq!(list_skill_states(&copy).await, list_skill_states(&ana).await);
    }
}

#[tokio::test]
async fn skill_export_has_only_its_directory_and_can_be_extended_by_another_tool() {
    let (_app, ana) = start_app().await;
    ana.save_skill("demo", "", &[("a.md", "text")]).await;
    let export = ana.get("W/skills/demo/export").await.bytes.to_vec();
    let zip = ZipArchive::new(Cursor::new(&export)).unwrap();
    assert_eq!(
        zip.file_names().map(Result::unwrap).collect::<Vec<_>>(),
        ["demo/SKILL.md", "demo/a.md"]
    );

    let mut zip = ZipWriter::new_append(Cursor::new(export)).unwrap();
    zip.start_file("demo/.env", SimpleFileOptions::default()).unwrap();
    zip.start_file("added/SKILL.md", SimpleFileOptions::default()).unwrap();
    zip.write_all(make_skill_md("added", "").as_bytes()).unwrap();
    let import = ana.upload_archive(zip.finish().unwrap().into_inner(), "").await;
    assert_eq!(import.get_imported_names(), ["added"]);
    assert_eq!(import.format_skipped(), ["credential: demo/.env"]);
}

#[tokio::test]
async fn corrupt_file_in_an_export_skips_its_skill() {
    let (_app, ana) = start_app().await;
    ana.save_skill("corrupt", "", &[("a.md", "some text")]).await;
    ana.save_skill("intact", "", &[]).await;
    let mut export = ana.get("W/export").await.bytes.to_vec();
    let mut zip = ZipArchive::new(Cursor::new(export.clone())).unwrap();
    export[zip.by_name("corrupt/a.md").unwrap().data_start().unwrap() as usize + 3] ^= 1;

    let import = ana.create_workspace("copy").await.upload_archive(export, "").await;
    assert_eq!(import.get_imported_names(), ["intact"]);
    assert_contains!(&import.report.skipped[0].reason, "cannot be read");
}

#[tokio::test]
async fn export_starts_before_later_skills_are_read_and_is_aborted_if_an_object_is_missing() {
    let (app, ana) = start_app().await;
    ana.save_skill("first", "", &[]).await;
    let first_keys = app.stores.list_object_keys().await;
    ana.save_skill("second", "", &[]).await;
    let keys = app.stores.list_object_keys().await;
    let second_key = keys.iter().find(|key| !first_keys.contains(key)).unwrap();
    app.stores.corrupt_object(second_key, None).await;
    // With a bucket, the first server still has the object in its disk cache.
    let app = app.start_replica().await;
    let ana = ana.on_server(&app);

    let request = ana.in_process(&app).build_request(Method::GET, "W/export", "");
    let request: http::Request<reqwest::Body> = request.try_into().unwrap();
    let mut chunks =
        app.router.clone().oneshot(request).await.unwrap().into_body().into_data_stream();
    assert!(chunks.next().await.unwrap().unwrap().starts_with(b"PK"));
    assert!(chunks.next().await.unwrap().is_err());
    assert!(ana.get("W/skills/second/export").await.status >= 500);
}

/// Returns an export of the disabled skill `demo`, and of a skill that makes the export exceed the
/// limits of other uploads, both packed and unpacked.
fn create_large_export() -> Bytes {
    // The block is longer than deflate's window, so its repetitions do not compress.
    let mut block = vec![0; 1 << 20];
    StdRng::seed_from_u64(7450).fill_bytes(&mut block);
    let padding = [("random.bin", block.repeat(129)), ("zeros.bin", vec![0; 128 << 20])];
    let mut export = Export::default();
    let mut zip = Vec::new();
    for (name, other_files) in [("padding", Vec::from(padding)), ("demo", Vec::new())] {
        let contents =
            [("SKILL.md", make_skill_md(name, "").into_bytes())].into_iter().chain(other_files);
        let to_file = |(path, bytes): (&str, Vec<u8>)| {
            let path = path.parse().unwrap();
            (
                FileEntry {
                    path,
                    size: bytes.len() as u64,
                    sha256: Digest::sha256(&bytes),
                    executable: false,
                },
                Bytes::from(bytes),
            )
        };
        let files: Vec<_> = contents.map(to_file).collect();
        let state = ExportedSkill { hash: files[0].0.sha256, is_enabled: false };
        let files = files.iter().map(|(file, bytes)| (file, bytes.clone()));
        zip.extend_from_slice(&export.add_skill(&name.parse().unwrap(), state, files).unwrap());
    }
    zip.extend_from_slice(&export.finish().unwrap());
    zip.into()
}

#[tokio::test]
async fn export_over_the_upload_limit_is_imported_and_another_zip_of_its_size_is_rejected() {
    let export = create_large_export();
    assert!(export.len() as u64 > MAX_UPLOAD_BYTES);
    let (_app, ana) = start_app().await;
    let import = ana.upload_archive(export.clone(), "").await;
    assert_eq!(import.get_imported_names(), ["demo"]);
    assert_eq!(import.format_skipped(), ["over_limit: padding"]);
    assert_eq!(ana.get("W/skills/demo").await.json()["enabled"], false);

    let other_zip = [&create_zip(&[("a.md", "")])[..], &export].concat();
    let response = ana
        .with_header("content-type", "application/zip")
        .send(Method::POST, "W/imports", other_zip)
        .await;
    assert_contains!(response.assert_error(413, "body_too_large"), "134,217,728");
}
