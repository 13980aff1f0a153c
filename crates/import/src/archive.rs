//! Reads zip and tar archives. No entry is extracted to disk, so path traversal is impossible.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    sync::Arc,
};

use flate2::bufread::MultiGzDecoder;
use parking_lot::Mutex;
use sha1::Digest;
use skillshelf_api_types::{GIT_IGNORED_TAR_TYPE, SkipCode, SkippedEntry};
use skillshelf_format::ExclusionReason;

use crate::{
    Error, ExportedSkill,
    content::{ContentStore, to_file_error},
    export_listing::list_export,
    listing::{Entry, EntryKind, Listing, create_blob_hasher, normalize_path},
    plan::create_excluded_entry,
    zip_directory::{Zip, open_zip},
};

pub(crate) const MAX_ENTRIES: u64 = 200_000;
const TAR_BLOCK_BYTES: usize = 512;
const BUFFER_BYTES: usize = 64 << 10;

pub(crate) trait Input: BufRead + Seek + Send {}
impl<T: BufRead + Seek + Send> Input for T {}

/// The entries of an archive.
#[derive(Default)]
pub(crate) struct UnpackedArchive {
    pub listing: Listing,
    /// The entries that could not be added to `listing`.
    pub skipped: Vec<SkippedEntry>,
    /// The id of the commit, if `git archive` created the archive.
    pub commit: Option<String>,
    /// The paths in `listing` that were escaped because they are not UTF-8.
    pub non_utf8_paths: BTreeSet<String>,
    /// The skills, keyed by directory, if Skillshelf exported the archive.
    pub exported_skills: BTreeMap<String, ExportedSkill>,
    contents: ContentStore,
}

impl UnpackedArchive {
    /// Reads `archive`. Checks its unpacked size against `max_bytes` before it stores any entry.
    /// The entries of an export are not stored, so `max_bytes` applies to each of them.
    pub async fn read(
        archive: impl Read + Seek + Send + 'static,
        max_bytes: u64,
    ) -> Result<Self, Error> {
        let archive = Box::new(BufReader::with_capacity(BUFFER_BYTES, archive));
        let read = move || Self::read_detected_format(archive, max_bytes);
        tokio::task::spawn_blocking(read).await.map_err(to_corrupt_error)?
    }

    fn read_detected_format(mut archive: Box<dyn Input>, max_bytes: u64) -> Result<Self, Error> {
        let mut unpacked = Self::default();
        archive.rewind().map_err(to_file_error)?;
        match archive.fill_buf().map_err(to_file_error)? {
            [b'P', b'K', ..] => {
                let zip = Arc::new(Mutex::new(open_zip(archive)?));
                match list_export(&zip, max_bytes) {
                    Some((listing, exported_skills)) => {
                        return Ok(Self { listing, exported_skills, ..unpacked });
                    }
                    None => unpacked.read_zip(&mut zip.lock(), max_bytes)?,
                }
            }
            [0x1f, 0x8b, ..] => unpacked.read_tar(&mut *archive, true, max_bytes)?,
            header if header.get(257..262) == Some(b"ustar") => {
                if !has_tar_end_marker(&mut *archive) {
                    return Err(Error::TruncatedArchive);
                }
                unpacked.read_tar(&mut *archive, false, max_bytes)?
            }
            _ => return Err(Error::NotAnArchive),
        }
        Ok(unpacked)
    }

    fn read_zip(&mut self, zip: &mut Zip, max_bytes: u64) -> Result<(), Error> {
        let mut declared_bytes = 0_u64;
        for index in 0..zip.len() {
            declared_bytes = declared_bytes
                .saturating_add(zip.by_index_raw(index).map_err(to_corrupt_error)?.size());
        }
        if declared_bytes > max_bytes {
            return Err(Error::UnpackedTooLarge(max_bytes));
        }
        self.commit =
            str::from_utf8(zip.comment()).ok().filter(|id| id.len() == 40).map(str::to_owned);

        for index in 0..zip.len() {
            let mut entry = zip.by_index(index).map_err(to_corrupt_error)?;
            // Many tools write UTF-8 names without the UTF-8 flag, and Windows tools write
            // backslashes.
            let to_slash = |byte: &u8| if *byte == b'\\' { b'/' } else { *byte };
            let path: Vec<u8> = entry.name_raw().iter().map(to_slash).collect();
            // The last byte of a Shift-JIS or GBK character may be that of a backslash.
            if !path.ends_with(b"/") || entry.size() > 0 && str::from_utf8(&path).is_err() {
                let kind = if entry.is_symlink() {
                    EntryKind::Symlink
                } else {
                    get_file_kind(entry.unix_mode().unwrap_or(0))
                };
                self.add_file(&path, kind, entry.size(), &mut entry)?;
            }
        }
        Ok(())
    }

    fn read_tar(
        &mut self,
        archive: &mut dyn Input,
        is_gzip: bool,
        max_bytes: u64,
    ) -> Result<(), Error> {
        // This pass also verifies the gzip checksum, which is at the end of the stream.
        let mut total_bytes =
            io::copy(&mut open_tar(archive, is_gzip)?.take(max_bytes + 1), &mut io::sink())
                .map_err(|error| match error.kind() {
                    io::ErrorKind::UnexpectedEof => Error::TruncatedArchive,
                    _ => to_corrupt_error(error),
                })?;
        if total_bytes > max_bytes {
            return Err(Error::UnpackedTooLarge(max_bytes));
        }
        for entry in
            tar::Archive::new(open_tar(archive, is_gzip)?).entries().map_err(to_corrupt_error)?
        {
            let mut entry = entry.map_err(to_corrupt_error)?;
            let path = entry.path_bytes().into_owned();
            let target = entry.link_name_bytes().unwrap_or_default().into_owned();
            match entry.header().entry_type() {
                tar::EntryType::Directory => {}
                tar::EntryType::XGlobalHeader => self.commit = read_commit_comment(&mut entry),
                tar::EntryType::Symlink => {
                    self.insert(&path, Entry::from_bytes(EntryKind::Symlink, target.into()))?
                }
                tar::EntryType::Link => total_bytes += self.add_hard_link(&path, &target)?,
                tar::EntryType::Regular => {
                    let kind = get_file_kind(entry.header().mode().map_err(to_corrupt_error)?);
                    self.add_file(&path, kind, entry.size(), &mut entry)?;
                }
                other if other.as_byte() == GIT_IGNORED_TAR_TYPE => {
                    self.skipped.push(create_excluded_entry(
                        &String::from_utf8_lossy(&path),
                        ExclusionReason::GitIgnored,
                    ))
                }
                _ => self.skip_entry(&path, "It is a device, a pipe or a sparse file."),
            }
            if total_bytes > max_bytes {
                return Err(Error::UnpackedTooLarge(max_bytes));
            }
        }
        Ok(())
    }

    fn add_file(
        &mut self,
        path: &[u8],
        kind: EntryKind,
        size: u64,
        input: &mut dyn Read,
    ) -> Result<(), Error> {
        let mut hasher = create_blob_hasher(size);
        let write_content = |output: &mut dyn Write| {
            // The extra byte detects an entry that is longer than its declared size.
            let mut input = input.take(size.saturating_add(1));
            let mut buffer = vec![0; BUFFER_BYTES.min(size.saturating_add(1) as usize)];
            while let count @ 1.. = input.read(&mut buffer).map_err(to_corrupt_error)? {
                hasher.update(&buffer[..count]);
                output.write_all(&buffer[..count]).map_err(to_file_error)?;
            }
            if input.limit() == 1 {
                Ok(())
            } else {
                Err(to_corrupt_error("a file has the wrong size"))
            }
        };
        let content = Some(self.contents.insert(size, write_content)?);
        self.insert(path, Entry { kind, size, id: hasher.finalize().into(), content })
    }

    /// Adds `path` as a copy of the entry `target`. Returns its size, which counts toward the
    /// unpacked size again.
    fn add_hard_link(&mut self, path: &[u8], target: &[u8]) -> Result<u64, Error> {
        let target = normalize_path(&escape_path(target));
        let Some(entry) = target.and_then(|target| self.listing.get(&target).cloned()) else {
            self.skip_entry(path, "It is a hard link to a file outside the archive.");
            return Ok(0);
        };
        let size = entry.size;
        self.insert(path, entry).map(|()| size)
    }

    fn insert(&mut self, path: &[u8], entry: Entry) -> Result<(), Error> {
        if (self.listing.0.len() + self.skipped.len()) as u64 >= MAX_ENTRIES {
            return Err(Error::TooManyEntries(MAX_ENTRIES));
        }
        let Some(normalized) = normalize_path(&escape_path(path)) else {
            self.skip_entry(path, "Its path leads outside the archive.");
            return Ok(());
        };
        if str::from_utf8(path).is_err() {
            self.non_utf8_paths.insert(normalized.clone());
        }
        if self.listing.0.insert(normalized, entry).is_some() {
            self.skip_entry(path, "The archive holds this path twice. The later one was used.");
        }
        Ok(())
    }

    fn skip_entry(&mut self, path: &[u8], reason: &str) {
        self.skipped.push(SkippedEntry::for_file(&escape_path(path), SkipCode::UnsafePath, reason));
    }
}

/// Returns `path` with each byte that is not UTF-8 escaped as `\xNN`.
fn escape_path(path: &[u8]) -> String {
    path.utf8_chunks()
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
        .collect()
}

fn open_tar(archive: &mut dyn Input, is_gzip: bool) -> Result<Box<dyn Read + '_>, Error> {
    archive.rewind().map_err(to_file_error)?;
    Ok(if is_gzip { Box::new(MultiGzDecoder::new(archive)) } else { Box::new(archive) })
}

/// Returns whether `archive` ends with a block of zeros. A tar that is truncated between two
/// entries is otherwise valid.
fn has_tar_end_marker(archive: &mut dyn Input) -> bool {
    let mut block = [0; TAR_BLOCK_BYTES];
    archive.seek(SeekFrom::End(-(TAR_BLOCK_BYTES as i64))).is_ok()
        && archive.read_exact(&mut block).is_ok()
        && block == [0; TAR_BLOCK_BYTES]
}

pub(crate) fn get_file_kind(mode: u32) -> EntryKind {
    if mode & 0o100 == 0 { EntryKind::File } else { EntryKind::Executable }
}

fn read_commit_comment(header: &mut tar::Entry<impl Read>) -> Option<String> {
    let mut fields = header.pax_extensions().ok()??.flatten();
    Some(fields.find(|field| field.key() == Ok("comment"))?.value().ok()?.to_owned())
}

pub(crate) fn to_corrupt_error(cause: impl ToString) -> Error {
    Error::CorruptArchive(skillshelf_format::sanitize_line(&cause.to_string()))
}
