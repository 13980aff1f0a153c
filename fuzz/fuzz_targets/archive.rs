//! Checks that importing any archive returns complete skills or an error, and never panics.

#![no_main]

use skillshelf_api_types as api;
use skillshelf_format::{Digest, Limits};
use skillshelf_import::{Error, Plan, Source};
use tar::{Builder, EntryType, Header};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let archive =
        bytes.strip_prefix(b"entries\n").and_then(build_tar).unwrap_or_else(|| bytes.to_vec());
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(import_archive(archive)).ok();
});

async fn import_archive(archive: Vec<u8>) -> Result<(), Error> {
    let file_filter = if archive.len().is_multiple_of(1024) {
        api::FileFilter::All
    } else {
        api::FileFilter::Referenced
    };
    let plan = Plan::new(
        Source::from_upload("kit.zip", std::io::Cursor::new(archive)).await?,
        file_filter,
        Limits::STANDARD,
    )
    .await?;
    plan.list_candidates().await?;
    for candidate in plan.load_all_candidates().await? {
        if let Ok(fetched) = plan.fetch_skill(&candidate).await? {
            for file in fetched.package.manifest.files() {
                assert_eq!(Digest::sha256(&fetched.package.contents[&file.sha256]), file.sha256);
            }
        }
    }
    Ok(())
}

/// Builds a valid tar from `entries`, in which `|path=content` is a file and `|path>target` is a
/// symlink. Most mutations of a real archive fail its checksums, and never reach the planner.
fn build_tar(entries: &[u8]) -> Option<Vec<u8>> {
    let mut tar = Builder::new(Vec::new());
    for entry in entries.split(|byte| *byte == b'|').skip(1) {
        let (path, rest) = entry.split_at(entry.iter().position(|byte| b"=>".contains(byte))?);
        let mut header = Header::new_gnu();
        let is_link = rest[0] == b'>';
        header.as_old_mut().name.get_mut(..path.len())?.copy_from_slice(path);
        let content = if is_link { &[] } else { &rest[1..] };
        if is_link {
            header.set_entry_type(EntryType::Symlink);
            header.set_link_name_literal(&rest[1..]).ok()?;
        }
        header.set_mode(0o644);
        header.set_size(content.len() as u64);
        header.set_cksum();
        tar.append(&header, content).ok()?;
    }
    tar.into_inner().ok()
}
