//! One request cannot exhaust the server. `make stress` measures memory use and latency.

use std::time::Duration;

use http::Method;
use proptest::{collection::vec, prelude::*, strategy::ValueTree, test_runner::TestRunner};
use serde_json::json;
use skillshelf_testkit::wait_until;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpSocket,
};

use crate::{
    assert_contains,
    support::{Client, ImportExt, Options, create_zip, make_skill_md, start_app, start_app_with},
};

#[tokio::test]
async fn body_with_too_many_json_values_is_rejected_before_it_is_parsed() {
    let (_app, ana) = start_app().await;
    let search = async |client: &Client, count| {
        let arguments = json!({ "q": vec![0; count] });
        client
            .call_rpc("tools/call", json!({ "name": "searchSkills", "arguments": arguments }))
            .await
    };
    let reader = ana.create_agent("read").await;
    assert_contains!(search(&reader, 600_000).await.assert_error(413, "body_too_large"), "1 MiB");
    assert_contains!(
        search(&ana, 100_000).await.assert_error(413, "body_too_large"),
        "limit is 5,000"
    );
    let hints = ana.post("W/hints", json!({ "text": "", "seen": vec![""; 60_000] })).await;
    assert_contains!(hints.assert_error(413, "body_too_large"), "limit is 50,000");

    // Punctuation inside a string is not a value.
    let text = make_skill_md("demo", &r#"[{\",}]"#.repeat(20_000));
    assert_contains!(ana.save_via_mcp("skill://demo", &text, None).await.unwrap(), "Proposed");
}

#[tokio::test]
async fn chunked_body_of_any_size_is_read_completely() {
    let (_app, ana) = start_app().await;
    let chunked = ana.with_header("transfer-encoding", "chunked");
    for (name, word_count) in [("small", 1), ("large", 80_000)] {
        let body = "word ".repeat(word_count);
        chunked.save_skill(name, &body, &[]).await;
        assert_eq!(ana.read_file(name, "SKILL.md").await, make_skill_md(name, &body));
    }
}

#[tokio::test]
async fn unknown_fields_in_a_body_are_rejected_by_name() {
    let (_app, ana) = start_app().await;
    let web = ana.create_workspace("web").await;
    ana.save_skill("demo", "", &[]).await;
    let file = json!({ "path": "SKILL.md", "text": make_skill_md("new", ""), "exectuable": true });
    let upstream = json!({ "repository": "acme/kit", "keep": "all" });
    let update = json!({ "upstream": upstream, "commit": "", "skills": [], "force": true });
    for (method, path, body, field) in [
        ("POST", "W/tokens", json!({ "name": "T", "access": "read", "expires": 1 }), "expires"),
        ("PATCH", "W", json!({ "agentwrites": "direct" }), "agentwrites"),
        ("PUT", "W/skills/new", json!({ "files": [file] }), "files.0.exectuable"),
        ("PUT", "W/skills/demo/shares/web", json!({ "readOnly": false }), "readOnly"),
        ("POST", "W/imports", json!({ "url": "acme/kit", "skill": [] }), "skill"),
        ("POST", "W/upstreams/apply", update, "force"),
    ] {
        let json_client = ana.with_header("content-type", "application/json");
        let response = json_client.send(method.parse().unwrap(), path, body.to_string()).await;
        assert_contains!(response.assert_error(422, "malformed_request"), format!("{field:?}"));
    }
    assert_eq!(ana.get("W/tokens").await.json()["tokens"], json!([]));
    assert!(web.search_names("").await.is_empty());
}

#[tokio::test]
async fn tables_that_expand_past_the_cell_limit_are_shown_as_text() {
    let (_app, ana) = start_app().await;
    let table = format!("{}\n{}\n{}\n", "|h".repeat(512), "|-".repeat(512), "|x\n".repeat(512));
    ana.save_skill("demo", &table, &[("small.md", "|a|b|\n|-|-|\n|1|\n")]).await;
    let rendered = ana.get("W/skills/demo/rendered/SKILL.md").await.assert_status(200).text();
    assert!(rendered.len() < 4 * table.len(), "{} bytes", rendered.len());
    assert_contains!(rendered, "|h|h|h");
    assert_contains!(ana.get("W/skills/demo/rendered/small.md").await.text(), "<td>1</td>");
}

#[tokio::test]
async fn large_file_is_truncated_when_rendered_or_previewed() {
    let (_app, ana) = start_app().await;
    let text = format!("First{}\nLast", " ".repeat(600 << 10));
    ana.save_skill("demo", "", &[("big.md", &text), ("big.txt", &text)]).await;
    let selected_file = json!({ "path": "big.md", "text": text });
    let draft = json!({ "name": "demo", "skillMd": make_skill_md("demo", ""), "files": [], "shown": selected_file });
    for rendered in [
        ana.get("W/skills/demo/rendered/big.md").await.json(),
        ana.get("W/skills/demo/rendered/big.txt").await.json(),
        ana.post("W/preview", draft).await.json()["rendered"].take(),
    ] {
        let html = rendered["html"].as_str().unwrap();
        assert!(html.contains("First") && !html.contains("Last"));
        assert_eq!(rendered["truncated"], true);
    }
    let plain = ana.get("W/skills/demo/rendered/big.txt?plain=true").await;
    assert_eq!(plain.get_field("text"), text);
    let page = ana.get("~/w/ana/skills/demo/files/big.md").await.assert_status(200).text();
    assert_contains!(page, "only the first 512 KiB", "/skills/demo/files/big.md\" download");
}

#[tokio::test]
async fn long_diff_is_truncated_and_the_patch_is_complete() {
    let (_app, ana) = start_app().await;
    ana.save_skill("demo", "", &[]).await;
    let agent = ana.create_agent("write").await;
    let rows = String::from_iter((0..10_000).map(|number| format!("row-{number}\n")));
    agent.save_via_mcp("skill://demo/a.csv", &rows, None).await.unwrap();
    agent.save_via_mcp("skill://demo/b.md", "A short file.\n", None).await.unwrap();

    let path = format!("W/proposals/{}", ana.list_proposals().await[0].id);
    let diff = ana.get(&path).await.json()["diff"]["files"].take();
    assert_eq!(diff[0]["hunks"][0].as_array().unwrap().len(), 2000);
    assert_eq!([&diff[0]["truncated"], &diff[1]["truncated"]], [true, false]);
    assert_eq!(diff[1]["hunks"][0][0]["text"], "A short file.");
    let patch = ana.get(&format!("{path}/patch")).await.assert_status(200).text();
    assert_contains!(patch, "+++ b/a.csv\n@@ -0,0 +1,10000 @@\n+row-0\n", "+row-9999\n");
}

#[tokio::test]
async fn applying_a_patch_with_git_produces_the_newer_revision() {
    let (_app, ana) = start_app().await;
    let directory = tempfile::tempdir().unwrap();
    let lines = vec(prop::sample::select(&["a\n", "a\n", "a\n", "b\n", "\n", "c\r\n"][..]), 0..30);
    let texts = (lines.clone(), lines.clone(), lines, "[a]?");
    let mut runner = TestRunner::deterministic();
    for _ in 0..20 {
        let (common, old_middle, new_middle, end) = texts.new_tree(&mut runner).unwrap().current();
        let common = common.concat();
        let old = format!("{common}{}{common}", old_middle.concat());
        let new = format!("{common}{}new\n{common}{end}", new_middle.concat());
        let old_hash = ana.save_skill("demo", "", &[("file.txt", &old)]).await;
        ana.save_skill("demo", "", &[("file.txt", &new)]).await;
        let patch =
            ana.get(&format!("W/skills/demo/patch?from={old_hash}")).await.assert_status(200);

        std::fs::write(directory.path().join("file.txt"), &old).unwrap();
        std::fs::write(directory.path().join("patch"), &patch.bytes).unwrap();
        let mut git = std::process::Command::new("git");
        let output = git.current_dir(&directory).args(["apply", "patch"]).output().unwrap();
        assert!(output.status.success(), "{output:?}\n{}", patch.text());
        assert_eq!(std::fs::read_to_string(directory.path().join("file.txt")).unwrap(), new);
    }
}

#[tokio::test]
async fn bulk_share_handles_each_name_once() {
    let (_app, ana) = start_app().await;
    let web = ana.create_workspace("web").await;
    ana.save_skill("demo", "", &[]).await;
    let names = ["demo", "absent"].repeat(500);
    let body = json!({ "skills": names, "workspace": "web", "shared": true });
    let failures = ana.post("W/sharing", body).await.assert_status(200).json()["refused"].take();
    assert_eq!(failures.as_array().unwrap().len(), 1);
    assert_eq!(web.search_names("").await, ["demo"]);
}

#[tokio::test]
async fn connection_that_stops_reading_is_closed() {
    let timeout = Duration::from_secs(1);
    let (app, ana) = start_app().await;
    let content = "x".repeat(8 << 20);
    ana.save_skill("demo", "", &[("big.txt", &content)]).await;
    let replica =
        app.start_replica_with(Options { request_timeout: timeout, ..Options::default() }).await;
    // Fills the replica's cache, so that the next response starts within the timeout.
    wait_until("the file is served", async || {
        ana.on_server(&replica).get("W/skills/demo/files/big.txt").await.status == 200
    })
    .await;

    let host = replica.url.trim_start_matches("http://");
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(4096).unwrap();
    let mut stream = socket.connect(host.parse().unwrap()).await.unwrap();
    let token = ana.headers["authorization"].to_str().unwrap();
    let request = format!(
        "GET /api/v1/workspaces/ana/skills/demo/files/big.txt HTTP/1.1\r\nhost: {host}\r\nauthorization: {token}\r\n\r\n"
    );
    stream.write_all(request.as_bytes()).await.unwrap();
    stream.readable().await.unwrap();
    tokio::time::sleep(3 * timeout).await;

    let mut response = Vec::new();
    stream.read_to_end(&mut response).await.ok();
    assert!(response.starts_with(b"HTTP/1.1 200") && response.len() < content.len());
}

#[tokio::test]
async fn account_cannot_store_more_than_its_limit_until_it_purges() {
    let (app, ana) =
        start_app_with(Options { max_account_bytes: 100_000, ..Options::default() }).await;
    let create = async |client: &Client, name: &str| {
        let files = [("SKILL.md", &*make_skill_md(name, "")), ("data.txt", &"x".repeat(60_000))];
        client.put_skill(name, &files, None).await
    };
    let hash = create(&ana, "first").await.assert_status(201).get_field("hash");
    let detail = create(&ana, "second").await.assert_error(413, "account_too_large");
    assert_contains!(detail, "the limit is 97.7 KiB", "MAX_ACCOUNT_BYTES");
    create(&ana.create_agent("write").await, "second").await.assert_error(413, "account_too_large");
    create(&app.create_owner("Other", "zed").await, "second").await.assert_status(201);

    // As in a database of format 2, where objects have no size.
    app.stores.execute("UPDATE objects SET account_id = NULL, size = NULL").await;
    let replica = app.start_replica().await;
    replica.operator.run_maintenance(jiff::Timestamp::now()).await.unwrap();
    create(&ana.on_server(&replica), "second").await.assert_error(413, "account_too_large");

    ana.delete(&format!("W/skills/first?baseHash={hash}")).await.assert_status(204);
    let id = ana.get("W/deleted").await.json()["skills"][0]["id"].take();
    ana.delete(&format!("W/deleted/{}", id.as_str().unwrap())).await.assert_status(204);
    create(&ana, "second").await.assert_status(201);
}

#[tokio::test]
async fn revision_without_new_contents_counts_toward_the_account_limit() {
    let (_app, ana) =
        start_app_with(Options { max_account_bytes: 3000, ..Options::default() }).await;
    let hashes =
        [ana.save_skill("demo", "First", &[]).await, ana.save_skill("demo", "Second", &[]).await];
    for round in 0..30 {
        let restore = json!({ "hash": hashes[round % 2], "baseHash": hashes[(round + 1) % 2] });
        let response = ana.post("W/skills/demo/restore", restore).await;
        if response.status != 200 {
            return assert_contains!(response.assert_error(413, "account_too_large"), "2.9 KiB");
        }
    }
    panic!("30 restores stayed within max_account_bytes");
}

#[tokio::test]
async fn one_token_has_a_limited_number_of_open_proposals() {
    let (app, ana) = start_app().await;
    let agent = ana.create_agent("write").await;
    let propose = async |agent: &Client, name: &str| {
        agent.put_skill(name, &[("SKILL.md", &make_skill_md(name, ""))], None).await
    };
    propose(&agent, "first").await.assert_status(202);
    let copy_proposal = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 499)
        INSERT INTO proposals (id, workspace_id, name, skill_id, credential_id, state, hash, description, findings, author, updated_at)
        SELECT substr(id, 1, 28) || (1000 + i), workspace_id, name || i, substr(skill_id, 1, 28) || (1000 + i), credential_id, state, hash, description, findings, author, updated_at
        FROM proposals, n";
    app.stores.execute(copy_proposal).await;

    assert_contains!(
        propose(&agent, "second").await.assert_error(413, "too_many_proposals"),
        "limit is 500"
    );
    agent
        .save_via_mcp("skill://first/notes.md", "An open proposal can still change.", None)
        .await
        .unwrap();
    propose(&ana.create_agent("write").await, "second").await.assert_status(202);
}

#[tokio::test]
async fn hard_links_count_toward_the_unpacked_size() {
    let (app, ana) = start_app().await;
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_mode(0o644);
    for (path, content) in
        [("data", "x".repeat(1 << 20)), ("demo/SKILL.md", make_skill_md("demo", ""))]
    {
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, path, content.as_bytes()).unwrap();
    }
    header.set_entry_type(tar::EntryType::Link);
    header.set_size(0);
    for number in 0..300 {
        tar.append_link(&mut header, format!("links/{number}"), "data").unwrap();
    }
    assert_contains!(
        ana.upload_archive(tar.into_inner().unwrap(), "").await.get_error(),
        "limit of 256 MiB"
    );
    assert_eq!(app.count_objects().await, 0);
}

#[tokio::test]
async fn archive_over_the_memory_limit_is_imported_from_its_stored_copy() {
    let (_app, ana) = start_app().await;
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_mode(0o644);
    let files = [
        ("padding", "x".repeat(32 << 20)),
        ("demo/SKILL.md", make_skill_md("demo", "")),
        ("demo/a.md", "A".into()),
    ];
    for (path, content) in files {
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, path, content.as_bytes()).unwrap();
    }
    let pending_import = ana.upload_archive(tar.into_inner().unwrap(), "choose=true").await;
    assert_eq!(
        ana.continue_import(&pending_import, "", json!({ "skills": ["demo"] }))
            .await
            .get_imported_names(),
        ["demo"]
    );
    assert_eq!(ana.read_file("demo", "a.md").await, "A");
}

#[tokio::test]
async fn one_accounts_full_import_queue_does_not_delay_another() {
    let (app, ana) = start_app().await;
    let create_request = |index| json!({ "url": format!("acme/stalled-{index}") });
    app.github.behaviour().faults.push(("/stalled".to_owned(), skillshelf_testkit::Fault::Stall));
    for index in 0..64 {
        ana.post("W/imports", create_request(index)).await.assert_status(202);
    }
    ana.post("W/imports", create_request(64)).await.assert_error(429, "too_many_imports");
    let archive = create_zip(&[("SKILL.md", &make_skill_md("demo", ""))]);
    assert_eq!(
        app.create_owner("Other", "zed")
            .await
            .upload_archive(archive, "")
            .await
            .get_imported_names(),
        ["demo"]
    );
}

#[tokio::test]
async fn searches_without_results_of_one_token_do_not_evict_those_of_another() {
    let (app, ana) = start_app().await;
    let zed = app.create_owner("Other", "zed").await;
    let agent = ana.create_agent("read").await.in_process(&app);
    for number in 0..1001 {
        agent.send(Method::GET, &format!("W/skills?q=word{number}"), "").await.assert_status(200);
    }
    zed.create_agent("read").await.search_names("walrus").await;
    assert_eq!(
        zed.get("W/usage").await.json()["misses"],
        json!([{ "query": "walrus", "count": 1 }])
    );
}
