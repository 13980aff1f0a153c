//! An uploaded archive as an import source.

use std::{
    collections::BTreeSet,
    io::{Read, Seek},
};

use skillshelf_format::ExclusionReason;

use crate::{
    Error, Source, archive::UnpackedArchive, archive_recovery, export_field::is_export_prefix,
    plan::create_excluded_entry,
};

pub const MAX_UPLOAD_BYTES: u64 = 128 << 20;
/// An archive that Skillshelf exported is read without unpacking, so it may be larger than other uploads.
const MAX_EXPORT_UPLOAD_BYTES: u64 = 2 << 30;
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// The number of leading bytes that [`get_upload_limit`] needs.
pub const UPLOAD_PREFIX_BYTES: usize = 4 << 10;

/// Returns the size limit for the upload that starts with `prefix`.
pub fn get_upload_limit(prefix: &[u8]) -> u64 {
    if is_export_prefix(prefix) { MAX_EXPORT_UPLOAD_BYTES } else { MAX_UPLOAD_BYTES }
}

impl Source {
    /// Reads `archive`, which is a zip, a tar or a gzipped tar. `file_name` gives the default name
    /// of a skill at its root.
    pub async fn from_upload(
        file_name: &str,
        archive: impl Read + Seek + Send + 'static,
    ) -> Result<Self, Error> {
        let UnpackedArchive { listing, skipped, commit, non_utf8_paths, exported_skills, .. } =
            UnpackedArchive::read(archive, MAX_UNPACKED_BYTES).await?;
        let source = Self::new(get_archive_stem(file_name), listing);
        if !exported_skills.is_empty() {
            return Ok(Self { exported_skills, ..source });
        }
        let mut source = Self { skipped, non_utf8_paths, ..source };

        // macOS adds an AppleDouble file under `__MACOSX/` for every file.
        let resource_forks =
            source.listing.0.extract_if(.., |path, _| path.starts_with("__MACOSX/"));
        source.skipped.extend(
            resource_forks.map(|(path, _)| create_excluded_entry(&path, ExclusionReason::Ignored)),
        );

        // If every file is in one top-level directory, that directory is treated as the root.
        let paths =
            source.listing.0.keys().filter(|path| ExclusionReason::from_path(path).is_none());
        let top_directories: BTreeSet<&str> =
            paths.map(|path| path.split_once('/').map_or("", |(root, _)| root)).collect();
        let root = top_directories
            .first()
            .filter(|_| top_directories.len() == 1)
            .map(|root| root.to_string())
            .unwrap_or_default();

        archive_recovery::add_submodules(&mut source, &root).await?;
        if commit.is_some() {
            archive_recovery::recover_files_affected_by_export_rules(&mut source).await?;
        }
        Ok(Self { scope: root, ..source })
    }
}

/// Returns `file_name` without its archive extension, and without the ` (1)` that a browser adds to
/// a repeated download.
fn get_archive_stem(file_name: &str) -> &str {
    let strip_extension = |name: &str, extension: &str| {
        let index = name.len().checked_sub(extension.len())?;
        name.get(index..)?.eq_ignore_ascii_case(extension).then_some(index)
    };
    let mut stem = file_name;
    // In `kit.tar (1).gz`, the number is between the extensions.
    for extension in [".gz", ".tgz", ".tar", ".zip", ".skill"] {
        if let Some(index) = strip_extension(stem, extension) {
            stem = strip_copy_number(&stem[..index]);
        }
    }
    stem
}

fn strip_copy_number(stem: &str) -> &str {
    match stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        Some((name, number)) if number.parse::<u8>().is_ok() => name.trim_end(),
        _ => stem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn archive_stem_has_no_extension_and_no_copy_number() {
        for file_name in
            ["Kit", "Kit.ZIP", "Kit.Tar.GZ", "Kit (2).skill", "Kit.tar(1).gz", "Kit.tgz"]
        {
            assert_eq!(get_archive_stem(file_name), "Kit", "{file_name}");
        }
        assert_eq!(get_archive_stem("翻译 (2024).zip"), "翻译 (2024)");
    }
}
