//! Writes the entries of the tar that [`crate::Client::import_archive`] uploads.

use std::{
    io::{self, Write},
    path::Path,
};

use skillshelf_api_types::GIT_IGNORED_TAR_TYPE;
use skillshelf_format::ExclusionReason;
use tar::{Builder, EntryType, Header};

/// What an archive holds for one path.
pub enum EntryContent<'a> {
    /// The bytes of a file. They are redacted if they are a credential.
    File(&'a [u8]),
    /// A symbolic link to this target.
    Symlink(&'a Path),
    /// A path that [`ExclusionReason::from_path`] excludes. It has no bytes, and is only reported.
    Excluded,
    /// A path that git ignores. It has no bytes, and is only reported.
    GitIgnored,
}

/// Appends `content` to `archive` at `path`. `header` supplies the file mode and other metadata.
pub fn append_entry<W: Write>(
    archive: &mut Builder<W>,
    mut header: Header,
    path: &Path,
    content: EntryContent<'_>,
) -> io::Result<()> {
    let bytes = match content {
        EntryContent::File(bytes) => ExclusionReason::redact(bytes),
        EntryContent::Symlink(target) => return archive.append_link(&mut header, path, target),
        EntryContent::Excluded => {
            header.set_entry_type(EntryType::Regular);
            &[]
        }
        EntryContent::GitIgnored => {
            header.set_entry_type(EntryType::new(GIT_IGNORED_TAR_TYPE));
            &[]
        }
    };
    header.set_size(bytes.len() as u64);
    archive.append_data(&mut header, path, bytes)
}
