//! Lists an export without decompressing it, so that its size costs neither memory nor disk space.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use sha1::{Digest, Sha1};
use skillshelf_format::SKILL_MD;

use crate::{
    ExportedSkill,
    archive::{MAX_ENTRIES, get_file_kind},
    content::Content,
    export_field,
    listing::{Entry, Listing, normalize_path},
    plan::AUTHORITATIVE_MANIFESTS,
    zip_directory::Zip,
};

/// Returns the files and the skills of `zip`. Returns `None` if it is not an export, if another tool
/// has added or replaced an entry, or if an entry has more than `max_file_bytes`.
pub(crate) fn list_export(
    shared_zip: &Arc<Mutex<Zip>>,
    max_file_bytes: u64,
) -> Option<(Listing, BTreeMap<String, ExportedSkill>)> {
    let mut zip = shared_zip.lock();
    if zip.len() as u64 > MAX_ENTRIES {
        return None;
    }
    let mut listing = Listing::default();
    let mut skills = BTreeMap::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).ok()?;
        let extra_fields = entry.extra_data()?;
        let field = export_field::find_field(&extra_fields)?;
        let path = normalize_path(str::from_utf8(entry.name_raw()).ok()?)?;
        if path == AUTHORITATIVE_MANIFESTS[0] {
            continue;
        }
        if let (directory, SKILL_MD) = path.split_once('/')? {
            skills.insert(directory.to_owned(), export_field::parse_state(field)?);
        }
        let size = Some(entry.size()).filter(|size| *size <= max_file_bytes)?;
        let kind = get_file_kind(entry.unix_mode().unwrap_or(0));
        // A blob id needs the content, which is not read here. Hashing the path gives a unique id.
        let id = Sha1::digest(&path).into();
        let content = Some(Content::Zipped { zip: Arc::clone(shared_zip), index, size });
        listing.0.insert(path, Entry { kind, size, id, content });
    }
    let is_in_skill = |path: &String| {
        path.split_once('/').is_some_and(|(directory, _)| skills.contains_key(directory))
    };
    (!skills.is_empty() && listing.0.keys().all(is_in_skill)).then_some((listing, skills))
}
