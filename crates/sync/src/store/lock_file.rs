//! Reads and writes `.agents/skillshelf.lock`.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use skillshelf_format::Name;

use super::lock_entry::LockEntry;
use crate::{
    disk::{
        display_path,
        file::{self, FileMode},
    },
    error::fatal_error_with_hint,
};

const FORMAT_VERSION: u32 = 1;
const RECOVERY_HINT: &str =
    "nothing was changed; mend it, or take it from git, or delete it and pull the skills again";

#[derive(Serialize, Deserialize)]
struct LockFile<Skills> {
    format: u32,
    skills: Skills,
}

/// Returns the validated entries of the lock file at `path`. A missing file has no entries.
pub fn read_lock_file(path: &Path) -> Result<BTreeMap<Name, LockEntry>> {
    // The version is read first, because the entries of a newer format might not parse.
    if let Some(LockFile { format, .. }) =
        file::read_json::<LockFile<IgnoredAny>>(path, RECOVERY_HINT)?
        && format != FORMAT_VERSION
    {
        return Err(fatal_error_with_hint(
            format!("{} has format {format}, from a newer release", display_path(path)),
            "upgrade skillshelf",
        ));
    }
    let lock_file = file::read_json::<LockFile<BTreeMap<Name, LockEntry>>>(path, RECOVERY_HINT)?;
    let entries = lock_file.map(|lock_file| lock_file.skills).unwrap_or_default();
    if let Some((name, _)) = entries.iter().find(|(_, entry)| !entry.is_hash_valid()) {
        let path = display_path(path);
        return Err(fatal_error_with_hint(
            format!("{path} is damaged: the files of {name} do not match its hash"),
            RECOVERY_HINT,
        ));
    }
    Ok(entries)
}

/// Atomically replaces the lock file at `path` with `entries`.
pub fn write_lock_file(path: &Path, entries: BTreeMap<&Name, &LockEntry>) -> Result<()> {
    let lock_file = LockFile { format: FORMAT_VERSION, skills: entries };
    file::write_atomically(path, &file::serialize_json(&lock_file), FileMode::Preserve)
}
