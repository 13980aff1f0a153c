//! Detection of corrupt and missing objects.

use std::fs;

use serde_json::json;
use skillshelf_testkit::{Stores, make_skill_md};

use super::writer::{Writer, verify_all};
use crate::support::TestHost;

#[tokio::test]
async fn check_reports_each_corrupt_file_until_it_is_saved_again() {
    let host = TestHost::new().await;
    let token = host.create_account();
    let server = host.start_server("");
    let files = json!([{ "path": "SKILL.md", "text": make_skill_md("demo", "") }, { "path": "a.md", "text": "A" }]);
    let save = async |base_hash| {
        let skill = json!({ "files": files, "baseHash": base_hash });
        server.send_json("PUT", "/workspaces/ana/skills/demo", &token, skill).await["hash"].take()
    };
    let hash = save(json!(null)).await;
    let object_keys = host.stores.list_object_keys().await;
    host.stores.corrupt_object(&object_keys[0], Some("Tampered")).await;
    host.stores.corrupt_object(&object_keys[1], None).await;
    let corrupt_outputs = [host.run("admin check"), host.run("admin backup copy")];
    save(hash).await;
    let repaired_output = host.run("admin check");
    host.stores.execute("UPDATE revisions SET files = replace(files, 'a.md', 'b.md')").await;
    insta::assert_snapshot!(
        [corrupt_outputs.join("\n"), repaired_output, host.run("admin check")].join("\n")
    );
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn bucket_cache_respects_its_size_limit_and_is_verified_on_read() {
    let host = TestHost::with_stores(Stores::with_backends(false, true).await);
    let mut writers = Writer::create_many(30, &host.create_account());
    let server = host.start_server("--cache-bytes 200KB");
    for writer in &mut writers {
        writer.save(&server).await.unwrap();
    }
    drop(server);
    let cache_files = fs::read_dir(host.stores.data_directory.path().join("cache")).unwrap();
    let cache_files: Vec<_> = cache_files.map(|file| file.unwrap().path()).collect();
    let size_bytes: u64 = cache_files.iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!((50_000..=200_000).contains(&size_bytes), "{size_bytes}");

    cache_files.iter().for_each(|file| fs::write(file, "Tampered").unwrap());
    verify_all(&writers, &host.start_server("")).await;
}
