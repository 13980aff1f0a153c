//! Packs uploaded files into a tar. This is a lazy WebAssembly module of its own, because the
//! credential scan and the `.gitignore` rules need the large `regex` crate.

use std::{collections::BTreeSet, path::Path};

use futures::{FutureExt, future::LocalBoxFuture};
use leptos::wasm_split::{SplitLoaderError, wasm_split};
use skillshelf_client::archive::{EntryContent, append_entry};
use skillshelf_format::ExclusionReason;

use super::upload::UploadEntry;
use crate::{
    data::{Result, create_problem},
    file_input::read_file,
    lazy::LOAD_ERROR,
    model::gitignore::IgnoreRules,
};

/// Returns a tar of `entries`. It downloads the module on first use.
pub async fn pack_entries(entries: Vec<UploadEntry>) -> Result<Vec<u8>> {
    load_packer(entries).await.map_err(|_| create_problem(LOAD_ERROR))?.await
}

/// Downloads the module, and returns the future of [`write_tar`] for `entries`.
#[wasm_split(archive, wasm_split_path = ::leptos::wasm_split, fallible)]
fn load_packer(
    entries: Vec<UploadEntry>,
) -> std::result::Result<LocalBoxFuture<'static, Result<Vec<u8>>>, SplitLoaderError> {
    Ok(write_tar(entries).boxed_local())
}

async fn write_tar(entries: Vec<UploadEntry>) -> Result<Vec<u8>> {
    let rules = read_ignore_rules(&entries).await?;
    let mut ignored_paths = BTreeSet::new();
    let mut archive = tar::Builder::new(Vec::new());
    let mut append = |path: &str, content: EntryContent<'_>| {
        // A browser cannot read a file's mode, so a shebang marks a file as executable.
        let is_script = matches!(content, EntryContent::File(bytes) if bytes.starts_with(b"#!"));
        let mut header = tar::Header::new_gnu();
        header.set_mode(if is_script { 0o755 } else { 0o644 });
        append_entry(&mut archive, header, Path::new(path), content).map_err(create_problem)
    };
    for UploadEntry { path, file } in entries {
        if ExclusionReason::from_path(&path).is_some() {
            append(&path, EntryContent::Excluded)?;
        } else if let Some(ignored_path) = rules.find_ignored_prefix(&path) {
            if ignored_paths.insert(ignored_path.to_owned()) {
                append(ignored_path, EntryContent::GitIgnored)?;
            }
        } else if let Some(file) = file {
            append(&path, EntryContent::File(&read_file(&file).await?))?;
        } else {
            append(&path, EntryContent::Excluded)?;
        }
    }
    archive.into_inner().map_err(create_problem)
}

async fn read_ignore_rules(entries: &[UploadEntry]) -> Result<IgnoreRules> {
    let mut rules = IgnoreRules::default();
    for entry in entries {
        if let Some(directory) = entry.path.strip_suffix("/.gitignore")
            && let Some(file) = &entry.file
        {
            rules.add_file(directory, &String::from_utf8_lossy(&read_file(file).await?));
        }
    }
    Ok(rules)
}
